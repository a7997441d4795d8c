"""The engines, all behind the contract in base.py."""

from lifeloom.cells import Cells
from lifeloom.engines.auto import SHORT_RUN, Auto
from lifeloom.engines.base import Budget, Engine, OverBudgetError
from lifeloom.engines.board import Board
from lifeloom.engines.gpu import Gpu
from lifeloom.engines.hashlife import HashLife
from lifeloom.engines.reference import Reference
from lifeloom.engines.tiles import Tiles
from lifeloom.engines.vast import Vast
from lifeloom.errors import LifeloomError, quote
from lifeloom.rules import Rule

__all__ = ["Budget", "Engine", "OverBudgetError", "start"]

_ENGINES = {kind.name: kind for kind in (Auto, Tiles, HashLife, Board, Gpu, Reference)}


def start(
    name: str, rule: Rule, cells: Cells, generation: int, budget: Budget, only: int | None = None
) -> Engine:
    """An engine that holds the cells. `only` is all the generations that it will run, if known."""
    if not isinstance(name, str) or name not in _ENGINES:
        raise LifeloomError(f"there is no engine {quote(name)}; choose from {', '.join(_ENGINES)}")
    kind: type[Engine] = _ENGINES[name]
    if kind is Auto:
        if Auto.objection(rule):
            kind = Vast if Vast.suits(rule, cells) else Board
        elif only is not None and only <= SHORT_RUN:
            kind = HashLife
    return kind(rule, cells, generation, budget)
