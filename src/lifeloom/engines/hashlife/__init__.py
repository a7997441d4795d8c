"""HashLife: remembers the future of every square it has met, so regular patterns leap ahead.

This file chooses the steps and manages memory. step.py takes one step.
"""

import time

import numpy as np

from lifeloom import limits
from lifeloom.cells import Cells, Tree, collector
from lifeloom.cells.arena import TOP
from lifeloom.cells.forest import UNIT_BYTES, Root
from lifeloom.engines.base import Engine
from lifeloom.engines.hashlife import frames, step
from lifeloom.engines.hashlife.crew import Crew
from lifeloom.engines.hashlife.footing import footing_for
from lifeloom.errors import LifeloomError
from lifeloom.kernels.leaf import MARGIN
from lifeloom.native.jit import Array
from lifeloom.native.team import run_team
from lifeloom.rules import Rule
from lifeloom.work import Work

_FUEL, _BRIEF_FUEL = 1 << 18, 1 << 15  # between two yields: phases of nodes, times gates
_FUEL_ALONE = 1 << 14  # a step that is done by then would not repay waking other threads
_FIRST_STRIDE = 64
_PATIENCE_SECONDS = 0.5  # strides that take longer stop doubling, so that progress shows
_FOREST_SHARE = 0.55  # of the budget; a collection needs the rest
# Memory that is reserved and never touched costs nothing, but outgrowing it takes twice as much for
# a moment. So a forest moves while that is still cheap, and then has room for most runs.
_SMALL_GROWTH, _CHEAP_MOVE_BYTES, _GROWTH = 16, 8 << 20, 64
_SHORT_RUN_MEMO_BYTES = 32 << 20
_LEAST_MEMO_BYTES = 64 << 10
_NOTABLE_BYTES = 2 << 20


def _with_helpers(first: Array, members: int) -> Array:
    top, top_level = int(first[frames.ROOT]), int(first[frames.TOP_LEVEL])
    stacks = frames.new_stacks(members, top_level)
    stacks[0] = first
    for stack in stacks[1:]:
        step.enter(stack, top, top_level)
    return stacks


class HashLife(Engine):
    name = "hashlife"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        if not rule.grid.is_infinite_plane:
            return "it needs the infinite plane"
        return None if rule.transition.has_circuit else f"it needs a range of at most {MARGIN}"

    def load(self, cells: Cells) -> None:
        self._footing = footing_for(self.rule.transition)
        self._tree = self._footing.tree_of(cells)
        self._known: tuple[Tree | None, Cells] = None, cells
        self._longest, self._crew = _FIRST_STRIDE, Crew(self.budget.threads)
        self.stride = 0  # the generations of the step under way

    def snapshot(self) -> Cells:
        if self._known[0] is not (tree := self._tree):
            self._known = tree, self._footing.cells_of(tree)
        return self._known[1]

    @property
    def leaf_count(self) -> int:
        """About as many as the snapshot has, and cheaper."""
        return self._footing.leaf_count(self._tree)

    def run(self, generations: int) -> Work[None]:
        if generations >> limits.TREE_LEVELS:
            raise LifeloomError(f"a run is limited to 2^{limits.TREE_LEVELS} generations")
        self._is_short_run = generations <= _FIRST_STRIDE
        began = time.perf_counter()
        if not self._claim():  # another thread, or another rule, is using the forest
            root = yield from collector.copy_alone(self._tree.root)
            self._tree = Tree(root, self._tree.x, self._tree.y)
            self._claim()
        try:
            while generations and self._tree.root.place[1]:
                # Odd generations first and the longest strides last: patterns tend to grow.
                self.stride = generations % self._footing.base or min(
                    generations & -generations, self._longest
                )
                started = time.perf_counter()
                yield from self._step()
                generations -= self.stride
                if generations:
                    self._adapt(started - began, time.perf_counter() - started)
                    yield
            self.generation += generations
        finally:
            self._forest.lock.release()

    def _claim(self) -> bool:
        forest = self._tree.root.place[0]
        if not forest.lock.acquire(blocking=False):
            return False
        if self._tree.root.place[0] is forest and forest.memo_rule in (None, self.rule.transition):
            self._forest, forest.memo_rule = forest, self.rule.transition
            return True
        forest.lock.release()
        return False

    def _adapt(self, seconds_before: float, seconds: float) -> None:
        if seconds < max(_PATIENCE_SECONDS, seconds_before / 8):
            self._longest = max(self._longest, 2 * self.stride)

    def _step(self) -> Work[None]:
        tree, base, stride = self._tree, self._footing.base, self.stride
        pace = stride if stride <= base else base + (stride // base).bit_length() - 1
        parity = self.generation & self.rule.transition.alternates
        # Two levels up, the result has a margin of half the root's side for the pattern to enter.
        top_level = max(tree.level, pace - base + 5) + 2
        stacks, padding = frames.new_stacks(1, top_level), 5 * (top_level - tree.level)
        while not step.begin(
            *self._forest.arrays, stacks[0], tree.root.place[1], tree.level, top_level
        ):
            yield from self._make_room(padding, padding, stacks[:0])
        plan, is_new = (self._footing.kernel.address, pace, base, parity), True
        while (status := self._resume(stacks, plan, is_new)) < step.DONE:
            if status >= step.FULL:
                wanted = stacks[:, [frames.UNITS_WANTED, frames.ENTRIES_WANTED]].max(axis=0)
                units, entries = (len(stacks) * wanted).tolist()
                yield from self._make_room(units, entries, stacks)
            elif is_new:
                stacks, is_new = _with_helpers(stacks[0], self._crew.most), False
            yield
        level, _, root = stacks[0, frames.LEVEL : frames.ROOT + 1].tolist()
        shift = (1 << tree.level - 1) - (1 << level - 1)  # the centre stays where it is
        self._tree = Tree(Root(self._forest, root, level), tree.x + shift, tree.y + shift)
        self.generation += stride

    def _resume(self, stacks: Array, plan: tuple[int, ...], is_new: bool) -> int:
        crew, signals = self._crew, np.zeros(step.SIGNALS, np.int64)
        is_brief = crew.is_on_trial or self.budget.is_interactive
        fuel = _FUEL_ALONE if is_new else _BRIEF_FUEL if is_brief else _FUEL
        work = *self._forest.arrays, stacks, signals, plan, fuel // self._footing.cost + 1
        run_team(1 if is_new else crew.size, step.resume, *work)
        if not is_new:
            crew.review(*signals[step.NODES : step.NODES + 2].tolist())
        return signals.item(step.STATUS)

    def _size_limit(self, wished: int) -> int:
        """The bytes that the forest may take before it is collected. It wishes for so many."""
        limit, kept = 4 * wished, self._forest.kept_bytes
        if not self.budget.allows(int(limit / _FOREST_SHARE)):
            limit = int(self.budget.memory * _FOREST_SHARE)
        if self._is_short_run:  # a loop of short runs gains little from old results
            limit = min(limit, _SHORT_RUN_MEMO_BYTES + 4 * kept)
        # Going over the budget beats collecting for ever when the pattern itself is too large.
        return max(limit, 2 * kept + _LEAST_MEMO_BYTES)

    def _make_room(self, units: int, entries: int, stacks: Array) -> Work[None]:
        forest = self._forest
        needed = (int(forest.words[TOP]) + units + 1) * UNIT_BYTES
        table_bytes = 4 * forest.table_words_for(entries)
        is_small = 2 * needed < _CHEAP_MOVE_BYTES
        wished = min(_SMALL_GROWTH * needed, _CHEAP_MOVE_BYTES) if is_small else _GROWTH * needed
        limit = self._size_limit(wished + table_bytes)
        most_squares, most_table = limit * 2 // 3, limit // 3
        is_full = needed * 9 // 8 > most_squares or table_bytes > most_table
        if is_full and forest.used_bytes > forest.kept_bytes * 5 // 4:
            del forest  # or it would outlive its collection
            yield from self._collect(stacks, limit // 3)
        elif wished > _NOTABLE_BYTES:
            yield from collector.release_idle_memos(forest)
        yield from self._forest.make_room(units, entries, min(wished, most_squares) // UNIT_BYTES)

    def _collect(self, stacks: Array, memo_bytes: int) -> Work[None]:
        forest = self._forest
        held = [squares for stack in stacks for squares in frames.held_squares(stack)]
        self._forest, new_ids = yield from collector.collect(forest, held, memo_bytes)
        forest.lock.release()
        for _, ids in held:
            ids[:] = new_ids[ids]
        stacks[:, frames.NEXT] = stacks[:, frames.LEASE_END] = 0
