"""The AVX2 tier, with eight lanes.

AVX2 has no compress instruction, and LLVM's emulation of one is slow. So this tier permutes the lanes in an order that
it looks up in a table.
"""

from llvmlite import ir

from queens_core.simd.tiers.interface import Tier, call_intrinsic, kept_first


def _compress(builder: ir.IRBuilder, values: ir.Value, keep: ir.Value) -> ir.Value:
    return call_intrinsic(builder, "llvm.x86.avx2.permd", values.type, values, kept_first(builder, keep, values.type))


TIER = Tier(width=8, feature="avx2", runs_anywhere=False, compress=_compress)
