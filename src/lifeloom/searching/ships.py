"""Takes spaceships off the field, and flies them by arithmetic.

A convoy is some cells, with nothing else near, that the last pass has only moved. Each group of
them becomes a ship. Nothing is assumed of a ship's future: it is not taken if it could ever meet
another that has been, and it is put back whenever it nears any cell. So the field and the ships
together are always exactly what the field would have been.

A ship is a row of `ships`: its box, its move in a pass, its size, and its cells as x + (y << 16)
from the box's corner. The last row is for the convoy that is being looked at.
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    FIELD_WORDS,
    MARGIN,
    PLOT,
    STRIP_WORDS,
    WINDOW_LANES,
)
from lifeloom.native.instructions import bit_length, popcount, trailing_zeros
from lifeloom.native.jit import Array, helper, part, wide
from lifeloom.searching.field import (
    FIELD_CELLS,
    PRESENT,
    QUEUE,
    QUEUED,
    SHIP_EVENTS,
    SHIPS,
    column_bit,
    lane_of,
    lanes_with,
    place_of,
    put_row,
    reach_of,
    row_word,
    strip_of,
)

X, Y, WIDTH, HEIGHT, DX, DY, SIZE, CELLS = range(8)
MOST_SHIPS, MOST_CELLS = 256, 120
SHIP_WORDS = CELLS + MOST_CELLS

_CLEARANCE = 2 * MARGIN  # beyond which two things cannot meet within a pass
_PROOF_MARGIN = 3 * MARGIN  # within which all that could have affected a convoy lay
_SMALL_SHIP = 7  # cells across
_SEED_LANES = 2  # that hold a small ship, or most of one

Area = tuple[int, int, int, int]  # the first column and lane, and those after the last


@helper
def _around(ship: Array, margin: int) -> Area:
    left, right = max(ship[X] - margin, 0), min(ship[X] + ship[WIDTH] + margin, FIELD_CELLS)
    top, bottom = max(ship[Y] - margin, 0), min(ship[Y] + ship[HEIGHT] + margin, FIELD_CELLS)
    return left, lane_of(top), right, lane_of(bottom - 1) + 1


@helper
def _columns(area: Area, strip: int) -> int:
    first, end = max(area[0] - strip * PLOT, 0), min(area[2] - strip * PLOT, PLOT)
    return (1 << end) - (1 << first) << MARGIN


@helper
def _lanes(fields: Array, field: int, area: Area, strip: int, top: int) -> int:
    """Those of a window's worth, from `top`, in which a strip has cells in the area."""
    lanes = lanes_with(fields, field + strip * STRIP_WORDS + top, _columns(area, strip))
    return lanes & (1 << min(area[3] - top, WINDOW_LANES)) - 1


@part
def _list_cells(fields: Array, field: int, area: Area, convoy: Array, most: int) -> bool:
    """As x + (y << 16) on the field. False if there are none, or too many."""
    size = 0
    for strip in range(strip_of(area[0]), strip_of(area[2] - 1) + 1):
        for top in range(area[1], area[3], WINDOW_LANES):
            lanes = _lanes(fields, field, area, strip, top)
            while lanes:
                first, lanes = ARRAYS * (top + trailing_zeros(lanes)), lanes & lanes - 1
                for y in range(first, first + ARRAYS):
                    cells = fields[field + row_word(strip, y)] & _columns(area, strip)
                    if size + popcount(cells) > most:
                        return False
                    while cells:
                        x = trailing_zeros(cells) - column_bit(strip, 0)
                        convoy[CELLS + size] = x + (y << 16)
                        size, cells = size + 1, cells & cells - 1
    convoy[SIZE] = size
    return size > 0


@helper
def _frame(ship: Array) -> None:
    """Set the box from cells that are still as on the field."""
    left = top = FIELD_CELLS
    right = bottom = 0
    for cell in ship[CELLS : CELLS + ship[SIZE]]:
        x, y = cell & 0xFFFF, cell >> 16
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    ship[X], ship[Y], ship[WIDTH], ship[HEIGHT] = left, top, right + 1 - left, bottom + 1 - top


@helper
def _gather(fields: Array, present: int, convoy: Array, most: int) -> bool:
    """List the cells that are near the convoy's box, and all that are near those."""
    size = 0
    while _list_cells(fields, present, _around(convoy, _PROOF_MARGIN), convoy, most):
        if convoy[SIZE] == size:
            return True
        size = convoy[SIZE]
        _frame(convoy)
    return False


@helper
def _has_only_moved(fields: Array, past: int, convoy: Array, earlier: Array) -> bool:
    """If so, this sets the convoy's move."""
    area, count = _around(convoy, _PROOF_MARGIN), 0
    if not _list_cells(fields, past, area, earlier, convoy[SIZE]) or earlier[SIZE] < convoy[SIZE]:
        return False
    _frame(earlier)
    dx, dy = convoy[X] - earlier[X], convoy[Y] - earlier[Y]
    if not 0 < max(abs(dx), abs(dy)) <= MARGIN:
        return False
    for cell in convoy[CELLS : CELLS + convoy[SIZE]]:
        x, y = (cell & 0xFFFF) - dx, (cell >> 16) - dy
        count += fields[past + row_word(strip_of(x), y)] >> column_bit(strip_of(x), x) & 1
    convoy[DX], convoy[DY] = dx, dy
    return count == convoy[SIZE]


@helper
def _may_meet(first: Array, second: Array) -> bool:
    """Whether ships that go different ways are ever within the clearance."""
    begin, end = 0.0, 1e18
    for axis in range(2):
        gap, closing = second[X + axis] - first[X + axis], second[DX + axis] - first[DX + axis]
        low, high = -second[WIDTH + axis] - _CLEARANCE - gap, first[WIDTH + axis] + _CLEARANCE - gap
        if closing:
            begin = max(begin, min(low / closing, high / closing))
            end = min(end, max(low / closing, high / closing))
        elif not low <= 0 <= high:
            return False
    return begin <= end and (first[DX] != second[DX] or first[DY] != second[DY])


@helper
def _split_off(convoy: Array, ship: Array) -> None:
    """Move a cell to a ship, with all that chain to it at the margin's distance."""
    convoy[SIZE] -= 1
    ship[CELLS], size, done = convoy[CELLS + convoy[SIZE]], 1, 0
    while done < size:
        cell, index, done = ship[CELLS + done], 0, done + 1
        while index < convoy[SIZE]:
            other = convoy[CELLS + index]
            if (
                max(abs((other & 0xFFFF) - (cell & 0xFFFF)), abs((other >> 16) - (cell >> 16)))
                > MARGIN
            ):
                index += 1
                continue
            convoy[SIZE] -= 1
            ship[CELLS + size], convoy[CELLS + index] = other, convoy[CELLS + convoy[SIZE]]
            size += 1
    ship[SIZE], ship[DX], ship[DY] = size, convoy[DX], convoy[DY]
    _frame(ship)
    for index in range(size):
        ship[CELLS + index] -= ship[X] + (ship[Y] << 16)


@part
def _take_convoy(fields: Array, state: Array, ships: Array, most: int) -> None:
    """If the cells in the last row's box are part of one."""
    convoy, present, past = ships[MOST_SHIPS], state[PRESENT], FIELD_WORDS - state[PRESENT]
    if not _gather(fields, present, convoy, most) or state[SHIPS] + convoy[SIZE] >= MOST_SHIPS:
        return
    if not _has_only_moved(fields, past, convoy, ships[state[SHIPS]]):
        return
    for other in ships[: state[SHIPS]]:
        if _may_meet(convoy, other):
            return
    for cell in convoy[CELLS : CELLS + convoy[SIZE]]:
        x, y = cell & 0xFFFF, cell >> 16
        for field in present, past:  # in the past it would spoil the proof for the next convoy
            fields[field + row_word(strip_of(x), y)] ^= 1 << column_bit(strip_of(x), x)
            x, y = x - convoy[DX], y - convoy[DY]
    while convoy[SIZE]:
        _split_off(convoy, ships[state[SHIPS]])
        state[SHIPS] += 1
    state[SHIP_EVENTS] += 1


@helper
def look_for_ships(
    fields: Array, plots: Array, state: Array, ships: Array, is_thorough: bool
) -> None:
    """In the queued plots, which must be just as the last pass left them.

    A plot starts a lane above its first change. Most often, only a small ship there is looked for.
    """
    present, seed = state[PRESENT], ships[MOST_SHIPS]
    for entry in plots[QUEUE, : state[QUEUED]]:
        plot, columns, changes, gain = wide(entry), 0, 0, 0
        for array in range(ARRAYS):
            for lane in range(1, 1 + _SEED_LANES):
                word = plot + array * ARRAY_WORDS + lane
                now, before = wide(fields[present + word]), fields[FIELD_WORDS - present + word]
                columns, changes = columns | now, changes | now ^ before
                gain += popcount(now) - popcount(before)
        width = bit_length(columns) - trailing_zeros(columns)
        if width > 0 and changes and (is_thorough or (gain == 0 and width <= _SMALL_SHIP)):
            strip, top = place_of(plot)
            seed[X], seed[Y] = trailing_zeros(columns) - column_bit(strip, 0), ARRAYS * (top + 1)
            seed[WIDTH], seed[HEIGHT] = width, ARRAYS * _SEED_LANES
            _take_convoy(fields, state, ships, MOST_CELLS if is_thorough else 2 * _SMALL_SHIP)


@helper
def _has_company(fields: Array, state: Array, ship: Array) -> bool:
    area, found = _around(ship, _CLEARANCE), 0
    left, top, right, bottom = reach_of(state)
    if area[1] >= bottom or area[3] <= top or area[0] >= right * PLOT or area[2] <= left * PLOT:
        return False
    # In twos, so that for a small ship each loop goes round once, as the processor expects.
    last = strip_of(area[2] - 1)
    for first in range(strip_of(area[0]), last + 1, 2):
        for lane in range(area[1], area[3], WINDOW_LANES):
            for strip in first, min(first + 1, last):
                found |= _lanes(fields, state[PRESENT], area, strip, lane)
    return found != 0


@part
def _put_back(fields: Array, state: Array, ship: Array) -> None:
    for cell in ship[CELLS : CELLS + ship[SIZE]]:
        put_row(fields, state, ship[X] + (cell & 0xFFFF), ship[Y] + (cell >> 16), wide(1))


@helper
def fly(fields: Array, state: Array, ships: Array) -> bool:
    """Move each ship by a pass, and put back any that is near cells. False if that cannot be."""
    for ship in ships[: state[SHIPS]]:
        ship[X] += ship[DX]
        ship[Y] += ship[DY]
    index = 0
    while index < state[SHIPS]:
        ship, index = ships[index], index + 1
        if _has_company(fields, state, ship):
            far = max(ship[X] + ship[WIDTH], ship[Y] + ship[HEIGHT])
            if min(ship[X], ship[Y]) < 2 * PLOT or far > FIELD_CELLS - 2 * PLOT:
                return False
            _put_back(fields, state, ship)
            state[SHIPS] -= 1
            state[SHIP_EVENTS] += 1
            for word in range(CELLS + ships[state[SHIPS], SIZE]):
                ship[word] = ships[state[SHIPS], word]
            index = 0  # it is company for the others now
    return True


@part
def have_all_left(state: Array, ships: Array) -> bool:
    """Whether each is past all that the soup has used, and is not coming back."""
    left, top, right, bottom = reach_of(state)
    firsts, ends = (left * PLOT, top * ARRAYS), (right * PLOT, bottom * ARRAYS)
    for ship in ships[: state[SHIPS]]:
        is_past = False
        for axis in range(2):
            at, move = ship[X + axis], ship[DX + axis]
            is_past |= move >= 0 and at >= ends[axis] + _CLEARANCE
            is_past |= move <= 0 and at + ship[WIDTH + axis] + _CLEARANCE <= firsts[axis]
        if not is_past:
            return False
    return True
