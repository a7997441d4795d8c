"""Rule text -> Rule."""

import dataclasses
import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote
from lifeloom.rules import grid, larger, lifelike, lookup, names, rule_file
from lifeloom.rules.b0 import Emulated
from lifeloom.rules.grid import Grid
from lifeloom.rules.history import History
from lifeloom.rules.transition import Colours, Transition, TwoState
from lifeloom.rules.wireworld import WireWorld

_IDLE_BLANKS = re.compile(r"(?<![\d\s])\s+|\s+(?![\d\s])")  # all but those between digits
_FAMILIES = lifelike.parse, larger.parse, lookup.parse_wolfram
_WIREWORLD, _PLANE = WireWorld(), Grid()

_ONLY_IN_GOLLY = re.compile(r"JvN29|Nobili32|Hutton32|.+(Super|Investigator)", re.IGNORECASE)


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """A transition with its grid. `str(rule)` is Golly's canonical spelling.

    A name that is not a spelling is looked for in `definition`, which is the text of a .rule file;
    in `folder`; among the built-in names; and then in LIFELOOM_RULES and the user's data folder.

    >>> str(Rule("23/36:t64"))
    'B36/S23:T64,64'
    """

    transition: Transition
    grid: Grid

    def __init__(
        self,
        text: "str | Rule" = "B3/S23",
        definition: str = "",
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(text, Rule):
            self.__dict__.update(text.__dict__)
            return
        if not isinstance(text, str) or len(text) > limits.RULE_LENGTH:
            raise LifeloomError(f"a rule must be short text such as 'B3/S23', not {quote(text)}")
        name, colon, suffix = _without_blanks(text).partition(":")
        try:
            transition = (
                _embedded(name, definition) or _spelled(name or "B3/S23") or _named(name, folder)
            )
            surface = _fitted(grid.parse(suffix), transition) if colon and transition else _PLANE
        except LifeloomError as error:
            raise LifeloomError(f"invalid rule {quote(text)}: {error}") from None
        if transition is None and _ONLY_IN_GOLLY.fullmatch(name):
            raise LifeloomError(f"unknown rule {quote(text)}: only Golly has it built in")
        if transition is None:
            raise LifeloomError(
                f"unknown rule {quote(text)}: it is not a spelling such as B3/S23, and no .rule "
                "file of that name is beside the pattern or in a folder named by LIFELOOM_RULES"
            )
        self.__dict__.update(transition=transition, grid=surface)

    @classmethod
    def of(cls, transition: Transition, grid: Grid = _PLANE) -> "Rule":
        rule = cls.__new__(cls)
        rule.__dict__.update(transition=transition, grid=grid)
        return rule

    @property
    def states(self) -> int:
        return self.transition.states

    @property
    def colours(self) -> Colours:
        """(red, green, blue) by state, for the states that the rule gives a colour."""
        return self.transition.colours

    def __str__(self) -> str:
        return f"{self.transition.name}{self.grid}"

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Rule, (str(self), self.transition.definition)


@functools.lru_cache(256)
def _without_blanks(text: str) -> str:
    return _IDLE_BLANKS.sub("", text)


@functools.lru_cache(256)
def _spelled(text: str) -> Transition | None:
    if text.lower().endswith("history"):
        plain = text[: -len("history")]
        if base := lifelike.parse(plain) or larger.parse(plain):
            if not isinstance(base, TwoState) or base.reach > 1:
                raise LifeloomError("History needs a two-state rule of range 1")
            return History(base)
    transition = next(filter(None, (parse(text) for parse in _FAMILIES)), None)
    return (
        Emulated(transition)
        if isinstance(transition, TwoState) and transition.fills_empty_space
        else transition
    )


def _built_in(name: str) -> Transition | None:
    name = names.simplified(name)
    plain = name.removesuffix("history")
    if spelling := names.spelling_of(plain):
        return _spelled(spelling + name[len(plain) :])
    return _WIREWORLD if name == "wireworld" else None


def _embedded(name: str, definition: str) -> Transition | None:
    if not (definition and rule_file.name_in(definition) == name):
        return None
    try:
        return rule_file.parse(definition)
    except LifeloomError as error:
        raise LifeloomError(f"counting from its @RULE, {error}") from None


def _named(name: str, folder: str | os.PathLike[str] | None) -> Transition | None:
    beside = rule_file.find(name, [Path(folder)] if folder is not None else [])
    return beside or _built_in(name) or rule_file.find(name, rule_file.standard_folders())


def _fitted(surface: Grid, transition: Transition) -> Grid:
    """Golly's conditions for the grid of a wide neighbourhood."""
    if not larger.is_spelling(transition.name) or surface.is_infinite_plane:
        return surface
    if not surface.is_plain:
        raise LifeloomError(
            "Larger than Life runs only on a torus (T) or a plane (P), with no shift"
        )
    least = 2 * transition.reach
    return dataclasses.replace(
        surface, width=max(surface.width, least), height=max(surface.height, least)
    )
