"""Names for the objects in view."""

from typing import NamedTuple

from lifeloom import analysis
from lifeloom.analysis import Object
from lifeloom.analysis.identity import speed_of
from lifeloom.box import Box
from lifeloom.cells import algebra
from lifeloom.formats import Document
from lifeloom.picture.frame import Frame

_MARGIN = 24  # cells beyond the view, so that what is in it is seen whole
_MOST_CELLS, _MOST_LABELS = 20_000, 400


def _label(found: Object) -> str:
    period = found.period or 1
    if found.kind != "spaceship" or not found.displacement:
        return found.name or (f"p{period} oscillator" if period > 1 else "still life")
    speed, _, _ = (speed_of(*found.displacement, period) or "").partition(" ")
    return f"{found.name or 'spaceship'} {speed}"


class Survey(NamedTuple):
    window: Box
    objects: list[Object]

    @classmethod
    def of(cls, document: Document, window: Box) -> "Survey":
        part = algebra.clip(document.cells, window.grown(_MARGIN))
        if part.population > _MOST_CELLS:
            return cls(window, [])
        objects, whole = analysis.objects(part, *document[1:3]), window.grown(_MARGIN - 3)
        known = [each for each in objects if each.period and whole.holds(each.bounds)]
        return cls(window, known[:_MOST_LABELS])

    def label(self, frame: Frame, generations_later: int = 0) -> None:
        for found in self.objects:
            moves = found.displacement or (0, 0)
            dx, dy = (move * generations_later // (found.period or 1) for move in moves)
            frame.labels.append((frame.rectangle(found.bounds.moved(dx, dy)), _label(found)))
