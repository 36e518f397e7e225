"""Count how often each of a few small values occurs, several times as fast as `numpy.bincount`."""

from queens_core.simd.compiling import kernel
from queens_core.simd.vectors import STRIP, Array, load, mask_bits, ones

_BLOCK = 128 * STRIP  # so many values stay in the CPU's first cache


@kernel("the tally")
def add_occurrences(values: Array, counts: Array) -> None:
    """Add to each `counts[value]` how often that value occurs in the int8 array `values`."""
    whole = len(values) - len(values) % STRIP
    for start in range(0, whole, _BLOCK):
        for value in range(len(counts)):
            found = 0
            for at in range(start, min(start + _BLOCK, whole), STRIP):
                found += ones(mask_bits(load(values, at) == value))
            counts[value] += found
    for value in values[whole:]:
        counts[value] += 1
