"""Changing cells by hand: the pen, the keyboard's cursor, the selection and the clipboard."""

import secrets
from typing import Literal

from lifeloom.box import Box
from lifeloom.cells import Cells, algebra, editing
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_integer
from lifeloom.opening import parse
from lifeloom.pattern import Pattern
from lifeloom.player import pieces
from lifeloom.player.camera import Camera
from lifeloom.player.commands import command
from lifeloom.player.desk import Desk
from lifeloom.player.pieces import Piece, cells_of, with_cells
from lifeloom.player.playback import Playback
from lifeloom.rules import Rule

Cell = tuple[int, int]

LARGEST_BOARD = 16384  # cells a side

_PANS_A_SCREEN = 12
_MOST_COPIED_CELLS = 1 << 24
_TURNS = {
    "rotate": (True, True, False),
    "flip_x": (False, True, False),
    "flip_y": (False, False, True),
}


class Editor:
    def __init__(self, playback: Playback, camera: Camera, desk: Desk) -> None:
        self._playback, self._camera, self._desk = playback, camera, desk
        self._pen = 1
        self.cursor: Cell | None = None
        self._last_cursor: Cell | None = None
        self._corner: Cell | None = None  # of a selection that the cursor is making
        self.selection: Box | None = None
        self.held: Piece | None = None  # about to be placed
        self._clipboard: Pattern | None = None
        self.seed: int | None = None  # of the last random fill

    @property
    def _pattern(self) -> Pattern:
        return self._playback.pattern

    @property
    def pen(self) -> int:
        return min(self._pen, self._pattern.rule.states - 1)

    def on_grid(self, box: Box) -> Box:
        return self._pattern.rule.grid.inside(box)

    def _commit(self, cells: Cells, is_continued: bool = False) -> None:
        self._playback.edit(with_cells(self._pattern, cells), is_continued=is_continued)

    def paint(self, cells: list[Cell], state: int, is_continued: bool = False) -> bool:
        """Returns whether any were on the grid."""
        changes = {cell: state for cell in cells if self.on_grid(Box(*cell, 1, 1)).area}
        if changes:
            self._playback.settle()
            self._commit(editing.painted(cells_of(self._pattern), changes), is_continued)
        return bool(changes)

    def selected(self) -> Piece:
        """The selection, or else everything."""
        box = self.selection or self._pattern.bounds
        if box is None:
            raise LifeloomError("there are no cells")
        return Piece.cut(cells_of(self._pattern), box)

    def as_pattern(self, piece: Piece) -> Pattern:
        rule = Rule.of(self._pattern.rule.transition)
        generation = self._pattern.generation & rule.transition.alternates
        return Pattern(piece.at(0, 0).cells, rule, generation)

    def move(self, old: Piece, new: Piece) -> None:
        rest = algebra.difference(cells_of(self._pattern), old.cells)
        self._commit(algebra.union(rest, new.cells))
        self.selection = new.box

    def hold(self, pattern: Pattern) -> None:
        cells = pieces.restated(cells_of(pattern), pattern.rule, self._pattern.rule)
        if cells.bounds is None:
            raise LifeloomError("there are no cells to place")
        view = self._camera.view
        self.carry(
            self.cursor or view.cell(view.width / 2, view.height / 2), Piece(cells, cells.bounds)
        )
        self.selection = None

    def carry(self, to: Cell, piece: Piece | None = None) -> None:
        if piece := piece or self.held:
            corner = to[0] - piece.box.width // 2, to[1] - piece.box.height // 2
            self.held = piece.at(*corner).kept_on(self._pattern.rule)

    def let_go(self) -> None:
        """Of all that belongs to the pattern that was shown."""
        self.held = self.selection = self.cursor = None

    def hide_cursor(self) -> None:
        self._last_cursor, self.cursor = self.cursor or self._last_cursor, None

    def _nearest_on_grid(self, x: int, y: int) -> Cell:
        frame = self._pattern.rule.grid.frame(Box(x, y, 1, 1))
        return min(max(x, frame.x), frame.right - 1), min(max(y, frame.y), frame.bottom - 1)

    @command
    def show_cursor(self) -> None:
        """Pause, close enough to see single cells."""
        self._playback.pause()
        view, cell = self._camera.view, self.cursor or self._last_cursor
        if not (cell and view.window.holds(Box(*cell, 1, 1))):
            cell = view.cell(view.width / 2, view.height / 2)
        self.cursor, self._corner = self._nearest_on_grid(*cell), None
        self._camera.is_following = False
        if self._camera.is_too_far_to_edit:
            self._camera.close_in(*self.cursor)
        self._camera.reveal(*self.cursor)

    @command
    def move_cursor(self, dx: int, dy: int, selects: bool = False) -> None:
        """With no cursor, move what is held, or else the view."""
        if selects and not self.cursor:
            self.show_cursor()
        if self.cursor:
            self._corner = (self._corner or self.cursor) if selects else None
            self.cursor = self._nearest_on_grid(self.cursor[0] + dx, self.cursor[1] + dy)
            self._camera.reveal(*self.cursor)
            self.carry(self.cursor)
            if self._corner:
                self.selection = Box.of_cells([self._corner, self.cursor])
        elif self.held:
            self.held = self.held.at(*self.held.box.moved(dx, dy)[:2]).kept_on(self._pattern.rule)
        else:
            pixels = self._camera.view.height // _PANS_A_SCREEN + 1
            self._camera.pan(-dx * pixels, -dy * pixels)

    @command
    def set_cell(self, on: bool) -> None:
        """At the cursor. If there is none, this only shows it."""
        if not self.cursor:
            self.show_cursor()
        elif self._pattern[self.cursor] != on * self.pen:
            self.paint([self.cursor], on * self.pen)

    @command
    def set_pen(self, state: int) -> None:
        self._pen = min(max(state, 1), self._pattern.rule.states - 1)

    @command
    def place(self) -> None:
        """Put down what is held, or else flip the cursor's cell."""
        if self.held:
            piece, self.held = self.held, None
            self._commit(algebra.union(cells_of(self._pattern), piece.cells))
        elif self.cursor:
            self.set_cell(not self._pattern[self.cursor])

    @command
    def dismiss(self) -> None:
        if self.held or self.selection:
            self.held = self.selection = None
        else:
            self.hide_cursor()

    @command
    def select_all(self) -> None:
        self.selection = self._pattern.bounds

    @command
    def turn(self, way: Literal["rotate", "flip_x", "flip_y"]) -> None:
        """What is held, or the selection, or everything."""
        if self.held:
            self.held = self.held.turned(*_TURNS[way]).kept_on(self._pattern.rule)
        else:
            old = self.selected()
            self.move(old, old.turned(*_TURNS[way]).kept_on(self._pattern.rule))

    @command
    def delete(self) -> None:
        if self.selection:
            self._commit(algebra.difference(cells_of(self._pattern), self.selected().cells))

    @command
    def copy(self) -> None:
        pattern = self.as_pattern(self.selected())
        if pattern.population > _MOST_COPIED_CELLS:
            raise LifeloomError(f"the clipboard takes {_MOST_COPIED_CELLS:,} cells; save as .mc")
        self._desk.reply("clipboard", pattern.to_text().encode(), cells=pattern.population)
        self._clipboard = pattern

    @command
    def cut(self) -> None:
        if self.selection:
            self.copy()
            self.delete()

    @command
    def paste(self, data: bytes = b"") -> None:
        """Hold the text of a pattern, or else the last copy."""
        pattern = parse(data) if data else self._clipboard
        if pattern is None:
            raise LifeloomError("there is nothing to paste; copy some cells or RLE text first")
        if not self._pattern and b"rule" in data.lower() and pattern.rule != self._pattern.rule:
            grid = (
                self._pattern.rule.grid
                if pattern.rule.grid.is_infinite_plane
                else pattern.rule.grid
            )
            self._playback.begin(pieces.empty(Rule.of(pattern.rule.transition, grid)))
        self.hold(pattern)

    @command
    def clear(self) -> None:
        self.held = self.selection = None
        self._playback.begin(pieces.empty(self._pattern.rule))
        if self._camera.is_too_far_to_edit and not self._pattern.rule.grid.box:
            self._camera.place(self._camera.fitted())

    @command
    def fill(
        self, density: float = 0.35, seed: str = "", width: int = 128, height: int = 80
    ) -> None:
        """Random cells in the selection. With none, a new soup: the board, or of this size."""
        if not 0 <= density <= 1:
            raise LifeloomError("the density must be from 0 to 1")
        number = parse_integer(seed, "the seed", 0) if seed.strip() else secrets.randbelow(10**6)
        rule = self._pattern.rule
        box = self.selection or rule.grid.frame(Box(-(width // 2), -(height // 2), width, height))
        if not 1 <= min(box[2:]) <= max(box[2:]) <= LARGEST_BOARD:
            raise LifeloomError(f"a random fill is from 1 to {LARGEST_BOARD:,} cells a side")
        cells, self.seed = pieces.soup(box, rule.transition.planes, density, number), number
        if self.selection:
            self._commit(algebra.overwrite(cells_of(self._pattern), box, cells))
        else:
            self._playback.begin(Pattern(cells, rule), self._playback.is_running)
            self._camera.place(self._camera.fitted())
