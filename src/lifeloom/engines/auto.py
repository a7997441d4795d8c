"""Runs the infinite plane on tiles or HashLife, whichever is faster now.

What tiles cost is easy to measure: so many seconds a generation. What HashLife will cost is not,
since it gets faster as it learns. So HashLife is given trials, and is judged by its loss: the time
that it has taken beyond what tiles would have needed for the same generations. It may lose a small
share of the time that tiles would still need. For a long run that is ample, and for a short one
it is harmless.
"""

from lifeloom.cells import Cells, Tree
from lifeloom.cells.forest import Work
from lifeloom.engines.base import Engine
from lifeloom.engines.hashlife import HashLife
from lifeloom.engines.tiles import Tiles
from lifeloom.errors import LifeloomError
from lifeloom.kernels.leaf import leaf_kernel
from lifeloom.kernels.tile import tile_kernels
from lifeloom.native.jit import work_clock
from lifeloom.rules import Rule

SHORT_RUN = 16  # generations that do not repay laying out tiles
_TRIAL_SHARE = 0.05
_SECONDS_BETWEEN_TRIALS = 10  # for each second that the last one lost
_FAR = 1 << 200  # generations past this count as this, so that estimates fit a float

# First guesses, until there are measurements.
_SECONDS_A_LEAF_GATE = 0.4e-9
_SECONDS_A_SWITCH, _SECONDS_A_LEAF_SWITCHED = 4e-4, 4e-7


def _leaf_count(cells: Cells) -> int:
    return cells.leaf_count if isinstance(cells, Tree) else len(cells.mosaic().places)


class Auto(Engine):
    name = "auto"

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        return HashLife.objection(rule)

    def load(self, cells: Cells) -> None:
        self._cells = cells
        self._engine: Engine | None = None
        self._leaf_seconds = 0.0  # of tiles, for a generation

    def snapshot(self) -> Cells:
        return self._engine.snapshot() if self._engine else self._cells

    @property
    def working_name(self) -> str:
        return self._engine.name if self._engine else HashLife.name

    def _start(self, kind: type[Engine]) -> Engine:
        if isinstance(self._engine, kind):
            return self._engine
        return kind(self.rule, self.snapshot(), self.generation, self.budget)

    def run(self, generations: int) -> Work[None]:
        self._target = self.generation + generations
        if generations <= SHORT_RUN or Tiles.objection(self.rule):
            self._engine = self._engine or self._start(HashLife)
            yield from self.follow(self._engine, generations)
            return
        # A pause to compile a kernel would spoil the measurements.
        leaf_kernel(self.rule.transition), tile_kernels(self.rule.transition)
        self._leaf_seconds = self._leaf_seconds or _SECONDS_A_LEAF_GATE * self.rule.transition.cost
        self._survey(cells := self.snapshot())
        is_small = self._tiles_seconds(generations) < _SECONDS_A_SWITCH / 4
        wants_hashlife, loss = isinstance(cells, Tree) or is_small or self._is_worth_a_trial(), 0.0
        while self.generation < self._target:
            if wants_hashlife:
                loss = yield from self._on_hashlife()
            else:
                yield from self._on_tiles(loss)
            wants_hashlife = not wants_hashlife

    def _survey(self, cells: Cells) -> None:
        self._leaves = max(_leaf_count(cells), 1)

    def _tiles_seconds(self, generations: int) -> float:
        return min(generations, _FAR) * self._leaves * self._leaf_seconds

    def _switch_seconds(self) -> float:
        return _SECONDS_A_SWITCH + self._leaves * _SECONDS_A_LEAF_SWITCHED

    def _allowance(self) -> float:
        return _TRIAL_SHARE * self._tiles_seconds(self._target - self.generation)

    def _is_worth_a_trial(self) -> bool:
        return self._allowance() > 3 * self._switch_seconds()

    def _timed(self, tiles: Engine, generations: int) -> Work[None]:
        """Run tiles, keeping the measure of their cost up to date."""
        before, started = tiles.generation, work_clock()
        for _ in tiles.run(generations):
            if tiles.generation > before:
                seconds = work_clock() - started
                self._leaf_seconds = seconds / min(tiles.generation - before, _FAR) / self._leaves
            yield
            before, started = tiles.generation, work_clock()

    def _rule_out_tiles(self) -> None:
        self._leaf_seconds = float("inf")

    def _on_tiles(self, last_loss: float) -> Work[None]:
        """Run tiles until they finish or HashLife is due another trial."""
        try:
            self._engine = tiles = self._start(Tiles)
            due, first = work_clock() + _SECONDS_BETWEEN_TRIALS * last_loss, self.generation
            for _ in self._timed(tiles, self._target - self.generation):
                self.generation = tiles.generation
                yield
                is_due = work_clock() > due or self._allowance() > 4 * last_loss
                if is_due and self.generation > first + SHORT_RUN and self._is_worth_a_trial():
                    return
        except LifeloomError:  # too large, or too spread out
            self._rule_out_tiles()

    def _measure_tiles(self) -> Work[None]:
        try:
            yield from self._timed(
                Tiles(self.rule, self.snapshot(), self.generation, self.budget), 4 * SHORT_RUN
            )
        except LifeloomError:
            self._rule_out_tiles()

    def _on_hashlife(self) -> Work[float]:
        """Run HashLife until it finishes or has lost too much. Returns the seconds lost."""
        began = checked = work_clock()
        hashlife = self._start(HashLife)
        assert isinstance(hashlife, HashLife)
        loss, measured = 0.0, 0.0
        for _ in hashlife.run(self._target - self.generation):
            now = work_clock()
            loss += now - checked
            if gained := hashlife.generation - self.generation:
                self._engine, self.generation = hashlife, hashlife.generation
                self._survey(hashlife.snapshot())
                loss = max(loss - self._tiles_seconds(gained), 0)
            if (
                loss
                > self._allowance() + self._tiles_seconds(hashlife.stride) + self._switch_seconds()
            ):
                return loss
            if gained and now - began > max(4 * measured, 100 * self._switch_seconds()):
                yield from self._measure_tiles()
                measured = work_clock() - began
            yield
            checked = work_clock()
        self._engine, self.generation = hashlife, hashlife.generation
        return loss
