"""The rings and their terms, against the definitions. test_tiers.py compares whole counts with the OEIS."""

import hashlib
from collections import Counter
from itertools import chain

import pytest

from queens_core.colour_split import cost_model, ring_copies, ring_workspace
from queens_core.colour_split.kernels import colour_search
from queens_core.colour_split.ring_terms import ring_terms
from queens_core.colour_split.rings import RingNumbering, turns
from queens_core.colour_split.split import empty_board
from queens_jobs.verification import unreduced


def numbering_of(n):
    return RingNumbering(empty_board(n))


def found_terms(n, units=None):
    numbering = numbering_of(n)
    return [(piece, value) for _, piece, value in chain(*ring_terms(numbering, units or numbering.row_set_units))]


@pytest.mark.parametrize("n", range(2, 15, 2))
def test_the_rings_and_their_images_hold_each_row_set_once(n):
    covered, full = Counter(), (1 << n) - 1
    for band in numbering_of(n).bands:
        for first, weight in zip(band.first_rows.tolist(), band.weights.tolist(), strict=True):
            ring = turns(first, n)
            images = {*ring, *(int(f"{rows:0{n}b}"[::-1], 2) for rows in ring)}
            images |= {rows ^ full for rows in images}
            assert len(images) == weight * len(ring)
            covered.update(images)
    lawful = [rows for rows in range(1 << n) if len({half.bit_count() for half in unreduced.halves_of(n, rows)}) == 1]
    assert covered == Counter(lawful)


@pytest.mark.parametrize("n", [2, 4, 6, 8, 10, 12])
def test_each_term_equals_that_of_two_fresh_tables(n, either_fill):
    found = found_terms(n)
    assert len(dict(found)) == len(found) == numbering_of(n).row_sets
    assert found == [(rows, unreduced.ring_term(empty_board(n).masks, rows)) for rows, _ in found]


def test_copied_cells_equal_filled_cells(monkeypatch, either_fill):
    with_copies = found_terms(16)
    monkeypatch.setattr(ring_workspace, "table_layout", lambda halves, _: ring_copies.TableLayout(halves, [], [], []))
    assert found_terms(16) == with_copies


def test_a_team_with_half_of_the_queens_fills_little_more_than_half_of_its_cells():
    halves = [half for half in range(1 << 14) if half.bit_count() == 7]
    layout = ring_copies.table_layout(halves, 14)
    assert sorted(layout.table_row_of) == halves
    filled_rows = len(layout.whole) + (len(layout.shifted) + len(layout.at_right_edge)) / 2  # half have column 0
    assert 0.5 <= filled_rows / len(halves) < 0.52


def test_the_worked_example():
    assert [term for term in found_terms(6) if term[1]] == [(0b110011, 2), (0b101101, 2)]


def test_terms_do_not_depend_on_what_is_kept_prepared_or_on_where_a_task_starts(monkeypatch, either_fill):
    expected, units = found_terms(14), numbering_of(14).row_set_units
    assert [term for unit in units for term in found_terms(14, range(unit, unit + 1))] == expected
    monkeypatch.setattr(cost_model, "ring_entries", lambda split, k: (1, 1))
    monkeypatch.setattr(cost_model, "_FIRST_ROOM", 0)
    assert found_terms(14) == expected


@pytest.mark.parametrize("n", [20, pytest.param(24, marks=pytest.mark.slow)])
def test_a_ring_of_a_large_board(n):
    band = [band for band in numbering_of(n).bands if band.k == n // 4 + 1][2]
    found = found_terms(n, band.units[len(band.units) // 2 :][:1])
    for rows, value in (found[1], found[-1]):
        assert value == unreduced.ring_term(empty_board(n).masks, rows) > 0


def test_a_cell_that_may_overflow_stops_the_count(monkeypatch):
    monkeypatch.setattr(cost_model, "cheapest_way", lambda *_: cost_model.Way(False, 0, 1e9))
    monkeypatch.setattr(colour_search, "CELL_BITS", 12)
    with pytest.raises(OverflowError, match="a cell of a colour's table may"):
        found_terms(18)


def test_a_thread_needs_under_2_gb_at_n_30():
    assert cost_model.ring_memory_bytes(empty_board(30)) < 2e9


@pytest.mark.parametrize(
    ("n", "digest"), [(12, "ab8057918c02ab4e"), (18, "47a99c4c431a6bcb"), (24, "40d0ffd8ac435da2")]
)
def test_the_units_keep_their_order(n, digest):
    """Stored plans rest on it."""
    order = [band.first_rows.tolist() for band in numbering_of(n).bands]
    assert (RingNumbering.ORDER, hashlib.sha256(repr(order).encode()).hexdigest()[:16]) == (1, digest)
