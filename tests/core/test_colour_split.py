"""Each reduction against the unreduced sum. test_tiers.py compares whole counts with the OEIS."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import unreduced
from queens_core.colour_split import model
from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.fillers import BySlices, Colour, RowSet
from queens_core.colour_split.halves import mirror_weight, row_weight
from queens_core.colour_split.terms import terms
from queens_core.colour_split.units import lowest_key, new_numbering
from queens_core.kernels import tally
from support import brute_force, python

SIZES = [8, 9, 10, 11]


@cache
def all_pair_counts(n):
    """For each row set that obeys the parity law."""
    halves = {rows: unreduced.halves_of(n, rows) for rows in range(1 << n)}
    lawful = [rows for rows, (even, odd) in halves.items() if even.bit_count() - odd.bit_count() == n % 2]
    return {rows: unreduced.pair_counts(n, rows) for rows in lawful}


def unreduced_sum(n):
    return sum(int(pairs.sum()) for pairs, _, _ in all_pair_counts(n).values())


def row_set_terms(n):
    numbering = new_numbering(n)
    return {term.piece: term.value for term in terms(numbering, numbering.row_set_units)}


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
        band = [band for band in new_numbering(n).bands if band.k == k][-1]
        found = terms(new_numbering(n), band.units[len(band.units) // 2 :][:1])
        _, rows, value = next(found)
        assert value == unreduced.term(n, rows) > 0


@pytest.mark.parametrize(
    ("n", "k", "colour"), [(25, 3, 0), (26, 4, 0), (28, 10, 1), (31, 2, 0), (32, 3, 0), (32, 13, 1)]
)
def test_the_sliced_tally_on_boards_too_large_to_count(n, k, colour):
    band = [band for band in new_numbering(n).bands if band.k == k][-1]
    one = Colour(n, band, colour)
    odds, evens = (halves.members[: halves.reaching(lowest_key(n, band))] for halves in (one.odds, one.evens))
    for even_rows in (evens[0], evens[len(evens) // 2], evens[-1]):
        row_set = RowSet(even_rows, band.odd_rows[-1])
        table = BySlices(one).fill(row_set, len(odds))
        white_rows = sum(1 << row for row in range(n) if row_set[row % 2] >> row // 2 & 1)
        all_odds, all_evens = unreduced.column_sets(n, white_rows)
        wanted = np.ix_(list(map(all_odds.index, odds)), list(map(all_evens.index, evens)))
        expected = unreduced.colour_table(n, white_rows, colour)[wanted]
        assert expected.any() and np.array_equal(table.cells[:, table.positions], expected)


def test_a_cell_that_overflows_stops_the_count(tmp_path):
    """No board up to 32 is known to fill a cell, so this makes them bytes, in a process with a cache of its own."""
    source = """
import numpy
from queens_core.colour_split import model, tables
from queens_core.colour_split.terms import terms
from queens_core.colour_split.units import new_numbering
tables.CELL, model.prefers_slicing = numpy.uint8, lambda n, odd, even: False
small, large = new_numbering(12), new_numbering(25)
print(sum(term.value for term in terms(small, small.row_set_units)))
try:
    next(terms(large, [band.units for band in large.bands if band.k == 6][-1][-1:]))
except OverflowError as error:
    print(error)
"""
    found = python(source, {"NUMBA_CACHE_DIR": str(tmp_path)}).stdout.splitlines()
    assert found == ["14200", "a cell of a colour's table passed 2^32"]


def test_the_oracle_shares_no_code_with_the_counter():
    loaded = python("import sys, unreduced; print(*sys.modules)", cwd=Path(unreduced.__file__).parent).stdout.split()
    assert "unreduced" in loaded and not [name for name in loaded if name.startswith("queens")]


def test_a_sum_that_might_overflow_is_refused():
    one = np.zeros(1, np.int64)
    for cell, expected in ((1 << 21, 1 << 43), ((1 << 32) - 1, -1)):
        table = tally.Table(np.full((1, 1), cell, np.uint32), one)
        assert tally.join(table, table, one + 1, tally.Cut(1, 1, 1, 1)) == expected


def test_counts_that_make_no_whole_classes_are_refused():
    assert classes_by_size(12, 14200, 80, 8) == {8: 1765, 4: 18, 2: 4}
    with pytest.raises(ArithmeticError):
        classes_by_size(12, 14204, 80, 8)
