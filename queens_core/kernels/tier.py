"""Which instruction set the kernels use in this process."""

import os

from llvmlite import binding
from numba import config

from queens_core.puzzle import InputError

LANES_BY_TIER = {"avx512": 16, "avx2": 8, "portable": 1}

CPU_NAME: str = config.CPU_NAME or binding.get_host_cpu_name()
CPU_FEATURES: str = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES


def _choose() -> str:
    features = CPU_FEATURES.split(",")
    best = "avx512" if "+avx512f" in features else "avx2" if "+avx2" in features else "portable"
    asked = os.environ.get("QUEENS_TIER") or best
    if asked not in LANES_BY_TIER:
        raise InputError(f"QUEENS_TIER must be one of {', '.join(LANES_BY_TIER)}, not {asked!r}")
    # The avx512 tier names no instruction, so LLVM can emulate it anywhere, slowly. The avx2 tier names one.
    if asked == "avx2" and "+avx2" not in features:
        raise InputError("QUEENS_TIER is avx2, but this CPU has no AVX2")
    return asked


TIER = _choose()
WIDTH = LANES_BY_TIER[TIER]
