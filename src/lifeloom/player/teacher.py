"""Explanations laid over the cells: counts, fates, names, and what a pattern is."""

import math
import time
from typing import Literal, NamedTuple

from lifeloom.analysis import Object
from lifeloom.box import Box
from lifeloom.cells import algebra
from lifeloom.errors import LifeloomError
from lifeloom.pattern import Pattern
from lifeloom.picture import outlook
from lifeloom.picture.frame import Frame
from lifeloom.player.camera import Camera
from lifeloom.player.commands import command
from lifeloom.player.desk import Desk
from lifeloom.player.editor import Cell, Editor
from lifeloom.player.pieces import cells_of, with_cells
from lifeloom.player.playback import Playback

Overlay = Literal["counts", "fates", "labels"]

_LEAST_LABEL_ZOOM = 1.0
_LABEL_MARGIN = 24  # cells beyond the view, so that what is in it is seen whole
_MOST_LABELLED_CELLS, _MOST_LABELS = 20_000, 400
_SECONDS_BETWEEN_SURVEYS = 0.1
_STALE_GENERATIONS = 32
_IDENTIFY_LIMIT = 50_000


class _Survey(NamedTuple):
    pattern: Pattern
    window: Box
    objects: list[Object]


def _label(found: Object) -> str:
    period = found.period or 1
    if found.kind != "spaceship" or not found.displacement:
        return found.name or (f"p{period} oscillator" if period > 1 else "still life")
    far, near = sorted(map(abs, found.displacement), reverse=True)
    common = math.gcd(far, near, period)
    far, near, period = far // common, near // common, period // common
    distance = f"({far},{near})" if 0 < near < far else f"{far}" * (far > 1)
    return f"{found.name or 'spaceship'} {distance}c" + f"/{period}" * (period > 1)


def _survey(pattern: Pattern, window: Box) -> _Survey:
    part = with_cells(pattern, algebra.clip(cells_of(pattern), window.grown(_LABEL_MARGIN)))
    objects = part.objects() if part.population <= _MOST_LABELLED_CELLS else []
    whole = window.grown(_LABEL_MARGIN - 3)
    known = [each for each in objects if each.period and whole.holds(each.bounds)]
    return _Survey(pattern, window, known[:_MOST_LABELS])


class Teacher:
    def __init__(self, playback: Playback, camera: Camera, editor: Editor, desk: Desk) -> None:
        self._playback, self._camera, self._editor, self._desk = playback, camera, editor, desk
        self.overlays: set[str] = set()
        self._survey: _Survey | None = None
        self._survey_due = 0.0

    @property
    def needs_closer_look(self) -> bool:
        view = self._camera.view
        is_small = view.block_pixels < outlook.LEAST_PIXELS and bool(self.overlays - {"labels"})
        return is_small or ("labels" in self.overlays and view.zoom < _LEAST_LABEL_ZOOM)

    def idle_seconds(self) -> float:
        view, last = self._camera.view, self._survey
        is_wanted = "labels" in self.overlays and view.zoom >= _LEAST_LABEL_ZOOM
        is_fresh = last and last.pattern is self._playback.pattern and last.window == view.window
        if not is_wanted or is_fresh or "labels" in self._desk.topics:
            return math.inf
        return max(self._survey_due - time.perf_counter(), 0)

    def work(self) -> None:
        if not self.idle_seconds():
            pattern, window = self._playback.pattern, self._camera.view.window
            self._survey_due = time.perf_counter() + _SECONDS_BETWEEN_SURVEYS
            self._desk.send("labels", lambda: _survey(pattern, window), self._keep)

    def _keep(self, survey: _Survey) -> None:
        self._survey = survey

    def annotate(self, frame: Frame) -> None:
        pattern, survey = self._playback.pattern, self._survey
        outlook.add_overlays(
            frame, cells_of(pattern), pattern.rule, pattern.generation, self.overlays
        )
        if not survey or "labels" not in self.overlays or frame.view.zoom < _LEAST_LABEL_ZOOM:
            return
        since = pattern.generation - survey.pattern.generation
        if survey.pattern is pattern or 0 < since <= _STALE_GENERATIONS:
            for found in survey.objects:
                dx, dy = (
                    move * since // (found.period or 1) for move in found.displacement or (0, 0)
                )
                frame.labels.append((frame.rectangle(found.bounds.moved(dx, dy)), _label(found)))

    def reason(self, cell: Cell) -> str:
        """Why a cell will do what it will. Empty space needs no reason unless an overlay is on."""
        pattern, window = self._playback.pattern, Box(*cell, 1, 1)
        is_asked = bool(self.overlays - {"labels"})
        is_legible = self._camera.view.block_pixels >= outlook.LEAST_PIXELS
        if not (is_legible and outlook.can_explain(pattern.rule, window)):
            return ""
        if self._playback.is_running and not is_asked:
            return ""
        found = outlook.Outlook(cells_of(pattern), pattern.rule, pattern.generation, window)
        return found.reason() if is_asked or found.counts.any() or found.states.any() else ""

    @command
    def overlay(self, name: Overlay, on: bool | None = None) -> None:
        is_on = name not in self.overlays if on is None else on
        reach = self._playback.pattern.rule.transition.reach
        if is_on and name != "labels" and reach > outlook.MOST_REACH:
            raise LifeloomError(f"this overlay stops at a range of {outlook.MOST_REACH}")
        self.overlays = self.overlays | {name} if is_on else self.overlays - {name}

    @command
    def identify(self) -> None:
        """The selection, or else everything."""
        editor = self._editor
        pattern = (
            editor.as_pattern(editor.selected()) if editor.selection else self._playback.pattern
        )
        self._desk.send(
            "identity",
            lambda: pattern.identify(_IDENTIFY_LIMIT),
            lambda found: self._desk.reply("identity", text=str(found), apgcode=found.apgcode),
        )
