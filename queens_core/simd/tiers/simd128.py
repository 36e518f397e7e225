"""The 128-bit tier, with four lanes: NEON on ARM, and SSSE3 on x86. It compresses with one byte shuffle."""

import platform

from llvmlite import ir

from queens_core.simd.tiers.interface import Tier, call_intrinsic, kept_first

_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")
_SHUFFLE = "llvm.aarch64.neon.tbl1.v16i8" if _IS_ARM else "llvm.x86.ssse3.pshuf.b.128"
_BYTES = ir.VectorType(ir.IntType(8), 16)


def _compress(builder: ir.IRBuilder, values: ir.Value, keep: ir.Value) -> ir.Value:
    order = kept_first(builder, keep, _BYTES)
    shuffled = call_intrinsic(builder, _SHUFFLE, _BYTES, builder.bitcast(values, _BYTES), order)
    return builder.bitcast(shuffled, values.type)


# Every 64-bit ARM has NEON, and LLVM does not always list it among the features.
TIER = Tier(width=4, feature=None if _IS_ARM else "ssse3", runs_anywhere=False, compress=_compress)
