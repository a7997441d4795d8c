"""HashLife's recursion, turned sideways so that it waits for memory less.

A node's result is its middle half, some generations on. The textbook finds it depth first, and so
stalls on one cache miss at a time. Here each level solves a batch of nodes together:

    SPLIT    make the nine overlapping half-size nodes of each; have the level below solve them
    REGROUP  join their results into four nodes; have the level below solve those
    JOIN     join the four results

Within a phase, look-ups do not depend on each other, so their misses overlap. A node of level 6 is
solved by the kernel. A node that must go less far than it could skips the first round of solving,
and takes the middles of the nine as they are; at level 7, the kernel does all of that too.

The state is one frame a level, in an array, so a step can pause at any phase: to report, to stop,
or for the forest to be grown or collected.

A step's length is coded as its `pace`. The kernel goes at most `base` generations, and a pace up to
`base` means that many; each one above doubles it. Level k can manage a pace of base + k - 6.
"""

from collections.abc import Iterator

import numpy as np

from lifeloom.cells.arena import (
    LEVEL_SHIFT,
    NE,
    NW,
    PLANES,
    RESULT,
    REUSED,
    SE,
    STAMP,
    SW,
    UNIT,
    has_room,
    intern_leaves,
    intern_nodes,
    leaf_stage,
    node_stage,
)
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.tree import LEAST_LEVEL
from lifeloom.native.instructions import address, call, prefetch
from lifeloom.native.jit import Array, compiled, helper, wide

BATCH = 64
DONE, PAUSED, FULL = range(3)

# `frames` starts with the step's own record. Then comes a frame a level, from level 6 up.
LEVEL, TOP_LEVEL, ROOT, UNITS_WANTED, ENTRIES_WANTED, _RECORD = range(6)
_PHASE, _SOLVED, _QUEUED, _QUEUE = range(4)
_PARTS = _QUEUE + 9 * BATCH
_FRAME = _PARTS + 9 * BATCH
_SPLIT, _REGROUP, _JOIN = range(3)

# A node's nine parts are stored in the order N, W, middle, E, S, NW, NE, SW, SE. Each is made of
# these four grandchildren (4 * child + its quadrant), so the last four are simply its children.
_GRANDCHILDREN = np.array(
    [1, 4, 3, 6, 2, 3, 8, 9, 3, 6, 9, 12, 6, 7, 12, 13, 9, 12, 11, 14, *range(16)]
)
_REGROUPED_PARTS = np.array([5, 0, 1, 2, 0, 6, 2, 3, 1, 2, 7, 4, 2, 3, 4, 8])


def new_frames(top_level: int) -> Array:
    return np.empty(_RECORD + (top_level - LEAST_LEVEL + 1) * _FRAME, np.uint32)


def held_squares(frames: Array) -> Iterator[tuple[int, Array]]:
    """The ids that a paused step holds, with their levels, as views that can be rewritten."""
    for level in range(int(frames[LEVEL]), int(frames[TOP_LEVEL]) + 1):
        frame = frames[_RECORD + (level - LEAST_LEVEL) * _FRAME :]
        phase, solved, queued = frame[:_QUEUE].tolist()
        yield level, frame[_QUEUE : _QUEUE + queued]
        yield level - 1, frame[_PARTS : _PARTS + (0, 9, 4)[phase] * min(BATCH, queued - solved)]


@helper
def _frame_of(level: int) -> int:
    return _RECORD + (level - LEAST_LEVEL) * _FRAME


@helper
def _field(words: Array, node: int, field: int) -> int:
    return wide(words[wide(node) * UNIT + field])


@helper
def _grandchild(words: Array, node: int, number: int) -> int:
    return _field(words, _field(words, node, number >> 2), number & 3)


@helper
def _step_leaves(
    words: Array,
    nw: int,
    ne: int,
    sw: int,
    se: int,
    result: int,
    kernel: int,
    parity: int,
    generations: int,
) -> None:
    """Run the kernel on four leaves, given as ids, and write the result at words[result]."""
    north = address(words, nw * UNIT), address(words, ne * UNIT)
    south = address(words, sw * UNIT), address(words, se * UNIT)
    call(kernel, north + south + (address(words, result), parity, generations))


@helper
def _solve_level_6(
    words: Array, frames: Array, batch: int, count: int, kernel: int, parity: int, generations: int
) -> None:
    """Stage each node's result."""
    stage, size = leaf_stage(words), wide(words[PLANES]) * SIDE
    for index in range(count):
        for quadrant in range(4):
            soon = _field(words, frames[batch + min(index + 2, count - 1)], quadrant) * UNIT
            prefetch(words, soon)
            prefetch(words, soon + 16)
        node = frames[batch + index]
        nw, ne = _field(words, node, NW), _field(words, node, NE)
        sw, se = _field(words, node, SW), _field(words, node, SE)
        _step_leaves(words, nw, ne, sw, se, stage + index * size, kernel, parity, generations)


@helper
def _solve_level_7(
    words: Array, frames: Array, batch: int, count: int, kernel: int, parity: int, generations: int
) -> None:
    """Stage the four leaves of each node's result, for a step that the kernel can take alone."""
    stage, size = leaf_stage(words), wide(words[PLANES]) * SIDE
    middles = stage + 4 * count * size  # scratch space, never interned
    for index in range(count):
        node, occupied = frames[batch + index], 0
        for part in range(9):
            nw = _grandchild(words, node, _GRANDCHILDREN[4 * part])
            ne = _grandchild(words, node, _GRANDCHILDREN[4 * part + 1])
            sw = _grandchild(words, node, _GRANDCHILDREN[4 * part + 2])
            se = _grandchild(words, node, _GRANDCHILDREN[4 * part + 3])
            if nw | ne | sw | se:
                occupied |= 1 << part
                _step_leaves(words, nw, ne, sw, se, middles + part * size, kernel, parity, wide(0))
        for quadrant in range(4):
            nw, ne, sw, se = 0, 0, 0, 0
            for corner in range(4):
                part = _REGROUPED_PARTS[4 * quadrant + corner]
                nw, ne, sw, se = ne, sw, se, (middles + part * size >> 3) * (occupied >> part & 1)
            result = stage + (quadrant * count + index) * size
            _step_leaves(
                words,
                nw,
                ne,
                sw,
                se,
                result,
                kernel,
                parity,
                generations * (nw | ne | sw | se != 0),
            )


@helper
def _split(words: Array, frames: Array, batch: int, count: int, parts: int) -> None:
    """Stage each node's five new parts, and note the four that are its children."""
    for index in range(count):
        for quadrant in range(4):
            child = _field(words, frames[batch + index], quadrant)
            frames[parts + (5 + quadrant) * count + index] = child
            prefetch(words, child * UNIT)
    stage = node_stage(words)
    for index in range(count):
        for entry in range(20):
            source = _GRANDCHILDREN[entry]
            child = frames[parts + (5 + source // 4) * count + index]
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = _field(
                words, child, source % 4
            )


@helper
def _stage_middles(words: Array, frames: Array, batch: int, count: int) -> None:
    """Stage the middles of each node's nine parts."""
    stage = node_stage(words)
    for index in range(count):
        for entry in range(36):
            corner = _grandchild(words, frames[batch + index], _GRANDCHILDREN[entry])
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = _field(
                words, corner, 3 - entry % 4
            )


@helper
def _take_results(words: Array, frames: Array, parts: int, count: int) -> None:
    for part in range(parts, parts + count):
        frames[part] = _field(words, frames[part], RESULT)


@helper
def _regroup(words: Array, frames: Array, count: int, parts: int) -> None:
    stage = node_stage(words)
    for index in range(count):
        for entry in range(16):
            part = frames[parts + _REGROUPED_PARTS[entry] * count + index]
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = part


@helper
def _enqueue(words: Array, frames: Array, frame: int, parts: int, count: int, stamp: int) -> None:
    """Give a frame those of the parts that are unsolved, each once."""
    queue, queued = frame + _QUEUE, 0
    for index in range(count):
        node = frames[parts + index]
        frames[queue + queued] = node
        found = _field(words, node, STAMP)
        is_solved = found & ~REUSED == stamp
        words[wide(node) * UNIT + STAMP] = found | is_solved * REUSED
        queued += (node != 0) & (not is_solved)
    unsolved, queued = queued, 0
    for index in range(unsolved):
        node = wide(frames[queue + index])
        # While a node waits, its RESULT is its place in the queue.
        place = _field(words, node, RESULT)
        if place >= queued or frames[queue + place] != node:
            words[node * UNIT + STAMP], words[node * UNIT + RESULT] = 0, queued
            frames[queue + queued] = node
            queued += 1
    frames[frame + _PHASE], frames[frame + _SOLVED], frames[frame + _QUEUED] = _SPLIT, 0, queued


@helper
def _stamp(level: int, pace: int, base: int, parity: int) -> int:
    return level << LEVEL_SHIFT | 2 * min(pace, base + level - LEAST_LEVEL) + parity


@compiled
def begin(words: Array, table: Array, frames: Array, root: int, level: int, top_level: int) -> int:
    """Start a step: surround the root with empty space up to a level."""
    frames[LEVEL], frames[TOP_LEVEL] = top_level + 1, top_level
    frames[UNITS_WANTED] = frames[ENTRIES_WANTED] = 5 * (top_level - level)
    if not has_room(words, table, frames[UNITS_WANTED], frames[ENTRIES_WANTED]):
        return FULL
    frame = _frame_of(top_level)
    for quadrant in range(4):
        frames[frame + _PARTS + quadrant] = _field(words, root, quadrant)
    for _ in range(level, top_level):
        stage = node_stage(words)
        for entry in range(16):
            quadrant = entry // 4
            inner = entry % 4 == 3 - quadrant
            words[stage + quadrant * UNIT + entry % 4] = frames[frame + _PARTS + quadrant] * inner
        intern_nodes(words, table, frames, frame + _PARTS, wide(4))
    for quadrant in range(4):
        words[node_stage(words) + quadrant] = frames[frame + _PARTS + quadrant]
    intern_nodes(words, table, frames, frame + _QUEUE, wide(1))
    frames[frame + _PHASE], frames[frame + _SOLVED], frames[frame + _QUEUED] = _SPLIT, 0, 1
    frames[LEVEL] = top_level
    return PAUSED


@helper
def _finish(words: Array, table: Array, frames: Array) -> None:
    """Record the top node's result, less the empty space around it."""
    level = wide(frames[TOP_LEVEL]) - 1
    frames[ROOT] = _field(words, frames[_frame_of(level + 1) + _QUEUE], RESULT)
    while level > LEAST_LEVEL and has_room(words, table, wide(1), wide(1)):
        rim = 0
        for entry in range(16):
            if entry % 4 != 3 - entry // 4:
                rim |= _grandchild(words, frames[ROOT], entry)
        if rim:
            break
        for quadrant in range(4):
            words[node_stage(words) + quadrant] = _grandchild(words, frames[ROOT], 3 * quadrant + 3)
        intern_nodes(words, table, frames, wide(ROOT), wide(1))
        level -= 1
    frames[LEVEL] = level


@compiled
def resume(
    words: Array,
    table: Array,
    frames: Array,
    kernel: int,
    pace: int,
    base: int,
    parity: int,
    fuel: int,
) -> int:
    """Go on with a step for about `fuel` nodes. When DONE, ROOT and LEVEL hold the new tree."""
    level, leaf_units = wide(frames[LEVEL]), wide(words[PLANES]) * SIDE // UNIT
    while level <= frames[TOP_LEVEL]:
        frame = _frame_of(level)
        phase, solved = frames[frame + _PHASE], wide(frames[frame + _SOLVED])
        count = min(BATCH, wide(frames[frame + _QUEUED]) - solved)
        if count == 0:
            level += 1
            continue
        frames[LEVEL], frames[ENTRIES_WANTED] = level, 13 * count
        frames[UNITS_WANTED] = 13 * count + (4 * count + 9) * leaf_units
        if not has_room(words, table, frames[UNITS_WANTED], frames[ENTRIES_WANTED]):
            return FULL
        if fuel <= 0:
            return PAUSED
        fuel -= count
        batch, parts = frame + _QUEUE + solved, frame + _PARTS
        is_full_pace = pace >= base + level - LEAST_LEVEL

        if level == LEAST_LEVEL:
            _solve_level_6(words, frames, batch, count, kernel, parity, base)
            intern_leaves(words, table, frames, parts, count)
        elif phase == _JOIN or (pace <= base and level == LEAST_LEVEL + 1):
            if phase == _JOIN:
                _take_results(words, frames, parts, 4 * count)
            else:
                _solve_level_7(words, frames, batch, count, kernel, parity, pace)
                intern_leaves(words, table, frames, parts, 4 * count)
            stage = node_stage(words)
            for index in range(count):
                for quadrant in range(4):
                    words[stage + index * UNIT + quadrant] = frames[
                        parts + quadrant * count + index
                    ]
            intern_nodes(words, table, frames, parts, count)
        else:
            if phase == _SPLIT and is_full_pace:
                _split(words, frames, batch, count, parts)
                frames[frame + _PHASE], staged, to_solve = _REGROUP, 5 * count, 9 * count
            else:
                if is_full_pace:
                    _take_results(words, frames, parts, 9 * count)
                else:
                    _stage_middles(words, frames, batch, count)
                    intern_nodes(words, table, frames, parts, 9 * count)
                _regroup(words, frames, count, parts)
                frames[frame + _PHASE], staged, to_solve = _JOIN, 4 * count, 4 * count
            intern_nodes(words, table, frames, parts, staged)
            level -= 1
            _enqueue(
                words, frames, frame - _FRAME, parts, to_solve, _stamp(level, pace, base, parity)
            )
            continue

        for index in range(count):
            node = wide(frames[batch + index]) * UNIT
            words[node + RESULT] = frames[parts + index]
            words[node + STAMP] = _stamp(level, pace, base, parity)
        frames[frame + _PHASE], frames[frame + _SOLVED] = _SPLIT, solved + count
    _finish(words, table, frames)
    return DONE
