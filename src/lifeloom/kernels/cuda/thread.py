"""Writes the LLVM IR that one GPU thread runs, and turns it into PTX."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir

from lifeloom.kernels.emitter import I32, I64, Emitter, Value
from lifeloom.kernels.target import Target

WARP = 32  # threads that run in step, and can read each other's registers
BITS = 32  # in a word
NVPTX = Target("nvptx64-nvidia-cuda", "sm_60", "+ptx63")  # the driver takes it on to newer cards

_GLOBAL_MEMORY = 1


def _operator(name: str, *flags: str) -> Callable[["Number", "Number | int"], "Number"]:
    def apply(self: "Number", other: "Number | int") -> "Number":
        right = other.value if isinstance(other, Number) else self.value.type(other)
        return Number(self.builder, getattr(self.builder, name)(*flags, self.value, right))

    return apply


class Number:
    """An unsigned integer in a kernel. Arithmetic on it emits instructions."""

    def __init__(self, builder: Any, value: Value) -> None:
        self.builder, self.value = builder, value

    __add__, __sub__, __mul__ = _operator("add"), _operator("sub"), _operator("mul")
    __floordiv__, __mod__ = _operator("udiv"), _operator("urem")
    __and__, __or__ = _operator("and_"), _operator("or_")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    __lt__ = _operator("icmp_unsigned", "<")

    def __divmod__(self, other: "Number | int") -> tuple["Number", "Number"]:
        quotient = self // other
        return quotient, self - quotient * other

    def choose(self, if_true: "Number", if_false: "Number | int") -> "Number":
        other = if_false.value if isinstance(if_false, Number) else if_true.value.type(if_false)
        return Number(self.builder, self.builder.select(self.value, if_true.value, other))

    def at_most(self, limit: "Number") -> "Number":
        return (self < limit).choose(self, limit)

    def to(self, kind: Any) -> "Number":
        convert = self.builder.zext if kind.width > self.value.type.width else self.builder.trunc
        return Number(self.builder, convert(self.value, kind))


class Thread(Emitter):
    """A kernel for a one-dimensional grid of blocks. It returns nothing."""

    returns = ir.VoidType()

    def __init__(self, argument_count: int) -> None:
        super().__init__(NVPTX, argument_count)
        self.builder.function.calling_convention = "ptx_kernel"
        self.numbers = [self.number(argument) for argument in self.arguments]
        self.in_block, self.block = self._register("tid"), self._register("ctaid")

    def finish(self, result: Value = None) -> str:
        self.builder.ret_void()
        return str(self.module)

    def number(self, value: Value) -> Number:
        return Number(self.builder, value)

    def _register(self, name: str) -> Number:
        reader = ir.Function(
            self.module, ir.FunctionType(I32, []), f"llvm.nvvm.read.ptx.sreg.{name}.x"
        )
        return self.number(self.builder.call(reader, [])).to(I64)

    @contextlib.contextmanager
    def one_of(self, count: Number) -> Iterator[Number]:
        """Code for the grid's first `count` threads; yields the thread's number."""
        index = self.block * self._register("ntid") + self.in_block
        with self.when(index < count):
            yield index

    def when(self, condition: Number) -> contextlib.AbstractContextManager[None]:
        return self.builder.if_then(condition.value)

    def _global(self, address: Number, kind: Any) -> tuple[Value, int]:
        """A pointer, and its alignment."""
        size = 4 * kind.count if isinstance(kind, ir.VectorType) else kind.width // 8
        pointer = self.builder.inttoptr(address.value, kind.as_pointer(_GLOBAL_MEMORY))
        return pointer, min(size & -size, 16)

    def read(self, kind: Any, address: Number) -> Number:
        pointer, alignment = self._global(address, kind)
        return self.number(self.builder.load(pointer, align=alignment))

    def write(self, number: Number, address: Number) -> None:
        self.builder.store(number.value, *self._global(address, number.value.type))

    def unpack(self, vector: Value) -> list[Value]:
        return [self.builder.extract_element(vector, I32(i)) for i in range(vector.type.count)]

    def pack(self, words: list[Value]) -> Number:
        vector = ir.VectorType(I32, len(words))(None)
        for index, word in enumerate(words):
            vector = self.builder.insert_element(vector, word, I32(index))
        return self.number(vector)

    def from_lane(self, word: Value, distance: int) -> Value:
        """A word as the thread `distance` along the warp has it. Past the end, our own."""
        if not distance:
            return word
        way, last = ("down", WARP - 1) if distance > 0 else ("up", 0)
        name = f"llvm.nvvm.shfl.sync.{way}.i32"
        return self.intrinsic(name, I32(-1), word, I32(abs(distance)), I32(last))

    def splat(self, kind: Any, scalar: Value | int) -> Value:
        return kind(scalar) if isinstance(scalar, int) else self.builder.trunc(scalar, kind)

    def _ternary(self, table: int, *operands: Value) -> Value:
        text = f"lop3.b32 $0, $1, $2, $3, {table};"
        return self.builder.asm(ir.FunctionType(I32, [I32] * 3), text, "=r,r,r,r", operands, False)
