"""Runs one soup on the field until it provably repeats.

A lane is visited only if something near it has changed since the pass before. So whatever repeats
within a pass costs nothing, and when no lane is left the soup has settled. Longer periods are found
by comparing the field with a snapshot, taken at each power of two (Brent's method).
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    EAST_EDGE,
    EVERY_COLUMN,
    FIELD_WORDS,
    LANES,
    MARGIN,
    PLOT,
    PLOT_LANES,
    STRIP_WORDS,
    STRIPS,
    WEST_EDGE,
    WORD_BYTES,
)
from lifeloom.native.instructions import address, call
from lifeloom.native.jit import Array, helper, part, wide
from lifeloom.searching.field import (
    COUNTERS,
    HIGHEST,
    LAST_ACTIVE,
    PASS,
    PERIOD,
    PRESENT,
    QUEUE,
    QUEUED,
    SHIP_EVENTS,
    SPARE,
    USED,
    USED_COUNT,
    clear_plot,
    lanes_with,
    place_of,
    put_row,
    queue_woken,
    reach_of,
    wake,
)
from lifeloom.searching.ships import fly, have_all_left, look_for_ships

SETTLED, TOO_WIDE, EXPLODED = range(3)

_FINENESS = 8 // MARGIN  # so that the limits are the same in cells and generations
_FIRST_SNAPSHOT, MOST_PASSES = 256 * _FINENESS, (1 << 14) * _FINENESS
_MOST_VISITS = (1 << 19) * _FINENESS**2
_EXPLOSIVE_PLOTS = 300 * _FINENESS**2  # that have cells
# The passes between looks for ships: odd, so that a ship is seen at each place in its lane.
_LOOK_PASSES = 6 * _FINENESS + 1
_THOROUGH_LOOK_PASSES = 13 * _LOOK_PASSES
_SIGNATURE_SLACK = 4  # passes, since a signature does not show every change
_CENTRE_X, _CENTRE_Y = STRIPS // 2 * PLOT + PLOT // 2, LANES // 2 * ARRAYS


@part
def _plant(fields: Array, plots: Array, state: Array, rows: Array, width: int) -> None:
    """Clear away the last soup, and put this one in the middle of a strip."""
    for plot in plots[USED, : state[USED_COUNT]]:
        for field in range(3):
            clear_plot(fields, field * FIELD_WORDS + wide(plot))
    for word in range(COUNTERS):
        state[word] = 0
    state[PASS], state[HIGHEST] = 1, LANES
    left, top = _CENTRE_X - (width >> 1), _CENTRE_Y - (rows.size >> 1)
    wake(state, STRIPS // 2, LANES // 2, 0x0200)  # even an empty soup has a reach
    for dy in range(rows.size):
        for dx in range(0, width, 16):
            put_row(fields, state, left + dx, top + dy, wide(rows[dy]) >> dx & 0xFFFF)


@helper
def _has_cells(fields: Array, window: int) -> bool:
    lanes = lanes_with(fields, window, EVERY_COLUMN)
    lanes |= lanes_with(fields, window - STRIP_WORDS, EAST_EDGE)
    lanes |= lanes_with(fields, window + STRIP_WORDS, WEST_EDGE)
    return lanes != 0


@part
def _list_used(fields: Array, plots: Array, state: Array, needs_cells: bool) -> int:
    """Plots that cover the soup's reach, or only those with cells in their windows."""
    (left, top, right, bottom), used, count = reach_of(state), plots[USED], 0
    for strip in range(left, right):
        for plot in range(strip * STRIP_WORDS + top, strip * STRIP_WORDS + bottom, PLOT_LANES):
            is_wanted = not needs_cells or _has_cells(fields, state[PRESENT] + plot - 1)
            used[count], count = plot, count + is_wanted
    state[USED_COUNT] = count
    return count


@helper
def _make_pass(fields: Array, plots: Array, state: Array, kernel: int) -> int:
    """Returns a signature of the reports, which repeats if the field does."""
    present, signature = state[PRESENT], 0
    source, result = address(fields, present), address(fields, FIELD_WORDS - present)
    for entry in plots[QUEUE, : state[QUEUED]]:
        plot = wide(entry)
        report = call(kernel, (source + WORD_BYTES * plot, result + WORD_BYTES * plot, 0))
        signature += report * plot * plot
        wake(state, *place_of(plot), report)
    state[PASS], state[PRESENT] = state[PASS] + 1, FIELD_WORDS - present
    return signature


@part
def _against_snapshot(fields: Array, plots: Array, state: Array, replaces: bool) -> bool:
    """Whether the field is as the snapshot was."""
    differences = 0
    for plot in plots[USED, : _list_used(fields, plots, state, False)]:
        for array in range(ARRAYS):
            for lane in range(PLOT_LANES):
                word = wide(plot) + array * ARRAY_WORDS + lane
                differences |= fields[SPARE + word] ^ fields[state[PRESENT] + word]
                if replaces:
                    fields[SPARE + word] = fields[state[PRESENT] + word]
    return differences == 0


@helper
def _first_repeat(signatures: Array, number: int, period: int) -> int:
    """About when a cycle began: the earliest pass from which the signatures repeat."""
    while number > 2 and signatures[number] == signatures[number + period]:
        number -= 1
    return number + _SIGNATURE_SLACK


@helper
def _run(
    fields: Array, plots: Array, state: Array, ships: Array, signatures: Array, kernel: int
) -> int:
    visits = events = snapshot_pass = snapshot_signature = snapshot_events = 0
    has_room = True
    while queue_woken(plots, state) and has_room and state[PASS] < MOST_PASSES:
        number = state[PASS]
        if state[QUEUED]:
            state[LAST_ACTIVE] = number
        elif (number - state[LAST_ACTIVE]) & 15 == 1 and have_all_left(state, ships):
            state[PERIOD] = 1
            return SETTLED
        if number >= _FIRST_SNAPSHOT and state[QUEUED]:
            is_due = number & number - 1 == 0
            is_alike = signatures[number] == snapshot_signature
            is_alike &= snapshot_pass > 0 and state[SHIP_EVENTS] == snapshot_events
            is_same = (is_due or is_alike) and _against_snapshot(fields, plots, state, is_due)
            if is_same and is_alike and have_all_left(state, ships):
                state[PERIOD] = number - snapshot_pass
                state[LAST_ACTIVE] = _first_repeat(signatures, snapshot_pass, state[PERIOD])
                return SETTLED
            if is_due:
                snapshot_pass, snapshot_signature = number, signatures[number]
                snapshot_events = state[SHIP_EVENTS]
        is_thorough = number % _THOROUGH_LOOK_PASSES == 0
        if is_thorough and _list_used(fields, plots, state, True) > _EXPLOSIVE_PLOTS:
            return EXPLODED
        if number % _LOOK_PASSES == 0 and state[SHIP_EVENTS] == events:
            look_for_ships(fields, plots, state, ships, is_thorough)
        visits, events = visits + state[QUEUED], state[SHIP_EVENTS]
        signatures[number + 1] = _make_pass(fields, plots, state, kernel)
        has_room = fly(fields, state, ships) and visits <= _MOST_VISITS
    return EXPLODED if _list_used(fields, plots, state, True) > _EXPLOSIVE_PLOTS else TOO_WIDE


@part
def settle(
    fields: Array,
    plots: Array,
    state: Array,
    ships: Array,
    signatures: Array,
    kernel: int,
    rows: Array,
    width: int,
) -> int:
    """If it is SETTLED, the field repeats after PERIOD passes, and the ships never come back.

    In any case the spare field is left blank, and the USED plots hold all that the others have.
    """
    _plant(fields, plots, state, rows, width)
    outcome = _run(fields, plots, state, ships, signatures, kernel)
    if state[PASS] >= _FIRST_SNAPSHOT:
        for plot in plots[USED, : _list_used(fields, plots, state, False)]:
            clear_plot(fields, SPARE + wide(plot))
    _list_used(fields, plots, state, outcome == SETTLED and state[QUEUED] == 0)
    return outcome
