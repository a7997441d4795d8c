"""A rule as a circuit of three-input gates over bit planes.

Plane p holds bit p of every cell's state. A circuit says how one cell's next planes follow from
the planes around it; the kernels evaluate it for hundreds of cells at once.

A signal is a node's value in a given row, relative to the cell. That is how work is shared: the
sum of three adjacent cells is one node, and three rows of output each use it, at dy = 1, 0 and -1.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lifeloom import limits
from lifeloom.errors import LifeloomError


class Signal(NamedTuple):
    node: int
    dy: int = 0

    def row(self, dy: int) -> "Signal":
        """The same signal, as the cell `dy` rows further down has it."""
        return Signal(self.node, self.dy + dy)


@dataclass(frozen=True)
class Constant:
    value: bool


@dataclass(frozen=True)
class Cell:
    """One plane of the cell `dx` columns to the right."""

    plane: int
    dx: int


@dataclass(frozen=True)
class OddGeneration:
    """True, for every cell, while the generation being read is odd."""


@dataclass(frozen=True)
class Parameter:
    """A bit that each board of a batch is given when it is run."""

    index: int


@dataclass(frozen=True)
class Noise:
    """A fair coin, tossed for each cell and generation."""

    index: int


@dataclass(frozen=True)
class Gate:
    """The output for operands a, b, c is bit 4a + 2b + c of the table; for a, b it is 2a + b."""

    table: int
    operands: tuple[Signal, ...]


Node = Constant | Cell | OddGeneration | Parameter | Noise | Gate
Logic = Callable[..., int]
Neighbours = Callable[[int, int], Signal]  # (dx, dy) -> whether that cell is alive

FALSE, TRUE = Signal(0), Signal(1)
PARITY, MAJORITY = 0x96, 0xE8


class Circuit:
    def __init__(self, is_for_ternary_logic: bool = True) -> None:
        """Without ternary logic a gate takes several instructions, so other wirings may win."""
        self.is_for_ternary_logic = is_for_ternary_logic
        self.has_another_wiring = False  # set by a rule that would be wired otherwise without it
        self.nodes: list[Node] = [Constant(False), Constant(True)]
        self.outputs: list[Signal] = []  # the next state, lowest plane first
        self._numbers: dict[Node, int] = {}

    def signal(self, node: Node) -> Signal:
        if node not in self._numbers:
            if len(self.nodes) > limits.CIRCUIT_GATES:
                raise LifeloomError(
                    f"the rule needs more than the limit of {limits.CIRCUIT_GATES:,} gates"
                )
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return Signal(self._numbers[node])

    def cell(self, dx: int, dy: int, plane: int = 0) -> Signal:
        return self.signal(Cell(plane, dx)).row(dy)

    def gate(self, table: int, a: Signal, b: Signal, c: Signal) -> Signal:
        return self.apply(lambda a, b, c: table >> (4 * a + 2 * b + c), a, b, c)

    def apply(self, logic: Logic, *operands: Signal) -> Signal:
        """The lowest bit of logic(*operands), less the constant, repeated and idle operands."""
        free = [signal for signal in dict.fromkeys(operands) if signal.node > TRUE.node]

        def outputs(varied: list[Signal]) -> list[int]:
            rows = itertools.product((0, 1), repeat=len(varied))
            settings = (dict(zip(varied, row, strict=True)) for row in rows)
            return [
                logic(*(s.get(o, int(o.node == TRUE.node)) for o in operands)) & 1 for s in settings
            ]

        column = outputs(free)
        used = [
            signal
            for place, signal in enumerate(reversed(free))
            if any(bit != column[row ^ 1 << place] for row, bit in enumerate(column))
        ][::-1]
        if used != free:
            column = outputs(used)
        if not used:
            return TRUE if column[0] else FALSE
        if column == [0, 1]:
            return used[0]
        # Operands from a single row make a node of that row, which other rows can share.
        dy = used[0].dy if all(signal.dy == used[0].dy for signal in used) else 0
        table = sum(bit << row for row, bit in enumerate(column))
        return self.signal(Gate(table, tuple(signal.row(-dy) for signal in used))).row(dy)

    def select(self, condition: Signal, if_true: Signal, if_false: Signal) -> Signal:
        return self.apply(lambda c, a, b: a if c else b, condition, if_true, if_false)

    def all_of(self, *signals: Signal) -> Signal:
        return self._fold(lambda a, b, c: a & b & c, TRUE, signals)

    def any_of(self, *signals: Signal) -> Signal:
        return self._fold(lambda a, b, c: a | b | c, FALSE, signals)

    def _fold(self, logic: Logic, neutral: Signal, signals: Sequence[Signal]) -> Signal:
        while len(signals) > 1:
            signals = [*signals[3:], self.apply(logic, *[*signals, neutral][:3])]
        return signals[0] if signals else neutral

    def choose(self, number: Sequence[Signal], options: Sequence[Signal]) -> Signal:
        """options[number], for a binary number given lowest bit first."""
        for bit in number:
            pairs = itertools.zip_longest(options[::2], options[1::2], fillvalue=options[-1])
            options = [self.select(bit, odd, even) for even, odd in pairs]
        return options[0]

    def add(self, *numbers: Sequence[Signal]) -> list[Signal]:
        """The sum of binary numbers, each given lowest bit first."""
        total: list[Signal] = []
        carries: list[Signal] = []
        while column := [n[len(total)] for n in numbers if len(n) > len(total)] + carries:
            carries = []
            while len(column) > 1:
                a, b, c = [*column, FALSE][:3]
                column = [*column[3:], self.gate(PARITY, a, b, c)]
                carries.append(self.gate(MAJORITY, a, b, c))
            total.append(column[0])
        return total

    def abreast(self, count: int) -> "Circuit":
        """The circuit of this many cells in a row, which share what gates they can."""
        wide = Circuit()
        for dx in range(count):
            copies = {FALSE.node: FALSE, TRUE.node: TRUE}
            for number in reversed(self.needed(*self.outputs)):
                match node := self.nodes[number]:
                    case Cell():
                        node = Cell(node.plane, node.dx + dx)
                    case Gate():
                        operands = (copies[each.node].row(each.dy) for each in node.operands)
                        node = Gate(node.table, tuple(operands))
                if number not in copies:
                    copies[number] = wide.signal(node)
            wide.outputs += [copies[output.node].row(output.dy) for output in self.outputs]
        return wide

    def needed(self, *outputs: Signal) -> list[int]:
        """The nodes that these signals depend on, each before its operands."""
        wanted = {signal.node for signal in outputs}
        for number in range(max(wanted), -1, -1):
            if number in wanted and isinstance(node := self.nodes[number], Gate):
                wanted.update(operand.node for operand in node.operands)
        return sorted(wanted, reverse=True)
