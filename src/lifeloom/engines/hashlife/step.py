"""HashLife's recursion, turned sideways so that it waits for memory less.

A node's result is its middle half, some generations on. The textbook finds it depth first, and so
stalls on one cache miss at a time. Here each level solves a batch of nodes together:

    SPLIT    make the nine overlapping half-size nodes of each; have the level below solve them
    REGROUP  join their results into four nodes; have the level below solve those
    JOIN     join the four results

Within a phase, look-ups do not depend on each other, so their misses overlap. A node of level 6 is
solved by the kernel. A node that must go less far than it could skips the first round of solving,
and takes the middles of the nine as they are; at level 7, the kernel does all of that too.

A step can pause at any phase: to report, to stop, or for the forest to be grown or collected.
frames.py has its state, and tells how threads share it.

A step's length is coded as its `pace`. The kernel goes at most `base` generations, and a pace up to
`base` means that many; each one above doubles it. Level k can manage a pace of base + k - 6.
"""

from lifeloom.cells.arena import (
    ENTRIES,
    LEVEL_SHIFT,
    PLANES,
    RESULT,
    STAMP,
    TOP,
    UNIT,
    WORDS_AN_ENTRY,
    has_room,
    intern_leaves,
    intern_nodes,
    node_stage,
)
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.tree import LEAST_LEVEL
from lifeloom.engines.hashlife import phases
from lifeloom.engines.hashlife.frames import (
    ADDED,
    BATCH,
    CLAIMED,
    COUNT,
    END,
    ENTRIES_WANTED,
    FOLLOWED,
    FRAME,
    JOIN,
    LEASE_END,
    LEVEL,
    MOST_BATCH,
    NEXT,
    PARTS,
    PHASE,
    QUEUE,
    READ,
    REGROUP,
    ROOT,
    SPLIT,
    TOP_LEVEL,
    UNITS_WANTED,
    claim_batch,
    enqueue,
    frame_of,
    open_frame,
)
from lifeloom.engines.hashlife.phases import field, grandchild
from lifeloom.native.instructions import atomic_add, atomic_read, fence
from lifeloom.native.jit import Array, compiled, helper, part, wide
from lifeloom.native.team import has_begun, lock, meet, team_size, unlock

PAUSED, FULL, DONE = 1, 1 << 16, 1 << 32  # summed over the members
# What the members share. NODES is two sums, of their CLAIMED and FOLLOWED.
STATUS, NODES, _FOLLOWERS, SIGNALS = 0, 1, 16, 32

_LEAST_LEASE, _MOST_LEASE = 1 << 12, 1 << 16  # units; the latter is a huge page


@helper
def _stamp(level: int, pace: int, base: int, parity: int) -> int:
    return level << LEVEL_SHIFT | 2 * min(pace, base + level - LEAST_LEVEL) + parity


@compiled
def enter(stack: Array, top: int, top_level: int) -> None:
    """Set a thread to solve the top node."""
    stack[NEXT] = stack[ADDED] = stack[LEASE_END] = 0
    stack[UNITS_WANTED] = stack[ENTRIES_WANTED] = 0
    stack[LEVEL] = stack[TOP_LEVEL] = top_level
    stack[ROOT] = stack[frame_of(top_level) + QUEUE] = top
    open_frame(stack, frame_of(top_level), 1)


@compiled
def begin(words: Array, table: Array, stack: Array, root: int, level: int, top_level: int) -> bool:
    """Start a step: surround the root with empty space up to a level. False if room is short."""
    if not has_room(words, table, 5 * (top_level - level), 5 * (top_level - level)):
        return False
    cursor, parts = words[TOP:], frame_of(top_level) + PARTS
    for quadrant in range(4):
        stack[parts + quadrant] = field(words, root, quadrant)
    for _ in range(level, top_level):
        stage = node_stage(cursor)
        for entry in range(16):
            quadrant = entry // 4
            inner = entry % 4 == 3 - quadrant
            words[stage + quadrant * UNIT + entry % 4] = stack[parts + quadrant] * inner
        intern_nodes(words, table, cursor, stack, parts, wide(4))
    for quadrant in range(4):
        words[node_stage(cursor) + quadrant] = stack[parts + quadrant]
    intern_nodes(words, table, cursor, stack, parts, wide(1))
    enter(stack, wide(stack[parts]), top_level)
    return True


@helper
def _finish(words: Array, table: Array, stack: Array) -> None:
    """Record the top node's result, less the empty space around it."""
    cursor, level = words[TOP:], wide(stack[TOP_LEVEL]) - 1
    stack[ROOT] = field(words, stack[ROOT], RESULT)
    while level > LEAST_LEVEL and has_room(words, table, wide(1), wide(1)):
        rim = 0
        for entry in range(16):
            if entry % 4 != 3 - entry // 4:
                rim |= grandchild(words, stack[ROOT], entry)
        if rim:
            break
        for quadrant in range(4):
            words[node_stage(cursor) + quadrant] = grandchild(words, stack[ROOT], 3 * quadrant + 3)
        intern_nodes(words, table, cursor, stack, wide(ROOT), wide(1))
        level -= 1
    stack[LEVEL] = level


@part
def _lease(team: Array, words: Array, stack: Array, units: int) -> bool:
    """Take at least this much of the arena's free space for a thread's own."""
    lock(team)
    top = wide(words[TOP])
    share = (words.size // UNIT - top) // team_size(team)
    if share > units:
        if stack[LEASE_END] != top:
            stack[NEXT] = top
        usual = min(max(top >> 4, _LEAST_LEASE, 4 * units), _MOST_LEASE)
        stack[LEASE_END] = words[TOP] = top + min(usual, share)
    unlock(team)
    return share > units


@helper
def _take_phase(
    words: Array, table: Array, stack: Array, level: int, plan: tuple[int, int, int, int]
) -> int:
    """Take a batch through its next phase. Returns the level at which to go on."""
    (kernel, pace, base, parity), frame = plan, frame_of(level)
    phase, count = stack[frame + PHASE], wide(stack[frame + COUNT])
    batch, parts = frame + BATCH, frame + PARTS
    is_full_pace = pace >= base + level - LEAST_LEVEL
    if level == LEAST_LEVEL:
        phases.solve_level_6(words, stack, batch, count, kernel, parity, base)
        intern_leaves(words, table, stack, stack, parts, count)
    elif phase == JOIN or (pace <= base and level == LEAST_LEVEL + 1):
        if phase == JOIN:
            phases.take_results(words, stack, parts, 4 * count)
        else:
            phases.solve_level_7(words, stack, batch, count, kernel, parity, pace)
            intern_leaves(words, table, stack, stack, parts, 4 * count)
        phases.join(words, stack, count, parts)
        intern_nodes(words, table, stack, stack, parts, count)
    else:
        if phase == SPLIT and is_full_pace:
            phases.split(words, stack, batch, count, parts)
            stack[frame + PHASE], staged, to_solve = REGROUP, 5 * count, 9 * count
        else:
            if is_full_pace:
                phases.take_results(words, stack, parts, 9 * count)
            else:
                phases.stage_middles(words, stack, batch, count)
                intern_nodes(words, table, stack, stack, parts, 9 * count)
            phases.regroup(words, stack, count, parts)
            stack[frame + PHASE], staged, to_solve = JOIN, 4 * count, 4 * count
        intern_nodes(words, table, stack, stack, parts, staged)
        enqueue(words, stack, frame - FRAME, parts, to_solve, _stamp(level - 1, pace, base, parity))
        return level - 1
    for index in range(count):
        words[wide(stack[batch + index]) * UNIT + RESULT] = stack[parts + index]
    fence()
    for index in range(count):
        words[wide(stack[batch + index]) * UNIT + STAMP] = _stamp(level, pace, base, parity)
    stack[frame + PHASE], stack[frame + COUNT] = SPLIT, 0
    return level


@helper
def _work(
    team: Array,
    member: int,
    words: Array,
    table: Array,
    stack: Array,
    signals: Array,
    plan: tuple[int, int, int, int],
    fuel: int,
) -> int:
    """Returns why it stopped, or 0 if another member did."""
    level, leaf_units = wide(stack[LEVEL]), wide(words[PLANES]) * SIDE // UNIT
    allowance = (table.size // WORDS_AN_ENTRY - wide(words[ENTRIES])) // team_size(team)
    was_following, stack[CLAIMED], stack[FOLLOWED] = False, 0, 0
    while level <= stack[TOP_LEVEL]:
        frame, stack[LEVEL] = frame_of(level), level
        if stack[frame + COUNT] == 0:
            most = MOST_BATCH
            if atomic_read(signals, _FOLLOWERS) > was_following:  # leave them a share
                waiting = wide(stack[frame + END]) - wide(stack[frame + READ])
                most = min(max(waiting >> 1, 2), MOST_BATCH)
            stamp = _stamp(level, *plan[1:])
            is_following = claim_batch(words, stack, frame, stamp, member, most)
            if stack[frame + COUNT] == 0:
                level += 1
                continue
            stack[CLAIMED + is_following] += stack[frame + COUNT]
            if is_following != was_following:
                atomic_add(signals, _FOLLOWERS, wide(is_following) - wide(was_following))
                was_following = is_following
        count = wide(stack[frame + COUNT])
        entries = 13 * count
        units = entries + (4 * count + 9) * leaf_units * (level <= LEAST_LEVEL + 1) + 1
        stack[UNITS_WANTED], stack[ENTRIES_WANTED] = units + 1, entries
        if stack[ADDED] + entries > allowance:
            return FULL
        if stack[NEXT] + units >= stack[LEASE_END] and not _lease(team, words, stack, units):
            return FULL
        if fuel <= 0:
            return PAUSED
        if atomic_read(signals, STATUS):
            return 0
        fuel -= count
        fence()  # results are read only after the stamps that vouch for them
        level = _take_phase(words, table, stack, level, plan)
    return DONE


@compiled
def resume(
    team: Array,
    member: int,
    words: Array,
    table: Array,
    stacks: Array,
    signals: Array,
    plan: tuple[int, int, int, int],
    fuel: int,
) -> None:
    """Go on with a step for about `fuel` nodes each, and set STATUS.

    The plan is the kernel, pace, base and parity. When DONE, the first stack's ROOT and LEVEL hold
    the new tree.
    """
    if not has_begun(team, member):
        return
    status = _work(team, member, words, table, stacks[member], signals, plan, fuel)
    atomic_add(signals, STATUS, status)
    atomic_add(signals, NODES, wide(stacks[member, CLAIMED]))
    atomic_add(signals, NODES + 1, wide(stacks[member, FOLLOWED]))
    if meet(team) and member == 0:
        for stack in stacks:
            words[ENTRIES] += stack[ADDED]
            stack[ADDED] = 0
            if stack[LEASE_END] == words[TOP]:
                words[TOP] = stack[LEASE_END] = stack[NEXT]
        if signals[STATUS] >= DONE:
            _finish(words, table, stacks[0])
