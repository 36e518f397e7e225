"""SIMD vectors as Numba values, so that kernels read like plain Python.

There are four kinds of vector. `Lanes` is WIDTH unsigned 32-bit numbers, and a *tile* is TILE such numbers. A *chunk*
is CHUNK bytes of a bitmap. A *strip* is STRIP values from an int8 array. Operators work element by element, and an
integer on the right of an operator stands for the same value in every element. Comparing two vectors gives a *mask*,
which here means one flag for each element. The operator `<` compares the elements as signed numbers. A *segment* is
SEGMENT (16) consecutive bytes.

The functions marked `@intrinsic` can only be called from compiled code. The caller omits their first parameter, which
is Numba's typing context. Those that read or write an array do not check its bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

from queens_core.simd.tiers import TIER, WIDTH
from queens_core.simd.tiers.interface import call_intrinsic

Lanes = Any  # for annotating values that exist only in compiled code
Tile = Any
Array = Any

# A chunk is several registers wide, so that one address serves several loads. Without AVX-512, a chunk of 128 bytes
# would need more registers than the CPU has.
CHUNK = 128 if WIDTH == 16 else 64
SEGMENT = 16  # A segment is this many bytes of a chunk, which `add_segment` handles at once.
STRIP = 64  # so that the mask of a strip fits in a 64-bit integer
# A tile is four registers wide, so that the CPU can overlap their long chains of dependent instructions. It must not
# exceed 64 lanes, because the mask of a tile has to fit in a 64-bit integer.
TILE = 4 * WIDTH
_I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, bits: int, width: int) -> None:
        self.bits, self.width = bits, width
        super().__init__(f"Vector({bits}, {width})")


def _llvm(bits: int, width: int) -> Any:
    return ir.VectorType(ir.IntType(bits), width)


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _llvm(kind.bits, kind.width)))
_lanes, _mask, _chunk, _strip = Vector(32, WIDTH), Vector(1, WIDTH), Vector(8, CHUNK), Vector(8, STRIP)
_tile = Vector(32, TILE)


def _spread(context: Any, builder: Any, value: Any, kind: Any, like: Vector) -> Any:
    """Emit code that repeats `value`, of Numba type `kind`, in a vector of type `like`. A vector is left unchanged."""
    if isinstance(kind, Vector):
        return value
    scalar = builder.trunc(context.cast(builder, value, kind, types.uint64), ir.IntType(like.bits))
    first = builder.insert_element(_llvm(like.bits, like.width)(ir.Undefined), scalar, _I32(0))
    return builder.shuffle_vector(first, first, _llvm(32, like.width)(None))


def _define(operation: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    """Define a Python operator for vectors. `emit` generates its code, and with `compares` the result is a mask."""

    @infer_global(operation)
    class Typing(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            if not isinstance(args[0], Vector):
                return None
            return signature(Vector(1, args[0].width) if compares else args[0], *args)

    @lower_builtin(operation, Vector, Vector)
    @lower_builtin(operation, Vector, types.Integer)
    def lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return emit(builder, args[0], _spread(context, builder, args[1], sig.args[1], sig.args[0]))


_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)
_define(operator.ne, lambda builder, a, b: builder.icmp_unsigned("!=", a, b), compares=True)
_define(operator.eq, lambda builder, a, b: builder.icmp_unsigned("==", a, b), compares=True)
_define(operator.lt, lambda builder, a, b: builder.icmp_signed("<", a, b), compares=True)  # the one signed comparison


def _address(context: Any, builder: Any, sig: Any, args: Any, vector: Any) -> Any:
    """Emit the address of element args[1] of the flattened array args[0], as a pointer to the LLVM type `vector`."""
    data = context.make_array(sig.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


@intrinsic
def lane_index(_: Any) -> Any:
    return _lanes(), lambda *_: _llvm(32, WIDTH)(list(range(WIDTH)))


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """Return lanes that all hold `value`."""
    return _lanes(value), lambda context, builder, sig, args: _spread(context, builder, args[0], value, _lanes)


@intrinsic
def spread_like(_: Any, like: Any, value: Any) -> Any:
    """Return a vector of the same kind as `like`, in which every element holds `value`."""
    return like(like, value), lambda context, builder, sig, args: _spread(context, builder, args[1], value, like)


@intrinsic
def zero_chunk(_: Any) -> Any:
    return _chunk(), lambda *_: _llvm(8, CHUNK)(None)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Choose from `yes` or `no` by the mask. Either may be an integer, and if both are, the elements have 32 bits."""
    kind = next((choice for choice in (yes, no) if isinstance(choice, Vector)), Vector(32, mask.width))

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if_true, if_false = _spread(context, builder, args[1], yes, kind), _spread(context, builder, args[2], no, kind)
        return builder.select(args[0], if_true, if_false)

    return kind(mask, yes, no), generate


@intrinsic
def least(_: Any, a: Any, b: Any) -> Any:
    """Return the element-wise minimum of two vectors, compared as unsigned numbers."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.select(builder.icmp_unsigned("<", *args), *args)

    return a(a, a), generate


@intrinsic
def greatest(_: Any, a: Any, b: Any) -> Any:
    """Return the element-wise maximum of two vectors, compared as unsigned numbers."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.select(builder.icmp_unsigned(">", *args), *args)

    return a(a, a), generate


@intrinsic
def swap_lanes(_: Any, values: Any, bits: Any) -> Any:
    """Return a vector whose lane i holds lane `i ^ bits` of `values`. With `bits` = WIDTH - 1, this reverses the lanes.

    `bits` must be less than WIDTH. Each of its bits turns one fixed shuffle on or off, so the lanes stay in registers
    even if LLVM does not know `bits`. If `bits` is a constant after inlining, LLVM merges those shuffles.
    """

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        swapped = args[0]
        for place in range(WIDTH.bit_length() - 1):
            bit = 1 << place
            order = _llvm(32, WIDTH)([lane ^ bit for lane in range(WIDTH)])
            is_set = builder.icmp_unsigned("!=", builder.and_(args[1], args[1].type(bit)), args[1].type(0))
            swapped = builder.select(is_set, builder.shuffle_vector(swapped, swapped, order), swapped)
        return swapped

    return _lanes(_lanes, types.int64), generate


@intrinsic
def saturated_sum(_: Any, a: Any, b: Any) -> Any:
    """Add two chunks byte by byte. A sum that would exceed 255 becomes 255."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return call_intrinsic(builder, f"llvm.uadd.sat.v{CHUNK}i8", args[0].type, *args)

    return _chunk(_chunk, _chunk), generate


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return call_intrinsic(builder, f"llvm.vector.reduce.or.v{mask.width}i1", ir.IntType(1), args[0])

    return types.boolean(mask), generate


@intrinsic
def least_lane(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return call_intrinsic(builder, f"llvm.vector.reduce.umin.v{WIDTH}i32", _I32, args[0])

    return types.uint32(_lanes), generate


def _by_halves(emit: Callable[..., Any]) -> Any:
    """Return the signature and generator of an intrinsic that applies `emit` to the 16-bit halves of two `Lanes`."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        halves = [builder.bitcast(lanes, _llvm(16, 2 * WIDTH)) for lanes in args]
        return builder.bitcast(emit(builder, *halves), args[0].type)

    return _lanes(_lanes, _lanes), generate


@intrinsic
def least_halves(_: Any, a: Any, b: Any) -> Any:
    """Return the unsigned minimum of `a` and `b`, taken separately for each 16-bit half of every lane."""
    return _by_halves(lambda builder, a, b: builder.select(builder.icmp_unsigned("<", a, b), a, b))


@intrinsic
def zero_halves(_: Any, values: Any) -> Any:
    """Return lanes in which each 16-bit half has all its bits set if that half of `values` is 0, and none otherwise."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        halves = builder.bitcast(args[0], _llvm(16, 2 * WIDTH))
        is_zero = builder.icmp_unsigned("==", halves, halves.type(None))
        return builder.bitcast(builder.sext(is_zero, halves.type), args[0].type)

    return _lanes(_lanes), generate


@intrinsic
def multiply_halves(_: Any, a: Any, b: Any) -> Any:
    """Multiply `a` by `b` modulo 2^16, separately for each 16-bit half of every lane."""
    return _by_halves(ir.IRBuilder.mul)


@intrinsic
def multiply_halves_high(_: Any, a: Any, b: Any) -> Any:
    """Multiply each 16-bit half of `a` by the same half of `b`, and keep the upper 16 bits of each product.

    With a factor of 2^(16 - d), this shifts right by d. Only AVX-512 can shift each half by its own distance.
    """

    def upper_bits(builder: Any, a: Any, b: Any) -> Any:
        wide = _llvm(32, 2 * WIDTH)
        return builder.trunc(builder.lshr(builder.mul(builder.zext(a, wide), builder.zext(b, wide)), wide(16)), a.type)

    return _by_halves(upper_bits)


@intrinsic
def bit_index(_: Any, single_bits: Any) -> Any:
    """Return the index of each lane's set bit, of which there must be exactly one. It is the exponent of a float."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        words = args[0].type
        as_float = builder.bitcast(builder.sitofp(args[0], ir.VectorType(ir.FloatType(), words.count)), words)
        return builder.and_(builder.sub(builder.lshr(as_float, words(23)), words(127)), words(31))

    return single_bits(single_bits), generate


@intrinsic
def nibbles(_: Any, strip: Any) -> Any:
    """Pack a strip of values under 16 into half as many bytes: two values to a byte, with the first in the low bits."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        pairs = builder.bitcast(args[0], _llvm(16, STRIP // 2))
        return builder.trunc(builder.or_(pairs, builder.lshr(pairs, pairs.type(4))), _llvm(8, STRIP // 2))

    return Vector(8, STRIP // 2)(_strip), generate


@intrinsic
def ones(_: Any, value: Any) -> Any:
    """Return the number of set bits in an integer, or in each element of a vector."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if isinstance(value, Vector):
            return call_intrinsic(builder, f"llvm.ctpop.v{value.width}i{value.bits}", args[0].type, args[0])
        return builder.ctpop(args[0])

    return (value(value) if isinstance(value, Vector) else types.int64(types.int64)), generate


@intrinsic
def lowest_bit(_: Any, value: Any) -> Any:
    """Return the index of an integer's lowest set bit, or 64 if the integer is 0."""
    return types.int64(types.int64), lambda context, builder, sig, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def mask_bits(_: Any, mask: Any) -> Any:
    """Convert a mask to an integer in which bit i is set if element i is true."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.int64(mask), generate


def _load_as(kind: Vector, array: Any) -> Any:
    vector = _llvm(kind.bits, kind.width)

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, sig, args, vector), align=1, typ=vector)

    return kind(array, types.intp), generate


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Load lanes from a uint32 array, a chunk from uint8, or a strip from int8. `at` indexes the flattened array."""
    return _load_as({types.uint32: _lanes, types.uint8: _chunk, types.int8: _strip}[array.dtype], array)


@intrinsic
def load_tile(_: Any, array: Any, at: Any) -> Any:
    """Load a tile from index `at` of a flattened uint32 array."""
    return _load_as(_tile, array)


@intrinsic
def store(_: Any, array: Any, at: Any, values: Any) -> Any:
    """Write a whole vector at index `at` of the flattened array, truncating each element to the array's type."""
    vector = _llvm(array.dtype.bitwidth, values.width)

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
        narrowed = args[2] if values.bits == array.dtype.bitwidth else builder.trunc(args[2], vector)
        builder.store(narrowed, _address(context, builder, sig, args, vector), align=1)

    return types.none(array, types.intp, values), generate


@intrinsic
def add_segment(_: Any, cells: Any, at: Any, source: Any, start: Any) -> Any:
    """Do `cells[at : at + SEGMENT] += source[start : start + SEGMENT]`, for uint32 `cells` and a uint8 `source`."""
    narrow, wide = _llvm(8, SEGMENT), _llvm(32, SEGMENT)

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
        target = _address(context, builder, sig, args, wide)
        origin = _address(context, builder, signature(types.none, source), args[2:], narrow)
        segment = builder.zext(builder.load(origin, align=1, typ=narrow), wide)
        builder.store(builder.add(builder.load(target, align=1, typ=wide), segment), target, align=1)

    return types.none(cells, types.intp, source, types.intp), generate


@intrinsic
def interleave(_: Any, a: Any, b: Any) -> Any:
    """Interleave the bytes of two chunks within each 16-byte segment, and return two chunks.

    Each segment of the first result is a0 b0 a1 b1 ... a7 b7, and each segment of the second is a8 b8 ... a15 b15.
    """

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        lower = [at - at % SEGMENT + at % SEGMENT // 2 + at % 2 * CHUNK for at in range(CHUNK)]
        orders = (_llvm(32, CHUNK)([at + half for at in lower]) for half in (0, SEGMENT // 2))
        return context.make_tuple(builder, sig.return_type, [builder.shuffle_vector(*args, order) for order in orders])

    return types.UniTuple(_chunk, 2)(_chunk, _chunk), generate


@intrinsic
def add_by_bits(_: Any, cells: Any, at: Any, byte: Any, value: Any) -> Any:
    """Do `cells[at + i] += value` for each bit i that is set in `byte`. The cells are int64."""
    eight = Vector(64, 8)
    words = _llvm(eight.bits, eight.width)

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
        target, chosen = _address(context, builder, sig, args, words), builder.trunc(args[2], ir.IntType(8))
        before = builder.load(target, align=1, typ=words)
        after = builder.add(before, _spread(context, builder, args[3], types.int64, eight))
        builder.store(builder.select(builder.bitcast(chosen, _llvm(1, 8)), after, before), target, align=1)

    return types.none(cells, types.intp, types.int64, types.int64), generate


@intrinsic
def compress(_: Any, values: Any, keep: Any) -> Any:
    """Move the lanes that the mask `keep` selects to the front, in order. The remaining lanes hold arbitrary values."""
    return _lanes(_lanes, _mask), lambda context, builder, sig, args: TIER.compress(builder, *args)
