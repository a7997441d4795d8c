"""What `identify` finds, and how it is put in words."""

import math
from dataclasses import dataclass

import numpy as np

from lifeloom import library
from lifeloom.analysis import apgcode, points
from lifeloom.analysis.objects import Tally, kind_of
from lifeloom.analysis.orbit import Orbit
from lifeloom.analysis.symmetry import symmetries
from lifeloom.rules import Transition

_LONGEST_SHOWN_CODE = 30
_IRREGULAR_PLURALS = {"loaf": "loaves", "still life": "still lifes"}


@dataclass(frozen=True)
class Identity:
    """A pattern's fate. Fields that do not apply to its kind are None.

    `kind` is "empty", "still life", "oscillator", "spaceship", "dies", "settles", "gun", "puffer",
    "grows" or "undecided". `generation` counts from the pattern as it was given.
    """

    kind: str
    proven: bool = True
    name: str | None = None
    apgcode: str | None = None
    period: int | None = None
    mod: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    heat: float | None = None
    volatility: float | None = None
    rotor: int | None = None
    stator: int | None = None
    population_range: tuple[int, int] | None = None
    generation: int | None = None  # at which it dies or settles, or up to which it was run
    rate: float | None = None  # of growth, in cells a generation
    objects: tuple[Tally, ...] = ()  # that it leaves, is made of, or makes in each period

    def __str__(self) -> str:
        text = self._summary()
        return f"{self.name}: {text}" if self.name else text[0].upper() + text[1:]

    def _summary(self) -> str:
        objects, every = in_words(self.objects), _count(self.period or 0, "generation")
        parts = f" It is made of {objects}." if objects else ""
        match self.kind:
            case "empty":
                return "empty. There are no cells."
            case "still life":
                return f"a still life. It never changes.{parts}"
            case "oscillator":
                return f"an oscillator. It repeats every {every}.{parts}"
            case "spaceship":
                move = _direction(self.displacement)
                return f"a spaceship, {self.speed}. Every {every} it moves {move}.{parts}"
            case "dies":
                return f"it dies out completely at generation {self.generation:,}."
            case "settles":
                return f"it settles at generation {self.generation:,}, leaving {objects}."
            case "gun":
                return f"a gun. It grows without end, firing {objects} every {every}."
            case "puffer":
                trail = f"leaving {objects} behind every {every}"
                return f"a puffer, {self.speed}. It grows without end, {trail}."
            case "grows":
                pace = f", by {self.rate:.4g} cells a generation" if self.rate else ""
                pace += f", in cycles of {self.period:,}" if self.period else ""
                return f"it seems to grow without end{pace}. This is a guess from its population."
        return f"undecided after {self.generation:,} generation{'s' * (self.generation != 1)}."


def _count(number: int, noun: str) -> str:
    if number == 1:
        return noun
    plural = noun + ("es" if noun.endswith(("s", "x", "sh", "ch")) else "s")
    return f"{number:,} {_IRREGULAR_PLURALS.get(noun, plural)}"


def _phrase(each: Tally) -> str:
    if each.kind == "edge":
        return "some cells that depend on the grid's edges"
    noun = each.name or each.kind
    article = ("an " if noun[0].lower() in "aeiou" else "a ") * (each.count == 1)
    phrase = article + _count(each.count, noun)
    if each.name:
        return phrase
    period = f" of period {each.period:,}" if each.kind != "still life" else ""
    return phrase + period + f" ({each.apgcode})" * (len(each.apgcode or "") <= _LONGEST_SHOWN_CODE)


def in_words(tallies: tuple[Tally, ...]) -> str:
    """Such as "8 blocks, a boat and an oscillator of period 2 (xp2_31ago)"."""
    phrases = list(map(_phrase, tallies))
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _direction(displacement: tuple[int, int] | None) -> str:
    moves = zip(displacement or (), (("left", "right"), ("up", "down")), strict=False)
    return " and ".join(
        f"{abs(n)} cell{'s' * (abs(n) > 1)} {ways[n > 0]}" for n, ways in moves if n
    )


def speed_of(dx: int, dy: int, period: int) -> str | None:
    common = math.gcd(dx, dy, period)
    less, more = sorted((abs(dx) // common, abs(dy) // common))
    per = f"c/{period // common}".removesuffix("/1")
    if 0 < less < more:
        return f"({more},{less}){per}"
    return (
        f"{more if more > 1 else ''}{per} {'diagonal' if less else 'orthogonal'}" if more else None
    )


def _mod(orbit: Orbit, transition: Transition) -> int:
    first, period = orbit.at(0), orbit.period
    # Turning it a whole number of times, at most six, must give it back.
    for mod in (period // turns for turns in (6, 4, 3, 2) if period % turns == 0):
        if orbit.populations[mod] == len(first) and not mod & transition.alternates:
            later = points.at_origin(orbit.at(mod))[0]
            if points.is_among(later, points.turned(first, symmetries(transition))):
                return mod
    return period


def of_orbit(orbit: Orbit, transition: Transition, parts: tuple[Tally, ...]) -> Identity:
    # Line up each cell's lives in time, with the first phase once more at the end.
    cells = np.concatenate([orbit.points, orbit.at(orbit.period)])
    times = np.concatenate([orbit.times, np.full(orbit.starts[1], orbit.period)])
    places = points.keys(cells, 1)
    order = np.argsort(places, kind="stable")
    is_same_cell = np.diff(places[order]) == 0
    stays = is_same_cell & (np.diff(times[order]) == 1)
    unchanged = stays & (np.diff(cells[order, 2]) == 0)
    heat = (2 * len(orbit.points) - int(stays.sum()) - int(unchanged.sum())) / orbit.period
    rotor = stator = volatility = None
    if not (orbit.dx or orbit.dy):
        steady = np.bincount(np.cumsum(~is_same_cell), unchanged)
        stator = int((steady == orbit.period).sum())
        rotor = len(places) - int(is_same_cell.sum()) - stator
        volatility = rotor / (rotor + stator)
    code = apgcode.encode(orbit, transition)
    return Identity(
        kind_of(orbit),
        name=library.name_of(code, transition),
        apgcode=code,
        period=orbit.period,
        mod=_mod(orbit, transition),
        displacement=(orbit.dx, orbit.dy),
        speed=speed_of(orbit.dx, orbit.dy, orbit.period),
        heat=heat,
        volatility=volatility,
        rotor=rotor,
        stator=stator,
        population_range=(int(orbit.populations.min()), int(orbit.populations.max())),
        objects=parts if sum(part.count for part in parts) > 1 else (),
    )
