"""Garbage collection: copies the squares that are still wanted to a new forest."""

import weakref
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lifeloom.cells.arena import RESULT, STAMP, TOP
from lifeloom.cells.forest import UNIT_BYTES, Forest, Root, Work, chunks
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.native.jit import Array

Squares = Iterable[tuple[int, Array]]  # levels, with ids at each

_CHUNK = 1 << 16
_IDLE_MEMO_BYTES = 256 << 20
_memo_holders: weakref.WeakKeyDictionary[Forest, None] = weakref.WeakKeyDictionary()


def _mark(
    forest: Forest, wanted: Squares, marks: Array, with_results: bool
) -> Work[dict[int, list[Array]]]:
    """The ids of the wanted squares and all that they hold: each once, by level, in chunks."""
    found: dict[int, list[Array]] = defaultdict(list)

    def visit(level: int, ids: Array) -> None:
        ids = ids[(ids != 0) & (marks[ids] == 0)]
        turns = np.arange(1, ids.size + 1, dtype=np.uint32)
        marks[ids] = turns  # of the repeats of an id, one turn stays
        found[level].append(ids[marks[ids] == turns])

    for level, ids in wanted:
        visit(level, ids)
    for level in range(max(found), LEAF_LEVEL - 1, -1):
        ids = np.concatenate(found[level] or [np.empty(0, np.uint32)])
        found[level] = [ids[part] for part in chunks(ids.size, _CHUNK)]
        for ids in found[level] if level > LEAF_LEVEL else ():
            nodes = forest.nodes.take(ids, axis=0)
            visit(level - 1, nodes[:, :4].ravel())
            if with_results:
                visit(level - 1, nodes[nodes[:, STAMP] != 0, RESULT])
            yield
    return found


def copy_squares(forest: Forest, wanted: Squares, memo_bytes: int) -> Work[tuple[Forest, Array]]:
    """A new forest with the wanted squares, and an array that maps their old ids to the new.

    Their results, and those results' results, come too if everything then fits in `memo_bytes`.
    """
    wanted = list(wanted)
    for with_results in (True, False) if memo_bytes else (False,):
        new_ids = np.zeros(int(forest.words[TOP]), np.uint32)
        found = yield from _mark(forest, wanted, new_ids, with_results)
        counts = {level: sum(map(len, parts)) for level, parts in found.items()}
        entries = sum(counts.values())
        units = entries + counts[LEAF_LEVEL] * (forest.leaf_units - 1)
        if (units + entries) * UNIT_BYTES <= memo_bytes:
            break
    copy = Forest(forest.planes, units)
    yield from copy.make_room(units, entries)
    for level in sorted(found):
        for ids in found[level]:
            if level == LEAF_LEVEL:
                new_ids[ids] = copy.add_leaves(forest.leaves(ids))
            else:
                nodes = forest.nodes.take(ids, axis=0)
                new_ids[ids] = added = copy.add_nodes(new_ids[nodes[:, :4]])
                if memo_bytes:
                    old = np.where(nodes[:, STAMP] != 0, nodes[:, RESULT], 0)
                    nodes[:, RESULT] = new_ids[old]
                    nodes[(old != 0) & (nodes[:, RESULT] == 0), STAMP] = 0
                    copy.nodes[added, RESULT:] = nodes[:, RESULT:]
            yield
    copy.memo_rule = forest.memo_rule if memo_bytes else None
    copy.kept_bytes = copy.used_bytes
    return copy, new_ids


def as_squares(roots: Iterable[Root]) -> Squares:
    by_level = defaultdict(list)
    for root in roots:
        by_level[root.level].append(root.place[1])
    return [(level, np.array(ids, np.uint32)) for level, ids in by_level.items()]


def collect(forest: Forest, also: Squares, memo_bytes: int) -> Work[tuple[Forest, Array]]:
    """Move every live root of a forest to a new one. The caller holds both locks afterwards."""
    roots = [root for root in forest.roots if root.place[0] is forest]
    copy, new_ids = yield from copy_squares(forest, [*as_squares(roots), *also], memo_bytes)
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
