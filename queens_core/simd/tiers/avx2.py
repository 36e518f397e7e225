"""AVX2: eight lanes. It has no compress instruction and LLVM's stand-in is slow, so it permutes through a table."""

from llvmlite import ir

from queens_core.simd.tiers.interface import Tier, call_intrinsic

_TABLE = "kept_lanes_first"


def _compress(builder: ir.IRBuilder, values: ir.Value, keep: ir.Value) -> ir.Value:
    table = builder.module.globals.get(_TABLE)
    if table is None:
        orders = [sorted(range(8), key=lambda lane: not bits >> lane & 1) for bits in range(256)]
        table = ir.GlobalVariable(builder.module, ir.ArrayType(values.type, 256), _TABLE)
        table.linkage, table.global_constant, table.align = "linkonce_odr", True, 32
        table.initializer = table.value_type([values.type(order) for order in orders])
    bits = builder.zext(builder.bitcast(keep, ir.IntType(8)), ir.IntType(64))
    order = builder.load(builder.gep(table, [ir.IntType(32)(0), bits]))
    return call_intrinsic(builder, "llvm.x86.avx2.permd", values.type, values, order)


TIER = Tier(width=8, feature="avx2", runs_anywhere=False, compress=_compress)
