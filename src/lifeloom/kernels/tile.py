"""One visit to a tile: four tiles in, one advanced tile out, and word of what changed.

    kernel(north_west, north_east, south_west, south_east, result, generation, count)

A tile is a window of 32x64 cells, in four registers of sixteen lanes (see window.py), of which
only the middle 24x56 is kept; the rim of 4 is zero. The window to be stepped is cut from the 48x112
cells of the four tiles: from their top-left corner when going forward, and from their bottom-right
corner when going back. The result is the middle of that window, so it lies 4 cells right of and
below the north-west tile, or 4 left of and above the south-east one.

The return value compares the result with what it replaced. BESIDE and ABOVE_OR_BELOW mean a change
within the 8 columns or rows that another tile's window will take in on the way back.
"""

from llvmlite import ir

from lifeloom.kernels.emitter import I32, I64, Emitter, Value, kernel_cache
from lifeloom.kernels.target import Kernel, Target
from lifeloom.kernels.window import Registers, step_window
from lifeloom.rules import Transition

RIM, WIDTH, HEIGHT = 4, 24, 56
REGISTERS, LANES = 4, 16
PLANE_WORDS = REGISTERS * LANES
CHANGED, BESIDE, ABOVE_OR_BELOW, DIAGONAL = 1, 2, 4, 8

_ROWS = ir.VectorType(I32, LANES)
_COLUMNS_KEPT, _LANES_KEPT = (1 << WIDTH) - 1 << RIM, HEIGHT // REGISTERS
_SHARED_COLUMNS, _SHARED_LANES = (1 << 2 * RIM) - 1, 2 * RIM // REGISTERS


def _gather(emitter: Emitter, tiles: list[Value], offset: int, forward: bool) -> Value:
    builder = emitter.builder
    lanes = [tile * LANES + 1 + lane for tile in (0, 1) for lane in range(_LANES_KEPT)]
    lanes = lanes[:LANES] if forward else lanes[-LANES:]
    rows = [emitter.load(_ROWS, tile, offset) for tile in tiles]
    west, east = (emitter.shuffle(rows[side], rows[2 + side], lanes) for side in (0, 1))
    skipped = RIM if forward else WIDTH - RIM
    west = builder.lshr(west, emitter.splat(_ROWS, skipped))
    return builder.or_(west, builder.shl(east, emitter.splat(_ROWS, WIDTH - skipped)))


def _report(emitter: Emitter, changes: Value, forward: bool) -> Value:
    builder = emitter.builder

    def lanes_with(cells: Value) -> Value:
        return builder.bitcast(builder.icmp_unsigned("!=", cells, _ROWS(None)), ir.IntType(LANES))

    columns = _SHARED_COLUMNS << (WIDTH - RIM if forward else RIM)
    lanes = (1 << _SHARED_LANES) - 1 << (LANES - 1 - _SHARED_LANES if forward else 1)
    anywhere = lanes_with(changes)
    beside = lanes_with(builder.and_(changes, emitter.splat(_ROWS, columns)))
    report = I64(0)
    for flag, found in (
        (CHANGED, anywhere),
        (BESIDE, beside),
        (ABOVE_OR_BELOW, builder.and_(anywhere, anywhere.type(lanes))),
        (DIAGONAL, builder.and_(beside, beside.type(lanes))),
    ):
        is_set = builder.icmp_unsigned("!=", found, found.type(0))
        report = builder.or_(report, builder.select(is_set, I64(flag), I64(0)))
    return report


def write(target: Target, transition: Transition, forward: bool) -> str:
    emitter = Emitter(target, 7)
    *tiles, result, generation, count = emitter.arguments
    offsets = {
        (plane, register): 4 * (plane * PLANE_WORDS + register * LANES)
        for plane in range(transition.planes)
        for register in range(REGISTERS)
    }
    window: Registers = {key: _gather(emitter, tiles, at, forward) for key, at in offsets.items()}
    step_window(emitter, transition, window, generation, count)
    kept = _ROWS([0, *[_COLUMNS_KEPT] * _LANES_KEPT, 0])
    changes = _ROWS(None)
    for key, at in offsets.items():
        rows = emitter.builder.and_(window[key], kept)
        changes = emitter.gate(0xF6, changes, rows, emitter.load(_ROWS, result, at))  # a | b ^ c
        emitter.store(rows, result, at)
    return emitter.finish(_report(emitter, changes, forward))


_tile_kernel = kernel_cache(write)


def tile_kernels(transition: Transition) -> tuple[Kernel, Kernel]:
    """The kernels for going forward and for going back."""
    return _tile_kernel(transition, True), _tile_kernel(transition, False)
