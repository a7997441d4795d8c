"""Runs a pattern until its fate can be proved.

Population only suggests when to try a proof, and with what period. A proof is always that cells
return exactly: the whole pattern's, those of islands that never meet, or those of a gun's core.
"""

import bisect
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from lifeloom import engines, limits
from lifeloom.analysis import edges, growth, identity, points
from lifeloom.analysis.identity import Identity
from lifeloom.analysis.islands import USUAL_PERIOD, Island, Surveyor
from lifeloom.analysis.objects import Separator, Tally, tally
from lifeloom.analysis.orbit import single_steps, trace
from lifeloom.analysis.tracks import all_stay_apart, tracks_of
from lifeloom.box import Box
from lifeloom.cells import Cells, algebra
from lifeloom.native.jit import Array
from lifeloom.rules import Rule

USUAL_LIMIT = 100_000  # generations
COMMON_PERIOD = 120  # a multiple of nearly every natural object's
_WATCHED = {1024: 384, 16384: 4096, 65536: 16384}  # at these times, so many generations
_MOST_WATCHED_WORK = 1 << 28  # generations times population
_HIDDEN_PERIOD = 1024  # a glider can circle for this long and leave the population steady
_MOST_BOARD_WORK = 1 << 38  # generations times area
_SEAM_MARGIN = 64
_LARGE = 1 << 18  # cells, past which a pattern that is still growing is given up


def _trend(populations: list[int]) -> tuple[int, float]:
    """The least period over which each changes as it did in the period before, or 0, and the rate.

    The change itself may differ from phase to phase, as more and more oscillators beat together.
    """
    counts = np.array(populations, np.int64)
    lags = np.arange(1, len(counts) // 3 + 1)
    for lag in lags[counts[2 * lags] - 2 * counts[lags] + counts[:1] == 0].tolist():
        changes = counts[lag:] - counts[:-lag]
        if np.array_equal(changes[lag:], changes[:-lag]):
            return lag, float(changes[:lag].mean()) / lag
    return 0, 0.0


class _Inquiry:
    def __init__(self, cells: Cells, rule: Rule, generation: int, limit: int) -> None:
        self.rule, self.first, self.limit = rule, generation, limit
        self.plane = Rule.of(rule.transition)
        self.known = {0: cells}

    def at(self, time: int) -> Cells:
        if time not in self.known:
            earlier = max(known for known in self.known if known < time)
            cells, gap = self.known[earlier], time - earlier
            engine = engines.start(
                "auto", self.rule, cells, self.first + earlier, engines.Budget(), gap
            )
            engine.advance(gap)
            self.known[time] = engine.snapshot()
        return self.known[time]

    def _following(self, time: int) -> Iterator[Cells]:
        return single_steps(self.at(time), self.rule, self.first + time)

    def _first_time(self, holds: Callable[[int], bool], high: int) -> int:
        """When something began that holds at `high` and ever after."""
        return bisect.bisect_left(range(high), True, key=holds)

    def _surveyor(self, time: int, longest: int = USUAL_PERIOD) -> Surveyor:
        return Surveyor(self.plane, self.first + time, longest)

    def _parts(self, shape: Array) -> tuple[Tally, ...]:
        """Of a pattern that repeats, if it is several things that never affect each other."""
        surveyor = self._surveyor(0)
        if points.link(shape, surveyor.reach).max() == 0:
            return ()
        islands = surveyor.survey(shape)
        return tally(Separator(surveyor).objects(islands)) if self._are_final(islands) else ()

    def _remains_on_grid(self, time: int) -> tuple[Tally, ...]:
        surveyor = self._surveyor(time)
        cells, frame = edges.with_margin(
            points.of(self.at(time)), self.rule.grid, _SEAM_MARGIN * surveyor.reach
        )
        found = Separator(surveyor).objects(surveyor.survey(cells))
        objects = [
            each for each in found if each.period and frame.holds(Box(*each.bounds[:2], 1, 1))
        ]
        is_all = sum(each.population for each in objects) == self.at(time).population
        return tally(objects) + (() if is_all else (Tally(1, None, None, "edge", None),))

    def as_periodic(self, longest: int) -> Identity | None:
        """If the pattern itself returns, and any edges make no difference to that."""
        grid, cells = self.rule.grid, points.of(self.at(0))
        shape, x, y = points.at_origin(
            cells if grid.is_infinite_plane else edges.unwrapped(cells, grid)
        )
        orbit = trace(shape, self.plane, self.first & 1, longest)
        if not (orbit and edges.allows_drift(grid, orbit.dx, orbit.dy)):
            return None
        if not grid.is_infinite_plane:
            for time, actual in zip(range(orbit.period + 1), self._following(0), strict=False):
                expected = edges.wrapped(points.moved(orbit.at(time), x, y), grid)
                if not np.array_equal(points.of(actual), expected):
                    return None
        return identity.of_orbit(orbit, self.rule.transition, self._parts(shape))

    def decide(self) -> Identity:
        if not self.at(0).population:
            return Identity("empty", apgcode="xs0_0", period=1, population_range=(0, 0))
        if found := self.as_periodic(USUAL_PERIOD):
            return found
        guess, time = None, 0
        while time < self.limit and self._is_affordable(time):
            time = min(max(2 * time, 64), self.limit)
            if not self.at(time).population:
                return Identity(
                    "dies", generation=self._first_time(lambda t: not self.at(t).population, time)
                )
            if self.at(time).population > limits.ANALYSED_CELLS // 2:
                break
            found = (
                self._on_plane(time) if self.rule.grid.is_infinite_plane else self._on_grid(time)
            )
            if found and (found.proven or guess):  # a second guess ends the search
                return found
            guess = found or guess
        return guess or self._unproven(time)

    def _board_area(self, time: int) -> int:
        """The cells that each generation costs on a bounded grid."""
        grid = self.rule.grid
        return (
            1
            if grid.is_infinite_plane
            else grid.frame(self.at(time).bounds or Box(0, 0, 1, 1)).area
        )

    def _is_affordable(self, time: int) -> bool:
        is_small = self.at(time).population <= max(_LARGE, 2 * self.at(0).population)
        return is_small and time * self._board_area(time) <= _MOST_BOARD_WORK

    def _unproven(self, time: int) -> Identity:
        counts = [self.at(time >> halvings).population for halvings in (3, 2, 1, 0)]
        keeps_growing = all(later > 1.5 * earlier for earlier, later in itertools.pairwise(counts))
        kind = (
            "grows"
            if keeps_growing
            and not self.rule.grid.box
            and (counts[-1] > _LARGE or time >= USUAL_LIMIT)
            else "undecided"
        )
        return Identity(kind, proven=False, generation=time)

    def _on_grid(self, time: int) -> Identity | None:
        """Edges can turn a ship back, so the whole pattern has to return to where it was."""
        stride = 1 + self.rule.transition.alternates
        watched = min(
            max(time // 4, USUAL_PERIOD), (_MOST_BOARD_WORK >> 8) // self._board_area(time)
        )
        later = itertools.islice(self._following(time), stride, watched + stride + 1, stride)
        period = next(
            (stride * n for n, cells in enumerate(later, 1) if algebra.equal(cells, self.at(time))),
            None,
        )
        if period is None:
            return None
        start = self._first_time(lambda t: algebra.equal(self.at(t), self.at(t + period)), time)
        if start == 0 and (
            orbit := trace(points.of(self.at(0)), self.rule, self.first & 1, period)
        ):
            # It is this only because of the edges, so it has no code and no symmetry of its own.
            found = identity.of_orbit(orbit, self.rule.transition, ())
            return dataclasses.replace(found, name=None, apgcode=None, mod=None)
        return Identity(
            "settles", period=period, generation=start, objects=self._remains_on_grid(start)
        )

    def _on_plane(self, time: int) -> Identity | None:
        count = self.at(time).population
        is_steady = all(self.at(time + n * COMMON_PERIOD).population == count for n in (1, 2))
        if is_steady and (found := self._as_settled(time, USUAL_PERIOD)):
            return found
        is_last = time == self.limit or time > USUAL_LIMIT
        watched = min(_WATCHED.get(time, time // 4 * is_last), _MOST_WATCHED_WORK // count)
        populations = (cells.population for cells in self._following(time))
        counts = list(itertools.islice(populations, watched // 3))
        early_period, rate = _trend(counts)
        if rate > 0 and (found := self._as_source(time, early_period)):
            return found
        period, rate = _trend([*counts, *itertools.islice(populations, watched - len(counts))])
        if not period:
            return None
        if rate <= 0:
            return self._as_settled(time, max(4 * period, _HIDDEN_PERIOD)) if rate == 0 else None
        guess = Identity("grows", proven=False, period=period, rate=rate, generation=time)
        return guess if period == early_period else self._as_source(time, period) or guess

    def _as_settled(self, time: int, longest: int) -> Identity | None:
        surveyor, cells = self._surveyor(time, longest), points.of(self.at(time))
        islands = surveyor.survey(cells)
        if longest > USUAL_PERIOD and not self._are_final(islands):
            islands = self._as_one_machine(surveyor, islands)
        if not self._are_final(islands):
            return None
        tracks = tracks_of(islands)

        def is_settled(when: int) -> bool:
            if self.at(when).population != sum(
                t.orbit.populations[(when - time) % t.orbit.period] for t in tracks
            ):
                return False
            expected = points.in_order(np.concatenate([track.at(when - time) for track in tracks]))
            return np.array_equal(points.of(self.at(when)), expected)

        start, period = (
            self._first_time(is_settled, time),
            math.lcm(*(t.orbit.period for t in tracks)),
        )
        if (
            start == 0
            and len({t.orbit.velocity for t in tracks}) == 1
            and (found := self.as_periodic(period))
        ):
            return found
        return Identity(
            "settles",
            period=period,
            generation=start,
            objects=tally(Separator(surveyor).objects(islands)),
        )

    def _are_final(self, islands: list[Island]) -> bool:
        return all(i.orbit for i in islands) and all_stay_apart(
            tracks_of(islands), 2 * self.rule.transition.reach
        )

    def _as_one_machine(self, surveyor: Surveyor, islands: list[Island]) -> list[Island]:
        """A large oscillator or ship has distant parts, with gliders flying between them."""
        whole = surveyor.merged(islands, surveyor.longest)
        resting = [i for i in islands if not i.orbit or not (i.orbit.dx or i.orbit.dy)]
        if whole.orbit or not resting:
            return [whole]
        box = points.bounds(np.concatenate([island.cells for island in resting]))
        escaped = [box.gap(points.bounds(island.cells)) > max(box[2:]) for island in islands]
        kept = [island for island, is_gone in zip(islands, escaped, strict=True) if not is_gone]
        return [surveyor.merged(kept, surveyor.longest), *itertools.compress(islands, escaped)]

    def _as_source(self, time: int, shown_period: int) -> Identity | None:
        surveyor = self._surveyor(time)
        islands = surveyor.survey(points.of(self.at(time)))
        # The population can repeat sooner than the cells do, or, with its output's, later.
        periods = sorted(
            {
                p
                for n in (1, 2, 3, 4, 6)
                for p in (shown_period * n, shown_period / n)
                if p % (1 + self.rule.transition.alternates) == 0
            }
        )
        for period in map(int, periods):
            if source := growth.prove(surveyor, islands, points.of(self.at(time + period)), period):
                core, made = source.core, Separator(surveyor).objects(source.output)
                gain = sum(
                    float(track.orbit.populations.mean()) for track in tracks_of(source.output)
                )
                kind = "puffer" if core.dx or core.dy else "gun"
                return Identity(
                    kind,
                    period=period,
                    displacement=(core.dx, core.dy),
                    speed=identity.speed_of(core.dx, core.dy, core.period),
                    rate=gain / period,
                    objects=tally(made),
                )
        return None


def identify(cells: Cells, rule: Rule, generation: int, limit: int) -> Identity:
    return _Inquiry(cells, rule, generation, limit).decide()
