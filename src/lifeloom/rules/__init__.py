"""Rules: their spellings, their families, and the grids they run on."""

from lifeloom.rules.grid import Grid
from lifeloom.rules.rule import Rule
from lifeloom.rules.transition import Transition, Wiring

__all__ = ["Grid", "Rule", "Transition", "Wiring"]
