"""Conway's Game of Life and its relatives: exact, fast, and all Python.

>>> import lifeloom
>>> lifeloom.parse("b2o$2o$bo!").advance(1103).population
116
"""

import importlib
from typing import TYPE_CHECKING

from lifeloom.errors import LifeloomError

if TYPE_CHECKING:
    from lifeloom.arrays import evolve
    from lifeloom.engines import Progress
    from lifeloom.pattern import Pattern, load, parse
    from lifeloom.rules import Rule
    from lifeloom.rules.variations import Stochastic
    from lifeloom.wolfram import elementary

__all__ = [
    "LifeloomError",
    "Pattern",
    "Progress",
    "Rule",
    "Stochastic",
    "elementary",
    "evolve",
    "load",
    "parse",
]

# Imported on first use, so that `lifeloom --help` does not wait for Numba.
_HOMES = {
    "Pattern": "pattern",
    "Progress": "engines",
    "Rule": "rules",
    "Stochastic": "rules.variations",
    "elementary": "wolfram",
    "evolve": "arrays",
    "load": "pattern",
    "parse": "pattern",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("lifeloom")
        if name not in _HOMES:
            raise AttributeError(f"module 'lifeloom' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"lifeloom.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
