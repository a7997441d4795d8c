"""The memory in which one soup is run: fields of plots, as kernels/plot.py lays them out.

`fields` is three of them. Two take turns as the present, and the spare one holds a snapshot, and
later the cells that vary. A plot's number is PLOTS * column + row.

`plots` has a row for each of the lists below, and `state` the soup's counters.
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    FIELD_WORDS,
    MARGIN,
    PLOT,
    PLOT_LANES,
    PLOTS,
    STRIP_WORDS,
)
from lifeloom.native.jit import Array, helper

PLOTS_SHIFT, _ARRAYS_SHIFT = PLOTS.bit_length() - 1, ARRAYS.bit_length() - 1
SPARE = 2 * FIELD_WORDS
FIELD_CELLS = PLOTS * PLOT  # across

# Rows of `plots`. The first two are lists, of this pass and the next; SEEN lists all that any had.
QUEUES, SEEN, QUEUED_FOR, IS_SEEN, OCCUPIED, PLOT_ROWS = 0, 2, 3, 4, 5, 6
PLOT_SLOTS = PLOTS * PLOTS + 16

PRESENT, PASS, QUEUED, SEEN_COUNT, SHIPS, SHIP_EVENTS, PERIOD, LAST_ACTIVE = range(8)
WOKEN = 8  # during a pass: for each column of plots, a bit for each that the next must visit
STATE_WORDS = WOKEN + PLOTS


@helper
def plot_start(plot: int) -> int:
    return (plot >> PLOTS_SHIFT) * STRIP_WORDS + (plot & PLOTS - 1) * PLOT_LANES


@helper
def strip_of(x: int) -> int:
    """x // PLOT, for the field's coordinates."""
    return x * (1 + (1 << 20) // PLOT) >> 20


@helper
def plot_of(x: int, y: int) -> int:
    return strip_of(x) * PLOTS + strip_of(y)


@helper
def row_word(strip: int, y: int) -> int:
    return strip * STRIP_WORDS + (y & ARRAYS - 1) * ARRAY_WORDS + (y >> _ARRAYS_SHIFT)


@helper
def column_bit(strip: int, x: int) -> int:
    return x - strip * PLOT + MARGIN


@helper
def is_at_rim(plot: int) -> bool:
    column, row = (plot >> PLOTS_SHIFT) - 1 & PLOTS - 1, plot - 1 & PLOTS - 1
    return max(column, row) >= PLOTS - 2


@helper
def clear_plot(fields: Array, start: int) -> None:
    for array in range(ARRAYS):
        for lane in range(PLOT_LANES):
            fields[start + array * ARRAY_WORDS + lane] = 0


@helper
def put_row(fields: Array, field: int, x: int, y: int, cells: int) -> None:
    """Add up to 16 cells, from (x, y) rightwards."""
    strip = strip_of(x)
    word, offset = field + row_word(strip, y), x - strip * PLOT
    fields[word] |= (cells << offset & (1 << PLOT) - 1) << MARGIN
    fields[word + STRIP_WORDS] |= cells >> PLOT - offset << MARGIN


@helper
def wake(plots: Array, state: Array, plot: int) -> None:
    """Queue the 3x3 plots around one for the coming pass."""
    for place in range(9):
        other = plot + (place // 3 - 1) * PLOTS + place % 3 - 1
        if plots[QUEUED_FOR, other] != state[PASS]:
            plots[QUEUES + (state[PASS] & 1), state[QUEUED]] = other
            plots[QUEUED_FOR, other] = state[PASS]
            state[QUEUED] += 1
