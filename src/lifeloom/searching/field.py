"""The memory in which one soup is run: fields of plots, as kernels/plot.py lays them out.

`fields` is three of them. Two take turns as the present, and the spare one holds a snapshot, and
later the cells that vary. A plot's number is PLOTS * column + row.

`plots` has a row for each of the lists below, and `state` the soup's counters.
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    FIELD_WORDS,
    MARGIN,
    PLOT,
    PLOT_LANES,
    PLOTS,
    STRIP_WORDS,
)
from lifeloom.native.jit import Array, helper, wide

SPARE = 2 * FIELD_WORDS
FIELD_CELLS = PLOTS * PLOT  # across

# Rows of `plots`. The first two are lists, of this pass and the next; SEEN lists all that any had.
QUEUES, SEEN, QUEUED_FOR, IS_SEEN, OCCUPIED, PLOT_ROWS = 0, 2, 3, 4, 5, 6
PLOT_SLOTS = PLOTS * PLOTS + 16

PRESENT, PASS, QUEUED, SEEN_COUNT, SHIPS, SHIP_EVENTS, PERIOD, LAST_ACTIVE, STATE_WORDS = range(9)


@helper
def plot_start(plot: int) -> int:
    return (plot >> 5) * STRIP_WORDS + (plot & PLOTS - 1) * PLOT_LANES


@helper
def strip_of(x: int) -> int:
    """x // PLOT, for the field's coordinates."""
    return x * (1 + (1 << 20) // PLOT) >> 20


@helper
def plot_of(x: int, y: int) -> int:
    return strip_of(x) * PLOTS + strip_of(y)


@helper
def row_word(strip: int, y: int) -> int:
    return strip * STRIP_WORDS + (y & 7) * ARRAY_WORDS + (y >> 3)


@helper
def column_bit(strip: int, x: int) -> int:
    return x - strip * PLOT + MARGIN


@helper
def is_at_rim(plot: int) -> bool:
    return ((plot >> 5) - 1 & PLOTS - 1 >= PLOTS - 2) | (plot - 1 & PLOTS - 1 >= PLOTS - 2)


@helper
def clear_plot(fields: Array, start: int) -> None:
    for array in range(8):
        for lane in range(PLOT_LANES):
            fields[start + array * ARRAY_WORDS + lane] = 0


@helper
def put_row(fields: Array, field: int, x: int, y: int, cells: int) -> None:
    """Add up to 32 cells, from (x, y) rightwards."""
    strip = strip_of(x)
    word, offset = field + row_word(strip, y), x - strip * PLOT
    fields[word] |= (cells << offset & (1 << PLOT) - 1) << MARGIN
    fields[word + STRIP_WORDS] |= cells >> PLOT - offset << MARGIN


@helper
def wake(plots: Array, queue: Array, count: int, number: int, plot: int, around: int) -> int:
    """Queue for a pass those of the 3x3 plots that have a bit in `around`; returns the new count.

    It has no branches, since none could be foreseen.
    """
    queued_for = plots[QUEUED_FOR]
    for place in range(9):
        other = plot + (place % 3 - 1) * PLOTS + place // 3 - 1
        was = wide(queued_for[other])
        now = max(was, number & -(around >> place & 1))
        queue[count], queued_for[other] = other, now
        count += now != was
    return count
