"""Joins the parts of a player, and is all that a screen talks to.

A screen loops: it passes on input with `send`, calls `work`, draws `frame()` and `status()` if
`is_stale`, acts on `take_replies()`, and then waits for input, at most `idle_seconds()`.
"""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, Protocol

import numpy as np

from lifeloom.box import Box
from lifeloom.engines import Budget
from lifeloom.errors import LifeloomError
from lifeloom.pattern import Pattern
from lifeloom.picture import painter
from lifeloom.picture.frame import Frame
from lifeloom.picture.themes import THEMES, Theme
from lifeloom.player import keys, status
from lifeloom.player.camera import Camera
from lifeloom.player.commands import Commands, command
from lifeloom.player.desk import Desk, Reply
from lifeloom.player.drawings import Drawings
from lifeloom.player.editor import Cell, Editor
from lifeloom.player.keeper import Keeper
from lifeloom.player.pieces import cells_of
from lifeloom.player.playback import Playback
from lifeloom.player.pointer import Pointer
from lifeloom.player.rulebook import RuleBook
from lifeloom.player.shelf import Shelf
from lifeloom.player.teacher import Teacher
from lifeloom.player.tour import Tour

_ERRAND_POLL_SECONDS = 0.01
_SECONDS_TO_CATCH_UP = 0.01
_DURING_A_GESTURE = {"press", "point_at", "release", "cancel", "leave", "zoom", "pan", "resize"}


class Worker(Protocol):
    def idle_seconds(self) -> float: ...

    def work(self) -> None: ...


class Player:
    def __init__(
        self,
        pattern: Pattern,
        *,
        threads: int | None = None,
        memory: int | None = None,
        drawings: Drawings | None = None,
        resumes: bool = False,
    ) -> None:
        """`memory` covers the engine and the history. Without `drawings`, none are kept.

        If it `resumes`, the last drawing takes the pattern's place.
        """
        self._resumes = resumes
        self.desk = desk = Desk()
        self.playback = playback = Playback(pattern, threads, Budget(threads, memory).memory)
        self.camera = camera = Camera(playback)
        self.editor = editor = Editor(playback, camera, desk)
        self.pointer = Pointer(playback, camera, editor)
        self.rulebook = RuleBook(playback, camera, desk)
        self.teacher = Teacher(playback, camera, editor, desk)
        self.keeper = Keeper(playback, camera, desk, drawings) if drawings else None
        self.shelf, self.tour = Shelf(self), Tour(self)
        parts = playback, camera, editor, self.pointer, self.rulebook, self.teacher
        self._commands = Commands(self, *parts, self.shelf, self.tour)
        self.workers: list[Worker] = [playback, camera, self.rulebook, self.teacher]
        self.workers += [self.keeper] if self.keeper else []
        self._themes = {False: "trails", True: "states"}  # by whether the rule has many states
        self._prefers_dark = True
        self._painter = painter.Painter(self.theme)
        self._rule, self._followed, self._painted_jumps = pattern.rule, pattern, playback.jumps
        self._painted, self._noticed_jumps = pattern, playback.jumps
        self._drawn: object = None
        camera.place(camera.fitted())

    @property
    def pattern(self) -> Pattern:
        return self.playback.pattern

    @property
    def theme(self) -> Theme:
        return Theme(self._themes[self.pattern.rule.states > 2], self._prefers_dark)

    @property
    def pointed_cell(self) -> Cell | None:
        point = self.pointer.point
        return self.editor.cursor or (point and self.camera.view.cell(*point))

    @contextlib.contextmanager
    def _reporting(self, name: object = None) -> Iterator[None]:
        try:
            yield
        except (LifeloomError, MemoryError) as error:
            text = str(error) if isinstance(error, LifeloomError) else "there is not enough memory"
            self.desk.reply("error", text=text, command=name if isinstance(name, str) else None)
            self._drawn = None
        self._notice_changes()

    def _notice_changes(self) -> None:
        pattern, editor = self.pattern, self.editor
        if pattern.rule != self._rule:
            self.pointer.end_gesture()
            editor.held = None
            if pattern.rule.grid != self._rule.grid:
                editor.let_go()
            self._rule = pattern.rule
        if self.playback.jumps != self._noticed_jumps:  # what was selected has gone
            self._noticed_jumps, editor.selection = self.playback.jumps, None
        if pattern is not self._followed:
            self._followed = pattern
            if not self.playback.is_held:
                self.camera.keep_up()
        if self.keeper:
            self.keeper.notice()

    def send(self, name: object, /, **arguments: object) -> None:
        """Carry out a command. If it cannot be, nothing changes, and an "error" reply says why."""
        with self._reporting(name):
            self._call(name, arguments)
        self._drawn = None

    def _call(self, name: object, arguments: dict[str, object]) -> None:
        if isinstance(name, str) and name not in _DURING_A_GESTURE:
            self.pointer.end_gesture()
            self._notice_changes()
        self._commands.call(name, arguments)

    def idle_seconds(self) -> float:
        waits = (worker.idle_seconds() for worker in self.workers)
        return min(*waits, _ERRAND_POLL_SECONDS if self.desk.topics else math.inf)

    def work(self) -> None:
        """For a few milliseconds."""
        with self._reporting():
            while self.desk.collect():
                self._drawn = None
            for worker in self.workers:
                worker.work()

    def _looks(self) -> object:
        playback = self.playback
        return playback.changes, playback.is_labouring, playback.goal is None, self.camera.view

    @property
    def is_stale(self) -> bool:
        return self._drawn != self._looks()

    def frame(self) -> Frame:
        pattern, view, editor = self.pattern, self.camera.view, self.editor
        if (self._painter.theme, self._painted_jumps) != (self.theme, self.playback.jumps):
            self._painter, self._painted_jumps = painter.Painter(self.theme), self.playback.jumps
        # Trails are for watching. To someone stepping or drawing they would pass for cells.
        is_studying = editor.cursor or self.teacher.is_explaining
        is_by_hand = self.playback.is_held or not self.playback.is_running
        if self.theme.name == "trails" and (
            is_studying or (is_by_hand and pattern is not self._painted)
        ):
            self._painter.wipe_trails()
        self._painted = pattern
        frame = self._painter.paint(cells_of(pattern), pattern.rule, pattern.generation, view)
        self.teacher.annotate(frame)
        if editor.held and (window := view.window.overlap(editor.held.box)).area:
            values, x, y = painter.sample(editor.held.cells, view, window)
            frame.layers["held"] = frame.layer((values != 0).view(np.uint8), x, y)
        boxes = {
            "selection": editor.held.box if editor.held else editor.selection,
            "cursor": editor.cursor and Box(*editor.cursor, 1, 1),
        }
        frame.boxes |= {name: frame.rectangle(box) for name, box in boxes.items() if box}
        self._drawn = self._looks()
        return frame

    def status(self) -> dict[str, Any]:
        return status.describe(self)

    def take_replies(self) -> list[Reply]:
        replies, self.desk.replies = self.desk.replies, []
        return replies

    def keep_now(self) -> None:
        with self._reporting():
            if self.keeper:
                self.keeper.flush()

    def close(self) -> None:
        self.pointer.end_gesture()
        self.playback.pause()
        self.keep_now()

    def catch_up(self) -> None:
        """Do the work that is due, for a screen that keeps its own time."""
        until = time.perf_counter() + _SECONDS_TO_CATCH_UP
        self.work()
        while not self.idle_seconds() and time.perf_counter() < until:
            self.work()

    def begin_at_size(self, drawing: str = "", runs: bool = True) -> None:
        """Once the screen's size is known: fit the pattern and run it, or take up a drawing."""
        self.camera.place(self.camera.fitted())
        names = self.keeper.drawings.names() if self.keeper and runs else []
        if drawing in names or (names and self._resumes):
            self.send("open_drawing", name=drawing if drawing in names else names[0])
        if self.keeper and self.keeper.name:
            self.desk.tell("Here is your last drawing")
        elif runs and self.pattern and not self.camera.is_calm:
            self.playback.run()

    def choose_theme(self, name: str) -> None:
        """For every rule."""
        self._themes = dict.fromkeys(self._themes, Theme(name).name)

    def show(self, pattern: Pattern, is_running: bool = False) -> None:
        """In place of the one that is there, which Undo brings back."""
        self.pointer.end_gesture()
        self._notice_changes()
        self.playback.begin(pattern, is_running and not self.camera.is_calm)
        self.editor.let_go()
        self.rulebook.stop_chance()
        self.camera.is_following = False
        self.camera.place(self.camera.fitted())

    @command
    def key(self, name: str) -> None:
        if key := keys.BY_NAME.get(name.lower()):
            self._call(key.command, key.arguments)

    @command
    def resume(self) -> None:
        self.editor.hide_cursor()
        self.playback.run()

    @command
    def toggle_running(self) -> None:
        if self.playback.is_running or self.playback.is_labouring:
            self.playback.pause()
        else:
            self.resume()

    @command
    def set_theme(self, name: str) -> None:
        self._themes[self.pattern.rule.states > 2] = replace(self.theme, name=name).name

    @command
    def next_theme(self) -> None:
        names = list(THEMES)
        self.set_theme(names[(names.index(self.theme.name) + 1) % len(names)])

    @command
    def prefer(self, dark: bool, calm: bool = False) -> None:
        self._prefers_dark, self.camera.is_calm = dark, calm

    @command
    def ask(self, what: Literal["keys", "paste", "open", "save", "rule", "generation"]) -> None:
        """For what only the screen can do."""
        self.desk.reply(what)
