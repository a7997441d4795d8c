"""One visit to a plot of the census's field: a pass of generations, and word of what changed.

    kernel(source, result, varied)

With AVX-512, a pass uses up a MARGIN of 8 cells, and the field is 32 strips, each 48 cells wide. A
row of a strip is a 64-bit word, with column x at bit 8 + x and the rest zero. A lane is eight rows.
A strip is eight arrays, of the rows with each value of y % 8, so any eight lanes are one load from
each, in the order that window.py wants:

    strip 0:  rows 0, 8, 16 ...  |  rows 1, 9, 17 ...  | ... |  rows 7, 15, 23 ...     strip 1: ...

Elsewhere gates cost more than visits do, so all of that is halved, to follow the activity more
closely: a margin of 4, 64 strips of 24 cells, 32-bit words, and four rows to a lane.

A plot is any six lanes of a strip, and the window is the plot and its margin. The arguments point
to a plot's first row in three such fields. The report is three bytes, with a bit for each lane of
the window that has changed: within a margin of the west edge, anywhere, and near the east edge.

A kernel that `watches` reports nothing, but adds to `varied` each cell that changes at any time.
"""

from llvmlite import ir

from lifeloom.kernels.emitter import I64, Emitter, Value, kernel_cache
from lifeloom.kernels.target import Target, host
from lifeloom.kernels.window import Registers, step_window
from lifeloom.rules import Transition

MARGIN = ARRAYS = WORD_BYTES = 8 if host().has_ternary_logic else 4
PLOT_LANES, WINDOW_LANES = 6, 8
PLOT, STRIPS = PLOT_LANES * MARGIN, 256 // MARGIN
LANES = STRIPS * PLOT_LANES
_WORD = ir.IntType(8 * WORD_BYTES)
ARRAY_WORDS = LANES + WINDOW_LANES
STRIP_WORDS = ARRAYS * ARRAY_WORDS
FIELD_WORDS = STRIPS * STRIP_WORDS
EVERY_COLUMN = (1 << PLOT) - 1 << MARGIN
WEST_EDGE, EAST_EDGE = (1 << MARGIN) - 1 << MARGIN, (1 << MARGIN) - 1 << PLOT

_ROWS, _KEPT_ROWS = ir.VectorType(_WORD, WINDOW_LANES), ir.VectorType(_WORD, PLOT_LANES)
_KEPT = _ROWS([0, *[EVERY_COLUMN] * PLOT_LANES, 0])
_UNION, _UNION_OF_CHANGES = 0xFE, 0xF6  # a | b | c, and a | b ^ c


def pass_length(transition: Transition) -> int:
    return MARGIN // transition.reach


def _gather(emitter: Emitter, source: Value, register: int) -> tuple[Value, Value]:
    """The window's rows, and the part of them that is in the plot's own strip."""
    start, builder = WORD_BYTES * (register * ARRAY_WORDS - 1), emitter.builder
    strip = WORD_BYTES * STRIP_WORDS
    west, own, east = (emitter.load(_ROWS, source, start + strip * n) for n in (-1, 0, 1))
    shift = emitter.splat(_ROWS, PLOT)
    return emitter.gate(_UNION, builder.lshr(west, shift), own, builder.shl(east, shift)), own


def _report(emitter: Emitter, changes: Value) -> Value:
    builder, report = emitter.builder, I64(0)
    for across, columns in enumerate((WEST_EDGE, EVERY_COLUMN, EAST_EDGE)):
        cells = builder.and_(changes, _ROWS([0, *[columns] * PLOT_LANES, 0]))
        lanes = builder.bitcast(builder.icmp_unsigned("!=", cells, _ROWS(None)), ir.IntType(8))
        report = builder.or_(report, builder.shl(builder.zext(lanes, I64), I64(8 * across)))
    return report


def _kept(emitter: Emitter, rows: Value) -> Value:
    return emitter.shuffle(emitter.builder.and_(rows, _KEPT), rows, range(1, 1 + PLOT_LANES))


def write(target: Target, transition: Transition, watches: bool) -> str:
    emitter = Emitter(target, 3)
    (source, result, varied), builder = emitter.arguments, emitter.builder
    gathered = [_gather(emitter, source, register) for register in range(ARRAYS)]
    window: Registers = {(0, register): rows for register, (rows, _) in enumerate(gathered)}
    offsets = [WORD_BYTES * register * ARRAY_WORDS for register in range(ARRAYS)]
    if watches:
        # The second plane is no part of the rule's: it collects the changes.
        both = window | {(1, register): _ROWS(None) for register in range(ARRAYS)}
        with emitter.repeat(I64(pass_length(transition)), both) as turn:
            window = {key: both[key] for key in window}
            step_window(emitter, transition, window, turn, I64(1))
            for register in range(ARRAYS):
                before, after = both[0, register], window[0, register]
                both[1, register] = emitter.gate(
                    _UNION_OF_CHANGES, both[1, register], before, after
                )
            both.update(window)
        for register, at in enumerate(offsets):
            emitter.store(_kept(emitter, both[0, register]), result, at)
            known = emitter.load(_KEPT_ROWS, varied, at)
            emitter.store(builder.or_(known, _kept(emitter, both[1, register])), varied, at)
        return emitter.finish()
    step_window(emitter, transition, window, I64(0), I64(pass_length(transition)))
    changes = _ROWS(None)
    for (_, own), rows, at in zip(gathered, window.values(), offsets, strict=True):
        changes = emitter.gate(_UNION_OF_CHANGES, changes, rows, own)
        emitter.store(_kept(emitter, rows), result, at)
    return emitter.finish(_report(emitter, changes))


plot_kernel = kernel_cache(write)
