"""The state of a HashLife step: a stack of frames for each thread, one frame a level.

A stack is an array of uint32, so a step can pause at any phase. It starts with a record, and then
has a frame for each level from 6 up:

    PHASE, COUNT       how far the batch has come, and its size; 0 between batches
    KEPT, READ, END    the queue is [0, KEPT), put off for now, and [READ, END), not yet looked at
    BATCH              the nodes being solved
    QUEUE              the nodes that the level above still needs, perhaps more than once
    PARTS              the batch's parts, one level down

Every thread starts from the same top node, and none waits for another. A thread claims the nodes of
its batch in their STAMPs, and others put those off. One that has nothing else left follows the
claimant down, until it finds parts that are free. A claim is only a hint: if two threads solve the
same node, they write the same result.
"""

from collections.abc import Iterator

import numpy as np

from lifeloom.cells.arena import LEVEL_SHIFT, REUSED, STAMP, UNIT
from lifeloom.cells.tree import LEAST_LEVEL
from lifeloom.native.jit import Array, helper, wide

MOST_BATCH = 64
MOST_MEMBERS = 256

# The record. NEXT and ADDED are the thread's cursor in the arena, whose space ends at LEASE_END.
NEXT, ADDED, LEASE_END, LEVEL, TOP_LEVEL, ROOT = range(6)
UNITS_WANTED, ENTRIES_WANTED, CLAIMED, FOLLOWED, RECORD = range(6, 11)
PHASE, COUNT, KEPT, READ, END, BATCH = range(6)
QUEUE = BATCH + MOST_BATCH
PARTS = QUEUE + 9 * MOST_BATCH
FRAME = PARTS + 9 * MOST_BATCH
SPLIT, REGROUP, JOIN = range(3)

_CLAIM = 1 << LEVEL_SHIFT  # a stamp of level 1; below it are the member and a place in its batch


def new_stacks(members: int, top_level: int) -> Array:
    return np.empty((members, RECORD + (top_level - LEAST_LEVEL + 1) * FRAME), np.uint32)


def held_squares(stack: Array) -> Iterator[tuple[int, Array]]:
    """The ids that a paused thread holds, with their levels, as views that can be rewritten."""
    yield int(stack[TOP_LEVEL]), stack[ROOT : ROOT + 1]
    for level in range(int(stack[LEVEL]), int(stack[TOP_LEVEL]) + 1):
        frame = stack[RECORD + (level - LEAST_LEVEL) * FRAME :]
        phase, count, kept, read, end = frame[:BATCH].tolist()
        yield level, frame[BATCH : BATCH + count]
        yield level, frame[QUEUE : QUEUE + kept]
        yield level, frame[QUEUE + read : QUEUE + end]
        yield level - 1, frame[PARTS : PARTS + (0, 9, 4)[phase] * count]


@helper
def frame_of(level: int) -> int:
    return RECORD + (level - LEAST_LEVEL) * FRAME


@helper
def open_frame(stack: Array, frame: int, queued: int) -> None:
    for field in range(END):
        stack[frame + field] = 0
    stack[frame + END] = queued


@helper
def enqueue(words: Array, stack: Array, frame: int, parts: int, count: int, stamp: int) -> None:
    """Open a frame for those of the parts that are unsolved. Mark the rest as reused."""
    queued, nowhere = 0, wide(stack[NEXT]) * UNIT
    for index in range(count):
        node = wide(stack[parts + index])
        stack[frame + QUEUE + queued] = node
        found = wide(words[node * UNIT + STAMP])
        # No branch, and no needless write to a cache line that other threads are reading.
        words[nowhere + (node * UNIT + STAMP - nowhere) * (found == stamp)] = stamp | REUSED
        queued += (node != 0) & (found & ~REUSED != stamp)
    open_frame(stack, frame, queued)


@helper
def claim_batch(words: Array, stack: Array, frame: int, stamp: int, member: int, most: int) -> bool:
    """Fill the batch from the queue, if any is unsolved. Returns whether others have it too."""
    kept, read, end = wide(stack[frame + KEPT]), wide(stack[frame + READ]), wide(stack[frame + END])
    count, is_following, claim = 0, False, _CLAIM + member * MOST_BATCH
    while count < most:
        if read == end:
            if count or not kept:
                break
            kept, read, end, is_following = 0, 0, kept, True
        node, read = wide(stack[frame + QUEUE + read]), read + 1
        found = wide(words[node * UNIT + STAMP])
        if found & ~REUSED == stamp:
            continue
        if found & -MOST_BATCH == claim:
            if found - claim < count and stack[frame + BATCH + found - claim] == node:
                continue
        elif found & -_CLAIM == _CLAIM and not is_following:
            stack[frame + QUEUE + kept], kept = node, kept + 1
            continue
        words[node * UNIT + STAMP], stack[frame + BATCH + count] = claim + count, node
        count += 1
    stack[frame + COUNT], stack[frame + KEPT] = count, kept
    stack[frame + READ], stack[frame + END] = read, end
    return is_following
