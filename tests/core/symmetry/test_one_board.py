import random
from itertools import product

import numpy as np
import pytest

from queens_core import InputError, canonical, is_solution, orbit
from support import brute_force, class_of


def test_orbit_and_canonical_of_random_permutations():
    draw = random.Random(1)
    for n in draw.choices(range(1, 33), k=200):
        board = draw.sample(range(n), n)
        assert orbit(board) == tuple(sorted(class_of(board)))
        assert canonical(np.array(board, np.int8)) == min(class_of(board))


def test_is_solution_accepts_nothing_else():
    assert [board for board in product(range(-1, 6), repeat=5) if is_solution(board)] == brute_force(5)
    assert not is_solution(())


def test_only_a_permutation_has_images():
    with pytest.raises(InputError, match="each column"):
        canonical((0, 0, 1))
