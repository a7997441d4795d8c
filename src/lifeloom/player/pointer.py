"""What a mouse, pen or finger does: a press chooses a gesture, which then gets each move."""

from collections.abc import Callable, Generator
from typing import Literal

from lifeloom.box import Box
from lifeloom.picture.view import Point
from lifeloom.player.camera import Camera
from lifeloom.player.commands import command
from lifeloom.player.editor import Cell, Editor
from lifeloom.player.playback import Playback

Tool = Literal["draw", "erase", "select", "pan"]
Gesture = Generator[None, Point | None, None]  # is sent each point, and None on release

_LEAST_DRAWING_ZOOM = 0.0


def _line(start: Cell, end: Cell) -> list[Cell]:
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy))
    along = range(1, steps + 1)
    return [(start[0] + round(dx * n / steps), start[1] + round(dy * n / steps)) for n in along]


class Pointer:
    def __init__(self, playback: Playback, camera: Camera, editor: Editor) -> None:
        self._playback, self._camera, self._editor = playback, camera, editor
        self.tool: Tool = "draw"
        self.point: Point | None = None  # where it hovers
        self._gesture: Gesture | None = None
        self._has_drawn = False
        self._take_back: Callable[[], None] | None = None

    @property
    def working_tool(self) -> Tool:
        """Cells too small to see cannot be drawn."""
        is_far = self._camera.view.zoom < _LEAST_DRAWING_ZOOM
        return "pan" if is_far and self.tool != "select" else self.tool

    @property
    def is_pressed(self) -> bool:
        return self._gesture is not None

    def _cell(self, point: Point) -> Cell:
        view = self._camera.view
        x, y = min(max(point[0], 0), view.width), min(max(point[1], 0), view.height)
        return view.cell(x, y)

    def _pan(self, last: Point) -> Gesture:
        while point := (yield):
            self._camera.pan(point[0] - last[0], point[1] - last[1])
            last = point

    def _stroke(self, last: Cell) -> Gesture:
        editor, view = self._editor, self._camera.view
        erases = self.tool == "erase" or self._playback.pattern[last] == editor.pen
        state = 0 if erases else editor.pen
        self._take_back = self._playback.mark()
        self._has_drawn = editor.paint([last], state)
        while point := (yield):
            if self.working_tool == "pan":
                return
            cell = self._cell(point)
            cells = _line(last, cell) if self._camera.view == view else [cell]
            self._has_drawn |= editor.paint(cells, state, self._has_drawn)
            last, view = cell, self._camera.view

    def _select(self, corner: Cell) -> Gesture:
        self._editor.selection = None
        while point := (yield):
            if self._editor.selection or self._cell(point) != corner:
                box = self._editor.on_grid(Box.of_cells([corner, self._cell(point)]))
                self._editor.selection = box if box.area else None

    def _drag(self, grip: Cell) -> Gesture:
        editor = self._editor
        old = new = editor.selected()
        try:
            while point := (yield):
                x, y = self._cell(point)
                moved = old.at(old.box.x + x - grip[0], old.box.y + y - grip[1])
                editor.held = new = moved.kept_on(self._playback.pattern.rule)
        finally:
            editor.held = None
        if new.box != old.box:
            editor.move(old, new)

    def _stamp(self, cell: Cell) -> Gesture:
        self._editor.carry(cell)
        while point := (yield):
            self._editor.carry(self._cell(point))
        if self._editor.held:
            self._editor.place()

    def _choose(self, point: Point, pans: bool) -> Gesture:
        cell, selection = self._cell(point), self._editor.selection
        if pans or (self.working_tool == "pan" and not self._editor.held):
            return self._pan(point)
        self._playback.is_held = True  # or the cells would move on under the pointer
        if self._editor.held:
            return self._stamp(cell)
        if self.tool != "select":
            return self._stroke(cell)
        is_inside = selection and selection.holds(Box(*cell, 1, 1))
        return self._drag(cell) if is_inside else self._select(cell)

    def _feed(self, point: Point | None) -> None:
        try:
            if self._gesture:
                self._gesture.send(point)
        except StopIteration:
            self.end_gesture()
        except BaseException:
            self.end_gesture()
            raise

    def end_gesture(self) -> None:
        if self._gesture:
            self._gesture.close()
        self._gesture, self._playback.is_held, self._has_drawn = None, False, False
        self._take_back = None

    @command
    def press(self, x: float, y: float, pans: bool = False) -> None:
        self.end_gesture()
        self.point, self._gesture = (x, y), self._choose((x, y), pans)
        self._feed(None)

    @command
    def point_at(self, x: float, y: float) -> None:
        self.point = x, y
        if self._gesture:
            self._feed((x, y))
        else:
            self._editor.carry(self._cell((x, y)))

    @command
    def release(self) -> None:
        self._feed(None)

    @command
    def leave(self) -> None:
        self.point = None

    @command
    def cancel(self) -> None:
        """A second finger has landed, so the first was not drawing after all."""
        if self._has_drawn and self._take_back:
            self._take_back()
        self.end_gesture()

    @command
    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        if tool in ("draw", "erase"):
            self._editor.selection = None
