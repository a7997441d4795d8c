"""HashLife: remembers the future of every square it has met, so regular patterns leap ahead.

This file chooses the steps and manages memory. hashlife_step.py takes one step.
"""

import time

import numpy as np

from lifeloom.cells import Cells, Tree, collector
from lifeloom.cells.arena import RESULT, STAMP, TOP
from lifeloom.cells.forest import UNIT_BYTES, Forest, Root, Work
from lifeloom.cells.tree import check_level
from lifeloom.engines import hashlife_step as step
from lifeloom.engines.base import Engine
from lifeloom.kernels.leaf import MARGIN, leaf_kernel
from lifeloom.native.jit import Array
from lifeloom.rules import Rule

_FUEL = 1 << 11  # nodes between two yields
_FIRST_STRIDE = 64
_PATIENCE_SECONDS = 0.5  # strides that take longer stop doubling, so that progress shows
_FOREST_SHARE = 0.55  # of the budget; a collection needs the rest
_SHORT_STEP_MEMO_BYTES = 32 << 20
_NOTABLE_BYTES = 1 << 20


class HashLife(Engine):
    name = "hashlife"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not rule.grid.is_infinite_plane:
            return "it needs the infinite plane"
        return f"it needs a range of at most {MARGIN}" if rule.transition.reach > MARGIN else None

    def load(self, cells: Cells) -> None:
        self._tree = Tree.of(cells)
        self._kernel = leaf_kernel(self.rule.transition)
        self._base = 1 << (MARGIN // self.rule.transition.reach).bit_length() - 1
        self._longest = _FIRST_STRIDE
        self.stride = 0  # the generations of the step under way

    def snapshot(self) -> Tree:
        return self._tree

    def run(self, generations: int) -> Work[None]:
        check_level(generations.bit_length())
        began = time.perf_counter()
        forest = self._tree.root.place[0]
        if not self._claim(forest):
            yield from self._move_to_own_forest()
        try:
            while generations and self._tree.root.place[1]:
                # Odd generations first and the longest strides last: patterns tend to grow.
                self.stride = generations % self._base or min(
                    generations & -generations, self._longest
                )
                self._collections, started = 0, time.perf_counter()
                yield from self._step()
                generations -= self.stride
                if generations:
                    self._adapt(started - began, time.perf_counter() - started)
                    yield
            self.generation += generations
        finally:
            self._forest.lock.release()

    def _claim(self, forest: Forest) -> bool:
        if not forest.lock.acquire(blocking=False):
            return False
        if self._tree.root.place[0] is forest and forest.memo_rule in (None, self.rule.transition):
            self._forest, forest.memo_rule = forest, self.rule.transition
            return True
        forest.lock.release()
        return False

    def _move_to_own_forest(self) -> Work[None]:
        """Leave a forest that another thread, or another rule, is using."""
        tree = self._tree
        forest, root = tree.root.place
        wanted = [(tree.level, np.array([root], np.uint32))]
        copy, new_ids = yield from collector.copy_squares(forest, wanted, 0)
        self._tree = Tree(Root(copy, int(new_ids[root]), tree.level), tree.x, tree.y)
        self._claim(copy)

    def _adapt(self, seconds_before: float, seconds: float) -> None:
        if self._collections > 1:  # a long stride that keeps losing its memo repeats its work
            self._longest = max(self.stride // 2, self._base)
        elif not self._collections and seconds < max(_PATIENCE_SECONDS, seconds_before / 8):
            self._longest = max(self._longest, 2 * self.stride)

    def _step(self) -> Work[None]:
        tree, base, stride = self._tree, self._base, self.stride
        pace = stride if stride <= base else base + (stride // base).bit_length() - 1
        parity = self.generation & self.rule.transition.alternates
        # Two levels up, the result has a margin of half the root's side for the pattern to enter.
        top_level = max(tree.level, pace - base + 5) + 2
        frames = step.new_frames(top_level)
        while True:
            forest, root = tree.root.place
            if (
                step.begin(forest.words, forest.table, frames, root, tree.level, top_level)
                != step.FULL
            ):
                break
            yield from self._make_room(frames)
        while True:
            forest = self._forest
            status = step.resume(
                forest.words, forest.table, frames, self._kernel.address, pace, base, parity, _FUEL
            )
            if status == step.DONE:
                break
            if status == step.FULL:
                yield from self._make_room(frames)
            yield
        level, _, root = frames[: step.ROOT + 1].tolist()
        shift = (1 << tree.level - 1) - (1 << level - 1)  # the centre stays where it is
        self._tree = Tree(Root(forest, root, level), tree.x + shift, tree.y + shift)
        self.generation += stride

    def _size_limit(self, wished: int) -> int:
        """The bytes that the forest may grow to before it is collected."""
        limit = wished
        if not self.budget.allows(int(wished / _FOREST_SHARE)):
            limit = int(self.budget.memory * _FOREST_SHARE)
        if self.stride <= self._base and self._longest == _FIRST_STRIDE:
            limit = min(limit, _SHORT_STEP_MEMO_BYTES + 4 * self._forest.kept_bytes)
        # Going over the budget beats collecting for ever when the pattern itself is too large.
        return max(limit, 2 * self._forest.kept_bytes)

    def _make_room(self, frames: Array) -> Work[None]:
        units = int(frames[step.UNITS_WANTED])
        entries = units
        forest = self._forest
        needed = (int(forest.words[TOP]) + units + 1) * UNIT_BYTES
        table_bytes = 4 * forest.table_words_for(entries)
        wished = forest.words.nbytes if needed <= forest.words.nbytes else 16 * needed
        limit = self._size_limit(wished + table_bytes)
        if needed + table_bytes > limit and forest.used_bytes > 2 * forest.kept_bytes * 0.75:
            yield from self._collect(frames, limit // 3)
            forest = self._forest
        elif needed > _NOTABLE_BYTES:
            yield from collector.release_idle_memos(forest)
        capacity = min(wished, max(limit * 2 // 3, limit - table_bytes))
        yield from forest.make_room(units, entries, max(capacity // UNIT_BYTES, 2 * units))

    def _collect(self, frames: Array, memo_bytes: int) -> Work[None]:
        forest = self._forest
        held = list(step.held_squares(frames))
        results = []
        for level, ids in held:
            nodes = forest.nodes[ids]
            results.append((level - 1, nodes[nodes[:, STAMP] != 0, RESULT]))
        self._forest, new_ids = yield from collector.collect(forest, held + results, memo_bytes)
        forest.lock.release()
        for _, ids in held:
            ids[:] = new_ids[ids]
        self._collections += 1
