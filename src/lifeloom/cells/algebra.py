"""New trees from old: moving, cutting, turning and combining.

Each operation describes a square of its answer by a key of four uint32s, such as the ids of the
squares that it is made from. Equal keys are handled once, so the cost follows the number of
distinct squares and not the number of cells. That has a price for each level, so cells that can be
listed cheaply go to flat.py.
"""

from collections.abc import Callable

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import flat, leaves
from lifeloom.cells.base import Cells
from lifeloom.cells.bitmap import Bitmap
from lifeloom.cells.flat import Operation
from lifeloom.cells.forest import Forest
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.leaves import SIDE
from lifeloom.cells.mosaic import Mosaic
from lifeloom.cells.pairs import distinct
from lifeloom.cells.tree import QUADRANTS, Tree, check_level
from lifeloom.native.jit import Array

Split = Callable[[Array, int], Array]  # (count, 4) keys of a level -> (count, 4, 4) of the next
Paint = Callable[[Array], Array]  # keys of leaves -> leaves

_FLAT_LEAVES, _FLAT_TREE_LEAVES = 1 << 22, 1 << 14
_FLAT_LEVEL = 40  # so that no sum of places can overflow
_SMALL_WINDOW = 1 << 18  # cells


def _listed(cells: Cells) -> Mosaic | None:
    if isinstance(cells, Tree):
        is_small = cells.level <= _FLAT_LEVEL and cells.leaf_count <= _FLAT_TREE_LEAVES
        return cells.mosaic() if is_small else None
    mosaic = cells.mosaic()
    return mosaic if mosaic.places.dtype != object and len(mosaic.places) <= _FLAT_LEAVES else None


def _build(key: list[int], x: int, y: int, level: int, split: Split, paint: Paint) -> Tree:
    keys, links = np.array([key + [0] * (4 - len(key))], np.uint32), []
    for above in range(level, LEAF_LEVEL, -1):
        keys, link = distinct(split(keys, above).reshape(-1, 4))
        links.append(link)
    bits = paint(keys)
    forest = Forest(bits.shape[1], bits.size // 8 + sum(map(len, links)) // 4)
    return Tree.regrown(forest, forest.add_leaves(bits), links, level).moved(x, y)


def _keys(*columns: Array) -> Array:
    keys = np.zeros((*columns[0].shape, 4), np.uint32)
    for index, column in enumerate(columns):
        keys[..., index] = column
    return keys


def reframe(tree: Tree, x: int, y: int, level: int) -> Tree:
    """The cells in the square at (x, y). A key is the 2x2 squares of the tree that one overlaps."""
    if (x, y, level) == (tree.x, tree.y, tree.level):
        return tree
    check_level(level)
    place = forest, _ = tree.root.place
    dx, dy = x - tree.x, y - tree.y
    key = [0] * 4
    for (column, row), node in zip(
        *tree.squares(place, Box(x, y, 1 << level, 1 << level), level), strict=True
    ):
        key[2 * row + column] = node

    def split(keys: Array, above: int) -> Array:
        # Above its own level, the root stands for a square that has it in the north-west corner.
        quarters = forest.children(keys) if above <= tree.level else _keys(keys)
        lattice = quarters.reshape(-1, 2, 2, 2, 2).swapaxes(2, 3).reshape(-1, 4, 4)
        corners = QUADRANTS + np.array([dx >> above - 1 & 1, dy >> above - 1 & 1])
        columns, rows = (corners[:, None] + QUADRANTS).transpose(2, 0, 1)
        overlapped = (dx % (1 << above - 1) > 0, dy % (1 << above - 1) > 0) >= QUADRANTS
        return lattice[:, rows, columns] * overlapped.all(axis=1)

    def paint(keys: Array) -> Array:
        bits = forest.leaves(keys).astype(np.uint64)
        north, south = ((bits[:, west] | bits[:, west + 1] << SIDE) >> dx % SIDE for west in (0, 2))
        return np.concatenate([north[..., dy % SIDE :], south[..., : dy % SIDE]], 2).astype(
            np.uint32
        )

    return _build(key, x, y, level, split, paint)


def _frame(tree: Tree, box: Box) -> tuple[int, int, int]:
    """A small square around a box. It keeps the tree's lattice, and so the squares that repeat."""
    half = max(LEAF_LEVEL, (max(box.width, box.height) - 1).bit_length())
    return box.x - (box.x - tree.x) % (1 << half), box.y - (box.y - tree.y) % (1 << half), half + 1


def combine(first: Cells, second: Cells, operation: Operation) -> Cells:
    """Apply an operation, under which empty space stays empty, leaf by leaf."""
    one, other = _listed(first), _listed(second)
    if one and other and max(abs(one.x - other.x), abs(one.y - other.y)) >> _FLAT_LEVEL == 0:
        return flat.combine(one, other, operation)
    a, b = Tree.of(first), Tree.of(second)
    if a.box != b.box:
        boxes = [cells.bounds for cells in (first, second) if cells.bounds] or [a.box]
        frame = _frame(a, Box.around(boxes))
        a, b = reframe(a, *frame), reframe(b, *frame)
    (forest_a, root_a), (forest_b, root_b) = a.root.place, b.root.place

    def split(keys: Array, _: int) -> Array:
        return _keys(forest_a.children(keys[:, 0]), forest_b.children(keys[:, 1]))

    def paint(keys: Array) -> Array:
        return operation(forest_a.leaves(keys[:, 0]), forest_b.leaves(keys[:, 1]))

    return _build([root_a, root_b], a.x, a.y, a.level, split, paint)


def _mask(bits: Array) -> Array:
    return leaves.occupied(bits)[:, None]


def union(first: Cells, second: Cells) -> Cells:
    """Where both have a cell, the second's state wins."""
    return combine(first, second, lambda a, b: a & ~_mask(b) | b)


def intersection(first: Cells, second: Cells) -> Cells:
    return combine(first, second, lambda a, b: a & _mask(b))


def difference(first: Cells, second: Cells) -> Cells:
    return combine(first, second, lambda a, b: a & ~_mask(b))


def symmetric_difference(first: Cells, second: Cells) -> Cells:
    return combine(first, second, lambda a, b: a & ~_mask(b) | b & ~_mask(a))


def equal(first: Cells, second: Cells) -> bool:
    if first is second:
        return True
    if first.population != second.population or first.bounds != second.bounds:
        return False
    return not combine(first, second, np.bitwise_xor).leaf_count


def clip(cells: Cells, window: Box) -> Cells:
    """The cells in a window. A key is an id, and which of the window's edges cross its square."""
    is_part_of_tree = isinstance(cells, Tree) and not window.holds(cells.box)
    if not is_part_of_tree and (cells.bounds is None or window.holds(cells.bounds)):
        return cells
    if 0 < max(window.width, 64) * window.height <= _SMALL_WINDOW:
        return Bitmap.of(cells, window)
    if cells.bounds is None or window.holds(cells.bounds):
        return cells
    if not (window := window.overlap(cells.bounds)).area:
        return Mosaic.empty(cells.planes)
    tree = Tree.of(cells if isinstance(cells, Tree) else cells.mosaic(window))
    if not (window := window.overlap(tree.box).moved(-tree.x, -tree.y)).area:
        return Mosaic.empty(cells.planes)
    forest, root = tree.root.place
    # The flag, axis, inward direction and outermost kept cell of each edge.
    edges = (
        (1, 0, 1, window.x),
        (2, 0, -1, window.right - 1),
        (4, 1, 1, window.y),
        (8, 1, -1, window.bottom - 1),
    )

    def split(keys: Array, above: int) -> Array:
        crossing, outside = np.zeros((2, 4), np.uint32)
        for flag, axis, inward, position in edges:
            depth = (QUADRANTS[:, axis] - (position >> above - 1 & 1)) * inward
            crossing[depth == 0] |= flag
            outside[depth < 0] |= flag
        flags = keys[:, 1:2]
        return _keys(forest.children(keys[:, 0]) * (flags & outside == 0), flags & crossing)

    def paint(keys: Array) -> Array:
        bits = forest.leaves(keys[:, 0])
        for flag, axis, inward, position in edges:
            kept = (np.arange(SIDE) - position % SIDE) * inward >= 0
            mask = (
                kept * np.uint32(0xFFFFFFFF)
                if axis
                else np.packbits(kept, bitorder="little").view(np.uint32)
            )
            bits[keys[:, 1] & flag != 0] &= mask
        return bits

    return _build([root, 15], tree.x, tree.y, tree.level, split, paint)


def repaint(cells: Cells, paint: Paint, quadrants: Array | None = None) -> Tree:
    """Apply a function to the distinct leaves, and perhaps reorder every node's quadrants."""
    tree = Tree.of(cells)
    forest, root = tree.root.place
    order = slice(None) if quadrants is None else quadrants

    def split(keys: Array, _: int) -> Array:
        return _keys(forest.children(keys[:, 0])[:, order])

    return _build(
        [root], tree.x, tree.y, tree.level, split, lambda keys: paint(forest.leaves(keys[:, 0]))
    )


def orient(cells: Cells, swap: bool, negate_x: bool, negate_y: bool) -> Cells:
    """Swap each cell's x and y, or not, and then negate either or both."""

    def turn(squares: Array) -> Array:
        squares = squares.swapaxes(-1, -2) if swap else squares
        return squares[..., :: -1 if negate_y else 1, :: -1 if negate_x else 1]

    def paint(bits: Array) -> Array:
        return leaves.from_states(turn(leaves.to_states(bits)), cells.planes)

    if mosaic := _listed(cells):
        return flat.orient(mosaic, paint(mosaic.bits), swap, negate_x, negate_y)
    tree = repaint(cells, paint, turn(np.arange(4).reshape(2, 2)).ravel())
    x, y = (tree.y, tree.x) if swap else (tree.x, tree.y)
    last = (1 << tree.level) - 1
    return Tree(tree.root, -x - last if negate_x else x, -y - last if negate_y else y)


def overwrite(cells: Cells, window: Box, patch: Cells) -> Cells:
    """The cells with a window's contents replaced by the patch, which lies within it."""
    return union(difference(cells, clip(cells, window)), patch)
