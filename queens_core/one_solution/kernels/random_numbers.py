"""Random numbers for kernels, which are the same on any CPU. A generator's state is an array of one 64-bit word."""

import random

import numpy as np

from queens_core.simd.compiling import helper
from queens_core.simd.vectors import Array


def new_state(seed: int) -> Array:
    return np.array([random.Random(seed).getrandbits(64)], np.uint64)


@helper
def random_below(state: Array, bound: int) -> np.int64:
    """Return a random integer from 0 to bound - 1.

    The generator is linear congruential, with Knuth's constants. Only its high bits are random enough to use.
    """
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))
