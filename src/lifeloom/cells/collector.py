"""Garbage collection: copies the squares that are still wanted to a new forest."""

import weakref
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lifeloom.cells.arena import (
    LEVEL_SHIFT,
    RESULT,
    REUSED,
    STAMP,
    TOP,
    WORDS_AN_ENTRY,
    reused_nodes,
)
from lifeloom.cells.forest import UNIT_BYTES, Forest, Root
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.native.jit import Array
from lifeloom.work import Work, chunks

Squares = Iterable[tuple[int, Array]]  # levels, with ids at each

_CHUNK = 1 << 14
_BYTES_A_TRIED_NODE = 512  # so that the memo is chosen in a few rounds, and overshoots little
_IDLE_MEMO_BYTES = 256 << 20
_memo_holders: weakref.WeakKeyDictionary[Forest, None] = weakref.WeakKeyDictionary()


class _Selection:
    """Squares, and all that they hold: each once, by level."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        self.marks = np.zeros(int(forest.words[TOP]), np.uint32)
        self.levels: dict[int, list[Array]] = defaultdict(list)
        self.entries = self.units = 0

    @property
    def size(self) -> int:
        """In bytes, once copied."""
        return self.units * UNIT_BYTES + self.entries * 6 * WORDS_AN_ENTRY

    def add(self, squares: Squares, with_results: bool) -> Work[None]:
        """Perhaps with the results of the given nodes, though not of the nodes within them."""
        waiting: dict[int, list[Array]] = defaultdict(list)
        for level, ids in squares:
            waiting[level].append(self._new(ids))
            if with_results and level > LEAF_LEVEL:
                waiting[level - 1].append(self._new(self.forest.nodes[ids, RESULT]))
        while waiting:
            ids = np.concatenate(waiting.pop(level := max(waiting)))
            self.entries += ids.size
            self.units += ids.size * (self.forest.leaf_units if level == LEAF_LEVEL else 1)
            for part in chunks(ids.size, _CHUNK):
                self.levels[level].append(ids[part])
                if level > LEAF_LEVEL:
                    waiting[level - 1].append(self._new(self.forest.children(ids[part]).ravel()))
                yield

    def _new(self, ids: Array) -> Array:
        ids = ids[(ids != 0) & (self.marks[ids] == 0)]
        turns = np.arange(1, ids.size + 1, dtype=np.uint32)
        self.marks[ids] = turns  # of the repeats of an id, one turn stays
        return ids[self.marks[ids] == turns]

    def add_reused(self, most_bytes: int) -> Work[None]:
        """Results that were of use twice are likely to be so again. The largest cost the most."""
        forest, by_level = self.forest, defaultdict(list)
        for part in chunks(forest.table.size, 16 * _CHUNK):
            found = np.empty((part.stop - part.start) // 2, np.uint32)
            found = found[: reused_nodes(forest.words, forest.table[part], found)]
            levels = (forest.nodes[found, STAMP] - REUSED) >> LEVEL_SHIFT
            for level in np.unique(levels).tolist():
                by_level[level].append(found[levels == level])
            yield
        for level in sorted(by_level, reverse=True):
            reused = np.concatenate(by_level[level])
            for part in chunks(reused.size, min(most_bytes // _BYTES_A_TRIED_NODE + 1, _CHUNK)):
                if self.size >= most_bytes:
                    return
                yield from self.add([(level, reused[part])], True)

    def copy(self, with_memo: bool) -> Work[tuple[Forest, Array]]:
        """The new forest, and an array that maps old ids to the new."""
        forest, new_ids = self.forest, self.marks
        copy = Forest(forest.planes, self.units + len(self.levels[LEAF_LEVEL]))
        yield from copy.make_room(0, self.entries)
        for level in sorted(self.levels):
            for ids in self.levels[level]:
                if level == LEAF_LEVEL:
                    new_ids[ids] = copy.add_leaves(forest.leaves(ids))
                else:
                    nodes = forest.nodes.take(ids, axis=0)
                    new_ids[ids] = added = copy.add_nodes(new_ids[nodes[:, :4]])
                    if with_memo:  # without the forest's lock, results may be changing
                        was_empty = nodes[:, RESULT] == 0
                        nodes[:, RESULT] = new_ids[nodes[:, RESULT]]
                        survives = was_empty | (nodes[:, RESULT] != 0)
                        nodes[:, STAMP] &= survives * np.uint32(REUSED - 1)
                        copy.nodes[added, RESULT:] = nodes[:, RESULT:]
                yield
        copy.memo_rule = forest.memo_rule if with_memo else None
        copy.kept_bytes = copy.used_bytes
        return copy, new_ids


def copy_alone(root: Root) -> Work[Root]:
    """The same square in a forest of its own."""
    forest, node = root.place
    selection = _Selection(forest)
    yield from selection.add([(root.level, np.array([node], np.uint32))], False)
    copy, new_ids = yield from selection.copy(False)
    return Root(copy, int(new_ids[node]), root.level)


def _as_squares(roots: Iterable[Root]) -> Squares:
    by_level = defaultdict(list)
    for root in roots:
        by_level[root.level].append(root.place[1])
    return [(level, np.array(ids, np.uint32)) for level, ids in by_level.items()]


def collect(forest: Forest, held: Squares, memo_bytes: int) -> Work[tuple[Forest, Array]]:
    """Move a forest's live roots, and the `held` nodes with their results, to a new forest.

    Other results come too while the total is under `memo_bytes`. The caller has the old forest's
    lock, and is given the new one's.
    """
    roots = [root for root in forest.roots if root.place[0] is forest]
    selection = _Selection(forest)
    yield from selection.add(_as_squares(roots), False)
    yield from selection.add(held, True)
    if selection.size < memo_bytes:
        yield from selection.add_reused(memo_bytes)
    copy, new_ids = yield from selection.copy(True)
    copy.lock.acquire()
    for root in roots:
        root.place = copy, int(new_ids[root.place[1]])
        copy.roots.add(root)
    return copy, new_ids


def release_idle_memos(active: Forest) -> Work[None]:
    """Keep the memos of finished runs from piling up while their patterns stay alive."""
    _memo_holders.pop(active, None)
    spare = 0
    for reference in reversed(_memo_holders.keyrefs()):
        if forest := reference():
            spare += forest.used_bytes - forest.kept_bytes
            if spare > _IDLE_MEMO_BYTES and forest.roots and forest.lock.acquire(blocking=False):
                try:
                    copy, _ = yield from collect(forest, (), 0)
                    copy.lock.release()
                finally:
                    forest.lock.release()
    _memo_holders[active] = None
