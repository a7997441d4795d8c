"""Steps a small window of cells for several generations without leaving the registers.

A lane is one row of the window, with bit x for column x. Of R registers, register j holds rows
j, j + R, j + 2R and so on:

    register 0:   row 0   row R     row 2R     ...
    register 1:   row 1   row R+1   row 2R+1   ...

So the row below is the same lane of the next register, and only the last register's lower
neighbour, and the first's upper one, move between lanes. Each generation spoils a rim as wide as
the rule's reach; callers keep the middle.

Callers deal in registers of 512 bits. On a narrower machine the rows are regrouped to suit.
"""

import itertools

from llvmlite import ir

from lifeloom.kernels.emitter import I32, I64, Emitter, Evaluation, Value
from lifeloom.rules import Wiring
from lifeloom.rules.circuit import Cell, Circuit, Signal

Registers = dict[tuple[int, int], Value]  # by plane and register


_BYTES = 64  # of a register
_MOST_UNROLLED_GATES = 150


def _columns_right(emitter: Emitter, rows: Value, dx: int) -> Value:
    shift = emitter.builder.lshr if dx > 0 else emitter.builder.shl
    return shift(rows, emitter.splat(rows.type, abs(dx))) if dx else rows


def _lanes_down(emitter: Emitter, rows: Value, lanes: int) -> Value:
    count = rows.type.count
    return emitter.shuffle(rows, rows, [(lane + lanes) % count for lane in range(count)])


class _WindowEvaluation(Evaluation):
    def __init__(
        self, emitter: Emitter, circuit: Circuit, window: Registers, generation: Value
    ) -> None:
        super().__init__(emitter, circuit, window[0, 0].type, generation, self._cell)
        self.window = window
        self.depth = len(window) // len(circuit.outputs)

    def _cell(self, cell: Cell, register: int) -> Value:
        return _columns_right(self.emitter, self.window[cell.plane, register], cell.dx)

    def _inputs(self, signal: Signal) -> list[Signal]:
        if 0 <= signal.dy < self.depth:
            return super()._inputs(signal)
        return [Signal(signal.node, signal.dy % self.depth)]

    def _emit(self, signal: Signal) -> Value:
        lanes, register = divmod(signal.dy, self.depth)
        if lanes:
            return _lanes_down(self.emitter, self.values[Signal(signal.node, register)], lanes)
        return super()._emit(signal)


def _step_unrolled(
    emitter: Emitter, circuit: Circuit, window: Registers, generation: Value
) -> Registers:
    values = _WindowEvaluation(emitter, circuit, window, generation)
    in_order = sorted(window, key=lambda key: key[1])
    return {
        (plane, register): values[circuit.outputs[plane].row(register)]
        for plane, register in in_order
    }


def _step_in_a_loop(
    emitter: Emitter, circuit: Circuit, window: Registers, generation: Value
) -> Registers:
    """The gates appear once and not once a register, so a large circuit compiles sooner."""
    builder, planes, kind = emitter.builder, len(circuit.outputs), window[0, 0].type
    depth = len(window) // planes
    before, after = (
        emitter.scratch(_BYTES * planes * (depth + 2)),
        emitter.scratch(_BYTES * len(window)),
    )
    for plane in range(planes):
        for row in range(-1, depth + 1):
            rows = _lanes_down(emitter, window[plane, row % depth], row // depth)
            emitter.store(rows, before, _BYTES * ((row + 1) * planes + plane))
    with emitter.repeat(I64(depth), {}) as register:
        offset = builder.mul(register, I64(_BYTES * planes))

        def fetch(cell: Cell, dy: int) -> Value:
            rows = emitter.load(
                kind, builder.add(before, offset), _BYTES * ((dy + 1) * planes + cell.plane)
            )
            return _columns_right(emitter, rows, cell.dx)

        values = Evaluation(emitter, circuit, kind, generation, fetch)
        for plane, output in enumerate(circuit.outputs):
            emitter.store(values[output], builder.add(after, offset), _BYTES * plane)
    return {
        (plane, row): emitter.load(kind, after, _BYTES * (row * planes + plane))
        for plane, row in window
    }


def _regrouped(emitter: Emitter, window: Registers, lanes: int, top: int, bottom: int) -> Registers:
    """These rows, in registers of so many lanes. Those outside the window are zero."""
    planes, kind = 1 + max(plane for plane, _ in window), window[0, 0].type
    old_depth, depth = len(window) // planes, (bottom - top) // lanes
    if (lanes, top, depth) == (kind.count, 0, old_depth):
        return dict(window)
    regrouped = {}
    for plane, register in itertools.product(range(planes), range(depth)):
        rows = ir.VectorType(kind.element, lanes)(None)
        for lane, y in enumerate(range(top + register, bottom, depth)):
            if 0 <= y < old_depth * kind.count:
                source = window[plane, y % old_depth], I32(y // old_depth)
                row = emitter.builder.extract_element(*source)
                rows = emitter.builder.insert_element(rows, row, I32(lane))
        regrouped[plane, register] = rows
    return regrouped


def step_window(
    emitter: Emitter, wiring: Wiring, window: Registers, first: Value, count: Value, trim: int = 0
) -> None:
    """Advance `window` in place by `count` generations, from the one numbered `first`.

    If half of the generations spoil at most `trim` rows, the second half may go without those.
    """
    builder, circuit, kind = emitter.builder, emitter.circuit_of(wiring), window[0, 0].type
    is_large = wiring.cost > _MOST_UNROLLED_GATES and wiring.reach == 1
    step = _step_in_a_loop if is_large else _step_unrolled
    height = len(window) // wiring.planes * kind.count
    lanes = emitter.target.vector_bits // kind.element.width

    def run(rows: Registers, first: Value, count: Value) -> Registers:
        with emitter.repeat(count, rows) as turn:
            rows.update(step(emitter, circuit, dict(rows), builder.add(first, turn)))
        return rows

    rows = _regrouped(emitter, window, lanes, 0, height)
    if trim and lanes < kind.count:  # regrouping wider registers costs more than it saves
        late = builder.lshr(count, I64(1))
        early = builder.sub(count, late)
        rows = _regrouped(emitter, run(rows, first, early), lanes, trim, height - trim)
        rows, top = run(rows, builder.add(first, early), late), -trim
    else:
        rows, top = run(rows, first, count), 0
    window.update(_regrouped(emitter, rows, kind.count, top, top + height))
