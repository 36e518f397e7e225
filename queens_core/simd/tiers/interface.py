"""What a tier answers."""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils


@dataclass(frozen=True)
class Tier:
    width: int  # lanes of 32 bits: a power of two, at most 16
    feature: str | None  # LLVM's name for what the CPU must have
    runs_anywhere: bool  # it names no instruction, so LLVM can emulate it, slowly
    compress: Callable[[ir.IRBuilder, ir.Value, ir.Value], ir.Value]  # emits `vectors.compress(values, keep)`


def call_intrinsic(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
