"""Proves that a pattern is a gun or a puffer.

The proof is an induction. Some core of the pattern, run alone for one period, gives exactly itself
again, perhaps moved, and an output of objects. If nothing in the output, in its endless copies, or
in the rest of the pattern ever comes near the core or anything else, that goes on for ever.
"""

import itertools
from typing import NamedTuple

import numpy as np

from lifeloom.analysis import points, search
from lifeloom.analysis.islands import Island, Surveyor
from lifeloom.analysis.orbit import Orbit, phases
from lifeloom.analysis.tracks import Track, all_stay_apart, copies_stay_apart, stay_apart, tracks_of
from lifeloom.native.jit import Array

_MARGINS = 8, 32, 96, 256  # times the reach
_MOST_PAIRS = 20_000
_MOST_WORK = 1 << 28  # the core's area times its period


class Source(NamedTuple):
    core: Orbit
    output: list[Island]  # of one period


def prove(surveyor: Surveyor, islands: list[Island], later: Array, period: int) -> Source | None:
    """`later` is the pattern a period after the one that `islands` divide."""
    if not (restless := [island.cells for island in islands if not island.orbit]):
        return None
    shape, x, y = points.at_origin(points.in_order(np.concatenate(restless)))
    heart = points.bounds(shape).moved(x, y)
    if heart.area * period > _MOST_WORK or not (found := search.corners(later, shape, False)):
        return None
    dx, dy = min(((left - x, top - y) for left, top in found), key=lambda move: sum(map(abs, move)))
    gaps = [heart.gap(points.bounds(island.cells)) for island in islands]
    for margin in _MARGINS:
        inside = [gap <= margin * surveyor.reach for gap in gaps]
        core = points.in_order(
            np.concatenate([i.cells for i in itertools.compress(islands, inside)])
        )
        if points.bounds(core).area * period > _MOST_WORK:
            break
        others = tracks_of(
            [island for island, is_in in zip(islands, inside, strict=True) if not is_in]
        )
        if (source := _run_alone(surveyor, core, period, dx, dy)) and _is_undisturbed(
            source, others, 2 * surveyor.reach
        ):
            return source
    return None


def _run_alone(surveyor: Surveyor, core: Array, period: int, dx: int, dy: int) -> Source | None:
    cells, starts, recurred = phases(core, surveyor.rule, surveyor.parity, period)
    if recurred or len(starts) != period + 2:
        return None
    again = set(map(tuple, points.moved(core, dx, dy).tolist()))
    result = cells[starts[-2] :]
    is_new = np.array([tuple(cell) not in again for cell in result.tolist()], bool)
    if len(result) - is_new.sum() != len(core):
        return None
    output = surveyor.survey(result[is_new])
    if not output or not all(island.orbit for island in output):
        return None
    return Source(Orbit(cells[: starts[-2]], starts[:-1], dx, dy, surveyor.parity), output)


def _is_undisturbed(source: Source, others: list[Track], distance: int) -> bool:
    core, output = Track(source.core, 0, 0), tracks_of(source.output)
    if len(output) * (len(output) + len(others)) > _MOST_PAIRS:
        return False
    born = [track._replace(start=source.core.period) for track in output]
    return (
        all(stay_apart(core, track, track.start, distance) for track in born + others)
        and all_stay_apart(output, distance)
        and all_stay_apart(others, distance)
        and all(copies_stay_apart(a, b, source.core, 1, distance) for a in born for b in born)
        and all(copies_stay_apart(a, b, source.core, 0, distance) for a in others for b in born)
    )
