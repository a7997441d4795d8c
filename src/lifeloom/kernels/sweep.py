"""One generation of a rectangle of words, in columns a vector wide, each from top to bottom.

    kernel(source, result, pitch, plane_pitch, words, rows, generation)

Pitches are in bytes. The caller supplies the cells around the rectangle, and room for `words` to
be rounded up to a whole vector. A word is 64 bits, laid out in one of two ways:

    packed:  64 adjacent cells of one board, so a neighbour is a shift away
    sliced:  the same cell of 64 boards, so a neighbour is simply another word

Going down a column, values that the rows above and below share stay in registers.
"""

from llvmlite import ir

from lifeloom.kernels.emitter import I64, Emitter, Evaluation, Value, kernel_cache
from lifeloom.kernels.target import Target
from lifeloom.rules import Transition
from lifeloom.rules.circuit import Cell, Circuit, Gate, Signal

VECTOR_WORDS = 8  # of the widest target


def _reused(circuit: Circuit) -> list[Signal]:
    """The values that a row of output needs and an earlier row has computed."""
    rows: dict[int, set[int]] = {}
    for output in circuit.outputs:
        rows.setdefault(output.node, set()).add(output.dy)
    reused = []
    for number in circuit.needed(*circuit.outputs):
        lowest = max(rows[number])  # the only one that is new
        if isinstance(node := circuit.nodes[number], Gate):
            for operand in node.operands:
                rows.setdefault(operand.node, set()).add(operand.dy + lowest)
        reused += [Signal(number, dy) for dy in range(min(rows[number]), lowest)]
    return reused


def write(target: Target, transition: Transition, packed: bool) -> str:
    emitter = Emitter(target, 7)
    source, result, pitch, plane_pitch, words, rows, generation = emitter.arguments
    builder, circuit = emitter.builder, transition.circuit
    lanes = target.vector_bits // 64
    vector = ir.VectorType(I64, lanes)

    def place(origin: Value, plane: int, dy: int) -> Value:
        offset = builder.add(builder.mul(pitch, I64(dy)), builder.mul(plane_pitch, I64(plane)))
        return builder.add(origin, offset)

    def evaluation(origin: Value) -> Evaluation:
        def fetch(cell: Cell, dy: int) -> Value:
            row = place(origin, cell.plane, dy)
            if not (packed and cell.dx):
                return emitter.load(vector, row, 8 * cell.dx)
            word, bits = divmod(cell.dx, 64)
            low, high = (emitter.load(vector, row, 8 * at) for at in (word, word + 1))
            return emitter.intrinsic(
                f"llvm.fshr.v{lanes}i64", high, low, emitter.splat(vector, bits)
            )

        return Evaluation(emitter, circuit, vector, generation, fetch)

    with emitter.repeat(builder.udiv(builder.add(words, I64(lanes - 1)), I64(lanes)), {}) as column:
        left = builder.mul(column, I64(8 * lanes))
        first_row = evaluation(builder.add(source, left))
        carried = {signal: first_row[signal] for signal in _reused(circuit)}
        with emitter.repeat(rows, carried) as y:
            offset = builder.add(left, builder.mul(y, pitch))
            values = evaluation(builder.add(source, offset))
            values.values.update(carried)
            for plane, output in enumerate(circuit.outputs):
                emitter.store(values[output], place(builder.add(result, offset), plane, 0))
            carried.update({signal: values[signal.row(1)] for signal in carried})
    return emitter.finish()


sweep_kernel = kernel_cache(write)
