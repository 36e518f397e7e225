"""Chains give the terms of the colour split, with fewer tables."""

import random
from itertools import chain, pairwise

import pytest

from queens_core.colour_split import chains, cost_model
from queens_core.colour_split.chains import ChainNumbering, chain_row_sets, chain_terms
from queens_core.colour_split.kernels.chain_steps import TO_FILL
from queens_core.colour_split.split import empty_board
from queens_core.colour_split.terms import terms, white_row_sets
from queens_core.colour_split.units import new_numbering
from queens_jobs import InputError, count


def expect_the_terms_of_the_split(n, height):
    plain, chained = new_numbering(empty_board(n)), ChainNumbering(empty_board(n), height)
    cuts = [0, *sorted(random.Random(n).sample(chained.units, 3)), len(chained.units)]
    found = [term for start, stop in pairwise(cuts) for term in chain(*chain_terms(chained, range(start, stop)))]
    assert sorted(found) == sorted(chain(*terms(plain, plain.units)))
    assert [term.piece for term in found if term.name == "total"] == list(chain_row_sets(chained, chained.units))


@pytest.mark.parametrize("height", [1, 3, 128])
@pytest.mark.parametrize("n", [5, 7, 9, 11, 13, pytest.param(17, marks=pytest.mark.slow)])
def test_each_term_is_that_of_the_colour_split(n, height, either_fill):
    expect_the_terms_of_the_split(n, height)


def test_too_little_room_changes_no_term(monkeypatch):
    monkeypatch.setattr(cost_model, "_ENTRIES_BYTES", 1)
    monkeypatch.setattr(cost_model, "_FIRST_ROOM", 0)
    expect_the_terms_of_the_split(15, 4)


@pytest.mark.parametrize("n", [21, pytest.param(25, marks=pytest.mark.slow)])
def test_a_large_board_has_each_row_set_once(n):
    plain, chained = new_numbering(empty_board(n)), ChainNumbering(empty_board(n), cost_model.chain_band_height(n))
    assert sorted(chain_row_sets(chained, chained.units)) == sorted(white_row_sets(plain, plain.units))


def test_about_a_quarter_of_the_tables_are_shared():
    numbering = ChainNumbering(empty_board(19), 128)
    fills = [chains._steps(numbering.split, band, range(len(band.units)))[:, TO_FILL:] for band in numbering.bands]
    assert 0.2 < sum((own == 0).sum() for own in fills) / sum(own.size for own in fills) < 0.3


def test_the_order_of_the_terms_is_frozen():
    """Stored plans rely on it."""
    assert list(chain_row_sets(ChainNumbering(empty_board(7), 2), range(12))) == [
        1,
        64,
        4,
        16,
        25,
        76,
        19,
        70,
        82,
        73,
        67,
        7,
        28,
        22,
        88,
        13,
        118,
        55,
        91,
    ]


@pytest.mark.parametrize(("n", "board"), [(3, {}), (8, {}), (9, {"blocks": ["a1"]})])
def test_other_boards_are_refused(n, board):
    with pytest.raises(InputError, match="chains need an odd n"):
        count(n, engine="chains", **board)
