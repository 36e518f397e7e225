"""The AVX-512 tier, with sixteen lanes and a native compress instruction, which moves chosen lanes to the front."""

from llvmlite import ir

from queens_core.simd.tiers.interface import Tier, call_intrinsic


def _compress(builder: ir.IRBuilder, values: ir.Value, keep: ir.Value) -> ir.Value:
    return call_intrinsic(builder, "llvm.experimental.vector.compress.v16i32", values.type, values, keep, values)


TIER = Tier(width=16, feature="avx512f", runs_anywhere=True, compress=_compress)
