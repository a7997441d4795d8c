"""Moves the view: by hand, by gliding, and after a pattern."""

import math
import time
from dataclasses import replace

from lifeloom.box import Box
from lifeloom.picture.view import CLOSEST, FARTHEST, Point, View
from lifeloom.player.commands import command
from lifeloom.player.playback import Playback

LARGEST_SIDE = 4096  # pixels
FRAME_SECONDS = 1 / 60

_GLIDE_SECONDS = 0.06  # in which most of the way is gone
_FIT_SHARE, _UPRIGHT_FIT_SHARE, _FIT_CLOSEST = 0.66, 0.72, math.log2(28)
_ROOMY_ZOOM = math.log2(6)
_EDITING_ZOOM, _LEAST_EDITING_ZOOM = 4.0, 3.3
_EMPTY = Box(-16, -12, 32, 24)
_CURSOR_MARGIN = 0.2  # of the screen


class Camera:
    def __init__(self, playback: Playback) -> None:
        self._playback, self._view = playback, View()
        self.is_following = False
        self.is_calm = False  # the user has asked for less motion
        self._goal: View | None = None
        self._anchor: Point | None = None  # the pixel that a glide zooms about, if it only zooms
        self._moved = 0.0

    @property
    def view(self) -> View:
        is_hexagonal = self._playback.pattern.rule.transition.is_hexagonal
        if self._view.is_hexagonal != is_hexagonal:
            self._view = replace(self._view, is_hexagonal=is_hexagonal)
        return self._view

    def place(self, view: View) -> None:
        self._view, self._goal = view, None

    def glide(self, goal: View, anchor: Point | None = None) -> None:
        if self._goal is None:
            self._moved = time.perf_counter() - FRAME_SECONDS
        self._goal, self._anchor = goal, anchor
        far = max(abs(self.view.blocks(end - start)) for end, start in self._axes(goal))
        if (
            self.is_calm
            or goal.is_coarse
            or (not anchor and (abs(goal.zoom - self.view.zoom) > 4 or far > 2000))
        ):
            self.place(goal)

    def _axes(self, goal: View) -> list[tuple[int, int]]:
        return [(goal.x, self._view.x), (goal.y, self._view.y)]

    def idle_seconds(self) -> float:
        if self._goal is None:
            return math.inf
        return max(self._moved + FRAME_SECONDS - time.perf_counter(), 0)

    def work(self) -> None:
        if self._goal is None or self.idle_seconds():
            return
        now, view, goal = time.perf_counter(), self.view, self._goal
        share, self._moved = -math.expm1((self._moved - now) / _GLIDE_SECONDS), now
        view = view.zoomed(view.zoom + share * (goal.zoom - view.zoom), self._anchor)
        if not self._anchor:
            x, y = (a + ((b - a) * round(share * 1024) >> 10) for b, a in self._axes(goal))
            view = replace(view, x=x, y=y)
        self._view = view
        left = max(abs(view.blocks(end - start)) for end, start in self._axes(goal))
        if abs(goal.zoom - view.zoom) < 0.004 and (self._anchor or left * view.block_pixels < 0.5):
            self.place(view.zoomed(goal.zoom, self._anchor) if self._anchor else goal)

    def fitted(self) -> View:
        pattern = self._playback.pattern
        box = pattern.rule.grid.box or pattern.bounds or _EMPTY
        # Toolbars lie along the top and bottom, so an upright screen has its sides to spare.
        share = _UPRIGHT_FIT_SHARE if self.view.height > 1.5 * self.view.width else _FIT_SHARE
        closest = CLOSEST if pattern.rule.grid.box else _FIT_CLOSEST
        if self.view.is_coarse:
            share, closest = 1.0, 1.0
        return self.view.fitted(box, share, closest)

    @property
    def is_too_far_to_edit(self) -> bool:
        return self.view.zoom < (0 if self.view.is_coarse else _LEAST_EDITING_ZOOM)

    def close_in(self, x: int, y: int) -> None:
        view = self.view
        self.place(view.zoomed(1 if view.is_coarse else _EDITING_ZOOM).centred(Box(x, y, 1, 1)))

    def make_room(self) -> None:
        """Draw back from a pattern that is going to spread."""
        view = self.view
        self.place(view.zoomed(min(view.zoom - 0.5, _ROOMY_ZOOM)))

    def keep_up(self) -> None:
        """Follow the pattern, drawing back if it outgrows the screen."""
        if self.is_following and (box := self._playback.pattern.bounds):
            goal = self.view.fitted(box, 0.9, (self._goal or self.view).zoom)
            lag = max(abs(goal.blocks(end - start)) for end, start in self._axes(goal))
            is_lost = lag * goal.block_pixels > min(goal.width, goal.height) / 4
            (self.place if is_lost else self.glide)(goal)

    def reveal(self, x: int, y: int) -> None:
        """Pan just enough to keep a cell away from the screen's edges."""
        view = self.view
        across, down = (
            min(max(at, _CURSOR_MARGIN * side), (1 - _CURSOR_MARGIN) * side) - at
            for at, side in zip(view.middle(x, y), (view.width, view.height), strict=True)
        )
        if abs(across) > view.width or abs(down) > view.height:
            self.place(view.centred(Box(x, y, 1, 1)))
        elif across or down:
            self.place(view.panned(across, down))

    @command
    def resize(self, width: int, height: int) -> None:
        width, height = (min(max(side, 1), LARGEST_SIDE) for side in (width, height))
        self.place(replace(self._goal or self.view, width=width, height=height))

    @command
    def pan(self, across: float, down: float) -> None:
        self.is_following = False
        self.place(self.view.panned(across, down))

    @command
    def zoom(
        self, by: float, x: float | None = None, y: float | None = None, smoothly: bool = True
    ) -> None:
        """By so many doublings, about a pixel or the middle."""
        view = self.view
        if x is None or y is None or self.is_following:
            x, y = view.width / 2, view.height / 2
        by = math.copysign(1, by) if view.is_coarse and by else by
        zoom = min(max((self._goal or view).zoom + by, FARTHEST), CLOSEST)
        if smoothly:
            self.glide(view.zoomed(zoom, (x, y)), (x, y))
        else:
            self.place(view.zoomed(zoom, (x, y)))

    @command
    def fit(self) -> None:
        self.glide(self.fitted())

    @command
    def follow(self, on: bool | None = None) -> None:
        self.is_following = not self.is_following if on is None else on
        self.keep_up()
