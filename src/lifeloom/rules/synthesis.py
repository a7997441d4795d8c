"""Truth table -> a small circuit.

A function of n inputs is a pair of 2^n-bit integers, `on` and `off`. Bit r of each says whether
the output must be 1, or 0, when input i equals bit i of r. A row in neither cannot occur, and
the search uses that freedom.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lifeloom.rules.circuit import FALSE, Circuit, Signal


class _Function(NamedTuple):
    on: int
    off: int

    def inverse(self) -> "_Function":
        return _Function(self.off, self.on)

    def merge(self, other: "_Function") -> "_Function | None":
        """The function that can stand in for both, if they never disagree."""
        on, off = self.on | other.on, self.off | other.off
        return None if on & off else _Function(on, off)


class _Wire(NamedTuple):
    """A signal and its truth table. Inverting is free: the gate that reads the wire absorbs it."""

    signal: Signal
    table: int
    inverted: bool = False


@functools.cache
def _input_tables(count: int) -> list[int]:
    return [sum(1 << row for row in range(1 << count) if row >> i & 1) for i in range(count)]


class _Search:
    def __init__(self, circuit: Circuit, inputs: Sequence[Signal], order: Sequence[int]) -> None:
        self.circuit = circuit
        self.order = order
        self.all_rows = (1 << (1 << len(inputs))) - 1
        self.inputs = list(map(_Wire, inputs, _input_tables(len(inputs))))
        self.wires = [_Wire(FALSE, 0), *self.inputs]

    def fix(self, function: _Function, index: int, value: int) -> _Function:
        """The function with one input held at a value."""
        rows, distance = self.inputs[index].table, 1 << index
        on, off = ((table >> distance * value) & ~rows for table in function)
        return _Function(on | on << distance, off | off << distance)

    def build(self, function: _Function) -> _Wire:
        for wire in self.wires:
            if function.merge(_Function(wire.table, self.all_rows ^ wire.table)):
                return wire
            if function.merge(_Function(self.all_rows ^ wire.table, wire.table)):
                return wire._replace(inverted=True)
        needed = []
        for index in self.order:
            if without := self.fix(function, index, 0).merge(self.fix(function, index, 1)):
                function = without
            else:
                needed.append(index)
        if len(needed) <= 3:
            return self.gate(function, [self.inputs[index] for index in needed])
        for x, y in itertools.combinations(needed, 2):
            if rest := self.rest_after_pair(function, x, y):
                return self.gate(function, [self.inputs[x], self.inputs[y], self.build(rest)])
        halves = [self.build(self.fix(function, needed[0], value)) for value in (0, 1)]
        return self.gate(function, [self.inputs[needed[0]], *halves])

    def rest_after_pair(self, function: _Function, x: int, y: int) -> _Function | None:
        """An h with function = gate(x, y, h): each quarter is a constant, h or its inverse."""
        rest: _Function | None = _Function(0, 0)
        for a, b in itertools.product((0, 1), repeat=2):
            quarter = self.fix(self.fix(function, x, a), y, b)
            if rest and quarter.on and quarter.off:
                rest = rest.merge(quarter) or rest.merge(quarter.inverse())
        return rest

    def gate(self, function: _Function, operands: list[_Wire]) -> _Wire:
        """The gate over these operands that gives the function, which they must determine."""
        ones, table = set(), 0
        for bits in itertools.product((0, 1), repeat=len(operands)):
            rows = self.all_rows
            for bit, wire in zip(bits, operands, strict=True):
                rows &= wire.table if bit else ~wire.table
            if rows & function.on:
                ones.add(bits)
                table |= rows
        signal = self.circuit.apply(lambda *bits: bits in ones, *(w.signal for w in operands))
        self.wires.append(_Wire(signal, table))
        return self.wires[-1]


def binary(bits: Iterable[int]) -> int:
    """The number with these bits, highest first."""
    return functools.reduce(lambda number, bit: 2 * number + bit, bits, 0)


def synthesise(
    circuit: Circuit,
    inputs: Sequence[Signal],
    function: Callable[..., bool | None],
    orders: Iterable[Sequence[int]] = (),
) -> Signal:
    """A signal equal to function(*inputs), which returns None for inputs that cannot occur.

    The inputs are split on first to last, and then in each of `orders`; the fewest gates win.
    """
    count = len(inputs)
    outputs = [function(*(row >> i & 1 for i in range(count))) for row in range(1 << count)]
    goal = _Function(
        *(sum(1 << row for row, bit in enumerate(outputs) if bit == value) for value in (1, 0))
    )
    candidates = []
    for order in (range(count), *orders):
        wire = _Search(circuit, inputs, order).build(goal)
        candidates.append(
            circuit.apply(lambda a: ~a, wire.signal) if wire.inverted else wire.signal
        )
    return min(candidates, key=lambda signal: len(circuit.needed(signal)))
