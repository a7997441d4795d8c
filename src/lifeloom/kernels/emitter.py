"""Writes one kernel's LLVM IR: vectors, memory, loops, and the gates of a circuit."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from llvmlite import ir

from lifeloom.kernels import target as targets
from lifeloom.kernels.target import Kernel, Target
from lifeloom.rules import Wiring
from lifeloom.rules.circuit import Cell, Circuit, Constant, Gate, OddGeneration, Signal

Value = Any  # an llvmlite value
Key = TypeVar("Key", bound=Hashable)
Formula = int | tuple[Any, ...]  # an operand's place, or (operation, formula, ...)

I32, I64 = ir.IntType(32), ir.IntType(64)
_OPERAND_TABLES = (0xF0, 0xCC, 0xAA)


def kernel_cache(write: Callable[..., str]) -> Callable[..., Kernel]:
    """Turn write(target, *key) -> IR into get(*key) -> the host's kernel, compiled once."""

    @functools.lru_cache(64)
    def build(*key: Hashable) -> Kernel:
        return Kernel(write(targets.host(), *key), targets.host())

    return build


@functools.cache
def _formulas() -> dict[int, Formula]:
    """For each three-input table, a formula with the fewest and, or, xor, and-not and not."""
    best: dict[int, Formula] = {table: place for place, table in enumerate(_OPERAND_TABLES)}
    by_cost = [list(best)]
    while len(best) < 256:
        found: dict[int, Formula] = {a ^ 0xFF: ("not_", best[a]) for a in by_cost[-1]}
        for left, right in zip(by_cost, reversed(by_cost), strict=True):
            for a, b in itertools.product(left, right):
                found[a & ~b] = ("and_", best[a], ("not_", best[b]))
                for table, operation in (a | b, "or_"), (a & b, "and_"), (a ^ b, "xor"):
                    found[table] = (operation, best[a], best[b])
        by_cost.append([table for table in found if table not in best])
        best = found | best
    return best


class Emitter:
    """A function `kernel` of 64-bit integers, addresses included, that returns one."""

    returns: Any = I64

    def __init__(self, target: Target, argument_count: int) -> None:
        self.target = target
        self.module = ir.Module()
        signature = ir.FunctionType(self.returns, [I64] * argument_count)
        function = ir.Function(self.module, signature, "kernel")
        function.attributes.add("nounwind")
        self.arguments: tuple[Value, ...] = function.args
        self.builder: Any = ir.IRBuilder(function.append_basic_block())

    def finish(self, result: Value = None) -> str:
        self.builder.ret(I64(0) if result is None else result)
        return str(self.module)

    def circuit_of(self, wiring: Wiring) -> Circuit:
        return wiring.circuit if self.target.has_ternary_logic else wiring.circuit_for_binary_logic

    def scratch(self, size: int) -> Value:
        """The address of some bytes on the stack."""
        block = self.builder.block
        self.builder.position_at_start(self.builder.function.entry_basic_block)
        space = self.builder.alloca(ir.IntType(8), size)
        self.builder.position_at_end(block)
        space.align = 64
        return self.builder.ptrtoint(space, I64)

    def _pointer(self, address: Value, offset: Value | int, kind: Any) -> Value:
        offset = I64(offset) if isinstance(offset, int) else offset
        return self.builder.inttoptr(self.builder.add(address, offset), kind.as_pointer())

    def load(self, kind: Any, address: Value, offset: Value | int = 0) -> Value:
        return self.builder.load(self._pointer(address, offset, kind), align=1)

    def store(self, value: Value, address: Value, offset: Value | int = 0) -> None:
        self.builder.store(value, self._pointer(address, offset, value.type), align=1)

    def shuffle(self, first: Value, second: Value, lanes: Sequence[int]) -> Value:
        """Pick lanes, numbered through `first` and on through `second`."""
        return self.builder.shuffle_vector(
            first, second, ir.VectorType(I32, len(lanes))(list(lanes))
        )

    def splat(self, kind: Any, scalar: Value | int) -> Value:
        if isinstance(scalar, int):
            return kind([scalar] * kind.count)
        scalar = self.builder.trunc(scalar, kind.element)
        single = self.builder.insert_element(kind(None), scalar, I32(0))
        return self.shuffle(single, single, [0] * kind.count)

    def intrinsic(self, name: str, *arguments: Value) -> Value:
        """Call an LLVM intrinsic that returns the type of its first argument."""
        if name not in self.module.globals:
            kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
            ir.Function(self.module, kind, name)
        return self.builder.call(self.module.globals[name], arguments)

    def gate(self, table: int, *operands: Value) -> Value:
        """See `Gate` for the table."""
        spare = 3 - len(operands)
        table = sum((table >> (row >> spare) & 1) << row for row in range(8))
        return self._ternary(table, *operands, *operands[:1] * spare)

    def _ternary(self, table: int, *operands: Value) -> Value:
        kind = operands[0].type
        if self.target.has_ternary_logic:
            name = f"llvm.x86.avx512.pternlog.{'q' if kind.element == I64 else 'd'}"
            bits = kind.count * kind.element.width
            return self.intrinsic(f"{name}.{bits}", *operands, I32(table))

        def emit(formula: Formula) -> Value:
            if isinstance(formula, int):
                return operands[formula]
            if formula[0] == "not_":
                return self.builder.xor(emit(formula[1]), self.splat(kind, -1))
            return getattr(self.builder, formula[0])(*map(emit, formula[1:]))

        return emit(_formulas()[table])

    @contextlib.contextmanager
    def repeat(self, count: Value, carried: dict[Key, Value]) -> Iterator[Value]:
        """A loop of `count` turns, which may be 0; yields the turn's number.

        `carried` holds the loop's variables: the body reads them and sets their next values, and
        after the loop they hold their last.
        """
        builder = self.builder
        before, initial = builder.block, dict(carried)
        body, after = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(builder.icmp_signed(">", count, I64(0)), body, after)
        builder.position_at_end(body)
        turn = builder.phi(I64)
        inside = {key: builder.phi(value.type) for key, value in initial.items()}
        carried.update(inside)
        yield turn
        end, next_turn = builder.block, builder.add(turn, I64(1))
        builder.cbranch(builder.icmp_signed("<", next_turn, count), body, after)
        turn.add_incoming(I64(0), before)
        turn.add_incoming(next_turn, end)
        builder.position_at_end(after)
        for key, value in initial.items():
            outside = builder.phi(value.type)
            for phi in inside[key], outside:
                phi.add_incoming(value, before)
                phi.add_incoming(carried[key], end)
            carried[key] = outside

    def descend(
        self,
        evaluation: Callable[[Value], "Evaluation"],
        source: Value,
        result: Value,
        rows: Value,
        pitch: Value,
        plane_pitch: Value,
    ) -> None:
        """Step a column of vectors, keeping in registers the values that the next rows share.

        `evaluation` gives the circuit's values for the row at an address.
        """
        builder, first_row = self.builder, evaluation(source)
        carried = {signal: first_row[signal] for signal in reused(first_row.circuit)}
        with self.repeat(rows, carried) as y:
            offset = builder.mul(y, pitch)
            values = evaluation(builder.add(source, offset))
            values.values.update(carried)
            for plane, output in enumerate(values.circuit.outputs):
                place = builder.add(offset, builder.mul(plane_pitch, I64(plane)))
                self.store(values[output], result, place)
            carried.update({signal: values[signal.row(1)] for signal in carried})


def reused(circuit: Circuit, newest_row: int | None = None) -> list[Signal]:
    """The values that a row of output needs and an earlier row has computed.

    If cells can be fetched only from `newest_row`, those above it are among them.
    """
    rows: dict[int, set[int]] = {}
    for output in circuit.outputs:
        rows.setdefault(output.node, set()).add(output.dy)
    signals = []
    for number in circuit.needed(*circuit.outputs):
        lowest = max(rows[number])  # the only one that is new
        if isinstance(node := circuit.nodes[number], Gate):
            for operand in node.operands:
                rows.setdefault(operand.node, set()).add(operand.dy + lowest)
        elif isinstance(node, Cell) and newest_row is not None:
            lowest = newest_row
        signals += [Signal(number, dy) for dy in range(min(rows[number]), lowest)]
    return signals


class Evaluation:
    """A circuit's values on numbered rows of vectors, each emitted once, when first needed."""

    def __init__(
        self,
        emitter: Emitter,
        circuit: Circuit,
        kind: Any,
        generation: Value,
        fetch: Callable[[Any, int], Value],
    ) -> None:
        self.emitter, self.circuit, self.kind = emitter, circuit, kind
        self.generation, self.fetch = generation, fetch
        self.values: dict[Signal, Value] = {}

    def __getitem__(self, signal: Signal) -> Value:
        waiting = [signal]  # a stack of our own, since circuits can be thousands of gates deep
        while waiting:
            if waiting[-1] in self.values:
                waiting.pop()
            elif missing := [s for s in self._inputs(waiting[-1]) if s not in self.values]:
                waiting += reversed(missing)
            else:
                self.values[waiting[-1]] = self._emit(waiting[-1])
        return self.values[signal]

    def _inputs(self, signal: Signal) -> list[Signal]:
        node = self.circuit.nodes[signal.node]
        return (
            [operand.row(signal.dy) for operand in node.operands] if isinstance(node, Gate) else []
        )

    def _emit(self, signal: Signal) -> Value:
        emitter = self.emitter
        match node := self.circuit.nodes[signal.node]:
            case Constant():
                return emitter.splat(self.kind, -node.value)
            case OddGeneration():
                odd = emitter.builder.and_(self.generation, I64(1))
                return emitter.splat(self.kind, emitter.builder.neg(odd))
            case Gate():
                return emitter.gate(node.table, *(self.values[s] for s in self._inputs(signal)))
        return self.fetch(node, signal.dy)
