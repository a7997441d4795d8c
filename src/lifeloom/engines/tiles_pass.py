"""The compiled heart of the tiles engine: passes over the tiles that are awake.

Each tile has two sides, of 24x56 cells each (kernels/tile.py). Side 0 of the tile at place (i, j)
starts at cell (24i, 56j), and side 1 lies four cells further right and down:

    side 0   |   A   |   B   |          forward:  side 1 of A from side 0 of A and B
    side 1     |   A   |   B   |        back:     side 0 of B from side 1 of A and B

and likewise vertically. A pass reads one side and writes the other, so a visit takes in three
neighbours instead of eight, and threads never write what another reads. A visit that changes
nothing wakes nobody: whatever repeats after two passes, eight generations, sleeps.

Tile 0 is empty space. `links` gives each tile its neighbours and whether it is queued:

    east, south, south-east, queued for going forward,
    west, north, north-west, queued for going back

`places` and `table` find tiles by place (cells/pairs.py), and `places[0]` counts them.
"""

from lifeloom.cells.canvas import leaf_start
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.pairs import find_slot
from lifeloom.kernels.tile import (
    ABOVE_OR_BELOW,
    BESIDE,
    CHANGED,
    DIAGONAL,
    HEIGHT,
    LANES,
    PLANE_WORDS,
    REGISTERS,
    RIM,
    WIDTH,
)
from lifeloom.native.instructions import address, call, copy, fence
from lifeloom.native.jit import Array, compiled, helper, wide
from lifeloom.native.team import lock, meet, team_size, unlock

LINKS, QUEUED = 16, 3  # only eight are used: a tile has a cache line, so that threads share none

# `state` holds these, and then a cache line for each member on each side.
# FENCE is a course (flock.py) for the top-left corners of the tiles that change.
SIDE_READ, AWAKE, PASSES_DONE, VISITS, SIDE_WORDS, HAS_STRAYED, FENCE = range(7)
STATE_LINE = 16


@helper
def _start(state: Array, tile: int, side: int) -> int:
    return (2 * wide(tile) + side) * state[SIDE_WORDS]


@helper
def _row_word(y: int) -> int:
    return (y + RIM) % REGISTERS * LANES + (y + RIM) // REGISTERS


@helper
def _link(links: Array, places: Array, table: Array, tile: int) -> None:
    for link in range(LINKS):
        links[tile * LINKS + link] = 0
    fence()  # other threads can reach the tile as soon as it is linked
    for link in range(8):
        if link % 4 != QUEUED:
            toward = 1 - 2 * (link // 4)
            x = places[2 * tile] + toward * (link % 4 != 1)
            y = places[2 * tile + 1] + toward * (link % 4 != 0)
            neighbour = table[find_slot(table, places, x, y)]
            if neighbour:
                links[tile * LINKS + link] = neighbour
                links[neighbour * LINKS + (link ^ 4)] = tile


@compiled
def _tile_at(
    cells: Array, links: Array, places: Array, table: Array, state: Array, x: int, y: int
) -> int:
    """The tile at a place, which is made if it is missing."""
    slot = find_slot(table, places, x, y)
    if table[slot] == 0:
        places[0] += 1
        tile = places[0]
        table[slot], places[2 * tile], places[2 * tile + 1] = tile, x, y
        blank = cells[_start(state, tile, wide(0)) : _start(state, tile + 1, wide(0))]
        for word in range(blank.size):
            blank[word] = 0
        _link(links, places, table, tile)
    return wide(table[slot])


@compiled
def relink(links: Array, places: Array, table: Array) -> None:
    for tile in range(1, places[0] + 1):
        _link(links, places, table, tile)


@compiled
def paint_tiles(
    cells: Array,
    links: Array,
    places: Array,
    table: Array,
    state: Array,
    leaf_places: Array,
    bits: Array,
) -> None:
    """Draw leaves on side 0. Each may make six tiles."""
    planes = state[SIDE_WORDS] // PLANE_WORDS
    for leaf in range(leaf_places.size // 2):
        left, top = leaf_places[2 * leaf] * SIDE, leaf_places[2 * leaf + 1] * SIDE
        for j in range(top // HEIGHT, (top + SIDE - 1) // HEIGHT + 1):
            for i in range(left // WIDTH, (left + SIDE - 1) // WIDTH + 1):
                start = -1
                for plane in range(planes):
                    for y in range(max(top, j * HEIGHT), min(top + SIDE, (j + 1) * HEIGHT)):
                        row = wide(bits[(leaf * planes + plane) * SIDE + y - top])
                        row = row << WIDTH >> i * WIDTH - left + WIDTH & (1 << WIDTH) - 1
                        if row and start < 0:
                            start = _start(
                                state, _tile_at(cells, links, places, table, state, i, j), wide(0)
                            )
                        if start >= 0:
                            cells[start + plane * PLANE_WORDS + _row_word(y - j * HEIGHT)] |= (
                                row << RIM
                            )


@helper
def _is_blank(cells: Array, start: int, length: int) -> bool:
    words, found = cells[start : start + length], 0
    for word in range(words.size):
        found |= words[word]
    return found == 0


@compiled
def paint_leaves(
    cells: Array, places: Array, state: Array, table: Array, leaf_places: Array, bits: Array
) -> None:
    """Draw the current side on a canvas. Each tile may make six leaves."""
    planes, shift = state[SIDE_WORDS] // PLANE_WORDS, RIM * state[SIDE_READ]
    for tile in range(1, places[0] + 1):
        source = _start(state, tile, state[SIDE_READ])
        if _is_blank(cells, source, state[SIDE_WORDS]):
            continue
        left, top = places[2 * tile] * WIDTH + shift, places[2 * tile + 1] * HEIGHT + shift
        for j in range(top // SIDE, (top + HEIGHT - 1) // SIDE + 1):
            for i in range(left // SIDE, (left + WIDTH - 1) // SIDE + 1):
                start = -1
                for plane in range(planes):
                    for y in range(max(top, j * SIDE), min(top + HEIGHT, (j + 1) * SIDE)):
                        row = wide(cells[source + plane * PLANE_WORDS + _row_word(y - top)]) >> RIM
                        row = row << SIDE >> i * SIDE - left + SIDE & (1 << SIDE) - 1
                        if row and start < 0:
                            start = leaf_start(table, leaf_places, bits, planes, i, j)
                        if start >= 0:
                            bits[start + plane * SIDE + y - j * SIDE] |= row


@helper
def _wake(links: Array, queue: Array, length: int, tile: int, side: int, is_wanted: int) -> int:
    """Queue a tile for the pass that reads `side`, without a branch. Returns the new length."""
    flag = wide(tile) * is_wanted * LINKS + 4 * side + QUEUED  # tile 0 is always marked as queued
    queue[length] = tile
    is_new = links[flag] == 0
    if is_new:
        links[flag] = 1
    return length + is_new


@compiled
def wake_all(
    cells: Array, links: Array, places: Array, table: Array, state: Array, queues: Array
) -> None:
    """Queue every tile that the next pass could change. Each may make three more."""
    side = state[SIDE_READ]
    toward = 2 * side - 1
    for tile in range(1, places[0] + 1):
        if not _is_blank(cells, _start(state, tile, side), state[SIDE_WORDS]):
            for link in range(3):
                if links[tile * LINKS + 4 * (1 - side) + link] == 0:
                    x, y = (
                        places[2 * tile] + toward * (link != 1),
                        places[2 * tile + 1] + toward * (link != 0),
                    )
                    _tile_at(cells, links, places, table, state, x, y)
    for tile in range(1, places[0] + 1):
        links[tile * LINKS + 4 * side + QUEUED] = 1
        queues[side * (queues.size // 2) + tile - 1] = tile
    state[AWAKE] = places[0]


@helper
def _fence(state: Array, edge: int, passes: int) -> int:
    return state[FENCE + edge] + passes * state[FENCE + 4 + edge]


@compiled
def run_passes(
    team: Array,
    member: int,
    cells: Array,
    links: Array,
    places: Array,
    table: Array,
    state: Array,
    queues: Array,
    forward_kernel: int,
    back_kernel: int,
    parity: int,
    generations: int,
    passes: int,
    most_visits: int,
    fewest_awake: int,
    most_awake: int,
) -> None:
    """Make passes of `generations` each, until a limit or the fence is reached, or room is short.

    Each side has a queue for every member. A member takes an equal share of all of them, in order,
    and queues what it wakes in its own, so a region tends to stay on one core. Two members may
    both queue a tile; they then write the same cells, and one of them at least sees each change.
    """
    members, capacity = team_size(team), places.size // 2
    side, awake, used, side_words = state[SIDE_READ], state[AWAKE], places[0], state[SIDE_WORDS]
    done = visits = made = all_made = strays = 0
    if not meet(team):
        return
    while (
        done < passes
        and not strays
        and visits < most_visits
        and fewest_awake <= awake <= most_awake
        and used + all_made + 3 * awake < capacity
    ):
        kernel = back_kernel if side else forward_kernel
        toward = 1 - 2 * side
        left, right = _fence(state, 0, done) // WIDTH, _fence(state, 2, done) // WIDTH
        top, bottom = _fence(state, 1, done) // HEIGHT, _fence(state, 3, done) // HEIGHT
        woken = first_woken = (1 - side) * (queues.size // 2) + member * capacity
        first, last = awake * member // members, awake * (member + 1) // members
        for owner in range(members if done else 1):
            length = state[STATE_LINE * (1 + 2 * owner + side)] if done else awake
            queue = side * (queues.size // 2) + owner * capacity
            for index in range(queue + max(first, 0), queue + min(last, length)):
                tile = wide(queues[index])
                own = tile * LINKS + 4 * side
                links[own + QUEUED] = 0
                here = address(cells, (2 * tile + side) * side_words)
                beside = address(cells, (2 * wide(links[own]) + side) * side_words)
                stacked = address(cells, (2 * wide(links[own + 1]) + side) * side_words)
                diagonal = address(cells, (2 * wide(links[own + 2]) + side) * side_words)
                result = address(cells, (2 * tile + 1 - side) * side_words)
                if side:
                    here, beside, stacked, diagonal = diagonal, stacked, beside, here
                changes = call(
                    kernel, (here, beside, stacked, diagonal, result, parity, generations)
                )
                i, j = places[2 * tile], places[2 * tile + 1]
                strays |= changes & (left + i | top + j | right - i | bottom - j) >> 63
                missing = (
                    BESIDE * (links[own] == 0)
                    | ABOVE_OR_BELOW * (links[own + 1] == 0)
                    | DIAGONAL * (links[own + 2] == 0)
                )
                if changes & missing:
                    lock(team)
                    made -= places[0]
                    for link in range(3):
                        if changes & missing & BESIDE << link:
                            x, y = i + toward * (link != 1), j + toward * (link != 0)
                            _tile_at(cells, links, places, table, state, x, y)
                    made += places[0]
                    unlock(team)
                woken = _wake(links, queues, woken, tile, 1 - side, changes & CHANGED)
                for link in range(3):
                    woken = _wake(
                        links, queues, woken, links[own + link], 1 - side, changes >> link + 1 & 1
                    )
            first, last = first - length, last - length
        side = 1 - side
        report = STATE_LINE * (1 + 2 * member + side)
        state[report], state[report + 1], state[report + 2] = woken - first_woken, made, strays
        if not meet(team):
            return
        done, visits, parity = done + 1, visits + awake, parity + generations
        awake = all_made = 0
        for owner in range(members):
            report = STATE_LINE * (1 + 2 * owner + side)
            awake, all_made = awake + state[report], all_made + state[report + 1]
            strays |= state[report + 2]
    if meet(team) and member == 0:  # or the next call could change what a slow member is reading
        queue = end = side * (queues.size // 2)
        for owner in range(members if done else 0):
            length = state[STATE_LINE * (1 + 2 * owner + side)]
            copy(queues, end, queues, queue + owner * capacity, length)
            end += length
        state[SIDE_READ], state[AWAKE], state[PASSES_DONE] = side, awake, done
        state[VISITS], state[HAS_STRAYED] = visits, strays
        for edge in range(4):
            state[FENCE + edge] = _fence(state, edge, done)
