"""Runs the infinite plane on tiles or HashLife, whichever is faster now.

What tiles cost is easy to measure: so many seconds a generation. What HashLife will cost is not,
since it gets faster as it learns. So HashLife is given trials, and is judged by its loss: the time
that it has taken beyond what tiles would have needed for the same generations. It may lose a small
share of the time that tiles would still need. For a long run that is ample, and for a short one
it is harmless.
"""

import math
from typing import TypeVar

from lifeloom.cells import Cells, Tree
from lifeloom.engines.base import Engine
from lifeloom.engines.hashlife import HashLife
from lifeloom.engines.hashlife.footing import footing_for, is_looked_up
from lifeloom.engines.tiles import Tiles
from lifeloom.errors import LifeloomError
from lifeloom.kernels.target import host
from lifeloom.kernels.tile import tile_kernels
from lifeloom.native.jit import work_clock
from lifeloom.rules import Rule
from lifeloom.work import Work

Kind = TypeVar("Kind", Tiles, HashLife)

SHORT_RUN = 16  # generations that do not repay laying out tiles
_MEASURED_RUN = 48
_TRIAL_SHARE = 0.05
_EARLY_SHARE, _EARLY_SECONDS = 0.5, 7e-3  # regular patterns repay a brief trial many times over
_SEED_LEAVES, _SEED_SECONDS = 5, 4e-4  # a tiny pattern is regular at once, or else not for long
_SECONDS_BETWEEN_TRIALS = 10  # for each second that the last one lost
_SECONDS_BETWEEN_MEASUREMENTS = 15  # for each second that one takes
_CLEAR_LEAD = 100  # with HashLife this many times ahead, tiles are not worth measuring
_WORST_GUESS = 2  # nor are they while a rate this many times too high would change nothing
# Dense cells seldom repeat until they have burnt down, and by then they cost tiles far less.
_SOUP_CELLS_A_LEAF, _SOUP_SHARE = 200, 0.1
_FAR = 1 << 200  # generations past this count as this, so that estimates fit a float

# Guesses, for when nothing has run long enough to be timed.
_SHORTEST_TIMING = 5e-4
_SECONDS_A_TILE_GATE = 0.65e-9  # for one generation
_WORK_A_THREAD = 5000  # tiles times gates
_SECONDS_TO_COMPILE_A_GATE = 2e-3
_TILES_TO_COME = 16  # tiny patterns tend to grow
_SECONDS_A_SWITCH, _SECONDS_A_LEAF_SWITCHED = 1.5e-4, 3e-7


class Auto(Engine):
    name = "auto"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        return HashLife.objection(rule)

    def load(self, cells: Cells) -> None:
        self._cells = cells
        self._engine: Tiles | HashLife | None = None
        self._leaves, self._is_soup = 0, False
        self._patience = _SECONDS_TO_COMPILE_A_GATE * self.rule.transition.cost
        self._tiles_rate = self._tiles_spent = 0.0  # seconds a generation, and in all

    def snapshot(self) -> Cells:
        return self._engine.snapshot() if self._engine else self._cells

    @property
    def working_name(self) -> str:
        return self._engine.name if self._engine else HashLife.name

    def _start(self, kind: type[Kind]) -> Kind:
        if isinstance(self._engine, kind):
            return self._engine
        return kind(self.rule, self.snapshot(), self.generation, self.budget)

    def run(self, generations: int) -> Work[None]:
        self._target = self.generation + generations
        if generations <= SHORT_RUN or Tiles.objection(self.rule):
            self._engine = self._engine or self._start(HashLife)
            yield from self.follow(self._engine, generations)
            return
        if not self._leaves and is_looked_up(self.rule.transition):
            yield from self._put_off_compiling()
            if self.generation == self._target:
                return
        if not self._leaves:
            # A pause to compile a kernel would spoil the measurements.
            footing_for(self.rule.transition)
            tile_kernels(self.rule.transition)
            self._leaves = self.snapshot().leaf_count + 1
            self._early_seconds = _SEED_SECONDS if self._leaves <= _SEED_LEAVES else _EARLY_SECONDS
            self._is_soup = self.snapshot().population > _SOUP_CELLS_A_LEAF * self._leaves
            self._tiles_rate = self._guessed_rate(self._leaves + _TILES_TO_COME)
        is_tree = not isinstance(self._engine, Tiles) and isinstance(self.snapshot(), Tree)
        wants_hashlife, loss = is_tree or (self._is_worth_a_trial() and not self._is_soup), 0.0
        try:
            while self.generation < self._target:
                if wants_hashlife:
                    loss = yield from self._on_hashlife()
                else:
                    yield from self._on_tiles(loss)
                wants_hashlife = not wants_hashlife
        finally:
            self.generation = (self._engine or self).generation

    def _put_off_compiling(self) -> Work[None]:
        """Run a rule table on HashLife, for as long as its circuit would take to compile."""
        self._engine = hashlife = self._start(HashLife)
        checked = work_clock()
        for _ in self.follow(hashlife, self._target - self.generation):
            self._patience -= work_clock() - checked
            if self._patience < 0:
                return
            yield
            checked = work_clock()

    def _guessed_rate(self, tiles: int) -> float:
        work = tiles * self.rule.transition.cost * host().slowness
        return work * _SECONDS_A_TILE_GATE / min(self.budget.threads, 1 + work // _WORK_A_THREAD)

    def _tiles_seconds(self, generations: int) -> float:
        return min(generations, _FAR) * self._tiles_rate if generations else 0.0

    def _switch_seconds(self) -> float:
        return _SECONDS_A_SWITCH + self._leaves * _SECONDS_A_LEAF_SWITCHED

    def _allowance(self) -> float:
        left = self._tiles_seconds(self._target - self.generation)
        if self._is_soup:
            return _TRIAL_SHARE * min(left, _SOUP_SHARE * left + self._tiles_spent)
        return max(_TRIAL_SHARE * left, min(_EARLY_SHARE * left, self._early_seconds))

    def _is_worth_a_trial(self) -> bool:
        return self._allowance() > (6 if self._is_soup else 2) * self._switch_seconds()

    def _timed(self, tiles: Tiles, generations: int) -> Work[None]:
        """Run tiles, keeping their rate up to date."""
        before, started = tiles.generation, work_clock()
        for _ in tiles.run(generations):
            seconds, gained = work_clock() - started, min(tiles.generation - before, _FAR)
            self._tiles_spent += seconds
            is_timed = seconds > _SHORTEST_TIMING and gained > SHORT_RUN
            self._tiles_rate = seconds / gained if is_timed else self._guessed_rate(tiles.awake)
            yield
            before, started = tiles.generation, work_clock()

    def _on_tiles(self, last_loss: float) -> Work[None]:
        """Run tiles until they finish or HashLife is due another trial."""
        try:
            self._engine = tiles = self._start(Tiles)
            due, first = work_clock() + _SECONDS_BETWEEN_TRIALS * last_loss, self.generation
            for _ in self._timed(tiles, self._target - self.generation):
                self.generation, self._leaves = tiles.generation, max(tiles.awake, self._leaves)
                yield
                is_due = work_clock() > due or self._allowance() > 4 * last_loss
                if is_due and self.generation > first + SHORT_RUN and self._is_worth_a_trial():
                    return
        except (LifeloomError, MemoryError):  # too large, or too spread out
            self._tiles_rate = math.inf

    def _measure_tiles(self) -> Work[None]:
        try:
            tiles = Tiles(self.rule, self.snapshot(), self.generation, self.budget)
            yield from tiles.run(SHORT_RUN)
            tiles.look_for_ships_now()
            yield from self._timed(tiles, _MEASURED_RUN - SHORT_RUN)
        except (LifeloomError, MemoryError):
            self._tiles_rate = math.inf

    def _on_hashlife(self) -> Work[float]:
        """Run HashLife until it finishes or has lost too much. Returns the seconds lost."""
        began = checked = work_clock()
        hashlife = self._start(HashLife)
        self._leaves = hashlife.leaf_count + 1
        first, loss, measured = self.generation, 0.0, 0.0
        for _ in hashlife.run(self._target - self.generation):
            now = work_clock()
            loss += now - checked
            if gained := hashlife.generation - self.generation:
                self._engine, self.generation = hashlife, hashlife.generation
                before, self._leaves = self._leaves, hashlife.leaf_count + 1
                self._tiles_rate *= (self._leaves + _TILES_TO_COME) / (before + _TILES_TO_COME)
                loss = max(loss - self._tiles_seconds(gained), 0)
            at_stake = 0 if gained else self._tiles_seconds(hashlife.stride)
            if loss > self._allowance() + at_stake + self._switch_seconds():
                return loss
            measuring = self._switch_seconds() + _MEASURED_RUN * self._guessed_rate(self._leaves)
            is_due = now - began > max(4 * measured, _SECONDS_BETWEEN_MEASUREMENTS * measuring)
            is_close = self._tiles_seconds(self.generation - first) < _CLEAR_LEAD * (now - began)
            if is_due and is_close and self._allowance() < _WORST_GUESS * (now - began):
                yield from self._measure_tiles()
                measured = work_clock() - began
            yield
            checked = work_clock()
        self._engine, self.generation = hashlife, hashlife.generation
        return loss
