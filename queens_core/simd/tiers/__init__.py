"""The table of tiers, and this process's choice of tier."""

import os

from llvmlite import binding
from numba import config
from numba.core.codegen import get_host_cpu_features

from queens_core.problem import InputError
from queens_core.simd.tiers.interface import Tier
from queens_core.util.lazy import load

TIERS = {  # best first
    "avx512": "queens_core.simd.tiers.avx512:TIER",
    "avx2": "queens_core.simd.tiers.avx2:TIER",
    "simd128": "queens_core.simd.tiers.simd128:TIER",
    "portable": "queens_core.simd.tiers.portable:TIER",
}

# The CPU that Numba compiles for. NUMBA_CPU_NAME, NUMBA_CPU_FEATURES and NUMBA_ENABLE_AVX can all change it.
CPU_NAME: str = config.CPU_NAME or binding.get_host_cpu_name()
CPU_FEATURES: str = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES


def is_native(tier: Tier) -> bool:
    """Return whether the CPU that Numba compiles for has the instructions that a tier needs."""
    return tier.feature is None or f"+{tier.feature}" in CPU_FEATURES.split(",")


def _choose() -> str:
    """Return the name of the tier that QUEENS_TIER asks for, or else of the best tier that the CPU supports."""
    if config.DISABLE_JIT:
        raise InputError("NUMBA_DISABLE_JIT is set, but the kernels only run compiled; unset it")
    asked = os.environ.get("QUEENS_TIER")
    if not asked:
        return next(name for name, case in TIERS.items() if is_native(load(case)))
    if asked not in TIERS:
        raise InputError(f"QUEENS_TIER must be one of {', '.join(TIERS)}, not {asked!r}")
    tier: Tier = load(TIERS[asked])
    if not (is_native(tier) or tier.runs_anywhere):
        raise InputError(f"QUEENS_TIER is {asked}, but this CPU lacks {tier.feature}, or Numba is told not to use it")
    return asked


TIER_NAME = _choose()
TIER: Tier = load(TIERS[TIER_NAME])
WIDTH = TIER.width
