"""Conway's Game of Life and its relatives: exact, fast, and all Python.

>>> import lifeloom
>>> lifeloom.load("R-pentomino").advance(1103).population
116
"""

import importlib
from typing import TYPE_CHECKING

from lifeloom.errors import LifeloomError as LifeloomError

# Imported on first use, so that `lifeloom --help` does not wait for Numba.
_EXPORTS = {
    "analysis": ["Identity", "Match", "Object"],
    "arrays": ["evolve"],
    "censuses": ["Census", "census", "soup"],
    "classes": ["Classification", "classify", "random_rule"],
    "progress": ["Progress"],
    "opening": ["load", "parse"],
    "pattern": ["Pattern"],
    "rules": ["Rule"],
    "rules.variations": ["Stochastic"],
    "viewing": ["view"],
    "wolfram": ["elementary"],
}

if TYPE_CHECKING:
    from lifeloom import library as library
    from lifeloom.analysis import Identity as Identity
    from lifeloom.analysis import Match as Match
    from lifeloom.analysis import Object as Object
    from lifeloom.arrays import evolve as evolve
    from lifeloom.censuses import Census as Census
    from lifeloom.censuses import census as census
    from lifeloom.censuses import soup as soup
    from lifeloom.classes import Classification as Classification
    from lifeloom.classes import classify as classify
    from lifeloom.classes import random_rule as random_rule
    from lifeloom.opening import load as load
    from lifeloom.opening import parse as parse
    from lifeloom.pattern import Pattern as Pattern
    from lifeloom.progress import Progress as Progress
    from lifeloom.rules import Rule as Rule
    from lifeloom.rules.variations import Stochastic as Stochastic
    from lifeloom.viewing import view as view
    from lifeloom.wolfram import elementary as elementary

    __version__: str
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = ["LifeloomError", "library", *_HOMES]

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("lifeloom")
        if name == "library":
            return importlib.import_module("lifeloom.library")
        if name not in _HOMES:
            raise AttributeError(f"module 'lifeloom' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"lifeloom.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
