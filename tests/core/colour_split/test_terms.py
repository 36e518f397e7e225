"""Each reduction against the unreduced sum. test_tiers.py compares whole counts with the OEIS."""

import random
from collections import Counter
from functools import cache
from itertools import chain

import numba
import numpy as np
import pytest

from queens_core.backtracking.engines import choose_engine
from queens_core.board_arrays import tuples_of
from queens_core.colour_split import cost_model
from queens_core.colour_split.burnside import classes_by_size
from queens_core.colour_split.halves import column_halves, row_halves
from queens_core.colour_split.kernels import colour_search, placements, row_sets, tables, teams
from queens_core.colour_split.split import empty_board, lines_of, split_of
from queens_core.colour_split.terms import row_weights, terms
from queens_core.colour_split.units import new_numbering
from queens_core.colour_split.workspace import new_workspace
from queens_core.problem import EVEN, ODD, Problem, make_problem
from queens_core.sampling.thinning import plan_thinning, run_batch
from queens_core.simd.compiling import kernel
from queens_core.squares import SquareTable, squares_in
from queens_core.sums import add_up
from queens_jobs.verification import unreduced
from support import brute_force, python, random_problems, table_of

SIZES = [8, 9, 10, 11]


@cache
def all_pair_counts(n):
    """For each row set that obeys the parity law."""
    halves = {rows: unreduced.halves_of(n, rows) for rows in range(1 << n)}
    lawful = [rows for rows, (even, odd) in halves.items() if even.bit_count() - odd.bit_count() == n % 2]
    return {rows: unreduced.pair_counts(empty_board(n).masks, rows) for rows in lawful}


def unreduced_sum(n):
    return sum(int(pairs.sum()) for pairs, _, _ in all_pair_counts(n).values())


def numbering_of(n):
    return new_numbering(empty_board(n))


def row_set_terms(n):
    numbering = numbering_of(n)
    return {term.piece: term.value for term in chain(*terms(numbering, numbering.row_set_units))}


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
    split, weighted = empty_board(n), 0
    for band in numbering_of(n).bands:
        for (unit, place), weight in np.ndenumerate(row_weights(split, band, slice(len(band.units)))):
            rows = lines_of(row_halves(split, band.k, EVEN).members[unit], EVEN) | lines_of(band.odd_rows[place], ODD)
            weighted += weight * int(all_pair_counts(n)[rows][0].sum())
    assert weighted == unreduced_sum(n)


@pytest.mark.parametrize("n", [9, 11])
def test_the_column_mirror_keeps_each_row_set(n):
    for pairs, odds, _ in all_pair_counts(n).values():
        assert pairs.sum(axis=1) @ [empty_board(n).odd_columns_weight(odd) for odd in odds] == pairs.sum()


@pytest.mark.parametrize("n", SIZES)
def test_the_transposition_weights_keep_the_sum(n):
    weighted = (unreduced.transposed_sum(empty_board(n).masks, *row_set) for row_set in all_pair_counts(n).items())
    assert sum(weighted) == unreduced_sum(n)


@pytest.mark.parametrize("n", SIZES)
def test_the_early_cut_and_either_fill_keep_each_term(n, either_fill):
    expected = {
        rows: unreduced.colour_split_term(empty_board(n).masks, rows)
        for rows in all_pair_counts(n)
        if unreduced.row_weight(empty_board(n).masks, rows)
    }
    assert row_set_terms(n) == expected


def counted(masks):
    numbering, table = new_numbering(split_of(masks)), SquareTable(len(masks))
    total = add_up(chain(*terms(numbering, numbering.row_set_units, table))).get("total", 0)
    return total, squares_in(add_up(table.terms(masks, 0)), masks)


def test_either_fill_on_masks_with_every_kind_of_symmetry(either_fill):
    for problem in random_problems(7, range(1, 10), 200):
        masks = problem.masks()
        solved = [board for board in brute_force(problem.n) if all(masks[r] >> c & 1 for r, c in enumerate(board))]
        assert counted(masks) == (len(solved), table_of(problem.n, solved)), problem


def test_the_symmetries_of_the_masks_save_work():
    def cells(**constraints):
        return sum(band.cells for band in new_numbering(split_of(make_problem(14, **constraints).masks())).bands)

    whole = cells(blocks=[(0, 1)])
    for mirrored in ((1, 0), (0, 12), (13, 1), (13, 12), (12, 13)):
        assert cells(blocks=[(0, 1), mirrored]) < 0.55 * whole


def test_no_memory_is_asked_for_row_sets_that_the_masks_rule_out():
    black = [(row, column) for row in range(28) for column in range(28) if (row + column) % 2]
    assert cost_model.memory_bytes(split_of(make_problem(28, (), black).masks()), 1, squares=False) < 50e6


@pytest.mark.slow
def test_lists_grow_when_the_model_underestimates_them(monkeypatch, either_fill):
    expected = counted(empty_board(15).masks)
    monkeypatch.setattr(cost_model, "_FIRST_ROOM", 0)
    assert counted(empty_board(15).masks) == expected and expected[0] == 2279184


@pytest.mark.parametrize("n", [20, 21, pytest.param(24, marks=pytest.mark.slow)])
def test_sample_row_sets_of_large_boards_equal_the_unreduced_terms(n):
    for k in (n // 4, n // 4 - 1):
        band = [band for band in numbering_of(n).bands if band.k == k][-1]
        found = terms(numbering_of(n), band.units[len(band.units) // 2 :][:1])
        _, rows, value = next(found)[0]
        assert value == unreduced.colour_split_term(empty_board(n).masks, rows) > 0


@pytest.mark.parametrize("n", [28, 31, 32])
def test_a_colour_with_more_queens_than_one_word_of_a_path_holds(n):
    def crowd(board):
        return max(Counter((row % 2, column % 2) for row, column in enumerate(board)).values())

    board = max(run_batch(plan_thinning(Problem(n).masks()), 1, 0).draws.T.tolist(), key=crowd)
    masks = make_problem(n, random.Random(n).sample(list(enumerate(board)), n - 13)).masks()
    solved = list(tuples_of(choose_engine("lanes", n).stretches(n, [masks], False)))
    assert crowd(board) > placements.IN_WORD and len(solved) > 1
    assert counted(masks) == (len(solved), table_of(n, solved))


@kernel("the tests")
def fill_one_colour(workspace, colour, even_rows, all_pairs_fit):
    """For the band's last odd half. The other colour would take far too long."""
    team, held = workspace.teams[colour], -colour  # black holds the complement
    if not teams.prepare(team, colour ^ ODD, workspace.odd_rows[-1] ^ held, 0, workspace.scratch):
        return False
    if not teams.prepare(team, colour ^ EVEN, even_rows ^ held, 0, workspace.scratch):
        return False
    if all_pairs_fit:
        team.sliced.bitmaps[:] = 255
    return teams.fill(team, teams.Entries(0, 0), workspace.cuts[-1, 0], workspace.scratch) == teams.DONE


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "k", "colour"), [(25, 3, 0), (26, 4, 0), (28, 11, 1), (31, 2, 0), (32, 3, 0), (32, 13, 1)]
)
def test_either_fill_on_boards_too_large_to_count(n, k, colour, either_fill):
    split, band = empty_board(n), [band for band in numbering_of(n).bands if band.k == k][-1]
    workspace = new_workspace(split, band, growth=4)
    odd_kept, _, even_kept, _ = workspace.cuts[-1]
    one, even_rows = workspace.teams[colour], row_halves(split, k, EVEN).members
    odds, evens = column_halves(split, k, ODD).members[:odd_kept], column_halves(split, k, EVEN).members[:even_kept]
    for half in (even_rows[0], even_rows[len(even_rows) // 2], even_rows[-1]):
        assert fill_one_colour(workspace, colour, half, False)
        white_rows = lines_of(half, EVEN) | lines_of(band.odd_rows[-1], ODD)
        all_odds, all_evens = unreduced.column_sets(n, white_rows)
        wanted = np.ix_(list(map(all_odds.index, odds)), list(map(all_evens.index, evens)))
        expected = unreduced.colour_table(empty_board(n).masks, white_rows, colour)[wanted]
        assert expected.any() and np.array_equal(one.table.cells[:, :even_kept], expected)


@pytest.mark.slow
def test_counts_too_large_for_a_byte_are_added_in_runs(monkeypatch):
    """With bitmaps in which every pair fits, a slot of 32 placements or more overflows each byte."""
    monkeypatch.setattr(cost_model, "cheapest_way", lambda split, k, colour: cost_model.Way(colour == 0, 0, 1))
    split, band = empty_board(24), next(band for band in numbering_of(24).bands if band.k == 5)
    workspace = new_workspace(split, band, growth=2)
    assert fill_one_colour(workspace, 0, row_halves(split, 5, EVEN).members[0], True)
    team = workspace.teams[0]
    sliced, slot_sizes = team.sliced, np.diff(team.quarters[EVEN].listed.starts[0])
    line_bytes = np.bincount(sliced.table_rows[0, : sliced.used[0, : sliced.batches[0, 1, 0]].sum()])
    assert slot_sizes.max() > 32
    assert np.array_equal(team.table.cells[: len(line_bytes), : len(slot_sizes)], 8 * np.outer(line_bytes, slot_sizes))


def test_a_cell_that_may_overflow_stops_the_count(monkeypatch):
    """No board up to 32 is known to come near, so this lowers the bound."""
    monkeypatch.setattr(cost_model, "cheapest_way", lambda *_: cost_model.Way(False, 0, 1e9))
    monkeypatch.setattr(colour_search, "CELL_BITS", 12)
    assert sum(row_set_terms(10).values()) == 724
    with pytest.raises(OverflowError, match="a cell of a colour's table may"):
        row_set_terms(18)


def test_shares_that_have_wrapped_round_stop_the_count(monkeypatch):
    count_by_square = row_sets.count_by_square

    def wrapping(workspace, is_new, units, shares):
        outcome = count_by_square(workspace, is_new, units, shares)
        shares.squares[3, 3] -= 1 << 32
        return outcome

    monkeypatch.setattr(row_sets, "count_by_square", wrapping)
    with pytest.raises(OverflowError, match="a square's share"):
        counted(empty_board(8).masks)


def test_the_oracle_shares_no_code_with_the_counter():
    loaded = python(f"import sys, {unreduced.__name__}; print(*sys.modules)").stdout.split()
    assert unreduced.__name__ in loaded
    assert not [name for name in loaded if name.startswith(("queens_core.simd", "queens_core.colour_split"))]


def test_a_sum_that_might_overflow_is_refused():
    join = numba.njit(lambda *arguments: tables.join(*arguments))
    one = np.zeros(1, np.int64)
    for cell, expected in ((1 << 21, 1 << 43), ((1 << 32) - 1, -1)):
        table = tables.Table(np.full((1, 1), cell, np.uint32), one)
        assert join(table, table, one + 1, tables.Cut(1, 1, 1, 1)) == expected


def test_counts_that_make_no_whole_classes_are_refused():
    assert classes_by_size(12, 14200, 80, 8) == {8: 1765, 4: 18, 2: 4}
    with pytest.raises(ArithmeticError):
        classes_by_size(12, 14204, 80, 8)
