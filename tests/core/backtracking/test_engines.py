import random
from itertools import islice, pairwise, product

import pytest

from queens_core import InputError, is_solution, solutions
from queens_core.backtracking.engines import ENGINES, choose_engine
from queens_core.backtracking.engines.flags import solve
from queens_core.backtracking.regions import clip, turned
from queens_core.backtracking.tree_size import cheapest_side, estimate_tree
from queens_core.problem import attacks
from support import brute_classes, brute_force


@pytest.mark.parametrize("engine", ENGINES)
def test_solutions_match_brute_force(engine):
    for n in range(1, 10):
        assert list(solutions(n, engine=engine)) == brute_force(n)
        assert list(solutions(n, unique=True, engine=engine)) == [row[:-1] for row in brute_classes(n)]


@pytest.mark.parametrize("engine", ENGINES)
def test_random_constraints_match_filtered_brute_force(engine):
    draw, solvable = random.Random(2), 0
    for n in draw.choices(range(1, 10), range(1, 10), k=80):
        squares = draw.sample(list(product(range(n), repeat=2)), n * n)
        queens = []
        for square in squares[: draw.randint(0, 3)]:
            if not any(attacks(square, queen) for queen in queens):
                queens.append(square)
        blocks = squares[3 : 3 + draw.randint(0, n * n // 4)]
        expected = [
            board
            for board in brute_force(n)
            if all(board[row] == column for row, column in queens)
            and all(board[row] != column for row, column in blocks)
        ]
        assert list(solutions(n, queens=queens, blocks=blocks, engine=engine)) == expected
        solvable += bool(expected)
    assert solvable > 20


def test_the_iterator_is_lazy():
    first = list(islice(solutions(26), 3))
    assert first == sorted(set(first)) and all(map(is_solution, first)) and len(first) == 3


@pytest.mark.parametrize("n", [0, -1, 33, "eight", 8.0, True])
def test_a_bad_size_is_refused_at_the_call(n):
    with pytest.raises(InputError, match="from 1 to 32"):
        solutions(n)


def test_any_rising_bounds_cut_the_tree_into_exact_pieces():
    draw = random.Random(3)
    for _ in range(40):
        bounds = sorted(
            {tuple(draw.choices(range(7), k=draw.randint(1, 7))) for _ in range(5)} | {draw.choice(brute_force(7))}
        )
        for start, stop in pairwise([(), *bounds, None]):
            found = [board for region in clip([(127,) * 7], start, stop) for board in solve(7, region)]
            assert found == [board for board in brute_force(7) if start <= board and (stop is None or board < stop)]


def test_every_side_gives_the_same_count_and_the_most_constrained_side_is_cheapest():
    region = (511,) * 6 + (0b1011, 0b110000, 0b100000100)
    counts = {len(list(solve(9, turned(region, side)))) for side in range(4)}
    assert len(counts) == 1 and counts != {0}
    assert cheapest_side(region) == 1


def test_a_small_tree_is_measured_exactly():
    assert estimate_tree(8, [(255,) * 8], False, 1000).nodes == (8, 42, 140, 344, 568, 550, 312, 92)


def test_a_long_search_yields_its_first_solutions_after_less_work_than_its_later_ones():
    arrays = choose_engine("lanes", 24).arrays(24, [((1 << 24) - 1,) * 24], False)
    first, *_, fifth = [array.shape[1] for array in islice(arrays, 5)]
    assert 0 < 8 * first < fifth
