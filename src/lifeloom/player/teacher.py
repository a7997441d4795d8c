"""Explanations laid over the cells: counts, fates, names, and what a pattern is."""

import math
import time
from functools import partial
from typing import Literal

from lifeloom.box import Box
from lifeloom.errors import LifeloomError
from lifeloom.pattern import Pattern, document_of
from lifeloom.picture import outlook
from lifeloom.picture.frame import Frame
from lifeloom.picture.labels import Survey
from lifeloom.player.camera import Camera
from lifeloom.player.commands import command
from lifeloom.player.desk import Desk
from lifeloom.player.editor import Cell, Editor
from lifeloom.player.pieces import cells_of
from lifeloom.player.playback import Playback

Overlay = Literal["counts", "fates", "labels"]

_SECONDS_BETWEEN_SURVEYS = 0.1
_STALE_GENERATIONS = 32
_IDENTIFY_LIMIT = 50_000


class Teacher:
    def __init__(self, playback: Playback, camera: Camera, editor: Editor, desk: Desk) -> None:
        self._playback, self._camera, self._editor, self._desk = playback, camera, editor, desk
        self.overlays: set[str] = set()
        self._survey, self._surveyed = Survey(Box(0, 0, 0, 0), []), playback.pattern
        self._survey_due = 0.0

    @property
    def is_explaining(self) -> bool:
        return bool(self.overlays - {"labels"})

    @property
    def needs_closer_look(self) -> bool:
        view = self._camera.view
        is_small = not view.is_legible and self.is_explaining
        return is_small or ("labels" in self.overlays and view.block_level > 0)

    def idle_seconds(self) -> float:
        view = self._camera.view
        is_wanted = "labels" in self.overlays and not view.block_level
        is_fresh = self._surveyed is self._playback.pattern and self._survey.window == view.window
        if not is_wanted or is_fresh or "labels" in self._desk.topics:
            return math.inf
        return max(self._survey_due - time.perf_counter(), 0)

    def work(self) -> None:
        if not self.idle_seconds():
            pattern, window = self._playback.pattern, self._camera.view.window
            self._survey_due = time.perf_counter() + _SECONDS_BETWEEN_SURVEYS
            self._desk.send(
                "labels",
                lambda: Survey.of(document_of(pattern), window),
                partial(self._keep, pattern),
            )

    def _keep(self, pattern: Pattern, survey: Survey) -> None:
        self._surveyed, self._survey = pattern, survey

    def annotate(self, frame: Frame) -> None:
        pattern = self._playback.pattern
        outlook.add_overlays(frame, *document_of(pattern)[:3], self.overlays)
        since = pattern.generation - self._surveyed.generation
        is_recent = self._surveyed is pattern or 0 < since <= _STALE_GENERATIONS
        if is_recent and "labels" in self.overlays and not frame.view.block_level:
            self._survey.label(frame, since)

    def reason(self, cell: Cell) -> str:
        """Why a cell will do what it will. Empty space needs no reason unless an overlay is on."""
        pattern, window = self._playback.pattern, Box(*cell, 1, 1)
        is_asked = self.is_explaining
        is_legible = self._camera.view.is_legible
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
