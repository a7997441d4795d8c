"""A zoomed-out view: the population of each square block of cells.

Blocks follow the lattice that the cells are stored on, so a block is a part of one leaf, some whole
leaves, or one node. In the compiled code, positions count blocks from the view's first.
"""

import numpy as np

from lifeloom.box import Box
from lifeloom.cells.arena import PLANES, POPULATION, SATURATED, UNIT, count_cells
from lifeloom.cells.base import Cells
from lifeloom.cells.bitmap import Bitmap
from lifeloom.cells.leaves import LEVEL, SIDE
from lifeloom.cells.mosaic import Mosaic
from lifeloom.cells.tree import Tree
from lifeloom.native.instructions import popcount
from lifeloom.native.jit import Array, compiled, helper, wide

_TOP_LEVELS = 40  # above a block, that the compiled walk starts from: positions fit 64 bits
_MEMO_SLOTS = 1 << 14
_LEAST_COPIED = 4  # blocks a side


@helper
def _add_leaf(
    counts: Array, x: int, y: int, zoom: int, bits: Array, start: int, shape: tuple[int, ...]
) -> None:
    """`shape` is the leaf's planes and their pitch, and its rows and theirs."""
    planes, plane_pitch, rows, row_pitch = shape
    part = 1 << min(zoom, LEVEL)
    first, stop = max(-x, 0), min(SIDE // part, counts.shape[1] - x)
    for row in range(max(-y, 0) * part, min(rows, (counts.shape[0] - y) * part)):
        occupied = 0
        for plane in range(planes):
            occupied |= wide(bits[start + plane * plane_pitch + row * row_pitch])
        if occupied:
            line = counts[y + (row >> min(zoom, LEVEL))]
            for block in range(first, stop):
                found = popcount(occupied >> block * part & (1 << part) - 1)
                line[x + block] = min(wide(line[x + block]) + found, SATURATED)


@helper
def _blocks(leaves: int, zoom: int) -> int:
    return leaves << LEVEL - zoom if zoom < LEVEL else leaves >> min(zoom - LEVEL, 63)


@compiled
def _add_mosaic(counts: Array, x: int, y: int, zoom: int, places: Array, bits: Array) -> None:
    planes = bits.size // (SIDE * (places.size // 2))
    for leaf in range(places.size // 2):
        left, top = x + _blocks(places[2 * leaf], zoom), y + _blocks(places[2 * leaf + 1], zoom)
        _add_leaf(counts, left, top, zoom, bits, leaf * planes * SIDE, (planes, SIDE, SIDE, 1))


@compiled
def _add_bitmap(
    counts: Array, x: int, y: int, zoom: int, bits: Array, size: Array, part: Array
) -> None:
    """`size` is the planes, rows and 32-bit words of a row; `part` is the leaves to add."""
    planes, height, pitch = size[0], size[1], size[2]
    for band in range(part[1], part[3]):
        shape = planes, height * pitch, min(SIDE, height - band * SIDE), pitch
        for column in range(part[0], part[2]):
            left, top = x + _blocks(column, zoom), y + _blocks(band, zoom)
            _add_leaf(counts, left, top, zoom, bits, band * SIDE * pitch + column, shape)


@helper
def _copy_square(counts: Array, x: int, y: int, from_x: int, from_y: int, side: int) -> None:
    for row in range(side):
        source, target = counts[from_y + row], counts[y + row]
        for column in range(side):
            target[x + column] = source[from_x + column]


@compiled
def _add_tree(
    counts: Array, zoom: int, words: Array, stack: Array, memo: Array, path: Array
) -> None:
    """`stack` starts with one (id, level, x, y). `memo` has where squares were drawn, by id."""
    height, width = counts.shape
    depth = 1
    while depth:
        depth -= 1
        square, level, x, y = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        side, start = 1 << level - zoom, square * UNIT
        if side >= _LEAST_COPIED and 0 <= x <= width - side and 0 <= y <= height - side:
            slot = memo[square * 0x9E3779B1 >> 16 & _MEMO_SLOTS - 1]
            if slot[0] == square:
                _copy_square(counts, x, y, slot[1], slot[2], side)
                continue
            slot[0], slot[1], slot[2] = square, x, y
        if level == LEVEL:
            _add_leaf(counts, x, y, zoom, words, start, (wide(words[PLANES]), SIDE, SIDE, 1))
        elif level == zoom:
            if not words[start + POPULATION]:
                count_cells(words, square, level, path)
            counts[y, x] = words[start + POPULATION]
        else:
            half = side >> 1
            for quadrant in range(4):
                left, top = x + (quadrant & 1) * half, y + (quadrant >> 1) * half
                if words[start + quadrant] and -half < left < width and -half < top < height:
                    stack[depth, 0], stack[depth, 1] = words[start + quadrant], level - 1
                    stack[depth, 2], stack[depth, 3] = left, top
                    depth += 1


def _sample_tree(tree: Tree, window: Box, zoom: int, counts: Array) -> None:
    place = forest, root = tree.root.place
    level = min(tree.level, zoom + _TOP_LEVELS)
    if level == tree.level:
        squares = [(root, tree.x - window.x, tree.y - window.y)]
    else:
        places, ids = tree.squares(place, window, level)
        corner = np.array([tree.x - window.x, tree.y - window.y], object) % -(1 << level)
        squares = list(zip(ids, *(corner + (places.astype(object) << level)).T, strict=True))
    stack, path = np.empty((3 * _TOP_LEVELS + 4, 4), np.int64), np.empty(level + 1, np.uint32)
    memo = np.zeros((_MEMO_SLOTS, 3), np.uint32)
    for square, x, y in squares:
        stack[0] = square, level, x >> zoom, y >> zoom
        _add_tree(counts, zoom, forest.words, stack, memo, path)


def sample(
    cells: Cells, x: int, y: int, shape: tuple[int, int], zoom: int
) -> tuple[Array, int, int]:
    """Count the cells in (rows, columns) blocks of 2^zoom a side, up to 2^32 - 1 each.

    The first block is the one that holds (x, y), and its top-left cell is returned with the counts.
    """
    if isinstance(cells, Mosaic) and cells.places.dtype == object:
        cells = Tree.of(cells)
    assert isinstance(cells, Bitmap | Mosaic | Tree)
    left, top = cells.box[:2] if isinstance(cells, Bitmap) else (cells.x, cells.y)
    x, y = x - (x - left) % (1 << zoom), y - (y - top) % (1 << zoom)
    window, counts = Box(x, y, shape[1] << zoom, shape[0] << zoom), np.zeros(shape, np.uint32)
    at = left - x >> zoom, top - y >> zoom
    extent = cells.bounds if isinstance(cells, Mosaic) else cells.box
    if extent is None or not (seen := window.overlap(extent).moved(-left, -top)).area:
        return counts, x, y
    if isinstance(cells, Mosaic):
        _add_mosaic(counts, *at, zoom, cells.flat_places(), cells.bits.ravel())
    elif isinstance(cells, Bitmap):
        halves = cells.words.view(np.uint32)
        part = seen.x // SIDE, seen.y // SIDE, -(-seen.right // SIDE), -(-seen.bottom // SIDE)
        _add_bitmap(counts, *at, zoom, halves.ravel(), np.array(halves.shape), np.array(part))
    elif cells.level <= zoom:
        counts[at[::-1]] = min(cells.population, SATURATED)
    elif cells.root.place[1]:
        _sample_tree(cells, window, zoom, counts)
    return counts, x, y
