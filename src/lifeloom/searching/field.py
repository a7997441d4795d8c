"""The memory in which one soup is run: fields of strips, as kernels/plot.py lays them out.

`fields` is three of them. Two take turns as the present, and the spare one holds a snapshot, and
later the cells that vary. A plot may start at any lane of a strip; its number is that of its first
word. `plots` has two lists of them: the QUEUE for the coming pass, and those that were USED.

`state` has the soup's counters, and then notes the lanes that the next pass must visit. These are
kept in bands of lanes: a word for each band of each strip, a word for each band to say which of its
strips have any, and one for the bands. A word's bits start one lane above its band, and run on into
the next, so that the plots which start in a band can be noted there whole.
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    EVERY_COLUMN,
    FIELD_WORDS,
    LANES,
    MARGIN,
    PLOT,
    PLOT_LANES,
    STRIP_WORDS,
    STRIPS,
    WINDOW_LANES,
)
from lifeloom.native.instructions import bit_length, overlaps, trailing_zeros
from lifeloom.native.jit import Array, helper

_ARRAYS_SHIFT = ARRAYS.bit_length() - 1
SPARE = 2 * FIELD_WORDS
FIELD_CELLS = STRIPS * PLOT  # across

QUEUE, USED = range(2)
PLOT_SLOTS = 2 * STRIPS * STRIPS  # plots that were noted in two bands may overlap

PRESENT, PASS, QUEUED, USED_COUNT, SHIPS, SHIP_EVENTS, PERIOD, LAST_ACTIVE = range(8)
# The range of all the plots that have been queued: a bit for each strip, and their first lanes.
STRIPS_REACHED, HIGHEST, LOWEST, COUNTERS = range(8, 12)

_BAND = 48
_FIRST_BAND = -_BAND // 2  # so that a soup starts in the middle of one
_BANDS = LANES // _BAND + 1
_WOKEN_BANDS, _WOKEN_STRIPS, _WOKEN = COUNTERS, COUNTERS + 1, COUNTERS + 1 + _BANDS
STATE_WORDS = _WOKEN + _BANDS * STRIPS
_RIM_STRIPS = 3 | -1 << STRIPS - 2
_FIRST_LANE_CHANGED = 0x020202  # as the kernel would report it, from edge to edge
_RIM_LANES = 2 * WINDOW_LANES


@helper
def _divided(number: int, constant: int) -> tuple[int, int]:
    """As divmod, but quicker, for numbers that are small and not negative."""
    quotient = number * (1 + (1 << 32) // constant) >> 32
    return quotient, number - quotient * constant


@helper
def strip_of(x: int) -> int:
    return _divided(x, PLOT)[0]


@helper
def lane_of(y: int) -> int:
    return y >> _ARRAYS_SHIFT


@helper
def place_of(plot: int) -> tuple[int, int]:
    """Its strip and first lane."""
    return _divided(plot, STRIP_WORDS)


@helper
def row_word(strip: int, y: int) -> int:
    return strip * STRIP_WORDS + (y & ARRAYS - 1) * ARRAY_WORDS + lane_of(y)


@helper
def column_bit(strip: int, x: int) -> int:
    return x - strip * PLOT + MARGIN


@helper
def lanes_with(fields: Array, start: int, columns: int) -> int:
    """A bit for each of a window's lanes, from a word on, that has a cell in these columns."""
    lanes = 0
    for array in range(ARRAYS):
        lanes |= overlaps(fields, start + array * ARRAY_WORDS, columns, WINDOW_LANES)
    return lanes


@helper
def clear_plot(fields: Array, start: int) -> None:
    for array in range(ARRAYS):
        for lane in range(PLOT_LANES):
            fields[start + array * ARRAY_WORDS + lane] = 0


@helper
def wake(state: Array, strip: int, lane: int, report: int) -> None:
    """Note what could be affected by the changes that the kernel reports for a plot."""
    band, place = _divided(lane - _FIRST_BAND, _BAND)
    report, strips = report | report << 1 | report >> 1, 0
    for across in range(3):
        lanes = report >> WINDOW_LANES * across & (1 << WINDOW_LANES) - 1
        state[_WOKEN + band * STRIPS + strip - 1 + across] |= lanes << place
        strips |= (lanes != 0) << across
    state[_WOKEN_STRIPS + band] |= strips << strip - 1
    state[_WOKEN_BANDS] |= 1 << band


@helper
def put_row(fields: Array, state: Array, x: int, y: int, cells: int) -> None:
    """Add up to 16 cells to the present, from (x, y) rightwards."""
    for strip in range(strip_of(x), strip_of(x + bit_length(cells) - 1) + 1):
        bit = column_bit(strip, x)
        columns = cells << bit if bit >= 0 else cells >> -bit
        fields[state[PRESENT] + row_word(strip, y)] |= columns & EVERY_COLUMN
        wake(state, strip, lane_of(y), _FIRST_LANE_CHANGED)


@helper
def queue_woken(plots: Array, state: Array) -> bool:
    """Cover the woken lanes with plots, from the top. Returns whether all are inside the rim."""
    queue, count, highest, lowest = plots[QUEUE], 0, state[HIGHEST], state[LOWEST]
    bands, state[_WOKEN_BANDS] = state[_WOKEN_BANDS], 0
    while bands:
        band, bands = trailing_zeros(bands), bands & bands - 1
        strips, state[_WOKEN_STRIPS + band] = state[_WOKEN_STRIPS + band], 0
        state[STRIPS_REACHED] |= strips
        while strips:
            strip, strips = trailing_zeros(strips), strips & strips - 1
            word = _WOKEN + band * STRIPS + strip
            lanes, state[word] = state[word], 0
            while lanes:
                lane = _FIRST_BAND + band * _BAND - 1 + trailing_zeros(lanes)
                lanes &= -(lanes & -lanes) << PLOT_LANES
                queue[count], count = strip * STRIP_WORDS + lane, count + 1
                highest, lowest = min(highest, lane), max(lowest, lane)
    state[QUEUED], state[HIGHEST], state[LOWEST] = count, highest, lowest
    is_inside = highest >= _RIM_LANES and lowest + PLOT_LANES <= LANES - _RIM_LANES
    return is_inside and not state[STRIPS_REACHED] & _RIM_STRIPS


@helper
def reach_of(state: Array) -> tuple[int, int, int, int]:
    """The first strip and lane that the soup has used, and those after the last."""
    strips = state[STRIPS_REACHED]
    return trailing_zeros(strips), state[HIGHEST], bit_length(strips), state[LOWEST] + PLOT_LANES
