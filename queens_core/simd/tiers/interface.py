"""What a tier answers."""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils

_ORDERS = "kept_lanes_first"


@dataclass(frozen=True)
class Tier:
    width: int  # lanes of 32 bits: a power of two, at most 16
    feature: str | None  # LLVM's name for what the CPU must have
    runs_anywhere: bool  # it names no instruction, so LLVM can emulate it, slowly
    compress: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]  # emits `vectors.compress(values, keep)`


def call_intrinsic(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def kept_first(builder: ir.IRBuilder, keep: ir.Value, kind: ir.VectorType) -> ir.Value:
    """From a table, the order that puts the kept lanes first. A lane may be several elements of `kind`."""
    lanes, table = keep.type.count, builder.module.globals.get(_ORDERS)
    if table is None:
        in_lane = kind.count // lanes
        orders = [sorted(range(kind.count), key=lambda at: not bits >> at // in_lane & 1) for bits in range(1 << lanes)]
        table = ir.GlobalVariable(builder.module, ir.ArrayType(kind, len(orders)), _ORDERS)
        table.linkage, table.global_constant, table.align = "linkonce_odr", True, 4 * lanes
        table.initializer = table.value_type(list(map(kind, orders)))
    bits = builder.zext(builder.bitcast(keep, ir.IntType(lanes)), ir.IntType(64))
    return builder.load(builder.gep(table, [ir.IntType(32)(0), bits]))
