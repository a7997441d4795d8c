"""Changes a few cells, at a cost that follows their number and not the pattern's size."""

from collections import defaultdict

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import collector
from lifeloom.cells.base import Cells
from lifeloom.cells.bitmap import Bitmap
from lifeloom.cells.forest import Forest, Root
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.mosaic import CellMap
from lifeloom.cells.tree import Tree, check_level
from lifeloom.native.jit import Array
from lifeloom.work import complete

Place = tuple[int, int]


def _set(rows: Array, column: int, state: int) -> None:
    """Set one bit of a uint32 in each plane."""
    for plane in range(len(rows)):
        rows[plane] = int(rows[plane]) & ~(1 << column) | (state >> plane & 1) << column


def painted(cells: Cells, changes: CellMap) -> Cells:
    """The cells with these states. A tree stays in its forest, so HashLife keeps what it knows."""
    if not changes:
        return cells
    box = Box.of_cells(changes)
    if isinstance(cells, Bitmap) and cells.box.holds(box):
        words = cells.words.copy()
        for (x, y), state in changes.items():
            half, column = divmod(x - cells.box.x, SIDE)
            _set(words.view(np.uint32)[:, y - cells.box.y, half], column, state)
        return Bitmap(cells.box, words)
    tree = Tree.of(cells)
    forest = tree.root.place[0]
    if forest.lock.acquire(blocking=False):
        try:
            if tree.root.place[0] is forest:
                return _repainted(_around(tree, box), changes)
        finally:
            forest.lock.release()
    alone = Tree(complete(collector.copy_alone(tree.root)), tree.x, tree.y)
    return _repainted(_around(alone, box), changes)


def _add_node(forest: Forest, children: list[int]) -> int:
    return int(forest.add_nodes(np.array([children], np.uint32))[0])


def _around(tree: Tree, box: Box) -> Tree:
    """The same cells in a square that holds the box."""
    forest, node = tree.root.place
    if not node:
        tree = Tree(tree.root, box.x - box.x % SIDE, box.y - box.y % SIDE)
    while not tree.box.holds(box):
        check_level(tree.level + 1)
        column, row = box.x < tree.x, box.y < tree.y
        node = _add_node(forest, [node * (quadrant == 2 * row + column) for quadrant in range(4)])
        corner = tree.x - (column << tree.level), tree.y - (row << tree.level)
        tree = Tree(Root(forest, node, tree.level + 1), *corner)
    return tree


def _repainted(tree: Tree, changes: CellMap) -> Tree:
    """Copy the paths from the root to the leaves that change."""
    forest, root = tree.root.place
    by_leaf: dict[Place, list[tuple[int, int, int]]] = defaultdict(list)
    for (x, y), state in changes.items():
        (left, column), (top, row) = divmod(x - tree.x, SIDE), divmod(y - tree.y, SIDE)
        by_leaf[left, top].append((column, row, state))
    ids, path = {(0, 0): root}, []
    for shift in reversed(range(tree.level - LEVEL)):
        children = {place: forest.nodes[node, :4].tolist() for place, node in ids.items()}
        below = {(x >> shift, y >> shift) for x, y in by_leaf}
        ids = {(x, y): children[x >> 1, y >> 1][y % 2 * 2 + x % 2] for x, y in below}
        path.append(children)
    bits = forest.leaves(np.array(list(ids.values()), np.uint32))
    for leaf, place in zip(bits, ids, strict=True):
        for column, row, state in by_leaf[place]:
            _set(leaf[:, row], column, state)
    ids = dict(zip(ids, forest.add_leaves(bits).tolist(), strict=True))
    for children in reversed(path):
        for (x, y), node in ids.items():
            children[x >> 1, y >> 1][y % 2 * 2 + x % 2] = node
        added = forest.add_nodes(np.array(list(children.values()), np.uint32))
        ids = dict(zip(children, added.tolist(), strict=True))
    return Tree(Root(forest, ids[0, 0], tree.level), tree.x, tree.y)
