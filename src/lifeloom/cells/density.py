"""A zoomed-out view: the population of each square block of cells."""

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import leaves
from lifeloom.cells.arena import POPULATION
from lifeloom.cells.base import Cells
from lifeloom.cells.bitmap import to_array
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.tree import Tree
from lifeloom.native.jit import Array


def sample(
    cells: Cells, x: int, y: int, shape: tuple[int, int], zoom: int
) -> tuple[Array, int, int]:
    """Count the cells in (rows, columns) blocks of 2^zoom a side, up to 2^32 - 1 each.

    Blocks larger than a leaf follow the quadtree's lattice, so that each is one look-up. The first
    block is the one that holds (x, y), and its top-left cell is returned with the counts.
    """
    rows, columns = shape
    if zoom < LEAF_LEVEL:
        alive = to_array(cells, Box(x, y, columns << zoom, rows << zoom)) != 0
        return alive.reshape(rows, 1 << zoom, columns, 1 << zoom).sum((1, 3), np.uint32), x, y
    tree = Tree.of(cells)
    x, y = x - (x - tree.x) % (1 << zoom), y - (y - tree.y) % (1 << zoom)
    forest, nodes, root = tree.counted()
    places, ids = tree.squares((forest, root), Box(x, y, columns << zoom, rows << zoom), zoom)
    counts = np.zeros(shape, np.uint32)
    if zoom == LEAF_LEVEL:
        found = np.bitwise_count(leaves.occupied(forest.leaves(ids))).sum(axis=1)
    else:
        found = nodes[ids, POPULATION]
    counts[places[:, 1], places[:, 0]] = found
    return counts, x, y
