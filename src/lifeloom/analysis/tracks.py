"""Proves that things which repeat, at different velocities, will never affect each other."""

import functools
import itertools
import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lifeloom.analysis import points
from lifeloom.analysis.islands import Island
from lifeloom.analysis.orbit import Orbit
from lifeloom.box import Box
from lifeloom.native.jit import Array

Motion = tuple[int, int, int]  # dx, dy and period

_MOST_CLOSE_GENERATIONS = 20_000
_MOST_COPIES = 400
_DIRECTIONS = [(x, y) for x, y in itertools.product(range(-3, 4), repeat=2) if math.gcd(x, y) == 1]


class Track(NamedTuple):
    """An orbit whose first phase lies at (x, y) at time `start`."""

    orbit: Orbit
    x: int
    y: int
    start: int = 0

    def at(self, time: int) -> Array:
        return points.moved(self.orbit.at(time - self.start), self.x, self.y)

    def box_at(self, time: int) -> Box:
        """It holds the cells at that time and, moved on at their velocity, at every other."""
        orbit, age = self.orbit, time - self.start
        box = orbit.box.moved(
            self.x + age * orbit.dx // orbit.period, self.y + age * orbit.dy // orbit.period
        )
        return box.grown(1) if orbit.dx or orbit.dy else box


def tracks_of(islands: list[Island]) -> list[Track]:
    return [Track(island.orbit, island.x, island.y) for island in islands if island.orbit]


def _closing(first: Track, second: Track) -> tuple[int, int]:
    """How far the second moves from the first in the product of their periods."""
    a, b = first.orbit, second.orbit
    return b.dx * a.period - a.dx * b.period, b.dy * a.period - a.dy * b.period


def _close_times(first: Track, second: Track, since: int, distance: int) -> range:
    """The times when their boxes are within a distance. If that is for ever, one joint period."""
    a, b = first.box_at(since), second.box_at(since)
    begin, end, span = 0, None, first.orbit.period * second.orbit.period
    for speed, low, high in zip(
        _closing(first, second),
        (a.x - b.right - distance + 1, a.y - b.bottom - distance + 1),
        (a.right - b.x + distance - 1, a.bottom - b.y + distance - 1),
        strict=True,
    ):
        if speed:
            near, far = (low, high) if speed > 0 else (high, low)
            arrives, leaves = -(-near * span // speed), far * span // speed
            begin, end = max(begin, arrives), leaves if end is None else min(end, leaves)
        elif not low <= 0 <= high:
            return range(0)
    if end is None:
        return range(since, since + math.lcm(first.orbit.period, second.orbit.period))
    return range(since + begin, since + end + 1)


def _corners(track: Track, times: range) -> Array:
    """Of its cells at each of these times: the least (x, y) and the greatest."""
    orbit = track.orbit
    laps, phase = divmod(times.start - track.start, orbit.period)
    more_laps, phases = np.divmod(np.arange(phase, phase + len(times)), orbit.period)
    corners = orbit.corners[phases] + more_laps[:, None, None] * (orbit.dx, orbit.dy, 0)
    return points.moved(corners, track.x + laps * orbit.dx, track.y + laps * orbit.dy)[..., :2]


def stay_apart(first: Track, second: Track, since: int, distance: int) -> bool:
    """Whether, from a time on, no cell of one comes within a distance of a cell of the other."""
    times = _close_times(first, second, since, distance)
    if times.stop - times.start > _MOST_CLOSE_GENERATIONS:
        return False
    if not times:
        return True
    a, b = _corners(first, times), _corners(second, times)
    is_near = np.maximum(a[:, 0] - b[:, 1], b[:, 0] - a[:, 1]).max(axis=1) <= distance
    for time in itertools.compress(times, is_near):
        small, large = sorted((first.at(time), second.at(time)), key=len)
        near = points.within(large, points.bounds(small).grown(distance))
        owners = np.arange(2).repeat([len(small), len(near)])
        if len(near) and points.link(np.concatenate([small, near]), distance, owners)[1] == 0:
            return False
    return True


def _motion(orbit: Orbit) -> Motion:
    return orbit.dx, orbit.dy, orbit.period


@functools.lru_cache(64)
def _outward(track: Motion, copied: Motion, source: Motion) -> list[tuple[int, int, int, int]]:
    """The directions along which, seen from a track, later copies start no nearer and none comes
    back; each with the fraction by which one copy leads the last. Only so many can then matter.
    """
    velocity = [Fraction(move, track[2]) for move in track[:2]]
    spacing = [source[axis] - velocity[axis] * source[2] for axis in (0, 1)]
    closing = [Fraction(copied[axis], copied[2]) - velocity[axis] for axis in (0, 1)]
    strides = ((nx, ny, nx * spacing[0] + ny * spacing[1]) for nx, ny in _DIRECTIONS)
    return [
        (nx, ny, stride.numerator, stride.denominator)
        for nx, ny, stride in strides
        if stride >= 0 and nx * closing[0] + ny * closing[1] >= 0
    ]


def copies_stay_apart(
    track: Track, copied: Track, source: Orbit, first: int, distance: int
) -> bool:
    """The same, for the endless copies of a track that a source leaves, one a period."""
    period = source.period
    a, b = track.box_at(copied.start).grown(distance + 1), copied.box_at(copied.start)
    counts = []
    for nx, ny, stride, scale in _outward(
        _motion(track.orbit), _motion(copied.orbit), _motion(source)
    ):
        lead = nx * (a.right - b.x if nx > 0 else a.x - b.right)
        lead += ny * (a.bottom - b.y if ny > 0 else a.y - b.bottom)
        if stride or lead < 0:
            counts.append(lead * scale // stride + 1 if stride else 0)
            if counts[-1] <= first:
                return True
    if not counts or min(counts) > _MOST_COPIES:
        return False
    copies = (
        Track(
            copied.orbit,
            copied.x + n * source.dx,
            copied.y + n * source.dy,
            copied.start + n * period,
        )
        for n in range(first, min(counts))
    )
    return all(stay_apart(track, copy, copy.start, distance) for copy in copies)


def all_stay_apart(tracks: list[Track], distance: int) -> bool:
    """From time 0, for every pair with different velocities."""
    fleets = defaultdict(list)
    for track in tracks:
        fleets[track.orbit.velocity].append(track)
    for ours, theirs in itertools.combinations(sorted(fleets.values(), key=len), 2):
        # Sift in bulk: across their relative motion, and behind it, most pairs can never overlap.
        along = _closing(ours[0], theirs[0])
        boxes = [
            np.array([t.box_at(0).grown(distance) for t in fleet], object)
            for fleet in (ours, theirs)
        ]
        (our_low, our_high), (low, high) = (_extent(b, -along[1], along[0]) for b in boxes)
        our_front, rear = _extent(boxes[0], *along)[1], _extent(boxes[1], *along)[0]
        for number, track in enumerate(ours):
            in_line = (
                (low <= our_high[number]) & (high >= our_low[number]) & (rear <= our_front[number])
            )
            if not all(stay_apart(track, theirs[n], 0, distance) for n in np.flatnonzero(in_line)):
                return False
    return True


def _extent(boxes: Array, nx: int, ny: int) -> tuple[Array, Array]:
    """The least and greatest of nx * x + ny * y over each box."""
    x, y, width, height = boxes.T
    low = nx * x + ny * y + min(nx, 0) * width + min(ny, 0) * height
    high = low + abs(nx) * width + abs(ny) * height
    fits = max(abs(low).max(), abs(high).max()) < 1 << 62
    return (low.astype(np.int64), high.astype(np.int64)) if fits else (low, high)
