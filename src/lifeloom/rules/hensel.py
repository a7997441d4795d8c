"""Hensel's notation, in which letters after a count choose among the neighbours' arrangements."""

import functools
import re

from lifeloom.errors import LifeloomError
from lifeloom.rules.transition import MOORE

Shape = tuple[int, str]  # a count, and a letter or ""

_COMPASS = dict(zip(("NW", "N", "NE", "W", "E", "SW", "S", "SE"), MOORE, strict=True))

# One arrangement for each letter. For 5, 6 and 7 neighbours, these are the dead ones.
_EXAMPLES = {
    "c": ("NE", "NE SE", "NE SE SW", "NE SE SW NW"),
    "e": ("N", "N E", "N E S", "N E S W"),
    "a": ("N NE", "N NE E", "N NE E SE"),
    "i": ("N S", "N NE NW", "N NE SE S"),
    "k": ("N SE", "N E SW", "N NE SE W"),
    "n": ("NE SW", "N NE SE", "N NE SE NW"),
    "j": ("N NE W", "N NE S W"),
    "q": ("N NE SW", "N NE E SW"),
    "r": ("N NE S", "N NE E S"),
    "y": ("N SE SW", "N NE SE SW"),
    "t": ("N NE S NW",),
    "w": ("N NE SW W",),
    "z": ("N NE S SW",),
}
LETTERS = "".join(sorted(_EXAMPLES))


@functools.cache
def shapes() -> dict[tuple[int, ...], Shape]:
    """The shape of each of the 256 arrangements of the Moore neighbours."""
    found: dict[tuple[int, ...], Shape] = {(0,) * 8: (0, ""), (1,) * 8: (8, "")}
    for letter, examples in _EXAMPLES.items():
        for example in examples:
            cells = {_COMPASS[point] for point in example.split()}
            for turn in range(8):
                cells = {(-x, y) if turn == 4 else (-y, x) for x, y in cells}
                found[tuple(int(cell in cells) for cell in MOORE)] = len(cells), letter
                if len(cells) < 4:
                    found[tuple(int(cell not in cells) for cell in MOORE)] = 8 - len(cells), letter
    return found


@functools.cache
def _letters(count: int) -> frozenset[str]:
    return frozenset(letter for n, letter in shapes().values() if n == count)


def parse(text: str) -> set[Shape]:
    """The shapes in a list such as 2-a3ce4, whose counts have been checked."""
    if not re.fullmatch(r"(\d(-?[a-z]+)?)*", text):
        raise LifeloomError("letters, and any - before them, must follow a count")
    chosen = set()
    for digit, minus, letters in re.findall(r"(\d)(-?)([a-z]*)", text):
        possible = _letters(int(digit))
        for letter in sorted(set(letters) - possible):
            raise LifeloomError(f"letter {letter} is not valid after {digit}")
        kept = possible - set(letters) if minus or not letters else letters
        chosen |= {(int(digit), letter) for letter in kept}
    return chosen


def spell(chosen: set[Shape]) -> str:
    text = ""
    for count in sorted({count for count, _ in chosen}):
        kept = {letter for n, letter in chosen if n == count}
        left = _letters(count) - kept
        text += str(count) + min(
            "".join(sorted(kept)), "-" + "".join(sorted(left)), key=len
        ) * bool(left)
    return text
