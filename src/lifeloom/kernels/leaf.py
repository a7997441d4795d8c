"""HashLife's base case: four 32x32 leaves in, the future of their middle 32x32 out.

    kernel(north_west, north_east, south_west, south_east, result, generation, count)

The first five are addresses of leaves: for each plane, 32 rows of 32 bits. `count` may be 0.
"""

from llvmlite import ir

from lifeloom.kernels.emitter import I32, I64, Emitter, Value, kernel_cache
from lifeloom.kernels.target import Target
from lifeloom.kernels.window import Registers, step_window
from lifeloom.rules import Transition

MARGIN = 16  # between the window's edge and the result
_HALF_LEAF, _WIDE_ROWS = ir.VectorType(I32, 16), ir.VectorType(I64, 8)
_PLANE_BYTES = 128

Item = tuple[int, int]  # a row of the window, and its west (0) or east (1) half


def _rearrange(
    emitter: Emitter, vectors: list[tuple[Value, list[Item]]], items: list[Item]
) -> tuple[Value, list[Item]]:
    """One shuffle that gathers the items from the two vectors that hold them."""
    first, second = (vector for vector in vectors if not set(items).isdisjoint(vector[1]))
    held = first[1] + second[1]
    return emitter.shuffle(first[0], second[0], [held.index(item) for item in items]), items


def _load_plane(emitter: Emitter, leaves: list[Value], offset: int) -> list[Value]:
    vectors = [
        (
            emitter.load(_HALF_LEAF, leaves[top // 32 * 2 + side], offset + top % 32 * 4),
            [(top + y, side) for y in range(16)],
        )
        for top in range(0, 64, 16)
        for side in (0, 1)
    ]
    # Three rounds of shuffles, each halving the registers that a vector's rows are bound for.
    for span, share in (16, 4), (32, 2), (64, 1):
        groups = [
            [y for y in range(top, top + span) if first <= y % 8 < first + share]
            for top in range(0, 64, span)
            for first in range(0, 8, share)
        ]
        vectors = [
            _rearrange(emitter, vectors, [(y, side) for y in rows for side in (0, 1)])
            for rows in groups
        ]
    return [emitter.builder.bitcast(vector, _WIDE_ROWS) for vector, _ in vectors]


def _store_plane(emitter: Emitter, registers: list[Value], result: Value, offset: int) -> None:
    builder, margin = emitter.builder, emitter.splat(_WIDE_ROWS, MARGIN)
    vectors = [
        (
            builder.bitcast(builder.lshr(rows, margin), _HALF_LEAF),
            [(y, side) for y in range(register, 64, 8) for side in (0, 1)],
        )
        for register, rows in enumerate(registers)
    ]
    middle = range(MARGIN, MARGIN + 32)
    for groups in (
        [[y for y in middle if y % 8 // 2 == pair] for pair in range(4)],
        [[y for y in middle if y % 8 // 4 == half] for half in range(2)],
        [list(middle[:16]), list(middle[16:])],
    ):
        vectors = [_rearrange(emitter, vectors, [(y, 0) for y in rows]) for rows in groups]
    for half, (vector, _) in enumerate(vectors):
        emitter.store(vector, result, offset + 64 * half)


def write(target: Target, transition: Transition) -> str:
    emitter = Emitter(target, 7)
    *leaves, result, generation, count = emitter.arguments
    window: Registers = {}
    for plane in range(transition.planes):
        for register, rows in enumerate(_load_plane(emitter, leaves, plane * _PLANE_BYTES)):
            window[plane, register] = rows
    step_window(emitter, transition, window, generation, count, trim=MARGIN // 2)
    for plane in range(transition.planes):
        _store_plane(emitter, [window[plane, r] for r in range(8)], result, plane * _PLANE_BYTES)
    return emitter.finish()


leaf_kernel = kernel_cache(write)
