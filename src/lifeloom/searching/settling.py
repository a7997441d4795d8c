"""Runs one soup on the field until it provably repeats.

A plot is visited only if its window has changed since the pass before. So whatever repeats within
a pass costs nothing, and when no plot is left the soup has settled. Longer periods are found by
comparing the field with a snapshot, taken at each power of two (Brent's method).
"""

from lifeloom.kernels.plot import (
    ARRAY_WORDS,
    ARRAYS,
    FIELD_WORDS,
    MARGIN,
    OCCUPIED_SHIFT,
    PLOT,
    PLOT_LANES,
    PLOTS,
    WORD_BYTES,
)
from lifeloom.native.instructions import address, call, popcount, trailing_zeros
from lifeloom.native.jit import Array, helper, part, wide
from lifeloom.searching.field import (
    IS_SEEN,
    LAST_ACTIVE,
    OCCUPIED,
    PASS,
    PERIOD,
    PLOTS_SHIFT,
    PRESENT,
    QUEUED,
    QUEUED_FOR,
    QUEUES,
    SEEN,
    SEEN_COUNT,
    SHIP_EVENTS,
    SPARE,
    STATE_WORDS,
    WOKEN,
    clear_plot,
    is_at_rim,
    plot_start,
    put_row,
    wake,
)
from lifeloom.searching.ships import fly, have_all_left, take_convoy

SETTLED, TOO_WIDE, EXPLODED = range(3)

_FINENESS = 8 // MARGIN  # so that the limits are the same in cells and generations
FIRST_SNAPSHOT, MOST_PASSES = 256 * _FINENESS, (1 << 14) * _FINENESS
_MOST_VISITS = (1 << 19) * _FINENESS**2
_EXPLOSIVE_PLOTS = 300 * _FINENESS**2  # that have been used
# The passes between looks for ships, less one.
_LOOK_MASK, _THOROUGH_LOOK_MASK = 4 * _FINENESS - 1, 64 * _FINENESS - 1
_SIGNATURE_SLACK = 4  # passes, since a signature does not show every change
_CENTRE = PLOTS // 2


@part
def _plant(fields: Array, plots: Array, state: Array, rows: Array, width: int) -> None:
    """Clear away the last soup, and put this one in the middle of a plot."""
    for plot in plots[SEEN, : state[SEEN_COUNT]]:
        for field in range(3):
            clear_plot(fields, field * FIELD_WORDS + plot_start(wide(plot)))
        plots[QUEUED_FOR, plot] = plots[IS_SEEN, plot] = plots[OCCUPIED, plot] = 0
    for word in range(STATE_WORDS):
        state[word] = 0
    left, top = _CENTRE * PLOT + (PLOT - width >> 1), _CENTRE * PLOT + (PLOT - rows.size >> 1)
    for dy in range(rows.size):
        for dx in 0, 16:
            put_row(fields, 0, left + dx, top + dy, wide(rows[dy]) >> dx & 0xFFFF)
    state[PASS] = 1
    wake(plots, state, _CENTRE * PLOTS + _CENTRE)


@helper
def _note_seen(plots: Array, state: Array) -> bool:
    """Returns whether all that are queued are inside the rim."""
    seen, is_seen, count, is_out = plots[SEEN], plots[IS_SEEN], state[SEEN_COUNT], False
    for plot in plots[QUEUES + (state[PASS] & 1), : state[QUEUED]]:
        seen[count] = plot
        count += 1 - wide(is_seen[plot])
        is_seen[plot] = 1
        is_out |= is_at_rim(wide(plot))
    state[SEEN_COUNT] = count
    return not is_out


@helper
def _make_pass(fields: Array, plots: Array, state: Array, kernel: int) -> int:
    """Returns a signature of the reports, which repeats if the field does."""
    number, present, occupied = state[PASS], state[PRESENT], plots[OCCUPIED]
    queue, following = plots[QUEUES + (number & 1)], plots[QUEUES + (~number & 1)]
    source, result = address(fields, present), address(fields, FIELD_WORDS - present)
    count = signature = columns = 0
    for index in range(state[QUEUED]):
        plot = wide(queue[index])
        offset = WORD_BYTES * plot_start(plot)
        report = call(kernel, (source + offset, result + offset, 0))
        occupied[plot] = report >> OCCUPIED_SHIFT
        signature += report * (plot * plot + 1)
        left, top = (plot >> PLOTS_SHIFT) - 1, (plot & PLOTS - 1) - 1
        for across in range(3):
            rows = report >> 3 * across & 7
            state[WOKEN + left + across] |= rows << top
            columns |= wide(rows != 0) << left + across
    while columns:
        column, columns = trailing_zeros(columns), columns & columns - 1
        rows, state[WOKEN + column] = state[WOKEN + column], 0
        while rows:
            plot, rows = column * PLOTS + trailing_zeros(rows), rows & rows - 1
            following[count], plots[QUEUED_FOR, plot] = plot, number + 1
            count += 1
    state[PASS], state[PRESENT], state[QUEUED] = number + 1, FIELD_WORDS - present, count
    return signature


@helper
def _may_have_moved(fields: Array, start: int) -> bool:
    """Whether a plot has other cells than a pass ago, but as many."""
    gain = changes = 0
    for array in range(ARRAYS):
        for lane in range(PLOT_LANES):
            word = start + array * ARRAY_WORDS + lane
            first, second = fields[word], fields[FIELD_WORDS + word]
            gain, changes = gain + popcount(first) - popcount(second), changes | first ^ second
    return gain == 0 and changes != 0


@helper
def _look_for_ships(fields: Array, plots: Array, state: Array, ships: Array) -> None:
    """Most often only in plots that have cells in just a few rows."""
    is_thorough = state[PASS] & _THOROUGH_LOOK_MASK == 0
    for plot in plots[QUEUES, : state[QUEUED]]:
        lanes, start = wide(plots[OCCUPIED, plot]), plot_start(wide(plot))
        if lanes == 0:
            continue
        if is_thorough or (lanes >> trailing_zeros(lanes) < 4 and _may_have_moved(fields, start)):
            take_convoy(fields, plots, state, ships, wide(plot))


@part
def _against_snapshot(fields: Array, plots: Array, state: Array, replaces: bool) -> bool:
    """Whether the field is as the snapshot was."""
    differences = 0
    for plot in plots[SEEN, : state[SEEN_COUNT]]:
        for array in range(ARRAYS):
            for lane in range(PLOT_LANES):
                word = plot_start(wide(plot)) + array * ARRAY_WORDS + lane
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
    """If it is SETTLED, the field repeats after PERIOD passes, and the ships never come back."""
    _plant(fields, plots, state, rows, width)
    visits = events = snapshot_pass = snapshot_signature = snapshot_events = 0
    while _note_seen(plots, state) and state[PASS] < MOST_PASSES:
        if state[SEEN_COUNT] > _EXPLOSIVE_PLOTS:
            return EXPLODED
        if visits > _MOST_VISITS:
            break
        if state[QUEUED]:
            state[LAST_ACTIVE] = state[PASS]
        elif (state[PASS] - state[LAST_ACTIVE]) & 15 == 1 and have_all_left(plots, state, ships):
            state[PERIOD] = 1
            return SETTLED
        if state[PASS] & _LOOK_MASK == 0 and state[SHIP_EVENTS] == events:
            _look_for_ships(fields, plots, state, ships)
        visits, events = visits + state[QUEUED], state[SHIP_EVENTS]
        signature = _make_pass(fields, plots, state, kernel)
        if not fly(fields, plots, state, ships):
            break
        number = state[PASS]
        signatures[number] = signature
        if number < FIRST_SNAPSHOT or state[QUEUED] == 0:
            continue
        is_due = number & number - 1 == 0
        is_alike = signature == snapshot_signature and state[SHIP_EVENTS] == snapshot_events
        if is_due or is_alike:
            is_same = (
                _against_snapshot(fields, plots, state, is_due) and is_alike and snapshot_pass > 0
            )
            if is_same and have_all_left(plots, state, ships):
                state[PERIOD] = number - snapshot_pass
                state[LAST_ACTIVE] = _first_repeat(signatures, snapshot_pass, state[PERIOD])
                _note_seen(plots, state)
                return SETTLED
        if is_due:
            snapshot_pass, snapshot_signature, snapshot_events = (
                number,
                signature,
                state[SHIP_EVENTS],
            )
    _note_seen(plots, state)
    return TOO_WIDE
