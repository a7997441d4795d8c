"""Cells -> frames. Ages and trails are remembered here, for the cells in view alone."""

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import Cells, bitmap, density
from lifeloom.native.instructions import shift_right
from lifeloom.native.jit import Array, compiled, wide
from lifeloom.picture.frame import Frame, Layer
from lifeloom.picture.themes import NEWBORN, Theme
from lifeloom.picture.view import View
from lifeloom.rules import Rule

_LEVELS = 1 << 12  # of density, before they are spread over the shades
_SHADE_OF_LEVEL = np.ceil(255 * np.linspace(0, 1, _LEVELS) ** 0.5).astype(np.uint8)
_EXPOSURE_INERTIA = 0.9
_GENTLE_LEVELS = 2  # up to blocks of this level, a full one is the brightest


@compiled
def _remember(shades: Array, states: Array, steps: int, ageing: int) -> None:
    """Bring shades up to date with states, `steps` (0 or 1) frames later."""
    for cell in range(shades.size):
        shade = wide(shades[cell])
        alive = min(shade + ageing * steps, 255) if shade >= NEWBORN else NEWBORN
        dead = (NEWBORN - 1) * steps if shade >= NEWBORN else max(shade - steps, 0)
        shades[cell] = alive if states[cell] else dead


@compiled
def _colour_newborns(shades: Array, seed: int) -> None:
    for cell in range(shades.size):
        if shades[cell] == NEWBORN:
            mixed = (seed + cell) * 0x2545F4914F6CDD1D
            mixed = (mixed ^ shift_right(mixed, 29)) * 0x5851F42D4C957F2D
            shades[cell] = NEWBORN + 1 + (shift_right(mixed, 40) * (255 - NEWBORN) >> 24)


@compiled
def _shade(shades: Array, counts: Array, scale: float, shade_of_level: Array) -> None:
    for block in range(counts.size):
        level = min(int(counts[block] * scale), _LEVELS - 2) + (counts[block] != 0)
        shades[block] = shade_of_level[level]


def sample(cells: Cells, view: View, window: Box) -> tuple[Array, int, int]:
    """The states in a window or, zoomed out, its blocks' populations; and where they start."""
    if not (level := view.block_level):
        return bitmap.to_array(cells, window), window.x, window.y
    shape = (window.height >> level) + 2, (window.width >> level) + 2
    return density.sample(cells, window.x, window.y, shape, level)


class Painter:
    def __init__(self, theme: Theme, period: int | None = None) -> None:
        """With a period, random colours repeat after so many generations."""
        self.theme, self._period = theme, period
        self.forget()

    def forget(self) -> None:
        """The next cells do not follow from the last."""
        self._shades, self._window = np.zeros((0, 0), np.uint8), Box(0, 0, 0, 0)
        self._generation: int | None = None
        self._exposure = 0, 0.0  # a level of block, and the population that is drawn brightest

    def wipe_trails(self) -> None:
        self._shades = self._shades * (self._shades >= NEWBORN)
        self._generation = None

    def paint(self, cells: Cells, rule: Rule, generation: int, view: View) -> Frame:
        if self._generation is not None and generation < self._generation:
            self.forget()
        window = view.window
        if not rule.grid.is_infinite_plane:
            inside = rule.grid.inside(window)
            window = inside if inside.area else Box(window.x, window.y, 0, 0)
        shades, x, y = sample(cells, view, window)
        if view.block_level:
            shades, self._window = self._by_density(shades, view.block_level), Box(0, 0, 0, 0)
        elif self.theme.remembers:
            shades = self._by_memory(shades, window, generation)
        self._generation = generation
        palette = self.theme.palette(rule.transition, view.block_level > 0)
        frame = Frame(view, x, y, palette, {"cells": Layer(shades).trimmed()})
        if not rule.grid.is_infinite_plane:
            frame.boxes["board"] = frame.rectangle(rule.grid.frame(view.window))
        return frame

    def _by_density(self, counts: Array, level: int) -> Array:
        """Far out every block is nearly empty, so shades are relative to the fullest in view."""
        fullest = 4**level * 3 / 4 if level <= _GENTLE_LEVELS else float(counts.max(initial=1))
        if self._exposure[0] == level:
            fullest += _EXPOSURE_INERTIA * (min(self._exposure[1], 2 * fullest) - fullest)
        self._exposure = level, fullest
        shades = np.empty(counts.shape, np.uint8)
        _shade(shades.ravel(), counts.ravel(), _LEVELS / fullest, _SHADE_OF_LEVEL)
        return shades

    def _by_memory(self, states: Array, window: Box, generation: int) -> Array:
        is_random = self.theme.name == "random"
        # Cells that come into view are taken to be old: most are.
        shades = np.minimum(states, 1) * np.uint8(0 if is_random else 255)
        if (both := window.overlap(self._window)).area:
            new, old = (both.moved(-box.x, -box.y) for box in (window, self._window))
            kept = self._shades[old.y : old.bottom, old.x : old.right]
            shades[new.y : new.bottom, new.x : new.right] = kept
        steps = int(self._generation not in (None, generation))
        _remember(shades.ravel(), states.ravel(), steps, int(not is_random))
        if is_random:
            _colour_newborns(
                shades.ravel(), hash((generation % self._period if self._period else generation, 0))
            )
        self._shades, self._window = shades, window
        return shades
