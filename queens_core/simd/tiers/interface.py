"""What every tier must define, and the code-generation functions that the tiers share."""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils

_ORDERS = "kept_lanes_first"


@dataclass(frozen=True)
class Tier:
    width: int  # the number of 32-bit lanes: a power of two, at most 16
    feature: str | None  # LLVM's name for the CPU feature that the tier needs, if it needs one
    runs_anywhere: bool  # True if it uses no CPU-specific intrinsic, so that LLVM can emulate it, slowly, on any CPU
    # Called as compress(builder, values, keep). It emits code that moves the lanes selected by `keep` to the front.
    compress: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]


def call_intrinsic(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def kept_first(builder: ir.IRBuilder, keep: ir.Value, kind: ir.VectorType) -> ir.Value:
    """Emit a table look-up that gives the shuffle indices for moving the lanes selected by `keep` to the front.

    The indices are a vector of type `kind`. One lane may span several of its elements, as in a shuffle of bytes.
    """
    lanes, table = keep.type.count, builder.module.globals.get(_ORDERS)
    if table is None:
        in_lane = kind.count // lanes
        orders = [sorted(range(kind.count), key=lambda at: not bits >> at // in_lane & 1) for bits in range(1 << lanes)]
        table = ir.GlobalVariable(builder.module, ir.ArrayType(kind, len(orders)), _ORDERS)
        table.linkage, table.global_constant, table.align = "linkonce_odr", True, 4 * lanes
        table.initializer = table.value_type(list(map(kind, orders)))
    bits = builder.zext(builder.bitcast(keep, ir.IntType(lanes)), ir.IntType(64))
    return builder.load(builder.gep(table, [ir.IntType(32)(0), bits]))
