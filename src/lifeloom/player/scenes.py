"""Patterns put together from the library, for the first screen and the tour."""

import functools
import operator

from lifeloom import library
from lifeloom.opening import opened
from lifeloom.pattern import Pattern


def named(name: str) -> Pattern:
    """From the library, whatever files there are."""
    entry = library.lookup(name)
    assert entry
    return opened(entry.document())


def centred(pattern: Pattern, x: int = 0, y: int = 0) -> Pattern:
    box = pattern.bounds
    assert box
    return pattern.translate(x - box.middle[0], y - box.middle[1])


def together(name: str, *parts: Pattern, about: str = "") -> Pattern:
    cells = functools.reduce(operator.or_, parts).cells()
    return Pattern.from_cells(cells).with_notes(name=name, comments=about)


def gate(has_input: bool) -> Pattern:
    """Two guns whose gliders cancel, or the left one alone."""
    gun = named("Gosper glider gun")
    return together("NOT gate", gun, *[gun.flip().translate(84, 1)] * has_input)


def showcase() -> Pattern:
    gun = named("Gosper glider gun")
    pair = (gun | gun.flip().translate(124, 1)).advance(330).translate(-62, -52)
    return together(
        "The loom",
        pair,
        pair.rotate(2),
        *(centred(named("pulsar"), 0, y) for y in (-38, 38)),
        *(centred(named("Kok's galaxy"), x, 0) for x in (-44, 44)),
        about="Four glider guns, whose streams meet and cancel, around four oscillators.",
    )
