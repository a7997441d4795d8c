"""Trees whose leaves are grains: squares of 4x4 cells, a byte to a cell, row by row.

A grain fills the start of a one-plane leaf, so HashLife can take such a tree for one that is SCALE
times as wide. Its positions and its level are in those units.
"""

import numpy as np

from lifeloom.cells import algebra, leaves
from lifeloom.cells.forest import Forest
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.tree import LEAST_LEVEL, Tree, check_level
from lifeloom.kernels.grain import GRAIN

SCALE = SIDE // GRAIN
_LEVELS = SCALE.bit_length() - 1


def ground(tree: Tree) -> Tree:
    """The same cells as grains, with the top-left one at (0, 0)."""
    check_level(tree.level + _LEVELS)
    old, ids, links = tree.distinct_squares(LEVEL)
    states = leaves.to_states(old.leaves(ids))
    grains = np.zeros((len(ids), SCALE, SCALE, 4 * SIDE), np.uint8)
    cut = states.reshape(-1, SCALE, GRAIN, SCALE, GRAIN).swapaxes(2, 3)
    grains[..., : GRAIN**2] = cut.reshape(-1, SCALE, SCALE, GRAIN**2)
    forest = Forest(1)
    ids = forest.add_leaves(grains.view(np.uint32).reshape(-1, 1, SIDE))
    for level in reversed(range(_LEVELS)):
        quarters = ids.reshape(-1, 1 << level, 2, 1 << level, 2).swapaxes(2, 3)
        ids = forest.add_nodes(quarters.reshape(-1, 4))
    return Tree.regrown(forest, ids, links, tree.level + _LEVELS)


def gathered(grains: Tree, planes: int) -> Tree:
    """The ordinary tree of some grains."""
    tree = algebra.reframe(grains, grains.x, grains.y, max(grains.level, LEAST_LEVEL + _LEVELS))
    old, ids, links = tree.distinct_squares(LEVEL + _LEVELS)
    for level in range(_LEVELS):
        ids = old.children(ids).reshape(-1, 1 << level, 1 << level, 2, 2).swapaxes(2, 3)
    cut = old.leaves(ids).view(np.uint8)[..., : GRAIN**2]
    states = cut.reshape(-1, SCALE, SCALE, GRAIN, GRAIN).swapaxes(2, 3).reshape(-1, SIDE, SIDE)
    forest = Forest(planes)
    ids = forest.add_leaves(leaves.from_states(states, planes))
    whole = Tree.regrown(forest, ids, links, tree.level - _LEVELS)
    return whole.moved(grains.x // SCALE, grains.y // SCALE)
