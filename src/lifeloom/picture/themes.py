"""The colours of cells. A frame holds a shade for each, and a theme gives each shade a colour.

Shade 0 is empty space. Zoomed out, the others rise with density. Close up they are states, unless
the theme remembers: then the low shades are a trail that fades, and the rest are live cells.
"""

import colorsys
import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lifeloom.errors import LifeloomError, quote
from lifeloom.native.jit import Array
from lifeloom.rules import Transition

THEMES = {
    "trails": "Trails",
    "age": "Age",
    "random": "Random colours",
    "classic": "Classic",
    "states": "States",
}
NEWBORN = 48  # the first live shade of a theme that remembers
CURSOR = "#2f81ff"

_TRAILS = {
    True: ["#0c0e18", "#16173a", "#1f2668", "#1c4796", "#1670b8"],
    False: ["#f9f8f6", "#efebf8", "#dedffa", "#c4d6fa", "#a3cdf6"],
}
_AGES = {
    True: ["#fff3b0", "#ffc14d", "#ff7a59", "#e84a8a", "#a855f7", "#6d7cff"],
    False: ["#e59500", "#ee6c1a", "#dc3558", "#a62a9b", "#6036c4", "#233a9e"],
}
_DENSITIES = {
    True: ["#2a4a9a", "#1f8fd0", "#6fd8f0", "#f0fdff"],
    False: ["#9db9ea", "#4a84d8", "#22489c", "#101a38"],
}


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def _gradient(stops: Sequence[str], places: Array) -> Array:
    """The colours at places from 0 to 1."""
    channels = np.array([rgb(stop) for stop in stops]).T
    evenly = np.linspace(0, 1, len(stops))
    return np.column_stack([np.interp(places, evenly, channel) for channel in channels]).round()


def _ramp(stops: Sequence[str], count: int) -> Array:
    return _gradient(stops, np.linspace(0, 1, count))


def _hues(count: int, is_dark: bool) -> Array:
    saturation, value = (0.62, 255) if is_dark else (0.8, 205)
    return np.array([colorsys.hsv_to_rgb(n / count, saturation, value) for n in range(count)])


@dataclass(frozen=True)
class Theme:
    name: str = "classic"
    prefers_dark: bool = True

    def __post_init__(self) -> None:
        if self.name not in THEMES:
            raise LifeloomError(
                f"there is no theme {quote(self.name)}; choose from {', '.join(THEMES)}"
            )

    @property
    def remembers(self) -> bool:
        return self.name in ("trails", "age", "random")

    @functools.lru_cache(64)  # noqa: B019 (themes are few and small)
    def palette(self, transition: Transition, is_zoomed_out: bool) -> bytes:
        """Red, green and blue for each of 256 shades."""
        own = transition.colours if self.name == "states" else {}
        is_dark = self.prefers_dark or self.name == "classic" or bool(own)
        colours = np.empty((256, 3), np.uint8)
        colours[0] = (
            (0, 0, 0) if self.name == "classic" else rgb("#0b0d14" if is_dark else "#faf9f6")
        )
        colours[1:] = rgb(_DENSITIES[is_dark][-1])
        if self.name == "classic":
            count = 255 if is_zoomed_out else transition.states - 1
            greys = ["#484848", "#ffffff"][:: 1 if is_zoomed_out else -1]
            colours[1 : count + 1] = _ramp(greys, count)
        elif is_zoomed_out and self.name == "random":
            colours[1:] = _hues(255, is_dark)
        elif is_zoomed_out:
            colours[1:] = _ramp(
                _AGES[is_dark][::-1] if self.name == "age" else _DENSITIES[is_dark], 255
            )
        elif self.name == "trails":
            colours[1:NEWBORN] = _gradient(_TRAILS[is_dark], np.linspace(0, 1, NEWBORN - 1) ** 2)
        elif self.remembers:
            ages = np.log1p(np.arange(256 - NEWBORN)) / np.log(256 - NEWBORN)
            is_age = self.name == "age"
            colours[1:NEWBORN] = colours[0]
            colours[NEWBORN:] = (
                _gradient(_AGES[is_dark], ages) if is_age else _hues(len(ages), is_dark)
            )
        else:
            colours[2 : transition.states] = _ramp(_AGES[is_dark][1:], transition.states - 2)
            for state, colour in own.items():
                colours[state] = colour
        return colours.tobytes()
