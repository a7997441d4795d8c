"""The screen saver's mind: it chooses scenes, aims the camera, and knows when a scene is over."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lifeloom import library
from lifeloom.box import Box
from lifeloom.cells import algebra, density
from lifeloom.opening import opened
from lifeloom.pattern import Pattern
from lifeloom.player import Player, pieces, scenes
from lifeloom.rules import Rule

FADE_SECONDS, CAPTION_SECONDS = 1.5, 6.0
SHORTEST_SCENE, LONGEST_SCENE = 16.0, 150.0

_LAG = 60  # generations after which common oscillators, ships and guns all repeat
_MOST_CELLS = 30_000  # more would not be cheap to run
_LEAST_SHOWN_CELLS = 12  # in a library pattern that only repeats
_FRAME_SECONDS = 1 / 30
_SECONDS_BETWEEN_LOOKS = 0.5
_BLOCK_LEVEL = 4  # of the squares in which action is measured
_PULL, _URGENT_PULL = (
    0.2,
    2.0,
)  # of the way to the action in a second, and more at the screen's edge
_STEERING = 2.5  # of the way to the wanted velocity, in a second
_SWAY_PIXELS, _SWAY_SECONDS = 14.0, 37.0  # a second; for a full circle


class Scene(NamedTuple):
    pattern: Pattern
    caption: str
    detail: str = ""
    stillness: float = 0.0  # seconds before it runs


def has_settled(populations: Sequence[int]) -> bool:
    """Whether the population repeats, or climbs as a gun's does. A ship's repeats as it flies."""
    recent = populations[-3 * _LAG :]
    gains = {later - earlier for earlier, later in zip(recent, recent[_LAG:], strict=False)}
    return len(recent) == 3 * _LAG and len(gains) == 1


def action(pattern: Pattern, window: Box) -> tuple[int, int] | None:
    """A cell where much is changing, if anything is; nearer the window's middle is better."""
    changes = pieces.cells_of(pattern ^ pattern.advance(2, threads=1))  # blinkers are not action
    if changes.bounds is None:
        return None
    area = window.grown(max(window.width, window.height))
    shape = (area.height >> _BLOCK_LEVEL) + 1, (area.width >> _BLOCK_LEVEL) + 1
    counts, x, y = density.sample(changes, area.x, area.y, shape, _BLOCK_LEVEL)
    rows, columns = np.nonzero(counts)
    if not rows.size:
        return None
    places = np.column_stack([columns, rows]) + 0.5
    away = (places - np.array(shape[::-1]) / 2) * (1 << _BLOCK_LEVEL) / window[2:]
    weights = counts[rows, columns] ** 2.0 / (1 + (2 * np.hypot(*away.T)) ** 3)
    across, down = np.average(places, 0, weights) * (1 << _BLOCK_LEVEL)
    return x + round(across), y + round(down)


class Director:
    def __init__(
        self,
        player: Player,
        rule: Rule,
        cell_size: int,
        first: Sequence[Scene] = (),
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self._player, self._rule, self._cell_size, self._clock = player, rule, cell_size, clock
        self._random = np.random.default_rng()
        self._scenes = itertools.chain(first, self._programme())
        self._velocity = 0j  # pixels a second, with y as the imaginary part
        self._moved = clock()
        self._cut()

    def _soup(self) -> Scene:
        view, rule = self._player.camera.view, self._rule
        sides = (
            side / self._cell_size * self._random.uniform(0.3, 0.7)
            for side in (view.width, view.height)
        )
        width, height = (min(max(round(side), 16), 240) for side in sides)
        box = rule.grid.frame(Box(-width // 2, -height // 2, width, height))
        share, seed = self._random.uniform(0.25, 0.5), int(self._random.integers(1 << 30))
        cells = pieces.soup(box, rule.transition.planes, share, seed)
        if self._random.random() < 0.5 and rule.grid.is_infinite_plane:
            quarter = algebra.clip(cells, Box(0, 0, box.right, box.bottom))
            half = algebra.union(quarter, algebra.orient(quarter, False, True, False))
            whole = algebra.union(half, algebra.orient(half, False, False, True))
            return Scene(Pattern(whole, rule), "A mirrored soup", str(rule))
        return Scene(Pattern(cells, rule), "A random soup", str(rule))

    def _programme(self) -> Iterator[Scene]:
        def is_worth_showing(entry: library.Entry) -> bool:
            is_slight = entry.population < _LEAST_SHOWN_CELLS and not entry.is_methuselah
            is_lively = entry.kind != "still life" and (entry.kind == "grows" or not is_slight)
            return bool(entry.description) and entry.rule == str(self._rule) and is_lively

        entries = list(filter(is_worth_showing, library.entries()))
        while True:
            for index in self._random.permutation(len(entries) or 1):
                yield self._soup()
                for entry in entries[index : index + 1]:
                    pattern = scenes.centred(opened(entry.document()))
                    yield Scene(pattern, entry.name, entry.description)

    def _cut(self) -> None:
        player, self.scene = self._player, next(self._scenes)
        player.show(self.scene.pattern)
        player.playback.history.forget()
        view, box = player.camera.view, self.scene.pattern.bounds or Box(0, 0, 1, 1)
        # Small patterns are shown larger, and large ones whole.
        view = view.fitted(box, 0.8).sharpened(self._cell_size * (2 if max(box[2:]) < 50 else 1))
        player.camera.place(
            view.panned(*self._random.uniform(-0.1, 0.1, 2) * (view.width, view.height))
        )
        self.caption_place: tuple[float, float] = tuple(self._random.random(2))
        self._began = self._look_due = self._clock()
        self._end, self._target = self._began + LONGEST_SCENE, box.middle

    @property
    def brightness(self) -> float:
        now = self._clock()
        return min(max(min(now - self._began, self._end - now) / FADE_SECONDS, 0), 1)

    @property
    def caption_strength(self) -> float:
        left = self._began + CAPTION_SECONDS - self._clock()
        return min(max(left / FADE_SECONDS, 0), self.brightness)

    def _look(self, now: float) -> None:
        playback, pattern = self._player.playback, self._player.pattern
        self._look_due = now + _SECONDS_BETWEEN_LOOKS
        playback.is_running = now >= self._began + self.scene.stillness
        is_ripe = now > self._began + SHORTEST_SCENE
        is_settled = is_ripe and has_settled([count for _, count in playback.populations])
        if is_settled or not 0 < pattern.population < _MOST_CELLS:
            self._end = min(self._end, max(now, self._began + CAPTION_SECONDS) + FADE_SECONDS)
        else:
            self._target = action(pattern, self._player.camera.view.window) or self._target

    def _drift(self, now: float, seconds: float) -> None:
        camera = self._player.camera
        view = camera.view
        offset = complex(*view.middle(*self._target)) - complex(view.width, view.height) / 2
        offset *= min(1, view.width / (abs(offset) + 1))
        angle = 2 * math.pi * now / _SWAY_SECONDS
        urgency = (2 * abs(offset) / min(view.width, view.height)) ** 2
        wanted = (_PULL + min(_URGENT_PULL * urgency, 1.5)) * offset + _SWAY_PIXELS * complex(
            math.cos(angle), math.sin(angle)
        )
        self._velocity += (wanted - self._velocity) * min(_STEERING * seconds, 1)
        move = -self._velocity * seconds
        camera.place(view.panned(move.real, move.imag))

    def idle_seconds(self) -> float:
        return max(self._moved + _FRAME_SECONDS - self._clock(), 0)

    def work(self) -> None:
        if self.idle_seconds():
            return
        now = self._clock()
        seconds, self._moved = min(now - self._moved, 0.2), now
        if now >= self._end:
            self._cut()
        if now >= self._look_due:
            self._look(now)
        self._drift(now, seconds)
