"""What a pattern is, and what it is made of."""

import dataclasses

from lifeloom import library, limits
from lifeloom.analysis import fate, points, search
from lifeloom.analysis.fate import USUAL_LIMIT
from lifeloom.analysis.identity import Identity
from lifeloom.analysis.islands import Surveyor
from lifeloom.analysis.objects import Object, Separator
from lifeloom.analysis.search import Match
from lifeloom.analysis.symmetry import symmetries
from lifeloom.cells import Cells
from lifeloom.errors import LifeloomError
from lifeloom.rules import Rule
from lifeloom.rules.history import BOUNDARY, History

__all__ = ["USUAL_LIMIT", "Identity", "Match", "Object", "find", "identify", "objects"]

_MOST_NAMED_CELLS = 5000


def _essentials(cells: Cells, rule: Rule) -> tuple[Cells, Rule]:
    """A History pattern without its trails and marks, which affect nothing."""
    if (
        not isinstance(rule.transition, History)
        or ((listed := points.of(cells))[:, 2] == BOUNDARY).any()
    ):
        return cells, rule
    alive = listed[listed[:, 2] % 2 == 1]
    alive[:, 2] = 1
    return points.to_cells(alive, 1), Rule.of(rule.transition.base, rule.grid)


def _library_name(cells: Cells, rule: Rule) -> str | None:
    """The name of a pattern that is in the library just so, in some orientation."""
    shape = points.at_origin(points.of(cells))[0]
    turns = points.turned(shape, symmetries(rule.transition))
    for entry in library.with_population(len(shape), rule.transition):
        known = points.at_origin(points.of(entry.document().cells))[0]
        if points.is_among(known, turns):
            return entry.name
    return None


def identify(cells: Cells, rule: Rule, generation: int, limit: int) -> Identity:
    cells, rule = _essentials(cells, rule)
    if cells.population > limits.ANALYSED_CELLS:
        return Identity("undecided", proven=False, generation=0)
    found = fate.identify(cells, rule, generation, limit)
    if found.apgcode or cells.population > _MOST_NAMED_CELLS:
        return found
    return dataclasses.replace(found, name=_library_name(cells, rule))


def objects(cells: Cells, rule: Rule, generation: int) -> list[Object]:
    cells, rule = _essentials(cells, rule)
    surveyor = Surveyor(Rule.of(rule.transition), generation)
    return Separator(surveyor).objects(surveyor.survey(points.of(cells)))


def find(cells: Cells, rule: Rule, wanted: Cells, wanted_rule: Rule, isolated: bool) -> list[Match]:
    cells, wanted = _essentials(cells, rule)[0], _essentials(wanted, wanted_rule)[0]
    if not (box := wanted.bounds) or max(box[2:]) > limits.FOUND_SIDE:
        raise LifeloomError(
            f"the pattern to find must be from 1 to {limits.FOUND_SIDE:,} cells across"
        )
    if not cells.population:
        return []
    return search.find(points.of(cells), points.at_origin(points.of(wanted))[0], isolated)
