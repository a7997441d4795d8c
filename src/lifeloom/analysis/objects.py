"""Splits islands into objects, and names them.

As in apgsearch, what merely lies close is split, and what touches or depends is not.
"""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lifeloom import library
from lifeloom.analysis import apgcode, points
from lifeloom.analysis.islands import Island, Surveyor
from lifeloom.analysis.orbit import Orbit, phases
from lifeloom.box import Box
from lifeloom.native.jit import Array

_MOST_PIECES = 64  # an island of more that depend on each other is left whole
_PASSING_CELLS, _PASSING_GENERATIONS = 200, 16


@dataclass(frozen=True)
class Object:
    """A still life, oscillator or spaceship where it lies, or some cells that are still active."""

    kind: str
    bounds: Box
    apgcode: str | None
    name: str | None
    period: int | None
    displacement: tuple[int, int] | None
    _shape: Array = field(repr=False, compare=False)

    @property
    def population(self) -> int:
        return len(self._shape)

    def cells(self) -> dict[tuple[int, int], int]:
        return {
            (self.bounds.x + x, self.bounds.y + y): state for x, y, state in self._shape.tolist()
        }


@dataclass(frozen=True)
class Tally:
    """How many there are of one kind of object."""

    count: int
    apgcode: str | None
    name: str | None
    kind: str  # an object's, or "edge" for whatever only a grid's edges keep as it is
    period: int | None


def kind_of(orbit: Orbit) -> str:
    return (
        "spaceship" if orbit.dx or orbit.dy else "oscillator" if orbit.period > 1 else "still life"
    )


def tally(objects: Iterable[Object]) -> tuple[Tally, ...]:
    """The commonest first."""
    counts = Counter((each.apgcode, each.name, each.kind, each.period) for each in objects)
    tallies = (Tally(count, *key) for key, count in counts.items())
    return tuple(sorted(tallies, key=lambda t: (-t.count, t.name or "~", t.apgcode or "")))


class Separator:
    """Remembers how each orbit splits."""

    def __init__(self, surveyor: Surveyor) -> None:
        self.surveyor = surveyor
        self._objects: dict[Orbit, list[Object]] = {}

    def objects(self, islands: Iterable[Island], x: int = 0, y: int = 0) -> list[Object]:
        """In reading order. The islands' (0, 0) is at (x, y)."""
        found = []
        for island in itertools.chain.from_iterable(map(self._passing, islands)):
            if island.orbit and island.orbit not in self._objects:
                self._objects[island.orbit] = [self._describe(p) for p in self._split(island.orbit)]
            for each in (
                self._objects[island.orbit]
                if island.orbit
                else [self._describe(island._replace(x=0, y=0))]
            ):
                box = each.bounds.moved(x + island.x, y + island.y)
                found.append(
                    Object(
                        each.kind,
                        box,
                        each.apgcode,
                        each.name,
                        each.period,
                        each.displacement,
                        each._shape,
                    )
                )
        return sorted(found, key=lambda each: (each.bounds.y, each.bounds.x))

    def _passing(self, island: Island) -> list[Island]:
        """The parts of an active island, if it is only a ship passing close to something."""
        surveyor = self.surveyor
        if island.orbit or len(island.shape) > _PASSING_CELLS:
            return [island]
        parts, expected = [], []
        for group in points.groups(points.link(island.shape, surveyor.reach)):
            parts.append(part := surveyor.island(island.shape[group]))
            if not part.orbit:
                return [island]
            expected.append(points.moved(part.orbit.at(_PASSING_GENERATIONS), part.x, part.y))
        cells, starts, _ = phases(
            island.shape, surveyor.rule, surveyor.parity, _PASSING_GENERATIONS
        )
        if not np.array_equal(cells[starts[-2] :], points.in_order(np.concatenate(expected))):
            return [island]
        return [part._replace(x=island.x + part.x, y=island.y + part.y) for part in parts]

    def _describe(self, island: Island) -> Object:
        box = points.bounds(island.shape).moved(island.x, island.y)
        if not (orbit := island.orbit):
            return Object("active", box, None, None, None, None, island.shape)
        transition = self.surveyor.rule.transition
        code = apgcode.encode(orbit, transition)
        return Object(
            kind_of(orbit),
            box,
            code,
            library.name_of(code, transition),
            orbit.period,
            (orbit.dx, orbit.dy),
            island.shape,
        )

    def _split(self, whole: Orbit) -> list[Island]:
        shape, reach = whole.at(0), self.surveyor.reach
        # A stationary piece is what touches over a whole period; a moving one, what touches now.
        area = shape if whole.dx or whole.dy else np.concatenate([shape, whole.envelope])
        pieces = [shape[group] for group in points.groups(points.link(area, reach)[: len(shape)])]
        entire = Island(0, 0, shape, whole)
        if len(pieces) == 1:
            return [entire]
        history = _history(whole, 0, 0, whole.period)

        def alone(group: list[int]) -> Island | None:
            """These pieces as an island, if they do alone just what they do among the others."""
            cells = points.in_order(np.concatenate([pieces[n] for n in group]))
            island = self.surveyor.island(cells, whole.period)
            if (
                not (orbit := island.orbit)
                or whole.period % orbit.period
                or orbit.velocity != whole.velocity
            ):
                return None
            return island if _history(orbit, island.x, island.y, whole.period) <= history else None

        groups: dict[tuple[int, ...], Island | None] = {
            (n,): alone([n]) for n in range(len(pieces))
        }
        if list(groups.values()).count(None) > _MOST_PIECES:
            return [entire]
        boxes = [points.bounds(piece) for piece in pieces]
        while (
            needy := next((group for group, island in groups.items() if not island), None)
        ) is not None:
            gaps = {
                other: min(boxes[a].gap(boxes[b]) for a in needy for b in other)
                for other in groups
                if other != needy
            }
            if not gaps:
                return [entire]
            nearest = [
                other for other, gap in gaps.items() if gap <= max(min(gaps.values()), 2 * reach)
            ]
            # One neighbour if one is enough; else those in need too; else them all.
            also_needy = [other for other in nearest if not groups[other]]
            choices = [[other] for other in nearest if alone([*needy, *other])]
            helpers = choices[0] if choices else also_needy or nearest
            for group in needy, *helpers:
                del groups[group]
            joined = tuple(n for group in (needy, *helpers) for n in group)
            groups[joined] = alone(list(joined))
        parts = [island for island in groups.values() if island]
        size = sum(len(p.orbit.points) * (whole.period // p.orbit.period) for p in parts if p.orbit)
        return parts if size == len(whole.points) else [entire]


def _history(orbit: Orbit, x: int, y: int, generations: int) -> set[bytes]:
    """Each (x, y, state, time) that an orbit passes through."""
    laps = np.arange(generations // orbit.period)[:, None, None]
    cells = np.column_stack([orbit.points, orbit.times]) + np.array([x, y, 0, 0])
    return set((cells + laps * (orbit.dx, orbit.dy, 0, orbit.period)).view("V32").ravel().tolist())
