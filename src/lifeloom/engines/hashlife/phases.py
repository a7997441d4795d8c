"""What HashLife does to a batch of nodes in each phase. step.py puts them in order.

`batch` and `parts` are places in a thread's stack, which is also its cursor in the arena. Parts are
stored kind by kind: part p of node i is at `parts + p * count + i`.
"""

import numpy as np

from lifeloom.cells.arena import NE, NW, PLANES, RESULT, SE, SW, UNIT, leaf_stage, node_stage
from lifeloom.cells.leaves import SIDE
from lifeloom.native.instructions import address, call, prefetch
from lifeloom.native.jit import Array, helper, wide

# A node's nine parts are stored in the order N, W, middle, E, S, NW, NE, SW, SE. Each is made of
# these four grandchildren (4 * child + its quadrant), so the last four are simply its children.
_GRANDCHILDREN = np.array(
    [1, 4, 3, 6, 2, 3, 8, 9, 3, 6, 9, 12, 6, 7, 12, 13, 9, 12, 11, 14, *range(16)]
)
_REGROUPED_PARTS = np.array([5, 0, 1, 2, 0, 6, 2, 3, 1, 2, 7, 4, 2, 3, 4, 8])


@helper
def field(words: Array, node: int, field: int) -> int:
    return wide(words[wide(node) * UNIT + field])


@helper
def grandchild(words: Array, node: int, number: int) -> int:
    return field(words, field(words, node, number >> 2), number & 3)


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
def solve_level_6(
    words: Array, stack: Array, batch: int, count: int, kernel: int, parity: int, generations: int
) -> None:
    """Stage each node's result."""
    stage, size = leaf_stage(stack), wide(words[PLANES]) * SIDE
    for index in range(count):
        for quadrant in range(4):
            soon = field(words, stack[batch + min(index + 2, count - 1)], quadrant) * UNIT
            prefetch(words, soon)
            prefetch(words, soon + 16)
        node = stack[batch + index]
        nw, ne = field(words, node, NW), field(words, node, NE)
        sw, se = field(words, node, SW), field(words, node, SE)
        _step_leaves(words, nw, ne, sw, se, stage + index * size, kernel, parity, generations)


@helper
def solve_level_7(
    words: Array, stack: Array, batch: int, count: int, kernel: int, parity: int, generations: int
) -> None:
    """Stage the four leaves of each node's result, for a step that the kernel can take alone."""
    stage, size = leaf_stage(stack), wide(words[PLANES]) * SIDE
    middles = stage + 4 * count * size  # scratch space, never interned
    for index in range(count):
        node, occupied = stack[batch + index], 0
        for part in range(9):
            nw = grandchild(words, node, _GRANDCHILDREN[4 * part])
            ne = grandchild(words, node, _GRANDCHILDREN[4 * part + 1])
            sw = grandchild(words, node, _GRANDCHILDREN[4 * part + 2])
            se = grandchild(words, node, _GRANDCHILDREN[4 * part + 3])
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
def split(words: Array, stack: Array, batch: int, count: int, parts: int) -> None:
    """Stage each node's five new parts, and note the four that are its children."""
    for index in range(count):
        for quadrant in range(4):
            child = field(words, stack[batch + index], quadrant)
            stack[parts + (5 + quadrant) * count + index] = child
            prefetch(words, child * UNIT)
    stage = node_stage(stack)
    for index in range(count):
        for entry in range(20):
            source = _GRANDCHILDREN[entry]
            child = stack[parts + (5 + source // 4) * count + index]
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = field(
                words, child, source % 4
            )


@helper
def stage_middles(words: Array, stack: Array, batch: int, count: int) -> None:
    """Stage the middles of each node's nine parts."""
    stage = node_stage(stack)
    for index in range(count):
        for entry in range(36):
            corner = grandchild(words, stack[batch + index], _GRANDCHILDREN[entry])
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = field(
                words, corner, 3 - entry % 4
            )


@helper
def take_results(words: Array, stack: Array, parts: int, count: int) -> None:
    for part in range(parts, parts + count):
        stack[part] = field(words, stack[part], RESULT)


@helper
def regroup(words: Array, stack: Array, count: int, parts: int) -> None:
    stage = node_stage(stack)
    for index in range(count):
        for entry in range(16):
            part = stack[parts + _REGROUPED_PARTS[entry] * count + index]
            words[stage + (entry // 4 * count + index) * UNIT + entry % 4] = part


@helper
def join(words: Array, stack: Array, count: int, parts: int) -> None:
    stage = node_stage(stack)
    for index in range(count):
        for quadrant in range(4):
            words[stage + index * UNIT + quadrant] = stack[parts + quadrant * count + index]
