"""Steps a small window of cells for several generations without leaving the registers.

A lane is one row of the window, with bit x for column x. Of R registers, register j holds rows
j, j + R, j + 2R and so on:

    register 0:   row 0   row R     row 2R     ...
    register 1:   row 1   row R+1   row 2R+1   ...

So the row below is the same lane of the next register, and only the last register's lower
neighbour, and the first's upper one, move between lanes. Each generation spoils a rim as wide as
the rule's reach; callers keep the middle.
"""

from typing import Any

from lifeloom.kernels.emitter import Emitter, Evaluation, Value
from lifeloom.rules.circuit import Cell, Circuit, Signal

Registers = dict[tuple[int, int], Value]  # by plane and register


class _WindowEvaluation(Evaluation):
    def __init__(
        self, emitter: Emitter, circuit: Circuit, window: Registers, generation: Value
    ) -> None:
        super().__init__(emitter, circuit, window[0, 0].type, generation, self._cell)
        self.window = window
        self.depth = len(window) // len(circuit.outputs)

    def _cell(self, cell: Cell, register: int) -> Value:
        builder, rows = self.emitter.builder, self.window[cell.plane, register]
        shift = builder.lshr if cell.dx > 0 else builder.shl
        return shift(rows, self.emitter.splat(self.kind, abs(cell.dx))) if cell.dx else rows

    def _emit(self, signal: Signal) -> Value:
        lanes_down, register = divmod(signal.dy, self.depth)
        if not lanes_down:
            return super()._emit(signal)
        rows, count = self[Signal(signal.node, register)], self.kind.count
        return self.emitter.shuffle(rows, rows, [(i + lanes_down) % count for i in range(count)])


def step_window(
    emitter: Emitter, circuit: Circuit, window: Registers, first: Any, count: Any
) -> None:
    """Advance `window` in place by `count` generations, from the one numbered `first`."""
    with emitter.repeat(count, window) as turn:
        values = _WindowEvaluation(emitter, circuit, dict(window), emitter.builder.add(first, turn))
        for plane, register in sorted(window, key=lambda key: key[1]):
            window[plane, register] = values[circuit.outputs[plane].row(register)]
