"""Cells as a quadtree in which equal squares are stored once: the form of huge patterns.

Walks go a whole level at a time, in NumPy, so they need neither recursion nor a bound on depth.
"""

import weakref
from functools import cached_property
from typing import Self

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import arena, leaves
from lifeloom.cells.arena import LEAF_COUNT, POPULATION, SATURATED
from lifeloom.cells.base import Cells
from lifeloom.cells.forest import Forest, Root
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.mosaic import Mosaic, check_leaf_count
from lifeloom.cells.pairs import distinct
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array

QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
LEAST_LEVEL = LEAF_LEVEL + 1

_converted: "weakref.WeakKeyDictionary[Cells, Tree]" = weakref.WeakKeyDictionary()


def check_level(level: int) -> None:
    if level > limits.TREE_LEVELS:
        raise LifeloomError(f"the pattern is past the limit of 2^{limits.TREE_LEVELS} cells across")


class Tree(Cells):
    """A square of 2^level cells a side, with its top-left cell at (x, y)."""

    def __init__(self, root: Root, x: int, y: int) -> None:
        self.root, self.x, self.y = root, x, y
        self.level, self.planes = root.level, root.place[0].planes

    @classmethod
    def planted(cls, forest: Forest, node: int, level: int, x: int, y: int) -> Self:
        """The tree that a new forest was filled for."""
        forest.kept_bytes = forest.used_bytes
        return cls(Root(forest, int(node), level), x, y)

    @classmethod
    def of(cls, cells: Cells) -> "Tree":
        if isinstance(cells, Tree):
            return cells
        if (tree := _converted.get(cells)) is None:
            mosaic = cells.mosaic()
            forest = Forest(cells.planes, len(mosaic.places) * (4 * cells.planes + 1))
            ids = forest.add_leaves(mosaic.bits)
            tree = cls.assemble(forest, mosaic.places, ids, LEAF_LEVEL).moved(mosaic.x, mosaic.y)
            _converted[cells] = tree
        return tree

    @classmethod
    def assemble(cls, forest: Forest, places: Array, ids: Array, level: int) -> Self:
        """The tree of squares of one level, at these places on that level's lattice."""
        if not len(ids):
            return cls.planted(forest, 0, LEAST_LEVEL, 0, 0)
        low, high = (list(map(int, corner)) for corner in (places.min(axis=0), places.max(axis=0)))
        check_level(level + max(high[0] - low[0], high[1] - low[1]).bit_length())
        while True:
            is_last = high[0] - low[0] < 2 and high[1] - low[1] < 2
            if is_last:
                places = places - np.array(low, places.dtype)
            parents, parent = distinct(places >> 1)
            children = np.zeros((len(parents), 2, 2), np.uint32)
            column, row = (places & 1).astype(np.intp).T
            children[parent, row, column] = ids
            ids = forest.add_nodes(children.reshape(-1, 4))
            if is_last:
                return cls.planted(forest, ids[0], level + 1, low[0] << level, low[1] << level)
            places, level = parents, level + 1
            low, high = [end >> 1 for end in low], [end >> 1 for end in high]

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, 1 << self.level, 1 << self.level)

    def counted(self) -> tuple[Forest, Array, int]:
        """The forest, its nodes with this tree's counts filled in, and the root's id."""
        forest, root = self.root.place
        words = forest.words
        if root:
            arena.count_cells(words, root, self.level, np.empty(self.level + 1, np.uint32))
        return forest, words.reshape(-1, arena.UNIT), root

    @cached_property
    def leaf_count(self) -> int:
        _, nodes, root = self.counted()
        return int(nodes[root, LEAF_COUNT])

    @cached_property
    def population(self) -> int:
        _, nodes, root = self.counted()
        if nodes[root, POPULATION] < SATURATED:
            return int(nodes[root, POPULATION])
        # Walk the nodes whose count overflowed, with the number of times that each occurs.
        total, ids, times = 0, np.array([root]), np.array([1], object)
        while ids.size:
            children, child = np.unique(nodes[ids, :4].ravel(), return_inverse=True)
            occurrences = np.zeros(children.size, object)
            np.add.at(occurrences, child, times.repeat(4))
            counts = nodes[children, POPULATION]
            exact = counts < SATURATED
            total += (occurrences[exact] * counts[exact].astype(object)).sum()
            ids, times = children[~exact], occurrences[~exact]
        return int(total)

    @cached_property
    def bounds(self) -> Box | None:
        forest, root = self.root.place
        if not root:
            return None
        edges = []
        for end in 0, 1:
            for axis, origin in enumerate((self.x, self.y)):
                halves = [np.flatnonzero(QUADRANTS[:, axis] == half) for half in (0, 1)]
                ids, place = np.array([root], np.uint32), 0
                for _ in range(self.level - LEAF_LEVEL):  # follow the outermost non-empty squares
                    children = forest.children(ids)
                    for half in end, 1 - end:
                        if found := set(children[:, halves[half]].ravel().tolist()) - {0}:
                            break
                    ids, place = np.array(list(found), np.uint32), 2 * place + half
                inside = leaves.extent(leaves.occupied(forest.leaves(ids)), axis)[end]
                edges.append(origin + (place << LEAF_LEVEL) + inside + end)
        return Box.between(*edges)

    def moved(self, dx: int, dy: int) -> Self:
        return type(self)(self.root, self.x + dx, self.y + dy)

    def distinct_squares(self, level: int) -> tuple[Forest, Array, list[Array]]:
        """The ids at a level, and, for each level above from the top, which of the next it has."""
        forest, root = self.root.place
        ids, links = np.array([root], np.uint32), []
        for _ in range(level, self.level):
            ids, link = np.unique(forest.children(ids).ravel(), return_inverse=True)
            links.append(link)
        return forest, ids, links

    def squares(self, place: tuple[Forest, int], window: Box, level: int) -> tuple[Array, Array]:
        """The non-empty squares of a level that touch a window: their places, and their ids.

        Places count from the square that holds the window's first cell. `place` is the root's,
        which the caller has taken so as to read the ids in the same forest.
        """
        forest, root = place
        window = window.moved(-self.x, -self.y)
        ids, places = np.array([root], np.uint32), np.zeros((1, 2), np.int64)
        left = top = 0
        inside = window.overlap(self.box.moved(-self.x, -self.y))
        if not (root and inside.area):
            return places[:0], ids[:0]
        for below in range(self.level - 1, level - 1, -1):
            children = forest.children(ids)
            parent, quadrant = np.nonzero(children)
            first = inside.x >> below, inside.y >> below
            span = (inside.right - 1 >> below) - first[0], (inside.bottom - 1 >> below) - first[1]
            if max(span) << LEAF_LEVEL >= limits.FLAT_SPAN:
                places = places.astype(object)
            places = (
                2 * places[parent]
                + (QUADRANTS - (first[0] - 2 * left, first[1] - 2 * top))[quadrant]
            )
            kept = (places >= 0) & (places <= np.array(span, places.dtype))
            kept = kept[:, 0] & kept[:, 1]
            ids, places, (left, top) = children[parent, quadrant][kept], places[kept], first
            check_leaf_count(ids.size)
        return places + np.array(
            [left - (window.x >> level), top - (window.y >> level)], places.dtype
        ), ids

    def mosaic(self, window: Box | None = None) -> Mosaic:
        whole = self.box if 1 << self.level < limits.FLAT_SPAN else self.bounds
        if window is None:
            check_leaf_count(self.leaf_count)
        if whole is None or not (window := whole.overlap(window or whole)).area:
            return Mosaic.empty(self.planes)
        place = self.root.place
        places, ids = self.squares(place, window, LEAF_LEVEL)
        x, y = (
            start - (start - origin) % leaves.SIDE
            for start, origin in zip(window[:2], (self.x, self.y), strict=True)
        )
        return Mosaic(x, y, places, place[0].leaves(ids))
