"""Sorting 32-bit numbers with SIMD vectors, by Batcher's bitonic merge sort.

The sort merges ascending *runs* of 1, 2, 4 ... numbers into runs of twice the length. To merge two runs, it first
compares each number of the lower run with the number at the mirror position in the upper run. Then it compares numbers
that are half a run apart, then a quarter of a run apart, and so on down to neighbours. Every comparison leaves the
smaller number at the lower index.

Which positions are compared does not depend on the numbers, so a whole vector of pairs is compared at once, and with no
branch. A position past the end counts as infinitely large, so its comparisons would change nothing and are skipped.
"""

from queens_core.simd.compiling import helper
from queens_core.simd.tiers import WIDTH
from queens_core.simd.vectors import Array, Lanes, greatest, lane_index, least, load, spread, store, swap_lanes, where

_LANE_BITS = WIDTH.bit_length() - 1  # the number of bits in the index of a lane


@helper
def _compare_lanes(values: Lanes, partner: int, upper_bit: int) -> Lanes:
    """Put each lane i and lane `i ^ partner` in order. `upper_bit` is the highest set bit of `partner`."""
    others = swap_lanes(values, partner)
    return where(lane_index() & upper_bit == 0, least(values, others), greatest(values, others))


@helper
def _finish_merge(values: Lanes, stages: int) -> Lanes:
    """Do the last stages of a merge within one vector. Three stages compare lanes that are 4, 2 and then 1 apart."""
    for bit in range(stages - 1, -1, -1):
        values = _compare_lanes(values, 1 << bit, 1 << bit)
    return values


@helper
def _compare_vectors(numbers: Array, count: int, partner: int, upper_bit: int, lane_partner: int) -> None:
    """Put the numbers at each index i and at `i ^ partner ^ lane_partner` in order, among the first `count`.

    `partner` is a multiple of WIDTH, and `upper_bit` is its highest set bit. `lane_partner` is less than WIDTH.
    """
    upper = upper_bit
    while upper < count:
        lower = upper ^ partner
        lows, highs = load(numbers, lower), swap_lanes(load(numbers, upper), lane_partner)
        store(numbers, lower, least(lows, highs))
        store(numbers, upper, swap_lanes(greatest(lows, highs), lane_partner))
        upper = (upper + WIDTH) | upper_bit  # the next vector whose index has this bit


@helper
def sort(numbers: Array, count: int) -> None:
    """Sort the first `count` entries of a uint32 array in place. The WIDTH entries after them are overwritten."""
    store(numbers, count, spread(-1))
    for at in range(0, count, WIDTH):
        values = load(numbers, at)
        for bit in range(_LANE_BITS):
            values = _finish_merge(_compare_lanes(values, (2 << bit) - 1, 1 << bit), bit)
        store(numbers, at, values)
    run = WIDTH
    while run < count:
        _compare_vectors(numbers, count, 2 * run - WIDTH, run, WIDTH - 1)
        gap = run >> 1
        while gap >= WIDTH:
            _compare_vectors(numbers, count, gap, gap, 0)
            gap >>= 1
        for at in range(0, count, WIDTH):
            store(numbers, at, _finish_merge(load(numbers, at), _LANE_BITS))
        run *= 2
