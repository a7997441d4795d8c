"""Machine instructions that Numba does not offer. Only compiled code can call these."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I32, I64 = ir.IntType(32), ir.IntType(64)
_POINTER = ir.IntType(8).as_pointer()


def _element(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    """The pointer to array[index], for arguments that start (array, index)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return builder.gep(array.data, [index])


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(prefer_literal=True)(definition)


@_instruction
def address(_: Any, array: Any, index: Any) -> Any:
    """Where array[index] lies in memory."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(_element(context, builder, signature, arguments), I64)

    return types.int64(array, index), emit


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(_element(context, builder, signature, arguments), _POINTER)
        kind = ir.FunctionType(ir.VoidType(), [_POINTER, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, I32(0), I32(3), I32(1)])

    return types.void(array, index), emit


@_instruction
def copy(_: Any, target: Any, start: Any, source: Any, source_start: Any, count: Any) -> Any:
    """target[start : start + count] = source[source_start : source_start + count]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to = _element(context, builder, signature, arguments)
        origin = _element(
            context, builder, signature.replace(args=signature.args[2:]), arguments[2:]
        )
        cgutils.raw_memmove(builder, to, origin, arguments[4], target.dtype.bitwidth // 8)

    return types.void(target, start, source, source_start, types.int64), emit


def _load_run(builder: Any, pointer: Any, length: int) -> Any:
    run = ir.VectorType(pointer.type.pointee, length)
    return builder.load(builder.bitcast(pointer, run.as_pointer()), align=1)


@_instruction
def equal_runs(_: Any, array: Any, first: Any, second: Any, length: Any) -> Any:
    """Whether an array has the same `length` elements, a constant, from two indices on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = [
            _element(context, builder, signature, (arguments[0], i)) for i in arguments[1:3]
        ]
        runs = [_load_run(builder, pointer, length.literal_value) for pointer in pointers]
        differing = builder.bitcast(
            builder.icmp_unsigned("!=", *runs), ir.IntType(length.literal_value)
        )
        return builder.icmp_unsigned("==", differing, differing.type(0))

    return types.boolean(array, types.int64, types.int64, length), emit


def _mask(array: Any, length: Any, test: Callable[[Any, Any, Any], Any]) -> Any:
    """For (array, start, value, length): bit i is test(builder, array[start + i], value)."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        run = _load_run(
            builder, _element(context, builder, signature, arguments), length.literal_value
        )
        value = builder.insert_element(run.type(None), arguments[2], I32(0))
        value = builder.shuffle_vector(value, value, ir.VectorType(I32, run.type.count)(None))
        bits = builder.bitcast(test(builder, run, value), ir.IntType(run.type.count))
        return builder.zext(bits, I64)

    return types.int64(array, types.int64, array.dtype, length), emit


@_instruction
def matches(_: Any, array: Any, start: Any, value: Any, length: Any) -> Any:
    """A mask with bit i set where array[start + i] == value, for i below a constant `length`."""
    return _mask(array, length, lambda builder, run, value: builder.icmp_unsigned("==", run, value))


@_instruction
def overlaps(_: Any, array: Any, start: Any, bits: Any, length: Any) -> Any:
    """The same, where array[start + i] & bits is not zero."""

    def test(builder: Any, run: Any, bits: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.and_(run, bits), run.type(None))

    return _mask(array, length, test)


@_instruction
def call(_: Any, function: Any, values: Any) -> Any:
    """Call the machine code at an address with a tuple of integers. It returns an integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, arguments[1]), values, strict=True)
        widened = [context.cast(builder, value, kind, types.int64) for value, kind in given]
        pointer = ir.FunctionType(I64, [I64] * len(widened)).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], pointer), widened)

    return types.int64(types.int64, values), emit


@_instruction
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@_instruction
def trailing_zeros(_: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@_instruction
def bit_length(_: Any, word: Any) -> Any:
    """The position above the highest set bit, or 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(I64(64), builder.ctlz(arguments[0], cgutils.false_bit))

    return types.int64(types.uint64), emit


@_instruction
def shift_right(_: Any, word: Any, distance: Any) -> Any:
    """Shift a signed 64-bit word as if it were unsigned: zeros come in."""
    return types.int64(types.int64, types.int64), lambda _, builder, __, ab: builder.lshr(*ab)


@_instruction
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 that threads share, and return what it held before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _element(context, builder, signature, arguments)
        return builder.atomic_rmw("add", pointer, arguments[2], "acq_rel")

    return types.int64(array, index, types.int64), emit


@_instruction
def atomic_read(_: Any, array: Any, index: Any) -> Any:
    """Read an int64 that threads share, and with it all that its writer did before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_element(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, index), emit


@_instruction
def fill_if_zero(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Set an element that threads share, unless another has. Returns whether it was set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, value = _element(context, builder, signature, arguments), arguments[2]
        outcome = builder.cmpxchg(pointer, value.type(0), value, "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(array, index, array.dtype), emit


@_instruction
def fence(_: Any) -> Any:
    """Keep the reads before this ahead of all that follows, and the writes ahead of later ones."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.fence("acq_rel")

    return types.void(), emit
