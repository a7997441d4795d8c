"""HashLife's recursion, turned sideways so that it waits for memory less.

A node's result is its middle half, some generations on. The textbook finds it depth first, and so
stalls on one cache miss at a time. Here each level solves a batch of nodes together:

    SPLIT    make the nine overlapping half-size nodes of each; have the level below solve them
    REGROUP  join their results into four nodes; have the level below solve those
    JOIN     join the four results

Within a phase, look-ups do not depend on each other, so their misses overlap. A node of level 6 is
solved by the kernel. A node that must go less far than it could skips the first round of solving,
and takes the middles of the nine as they are.

The state is one frame a level, in an array, so a step can pause at any phase: to report, to stop,
or for the forest to be grown or collected.

A step's length is coded as its `pace`. The kernel goes at most `base` generations, and a pace up to
`base` means that many; each one above doubles it. Level k can manage a pace of base + k - 6.
"""

from collections.abc import Iterator

import numpy as np

from lifeloom.cells.arena import (
    PLANES,
    RESULT,
    STAMP,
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
LEVEL, TOP_LEVEL, ROOT, UNITS_WANTED, _RECORD = range(5)
_PHASE, _SOLVED, _QUEUED, _QUEUE = range(4)
_PARTS = _QUEUE + 9 * BATCH
_FRAME = _PARTS + 9 * BATCH
_SPLIT, _REGROUP, _JOIN = range(3)

# A node's nine parts are stored in the order N, W, middle, E, S, NW, NE, SW, SE. The first five
# are new nodes, made of these grandchildren (4 * child + its quadrant); the rest are its children.
_GRANDCHILDREN = np.array([1, 4, 3, 6, 2, 3, 8, 9, 3, 6, 9, 12, 6, 7, 12, 13, 9, 12, 11, 14])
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
def _stage_middle(words: Array, at: int, node: int) -> None:
    for quadrant in range(4):
        words[at + quadrant] = _field(words, _field(words, node, quadrant), 3 - quadrant)


@helper
def _run_kernel(
    words: Array,
    table: Array,
    frames: Array,
    nodes: int,
    count: int,
    results: int,
    kernel: int,
    parity: int,
    generations: int,
) -> None:
    """Step the level-6 nodes at frames[nodes:], and put the resulting leaves at frames[results:]."""
    stage, size = leaf_stage(words), wide(words[PLANES]) * SIDE
    for index in range(count):
        for quadrant in range(4):
            soon = _field(words, frames[nodes + min(index + 2, count - 1)], quadrant) * UNIT
            prefetch(words, soon)
            prefetch(words, soon + 16)
        node = frames[nodes + index]
        nw, ne = (
            address(words, _field(words, node, 0) * UNIT),
            address(words, _field(words, node, 1) * UNIT),
        )
        sw, se = (
            address(words, _field(words, node, 2) * UNIT),
            address(words, _field(words, node, 3) * UNIT),
        )
        call(kernel, (nw, ne, sw, se, address(words, stage + index * size), parity, generations))
    intern_leaves(words, table, frames, results, count)


@helper
def _split(words: Array, frames: Array, batch: int, count: int, parts: int) -> None:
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
        queued += (node != 0) & (_field(words, node, STAMP) != stamp)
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
    return 2 * min(pace, base + level - LEAST_LEVEL) + parity


@compiled
def begin(words: Array, table: Array, frames: Array, root: int, level: int, top_level: int) -> int:
    """Start a step: surround the root with empty space up to a level."""
    frames[LEVEL], frames[TOP_LEVEL] = top_level + 1, top_level
    frames[UNITS_WANTED] = 5 * (top_level - level)
    if not has_room(words, table, frames[UNITS_WANTED], frames[UNITS_WANTED]):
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
                rim |= _field(words, _field(words, frames[ROOT], entry // 4), entry % 4)
        if rim:
            break
        _stage_middle(words, node_stage(words), frames[ROOT])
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
        frames[LEVEL], frames[UNITS_WANTED] = level, (9 * leaf_units + 4) * count
        if not has_room(words, table, frames[UNITS_WANTED], 13 * count):
            return FULL
        if fuel <= 0:
            return PAUSED
        fuel -= count
        batch, parts = frame + _QUEUE + solved, frame + _PARTS
        is_full_pace = pace >= base + level - LEAST_LEVEL

        if level == LEAST_LEVEL or phase == _JOIN:
            if level == LEAST_LEVEL:
                _run_kernel(
                    words, table, frames, batch, count, parts, kernel, parity, min(pace, base)
                )
            else:
                stage = node_stage(words)
                for index in range(count):
                    for quadrant in range(4):
                        part = frames[parts + quadrant * count + index]
                        words[stage + index * UNIT + quadrant] = _field(words, part, RESULT)
                intern_nodes(words, table, frames, parts, count)
            for index in range(count):
                node = wide(frames[batch + index]) * UNIT
                words[node + RESULT] = frames[parts + index]
                words[node + STAMP] = _stamp(level, pace, base, parity) * (node != 0)
            frames[frame + _PHASE], frames[frame + _SOLVED] = _SPLIT, solved + count
            continue

        if phase == _SPLIT:
            _split(words, frames, batch, count, parts)
            new_parts, to_solve = 5 * count, 9 * count * is_full_pace
        else:
            if is_full_pace:
                for part in range(parts, parts + 9 * count):
                    frames[part] = _field(words, frames[part], RESULT)
            elif level == LEAST_LEVEL + 1:
                _run_kernel(words, table, frames, parts, 9 * count, parts, kernel, parity, wide(0))
            else:
                for index in range(9 * count):
                    _stage_middle(words, node_stage(words) + index * UNIT, frames[parts + index])
                intern_nodes(words, table, frames, parts, 9 * count)
            _regroup(words, frames, count, parts)
            new_parts = to_solve = 4 * count
        intern_nodes(words, table, frames, parts, new_parts)
        frames[frame + _PHASE] = phase + 1
        level -= 1
        _enqueue(words, frames, frame - _FRAME, parts, to_solve, _stamp(level, pace, base, parity))
    _finish(words, table, frames)
    return DONE
