"""Takes spaceships off the field, and flies them by arithmetic.

A convoy is some cells, with nothing else near, that the last pass has only moved. Each group of
them becomes a ship. Nothing is assumed of a ship's future: it is not taken if it could ever meet
another that has been, and it is put back whenever it nears a plot that has cells. So the field and
the ships together are always exactly what the field would have been.

A ship is a row of `ships`: its box, its move in a pass, its size, and its cells as x + (y << 16)
from the box's corner. The last row is for the convoy that is being looked at.
"""

from lifeloom.kernels.plot import ARRAY_WORDS, ARRAYS, FIELD_WORDS, MARGIN, PLOT, PLOT_LANES, PLOTS
from lifeloom.native.instructions import popcount, trailing_zeros
from lifeloom.native.jit import Array, helper, part, wide
from lifeloom.searching.field import (
    FIELD_CELLS,
    OCCUPIED,
    PASS,
    PLOTS_SHIFT,
    PRESENT,
    QUEUED_FOR,
    SEEN,
    SEEN_COUNT,
    SHIP_EVENTS,
    SHIPS,
    column_bit,
    plot_of,
    plot_start,
    put_row,
    row_word,
    strip_of,
    wake,
)

X, Y, WIDTH, HEIGHT, DX, DY, SIZE, CELLS = range(8)
MOST_SHIPS, MOST_CELLS = 256, 120
SHIP_WORDS = CELLS + MOST_CELLS

_CLEARANCE = 2 * MARGIN  # beyond which two things cannot meet within a pass
_PROOF_MARGIN = 3 * MARGIN  # within which all that could have affected a convoy lay
_ALL_LANES = (1 << PLOT_LANES) - 1


@helper
def _plots_near(low: int, length: int, margin: int) -> tuple[int, int]:
    """Along one axis: the first, and the one after the last."""
    first, last = max(low - margin, 0), min(low + length + margin, FIELD_CELLS) - 1
    return strip_of(min(first, FIELD_CELLS)), strip_of(last) + 1 if last >= 0 else 0


@helper
def _list_plot(fields: Array, field: int, plot: int, lanes: int, convoy: Array) -> bool:
    """Add a plot's cells, as x + (y << 16) on the field. False if they are too many."""
    strip, size = plot >> PLOTS_SHIFT, convoy[SIZE]
    while lanes:
        top, lanes = (plot & PLOTS - 1) * PLOT + ARRAYS * trailing_zeros(lanes), lanes & lanes - 1
        for y in range(top, top + ARRAYS):
            cells = fields[field + row_word(strip, y)]
            if size + popcount(cells) > MOST_CELLS:
                return False
            while cells:
                convoy[CELLS + size] = trailing_zeros(cells) - column_bit(strip, 0) + (y << 16)
                size, cells = size + 1, cells & cells - 1
    convoy[SIZE] = size
    return True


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
def _gather(fields: Array, plots: Array, state: Array, convoy: Array, plot: int) -> bool:
    """List a plot's cells and all that are near them. False if some are asleep, or too many."""
    occupied, left, top = plots[OCCUPIED], plot >> PLOTS_SHIFT, plot & PLOTS - 1
    right, bottom = left + 1, top + 1
    convoy[SIZE] = 0
    fits = _list_plot(fields, state[PRESENT], plot, wide(occupied[plot]), convoy)
    if not fits or convoy[SIZE] == 0:
        return False
    while True:
        _frame(convoy)
        columns = _plots_near(convoy[X], convoy[WIDTH], _PROOF_MARGIN)
        rows = _plots_near(convoy[Y], convoy[HEIGHT], _PROOF_MARGIN)
        size = convoy[SIZE]
        for column in range(columns[0], columns[1]):
            for row in range(rows[0], rows[1]):
                other = column * PLOTS + row
                if occupied[other] and not (left <= column < right and top <= row < bottom):
                    if plots[QUEUED_FOR, other] != state[PASS]:
                        return False
                    if not _list_plot(fields, state[PRESENT], other, wide(occupied[other]), convoy):
                        return False
        if convoy[SIZE] == size:
            return True
        (left, right), (top, bottom) = columns, rows


@helper
def _has_only_moved(fields: Array, state: Array, convoy: Array, earlier: Array) -> bool:
    """If so, this sets the convoy's move."""
    past, count = FIELD_WORDS - state[PRESENT], 0
    columns = _plots_near(convoy[X], convoy[WIDTH], _PROOF_MARGIN)
    rows = _plots_near(convoy[Y], convoy[HEIGHT], _PROOF_MARGIN)
    earlier[SIZE] = 0
    for column in range(columns[0], columns[1]):
        for row in range(rows[0], rows[1]):
            plot, lanes = column * PLOTS + row, 0
            for lane in range(PLOT_LANES):
                cells = 0
                for array in range(ARRAYS):
                    cells |= fields[past + plot_start(plot) + array * ARRAY_WORDS + lane]
                lanes |= (cells != 0) << lane
            if not _list_plot(fields, past, plot, lanes, earlier):
                return False
    if earlier[SIZE] != convoy[SIZE]:
        return False
    _frame(earlier)
    dx, dy = convoy[X] - earlier[X], convoy[Y] - earlier[Y]
    for cell in convoy[CELLS : CELLS + convoy[SIZE]]:
        x, y = (cell & 0xFFFF) - dx, (cell >> 16) - dy
        count += fields[past + row_word(strip_of(x), y)] >> column_bit(strip_of(x), x) & 1
    convoy[DX], convoy[DY] = dx, dy
    return count == convoy[SIZE] and 0 < max(abs(dx), abs(dy)) <= MARGIN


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
def take_convoy(fields: Array, plots: Array, state: Array, ships: Array, plot: int) -> None:
    """If a plot's cells are part of one. The field must be just as the last pass left it."""
    convoy = ships[MOST_SHIPS]
    if not _gather(fields, plots, state, convoy, plot) or state[SHIPS] + convoy[SIZE] >= MOST_SHIPS:
        return
    if not _has_only_moved(fields, state, convoy, ships[state[SHIPS]]):
        return
    for other in ships[: state[SHIPS]]:
        if _may_meet(convoy, other):
            return
    for cell in convoy[CELLS : CELLS + convoy[SIZE]]:
        x, y = cell & 0xFFFF, cell >> 16
        plots[OCCUPIED, plot_of(x, y)] = 0
        # From the past too, where it would spoil the proof for the next convoy along.
        for field in state[PRESENT], FIELD_WORDS - state[PRESENT]:
            fields[field + row_word(strip_of(x), y)] = 0
            x, y = x - convoy[DX], y - convoy[DY]
    while convoy[SIZE]:
        _split_off(convoy, ships[state[SHIPS]])
        state[SHIPS] += 1
    state[SHIP_EVENTS] += 1


@helper
def _has_company(plots: Array, ship: Array) -> bool:
    columns = _plots_near(ship[X], ship[WIDTH], _CLEARANCE)
    rows, found = _plots_near(ship[Y], ship[HEIGHT], _CLEARANCE), 0
    if columns[0] >= columns[1] or rows[0] >= rows[1]:
        return False
    # In twos, so that for a small ship each loop goes round once, as the processor expects.
    for left in range(columns[0], columns[1], 2):
        for top in range(rows[0], rows[1], 2):
            for column in (left, min(left + 1, columns[1] - 1)):
                for row in (top, min(top + 1, rows[1] - 1)):
                    found |= wide(plots[OCCUPIED, column * PLOTS + row])
    return found != 0


@part
def _put_back(fields: Array, plots: Array, state: Array, ship: Array) -> None:
    for cell in ship[CELLS : CELLS + ship[SIZE]]:
        x, y = ship[X] + (cell & 0xFFFF), ship[Y] + (cell >> 16)
        put_row(fields, state[PRESENT], x, y, 1)
        plots[OCCUPIED, plot_of(x, y)] = _ALL_LANES
        wake(plots, state, plot_of(x, y))


@helper
def fly(fields: Array, plots: Array, state: Array, ships: Array) -> bool:
    """Move each ship by a pass, and put back any that is near cells. False if that cannot be."""
    for ship in ships[: state[SHIPS]]:
        ship[X] += ship[DX]
        ship[Y] += ship[DY]
    index = 0
    while index < state[SHIPS]:
        ship, index = ships[index], index + 1
        if _has_company(plots, ship):
            far = max(ship[X] + ship[WIDTH], ship[Y] + ship[HEIGHT])
            if min(ship[X], ship[Y]) < PLOT or far > FIELD_CELLS - PLOT:
                return False
            _put_back(fields, plots, state, ship)
            state[SHIPS] -= 1
            state[SHIP_EVENTS] += 1
            for word in range(CELLS + ships[state[SHIPS], SIZE]):
                ship[word] = ships[state[SHIPS], word]
            index = 0  # it is company for the others now
    return True


@part
def have_all_left(plots: Array, state: Array, ships: Array) -> bool:
    """Whether each is past every plot that the soup has used, and is not coming back."""
    for ship in ships[: state[SHIPS]]:
        is_past = False
        for axis in range(2):
            first, last = PLOTS, 0
            for plot in plots[SEEN, : state[SEEN_COUNT]]:
                place = wide(plot) >> PLOTS_SHIFT * (1 - axis) & PLOTS - 1
                first, last = min(first, place), max(last, place)
            at, move = ship[X + axis], ship[DX + axis]
            is_past |= move >= 0 and at >= (last + 1) * PLOT + _CLEARANCE
            is_past |= move <= 0 and at + ship[WIDTH + axis] + _CLEARANCE <= first * PLOT
        if not is_past:
            return False
    return True
