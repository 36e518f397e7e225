"""Each reduction against the unreduced sum. test_tiers.py compares whole counts with the OEIS."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

import unreduced
from queens_core.colour_split import model, units
from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.halves import mirror_weight, row_weight
from queens_core.colour_split.terms import terms
from queens_core.kernels import tally
from support import brute_force

SIZES = [8, 9, 10, 11]


@cache
def all_pair_counts(n):
    """For each row set that obeys the parity law."""
    halves = {rows: unreduced.halves_of(n, rows) for rows in range(1 << n)}
    lawful = [rows for rows, (even, odd) in halves.items() if even.bit_count() - odd.bit_count() == n % 2]
    return {rows: unreduced.pair_counts(n, rows) for rows in lawful}


def unreduced_sum(n):
    return sum(int(pairs.sum()) for pairs, _, _ in all_pair_counts(n).values())


def row_set_terms(n, some=None):
    return {term.piece: term.value for term in terms(n, some or range(units.row_set_units(n)))}


@pytest.mark.parametrize("n", [1, 4, 7, 8, 9])
def test_the_unreduced_tables_match_brute_force_cell_for_cell(n):
    expected = Counter()
    for board in brute_force(n):
        white = [(row, column) for row, column in enumerate(board) if (row + column) % 2 == 0]
        expected[
            sum(1 << row for row, _ in white), *unreduced.halves_of(n, sum(1 << column for _, column in white))
        ] += 1
    assert expected == {
        (rows, evens[even], odds[odd]): pairs[odd, even]
        for rows, (pairs, odds, evens) in all_pair_counts(n).items()
        for odd, even in np.argwhere(pairs)
    }


@pytest.mark.parametrize("n", SIZES)
def test_the_row_mirrors_keep_the_sum(n):
    weighted = (
        row_weight(n, *unreduced.halves_of(n, rows)) * int(pairs.sum())
        for rows, (pairs, _, _) in all_pair_counts(n).items()
    )
    assert sum(weighted) == unreduced_sum(n)


@pytest.mark.parametrize("n", [9, 11])
def test_the_column_mirror_keeps_each_row_set(n):
    for pairs, odds, _ in all_pair_counts(n).values():
        assert pairs.sum(axis=1) @ [mirror_weight(n, odd) for odd in odds] == pairs.sum()


@pytest.mark.parametrize("n", SIZES)
def test_the_transposition_weights_keep_the_sum(n):
    weighted = (
        pairs * unreduced.transposition_weights(n, rows, *axes) for rows, (pairs, *axes) in all_pair_counts(n).items()
    )
    assert sum(int(pairs.sum()) for pairs in weighted) == unreduced_sum(n)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("slicing", [False, True])
def test_the_early_cut_and_either_tally_keep_each_term(n, slicing, monkeypatch):
    monkeypatch.setattr(model, "prefers_slicing", lambda n, odd, even: slicing and odd > 0)
    expected = {rows: unreduced.term(n, rows) for rows in all_pair_counts(n) if unreduced.row_weight(n, rows)}
    assert row_set_terms(n) == expected


@pytest.mark.parametrize("n", [20, 21, 24])
def test_sample_row_sets_of_large_boards_equal_the_unreduced_terms(n):
    for k in (n // 4, n // 4 - 1):
        band = [band for band in units.bands(n) if band.k == k][-1]
        found = terms(n, band.units[len(band.units) // 2 :][:1])
        _, rows, value = next(found)
        assert value == unreduced.term(n, rows) > 0


def test_a_sum_that_might_overflow_is_refused():
    one = np.zeros(1, np.int64)
    for cell, expected in ((1 << 21, 1 << 43), ((1 << 32) - 1, -1)):
        table = np.full((1, 1), cell, np.uint32)
        assert tally.join(table, table, one, one, one + 1, 1, 1, 1, 1) == expected


def test_counts_that_make_no_whole_classes_are_refused():
    assert classes_by_size(12, 14200, 80, 8) == {8: 1765, 4: 18, 2: 4}
    with pytest.raises(ArithmeticError):
        classes_by_size(12, 14204, 80, 8)
