"""One generation of a rectangle of words, in columns a vector wide, each from top to bottom.

    kernel(source, result, pitch, plane_pitch, words, rows, generation, parameters)

Pitches are in bytes. The caller supplies the cells around the rectangle, and room for `words` to
be rounded up to a whole vector. A word is 64 bits, laid out in one of two ways:

    packed:  64 adjacent cells of one board, so a neighbour is a shift away
    sliced:  the same cell of 64 boards, so a neighbour is simply another word

`parameters` points to a word that seeds this generation's noise, and then a word for each of the
circuit's parameters. Going down a column, values that the rows above and below share stay in
registers.
"""

from llvmlite import ir

from lifeloom.kernels.emitter import I64, Emitter, Evaluation, Value, kernel_cache
from lifeloom.kernels.target import Target
from lifeloom.rules import Wiring
from lifeloom.rules.circuit import Cell, Noise, Parameter

VECTOR_WORDS = 8  # of the widest target
_MOST_COINS = 64  # for one cell in one generation


def _noise(emitter: Emitter, vector: Value, seed: Value, word: Value, index: int) -> Value:
    """SplitMix64 (Steele, Lea and Flood), at a place in its stream that no other coin has."""
    builder, gamma = emitter.builder, 0x9E3779B97F4A7C15
    first = builder.add(seed, builder.mul(word, I64(gamma * _MOST_COINS % 2**64)))
    steps = [(lane * _MOST_COINS + index) * gamma % 2**64 for lane in range(vector.count)]
    bits = builder.add(emitter.splat(vector, first), vector(steps))
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        bits = builder.xor(bits, builder.lshr(bits, emitter.splat(vector, shift)))
        bits = builder.mul(bits, emitter.splat(vector, factor))
    return bits


def write(target: Target, wiring: Wiring, packed: bool) -> str:
    emitter = Emitter(target, 8)
    source, result, pitch, plane_pitch, words, rows, generation, parameters = emitter.arguments
    builder, circuit = emitter.builder, emitter.circuit_of(wiring)
    lanes = target.vector_bits // 64
    vector = ir.VectorType(I64, lanes)

    def place(origin: Value, plane: int, dy: int) -> Value:
        offset = builder.add(builder.mul(pitch, I64(dy)), builder.mul(plane_pitch, I64(plane)))
        return builder.add(origin, offset)

    def evaluation(origin: Value) -> Evaluation:
        def fetch(cell: Cell | Parameter | Noise, dy: int) -> Value:
            if isinstance(cell, Parameter):
                return emitter.splat(vector, emitter.load(I64, parameters, 8 + 8 * cell.index))
            if isinstance(cell, Noise):
                word = builder.lshr(builder.sub(origin, source), I64(3))
                return _noise(emitter, vector, emitter.load(I64, parameters), word, cell.index)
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
        ends = builder.add(source, left), builder.add(result, left)
        emitter.descend(evaluation, *ends, rows, pitch, plane_pitch)
    return emitter.finish()


sweep_kernel = kernel_cache(write)
