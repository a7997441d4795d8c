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

_MOST_UNROLLED_GATES, _MOST_UNROLLED_NARROW_GATES = 150, 12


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


def _run_in_registers(
    emitter: Emitter, wiring: Wiring, window: Registers, first: Value, count: Value
) -> None:
    with emitter.repeat(count, window) as turn:
        generation = emitter.builder.add(first, turn)
        values = _WindowEvaluation(emitter, emitter.circuit_of(wiring), dict(window), generation)
        # The first and last go first, since the next generation is slow to move them between lanes.
        for plane, register in sorted(window, key=lambda k: (0 < k[1] < values.depth - 1, k[1])):
            window[plane, register] = values[values.circuit.outputs[plane].row(register)]


def _run_in_memory(
    emitter: Emitter, wiring: Wiring, window: Registers, first: Value, count: Value
) -> None:
    """The gates appear once and not once a register, so the kernel compiles sooner."""
    builder, circuit, kind = emitter.builder, emitter.circuit_of(wiring), window[0, 0].type
    planes, reach, size = wiring.planes, wiring.reach, kind.count * kind.element.width // 8
    depth, pitch = len(window) // planes, planes * size
    spaces = (emitter.scratch((depth + 2 * reach) * pitch) for _ in range(2))
    buffers = dict(enumerate(builder.add(space, I64(reach * pitch)) for space in spaces))
    for (plane, row), rows in window.items():
        emitter.store(rows, buffers[0], row * pitch + plane * size)
    with emitter.repeat(count, buffers) as turn:
        source, result, generation = buffers[0], buffers[1], builder.add(first, turn)
        for row in *range(-reach, 0), *range(depth, depth + reach):
            for plane in range(planes):
                rows = emitter.load(kind, source, row % depth * pitch + plane * size)
                rows = _lanes_down(emitter, rows, row // depth)
                emitter.store(rows, source, row * pitch + plane * size)

        def evaluation(origin: Value) -> Evaluation:
            def fetch(cell: Cell, dy: int) -> Value:
                rows = emitter.load(kind, origin, dy * pitch + cell.plane * size)
                return _columns_right(emitter, rows, cell.dx)

            return Evaluation(emitter, circuit, kind, generation, fetch)

        emitter.descend(evaluation, source, result, I64(depth), I64(pitch), I64(size))
        buffers.update({0: result, 1: source})
    for plane, row in window:
        window[plane, row] = emitter.load(kind, buffers[0], row * pitch + plane * size)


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
    builder, kind = emitter.builder, window[0, 0].type
    height = len(window) // wiring.planes * kind.count
    lanes = min(emitter.target.vector_bits // kind.element.width, kind.count)
    is_narrow = lanes < kind.count
    most_gates = _MOST_UNROLLED_NARROW_GATES if is_narrow else _MOST_UNROLLED_GATES
    run = _run_in_registers if wiring.cost <= most_gates else _run_in_memory
    rows, top = _regrouped(emitter, window, lanes, 0, height), 0
    if trim and is_narrow:  # regrouping wider registers costs more than it saves
        late = builder.lshr(count, I64(1))
        early = builder.sub(count, late)
        run(emitter, wiring, rows, first, early)
        rows, top = _regrouped(emitter, rows, lanes, trim, height - trim), -trim
        first, count = builder.add(first, early), late
    run(emitter, wiring, rows, first, count)
    window.update(_regrouped(emitter, rows, kind.count, top, top + height))
