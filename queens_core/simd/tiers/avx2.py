"""AVX2: eight lanes. It has no compress instruction and LLVM's stand-in is slow, so it permutes through a table."""

from llvmlite import ir

from queens_core.simd.tiers.interface import Tier, call_intrinsic, kept_first


def _compress(builder: ir.IRBuilder, values: ir.Value, keep: ir.Value) -> ir.Value:
    return call_intrinsic(builder, "llvm.x86.avx2.permd", values.type, values, kept_first(builder, keep, values.type))


TIER = Tier(width=8, feature="avx2", runs_anywhere=False, compress=_compress)
