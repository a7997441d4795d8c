"""Counts the ash of many soups by looking its shapes up. It knows nothing of objects itself.

The cells that a settled field ever uses fall into pieces that touch. Each is known by a 128-bit
hash of its cells, which are alive now, and which vary. A table gives the number of the `meaning`
that analysis found for it. A piece that is nothing by itself is looked up again with all that is
near enough to affect it. At a shape that the table lacks, `sift` returns, so that Python can ask.
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    FIELD_WORDS,
    PLOT_LANES,
    WORD_BYTES,
)
from lifeloom.native.instructions import address, call, shift_right, trailing_zeros
from lifeloom.native.jit import Array, compiled, helper, part, wide
from lifeloom.searching.field import (
    LAST_ACTIVE,
    PERIOD,
    PRESENT,
    SHIPS,
    SPARE,
    USED,
    USED_COUNT,
    column_bit,
    place_of,
    row_word,
    strip_of,
)
from lifeloom.searching.ledger import SAMPLES
from lifeloom.searching.settling import SETTLED, TOO_WIDE, settle
from lifeloom.searching.ships import CELLS, SIZE

PIECE, CLUSTER, SHIP = range(3)  # what a shape is
ALIVE, VARIES = 1, 2  # a cell's flags
UNKNOWN, NOTHING, FIRST_MEANING = -1, 1, 2
SHAPE_KIND, SHAPE_CELLS, KEY, SLOT, QUESTION_WORDS = 0, 1, 2, 4, 5

TABLE_SLOTS, MOST_MEANINGS = 1 << 16, 1 << 15
MOST_CELLS, MOST_SHAPES = 1 << 14, 1 << 13  # in a shape; in a soup

_MIXERS = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x369DEA0F31A53F85


@helper
def _mark_what_varies(fields: Array, plots: Array, state: Array, watcher: int) -> None:
    for _ in range(state[PERIOD]):
        present = state[PRESENT]
        source, result = address(fields, present), address(fields, FIELD_WORDS - present)
        for plot in plots[USED, : state[USED_COUNT]]:
            offset = WORD_BYTES * wide(plot)
            call(watcher, (source + offset, result + offset, address(fields, SPARE) + offset))
        state[PRESENT] = FIELD_WORDS - present


@helper
def _lay_out_envelope(fields: Array, plots: Array, state: Array) -> None:
    """In the field that is not the present. Taking a shape from there clears its cells."""
    present = state[PRESENT]
    for plot in plots[USED, : state[USED_COUNT]]:
        for array in range(ARRAYS):
            for lane in range(PLOT_LANES):
                word = wide(plot) + array * ARRAY_WORDS + lane
                fields[FIELD_WORDS - present + word] = fields[present + word] | fields[SPARE + word]


@part
def _take_shape(fields: Array, present: int, cells: Array, x: int, y: int, distance: int) -> int:
    """List the cells that chain to one, as (x, y, flags); returns how many, or 0 if too many."""
    envelope, count, index = FIELD_WORDS - present, 1, 0
    cells[0, 0], cells[0, 1] = x, y
    fields[envelope + row_word(strip_of(x), y)] &= ~(1 << column_bit(strip_of(x), x))
    while index < count:
        if count > MOST_CELLS - (2 * distance + 1) ** 2:
            return 0
        x, y = wide(cells[index, 0]), wide(cells[index, 1])
        word, bit = row_word(strip_of(x), y), column_bit(strip_of(x), x)
        cells[index, 2] = (
            fields[present + word] >> bit & ALIVE | (fields[SPARE + word] >> bit & 1) * VARIES
        )
        for strip in range(strip_of(x - distance), strip_of(x + distance) + 1):
            low = max(column_bit(strip, x - distance), 0)
            near = (2 << min(column_bit(strip, x + distance), 62)) - (1 << low)
            for row in range(y - distance, y + distance + 1):
                word = envelope + row_word(strip, row)
                found = fields[word] & near
                fields[word] ^= found
                while found:
                    cells[count, 0], cells[count, 1] = (
                        trailing_zeros(found) - column_bit(strip, 0),
                        row,
                    )
                    count, found = count + 1, found & found - 1
        index += 1
    return count


@part
def _look_up(table: Array, question: Array, cells: Array, count: int, kind: int) -> int:
    left = top = 1 << 30
    for index in range(count):
        left, top = min(left, wide(cells[index, 0])), min(top, wide(cells[index, 1]))
    first, second = kind, 0
    for index in range(count):
        mixed = (
            cells[index, 0] - left << 20 | cells[index, 1] - top << 4 | wide(cells[index, 2]) | 8
        ) * _MIXERS[0]
        mixed = (mixed ^ shift_right(mixed, 32)) * _MIXERS[1]
        mixed ^= shift_right(mixed, 29)
        again = mixed * _MIXERS[2]
        first, second = first + mixed, second + (again ^ shift_right(again, 32))
    slot = shift_right(second, 20) & TABLE_SLOTS - 1
    while table[slot, 2]:
        if table[slot, 0] == first and table[slot, 1] == second:
            return table[slot, 2]
        slot = slot + 1 & TABLE_SLOTS - 1
    question[SHAPE_KIND], question[SHAPE_CELLS], question[SLOT] = kind, count, slot
    question[KEY], question[KEY + 1] = first, second
    return UNKNOWN


@part
def _list_pieces(
    fields: Array,
    plots: Array,
    state: Array,
    table: Array,
    question: Array,
    cells: Array,
    shapes: Array,
    count: int,
    reach: int,
) -> int:
    """Add each piece that is left as (meaning, x, y). Returns the count, or UNKNOWN."""
    envelope = FIELD_WORDS - state[PRESENT]
    for plot in plots[USED, : state[USED_COUNT]]:
        strip, top = place_of(wide(plot))
        top *= ARRAYS
        for array in range(ARRAYS):
            start, any_cells = envelope + row_word(strip, top + array), 0
            for lane in range(PLOT_LANES):
                any_cells |= fields[start + lane]
            for lane in range(PLOT_LANES if any_cells else 0):
                while fields[start + lane] and count < MOST_SHAPES:
                    x, y = (
                        trailing_zeros(fields[start + lane]) - column_bit(strip, 0),
                        top + ARRAYS * lane + array,
                    )
                    size = _take_shape(fields, state[PRESENT], cells, x, y, reach)
                    meaning = _look_up(table, question, cells, size, PIECE) if size else NOTHING
                    if meaning == UNKNOWN:
                        return UNKNOWN
                    shapes[count, 0], shapes[count, 1], shapes[count, 2] = meaning, x, y
                    count += 1
    return count


@part
def _list_shapes(
    fields: Array,
    plots: Array,
    state: Array,
    ships: Array,
    table: Array,
    question: Array,
    cells: Array,
    shapes: Array,
    reach: int,
) -> int:
    """Returns how many there are, or UNKNOWN. NOTHING is among them if the soup needs analysis."""
    count = clusters = 0
    for attempt in range(2):
        _lay_out_envelope(fields, plots, state)
        for index in range(count):
            x, y = wide(shapes[index, 1]), wide(shapes[index, 2])
            word = FIELD_WORDS - state[PRESENT] + row_word(strip_of(x), y)
            if shapes[index, 0] == NOTHING and fields[word] >> column_bit(strip_of(x), x) & 1:
                size = _take_shape(fields, state[PRESENT], cells, x, y, 2 * reach)
                shapes[clusters, 0] = (
                    _look_up(table, question, cells, size, CLUSTER) if size else NOTHING
                )
                if shapes[clusters, 0] == UNKNOWN:
                    return UNKNOWN
                clusters += 1
        count = _list_pieces(fields, plots, state, table, question, cells, shapes, clusters, reach)
        if count == UNKNOWN:
            return UNKNOWN
        if attempt or not _has_nothing(shapes, count):
            break
    if count + state[SHIPS] >= MOST_SHAPES:
        shapes[0, 0] = NOTHING
        return 1
    for ship in ships[: state[SHIPS]]:
        for index, cell in enumerate(ship[CELLS : CELLS + ship[SIZE]]):
            cells[index, 0], cells[index, 1], cells[index, 2] = cell & 0xFFFF, cell >> 16, ALIVE
        shapes[count, 0] = _look_up(table, question, cells, ship[SIZE], SHIP)
        if shapes[count, 0] == UNKNOWN:
            return UNKNOWN
        count += 1
    return count


@helper
def _has_nothing(shapes: Array, count: int) -> bool:
    found = False
    for index in range(count):
        found |= shapes[index, 0] == NOTHING
    return found


@compiled
def sift(
    memory: tuple[Array, Array, Array, Array, Array],
    lookup: tuple[Array, Array, Array, Array],
    kernels: tuple[int, int, int],
    soups: Array,
    width: int,
    first: int,
    outcomes: Array,
    tallies: Array,
) -> int:
    """Run soups from `first` on, and return the one that has a question, or else their number.

    A soup's outcome is how it ended, and the passes that that took. A meaning's tally is its count,
    its number of samples, and those: the first soups that it is in.
    """
    fields, plots, state, ships, signatures = memory
    table, question, cells, shapes = lookup
    kernel, watcher, reach = kernels
    for soup in range(first, soups.shape[0]):
        outcome = settle(fields, plots, state, ships, signatures, kernel, soups[soup], width)
        outcomes[soup, 0], outcomes[soup, 1] = outcome, state[LAST_ACTIVE]
        if outcome != SETTLED:
            continue
        _mark_what_varies(fields, plots, state, watcher)
        count = _list_shapes(fields, plots, state, ships, table, question, cells, shapes, reach)
        if count == UNKNOWN:
            return soup
        if _has_nothing(shapes, count):
            outcomes[soup, 0] = TOO_WIDE
            continue
        for index in range(count):
            tally = tallies[shapes[index, 0]]
            tally[0] += 1
            if tally[1] < SAMPLES and (tally[1] == 0 or tally[1 + tally[1]] != soup):
                tally[2 + tally[1]] = soup
                tally[1] += 1
    return soups.shape[0]
