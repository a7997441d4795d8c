"""What HashLife stands on: its leaves, and the kernel that steps four of them."""

import weakref

from lifeloom.cells import Cells, Tree, grain
from lifeloom.kernels import grain as grain_kernels
from lifeloom.kernels import leaf as leaf_kernels
from lifeloom.kernels.target import Kernel
from lifeloom.rules import Transition
from lifeloom.rules.diagram import Diagram

_MOST_TABLE_GATES = 32  # past this a table compiles slowly, and its cells repeat only in the small
_GRAINS_A_LEAF = 24  # that are not empty, roughly

# What snapshots were gathered from, so that the next run finds the memo.
_grains: weakref.WeakKeyDictionary[Cells, tuple[Tree, int, int]] = weakref.WeakKeyDictionary()


class Leaves:
    """Squares of 32x32 cells, stepped by the rule's circuit."""

    def __init__(self, transition: Transition) -> None:
        self.kernel: Kernel = leaf_kernels.leaf_kernel(transition)
        self.base = 1 << (leaf_kernels.MARGIN // transition.reach).bit_length() - 1
        self.cost = transition.cost

    def tree_of(self, cells: Cells) -> Tree:
        return Tree.of(cells)

    def cells_of(self, tree: Tree) -> Tree:
        return tree

    def leaf_count(self, tree: Tree) -> int:
        return tree.leaf_count


class Grains:
    """Squares of 4x4 cells, each of which is looked up in the rule's table."""

    def __init__(self, diagram: Diagram) -> None:
        self.kernel: Kernel = grain_kernels.grain_kernel(diagram)
        self.base, self.cost, self._planes = grain_kernels.MARGIN, 8, diagram.planes
        self._x = self._y = 0  # the cell at the grains' (0, 0)

    def tree_of(self, cells: Cells) -> Tree:
        if cells not in _grains:
            tree = Tree.of(cells)
            _grains[cells] = grain.ground(tree), tree.x, tree.y
        grains, self._x, self._y = _grains[cells]
        return grains

    def cells_of(self, tree: Tree) -> Tree:
        cells = grain.gathered(tree, self._planes).moved(self._x, self._y)
        _grains[cells] = tree, self._x, self._y
        return cells

    def leaf_count(self, tree: Tree) -> int:
        return tree.leaf_count // _GRAINS_A_LEAF


def is_looked_up(transition: Transition) -> bool:
    return isinstance(transition, Diagram) and transition.cost > _MOST_TABLE_GATES


def footing_for(transition: Transition) -> Leaves | Grains:
    if isinstance(transition, Diagram) and is_looked_up(transition):
        return Grains(transition)
    return Leaves(transition)
