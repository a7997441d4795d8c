"""Rule text -> Rule."""

import functools
from dataclasses import dataclass

from lifeloom.errors import LifeloomError, quote
from lifeloom.rules import grid, totalistic
from lifeloom.rules.grid import Grid
from lifeloom.rules.transition import Transition


@dataclass(frozen=True, init=False, repr=False)
class Rule:
    """A transition with its grid. `str(rule)` is Golly's canonical spelling.

    >>> str(Rule("23/36:t64"))
    'B36/S23:T64,64'
    """

    transition: Transition
    grid: Grid

    def __init__(self, text: "str | Rule" = "B3/S23") -> None:
        if not isinstance(text, str | Rule):
            raise LifeloomError(f"a rule must be text such as 'B3/S23', not {quote(text)}")
        transition, surface = (
            _parse(text) if isinstance(text, str) else (text.transition, text.grid)
        )
        self.__dict__.update(transition=transition, grid=surface)

    @classmethod
    def of(cls, transition: Transition, grid: Grid) -> "Rule":
        rule = cls.__new__(cls)
        rule.__dict__.update(transition=transition, grid=grid)
        return rule

    @property
    def states(self) -> int:
        return self.transition.states

    def __str__(self) -> str:
        return f"{self.transition.name}{self.grid}"

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Rule, (str(self),)


@functools.lru_cache(256)
def _parse(text: str) -> tuple[Transition, Grid]:
    name, colon, suffix = "".join(text.split()).partition(":")
    try:
        transition = totalistic.parse(name or "B3/S23")
        surface = grid.parse(suffix) if colon else Grid()
    except LifeloomError as error:
        raise LifeloomError(f"invalid rule {quote(text)}: {error}") from None
    if transition is None:
        raise LifeloomError(f"unknown rule {quote(text)}; rules look like B3/S23")
    return transition, surface
