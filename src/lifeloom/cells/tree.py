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
from lifeloom.native.jit import Array, compiled

QUADRANTS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
LEAST_LEVEL = LEAF_LEVEL + 1
_WALKED_LEVELS, _FIRST_ROOM = 60, 1 << 10
_SMALL_LEVEL = 10

_converted: "weakref.WeakKeyDictionary[Cells, Tree]" = weakref.WeakKeyDictionary()


def check_level(level: int) -> None:
    if level > limits.TREE_LEVELS:
        raise LifeloomError(f"the pattern is past the limit of 2^{limits.TREE_LEVELS} cells across")


@compiled
def _list_squares(words: Array, stack: Array, found: Array, width: int, height: int) -> int:
    """Walk down from the first of the stack's (x, y, id, levels); stop at once if `found` fills."""
    count, depth = 0, 1
    while depth and count < found.shape[0]:
        depth -= 1
        x, y, node, levels = stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3]
        if levels == 0:
            found[count, 0], found[count, 1], found[count, 2] = x, y, node
            count += 1
            continue
        half = 1 << levels - 1
        for quadrant in range(3, -1, -1):
            left, top = x + (quadrant & 1) * half, y + (quadrant >> 1) * half
            child = words[node * arena.UNIT + quadrant]
            if child and -half < left < width and -half < top < height:
                stack[depth, 0], stack[depth, 1] = left, top
                stack[depth, 2], stack[depth, 3] = child, levels - 1
                depth += 1
    return count


def _walk(forest: Forest, node: int, levels: int, part: Box, listed: int) -> Array:
    """The (x, y, id) of each non-empty square so many levels down, in a box and from its corner."""
    stack, room = np.empty((3 * levels + 1, 4), np.int64), _FIRST_ROOM
    while True:
        stack[0], found = (-part.x, -part.y, node, levels), np.empty((room, 3), np.int64)
        count = _list_squares(forest.words, stack, found, part.width, part.height)
        check_leaf_count(listed + count)
        if count < room:
            return found[:count]
        room = min(8 * room, limits.FLAT_LEAVES + 1)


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
    def regrown(cls, forest: Forest, ids: Array, links: list[Array], level: int) -> Self:
        """At (0, 0), from a new forest's squares and the links that `distinct_squares` gives."""
        for link in reversed(links):
            ids = forest.add_nodes(ids[link].reshape(-1, 4))
        return cls.planted(forest, ids[0], level, 0, 0)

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
        if self.level <= _SMALL_LEVEL:
            return self._whole.bounds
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
        first = window.x >> level, window.y >> level
        last = window.right - 1 >> level, window.bottom - 1 >> level
        span, height = Box.between(*first, last[0] + 1, last[1] + 1), max(self.level - level, 0)

        def touching(squares: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
            side = 1 << height
            return [s for s in squares if s[2] and span.overlap(Box(*s[:2], side, side)).area]

        # Python's integers for the top of a tall tree, and compiled code for the rest.
        tops = touching([(0, 0, root)] * bool(window.area))
        while height > _WALKED_LEVELS:
            height -= 1
            tops = touching([
                (x + (quadrant % 2 << height), y + (quadrant // 2 << height), child)
                for x, y, node in tops
                for quadrant, child in enumerate(forest.nodes[node, :4].tolist())
            ])  # fmt: skip
            check_leaf_count(len(tops))
        is_wide = max(span.width, span.height) << LEAF_LEVEL >= limits.FLAT_SPAN
        places, ids = [np.empty((0, 2), np.int64)], [np.empty(0, np.uint32)]
        for x, y, node in tops:
            part = span.moved(-x, -y).overlap(Box(0, 0, 1 << height, 1 << height))
            found = _walk(forest, node, height, part, sum(map(len, ids)))
            corner = x + part.x - span.x, y + part.y - span.y
            places.append(found[:, :2] + np.array(corner, object if is_wide else np.int64))
            ids.append(found[:, 2].astype(np.uint32))
        return np.concatenate(places), np.concatenate(ids)

    def mosaic(self, window: Box | None = None) -> Mosaic:
        return self._whole.mosaic(window) if self.level <= _SMALL_LEVEL else self._unfold(window)

    @cached_property
    def _whole(self) -> Mosaic:
        return self._unfold(None)

    def _unfold(self, window: Box | None) -> Mosaic:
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
