"""A growing store of quadtree squares, shared by a pattern and its descendants.

Squares are only ever added. To collect garbage, what is still wanted is copied to a new forest, so
a reader that has taken a forest and an id may go on using them whatever other threads do. Only the
holder of `lock` adds to a forest that has been shared.

Growing and collecting are interruptible `Work`. Until its last step, such work has changed nothing.
"""

import threading
import weakref

import numpy as np

from lifeloom.cells import arena
from lifeloom.cells.arena import ENTRIES, FIRST_ID, PLANES, TOP, UNIT, WORDS_AN_ENTRY
from lifeloom.cells.leaves import SIDE
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.native.resources import allocate
from lifeloom.work import Work, chunks, complete

UNIT_BYTES = 4 * UNIT
MOST_UNITS = 1 << 31  # keeps ids and slot numbers within 32 bits
_CHUNK = 1 << 19  # words that are copied between two yields: one huge page


class Root:
    """A square that is in use. A collection moves it to the new forest, in one assignment."""

    __slots__ = ("__weakref__", "level", "place")

    def __init__(self, forest: "Forest", node: int, level: int) -> None:
        self.place, self.level = (forest, node), level
        forest.roots.add(self)


class Forest:
    def __init__(self, planes: int, units: int = 0) -> None:
        self.planes = planes
        self.leaf_units = planes * SIDE // UNIT
        self.words = allocate((FIRST_ID + units + 256) * UNIT, np.uint32)
        self.words[: FIRST_ID * UNIT] = 0
        self.words[TOP], self.words[ENTRIES], self.words[PLANES] = FIRST_ID, 2, planes
        self.table = arena.new_table()
        self.lock = threading.Lock()
        self.roots: weakref.WeakSet[Root] = weakref.WeakSet()
        self.memo_rule: object = None  # the transition that the nodes' results belong to
        self.kept_bytes = 0  # as of the last time that nothing here was garbage

    @property
    def arrays(self) -> tuple[Array, Array]:
        return self.words, self.table

    @property
    def nodes(self) -> Array:
        return self.words.reshape(-1, UNIT)

    @property
    def used_bytes(self) -> int:
        return int(self.words[TOP]) * UNIT_BYTES + self.table.nbytes

    def children(self, ids: Array) -> Array:
        return self.nodes.take(ids, axis=0)[..., :4]

    def leaves(self, ids: Array) -> Array:
        units = ids[..., None] + np.arange(self.leaf_units, dtype=np.uint32)
        return self.nodes.take(units, axis=0).reshape(*ids.shape, self.planes, SIDE)

    def add_nodes(self, children: Array) -> Array:
        """The ids of nodes given as (count, 4) children."""
        count = len(children)
        complete(self.make_room(count, count))
        top, ids = int(self.words[TOP]), np.empty(count, np.uint32)
        self.nodes[top : top + count, :4] = children
        arena.intern_nodes(*self.arrays, self.words[TOP:], ids, 0, count)
        return ids

    def add_leaves(self, bits: Array) -> Array:
        count = len(bits)
        complete(self.make_room(count * self.leaf_units, count))
        start, ids = (int(self.words[TOP]) + 1 & ~1) * UNIT, np.empty(count, np.uint32)
        self.words[start : start + bits.size] = bits.ravel()
        arena.intern_leaves(*self.arrays, self.words[TOP:], ids, 0, count)
        return ids

    def table_words_for(self, entries: int) -> int:
        """The size of table that takes this many more entries."""
        return max(
            self.table.size,
            1 << (WORDS_AN_ENTRY * (int(self.words[ENTRIES]) + entries) - 1).bit_length(),
        )

    def make_room(self, units: int, entries: int, wanted_units: int = 0) -> Work[None]:
        """Grow, if need be, to take this much more: to `wanted_units` in all, or by half."""
        top = int(self.words[TOP])
        if (needed := top + units + 1) * UNIT > self.words.size:
            if needed > MOST_UNITS:
                raise LifeloomError("the pattern needs more than the 64 GB that a quadtree can use")
            capacity = min(
                max(needed + top // (8 if wanted_units else 2), wanted_units), MOST_UNITS
            )
            words = allocate(capacity * UNIT, np.uint32)
            for part in chunks(top * UNIT, _CHUNK):
                words[part] = self.words[part]
                yield
            self.words = words
        if (size := self.table_words_for(entries)) > self.table.size:
            table = allocate(size, np.uint32)
            for part in chunks(size, _CHUNK):
                table[part] = 0
                yield
            for part in chunks(self.table.size, _CHUNK):
                arena.rehash(self.table[part], table)
                yield
            self.table = table
