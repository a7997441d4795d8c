"""The player in a terminal. A character is two pixels tall in half blocks, or 2x4 in braille."""

import asyncio
import functools
import itertools
import math
import signal
import sys
import textwrap
from dataclasses import replace
from typing import ClassVar

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App, ComposeResult
from textual.strip import Strip
from textual.widget import Widget

from lifeloom.native.jit import Array
from lifeloom.picture import marks, raster
from lifeloom.picture.frame import Frame
from lifeloom.picture.themes import CURSOR, rgb
from lifeloom.player import Player
from lifeloom.ui.console import ADDING_HELP, Console, key_lines

_HELP = "Space run   N step   A add   W soup   + - zoom   Tab braille   ? keys   Q quit"
_FRAME_SECONDS = 1 / 30
_TEXT_LINES = 2  # under the cells
_BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BAR = Style(color="#eeeeee", bgcolor="#262626")
_HINT = Style(color="#b2b2b2", bgcolor="#1c1c1c")
_KEY_COLUMN = 24
_BLUE, _PALE_BLUE = rgb(CURSOR), rgb("#60d8ff")  # told apart even in sixteen colours


@functools.lru_cache(4096)
def _style(ink: int, paper: int) -> Style:
    return Style.from_color(*(Color.from_rgb(*colour.to_bytes(3)) for colour in (ink, paper)))


def _packed(pixels: Array) -> Array:
    return pixels.astype(np.int64) @ np.array([1 << 16, 1 << 8, 1])


def _tinted(frame: Frame, name: str, pixels: Array, colour: Array, share: float) -> None:
    """An outline would be wider than a cell, so a box is filled."""
    if box := frame.boxes.get(name):
        left, top = marks.pixel(frame, box[0] + 0.5 * frame.view.is_hexagonal, box[1])
        size = frame.view.block_pixels
        rows, columns = (
            slice(max(first := math.ceil(start - 0.5), 0), max(first + math.ceil(length * size), 0))
            for start, length in (
                (top, box[3]),
                (left - frame.view.is_hexagonal * 0.75 * size, box[2]),
            )
        )
        pixels[rows, columns] += (colour[rows, columns] - pixels[rows, columns]) * share


def characters(frame: Frame, is_braille: bool) -> tuple[Array, Array, Array]:
    """For each place on the screen: a code point, and its two colours as 0xRRGGBB."""
    bare = replace(
        frame,
        boxes={},
        labels=[],
        layers={k: v for k, v in frame.layers.items() if k in ("cells", "held")},
    )
    pixels = np.asarray(raster.draw(bare, False)).astype(float)
    paper = np.zeros_like(pixels) + frame.colour(0)
    is_lit = (pixels != paper).any(axis=2)
    blue = np.zeros_like(pixels) + _BLUE
    for layer in pixels, paper:
        _tinted(frame, "board", layer, blue, 0.07)
        _tinted(frame, "selection", layer, blue, 0.3)
    _tinted(frame, "cursor", pixels, np.where(is_lit[..., None], _PALE_BLUE, _BLUE), 1)
    _tinted(frame, "cursor", paper, blue, 1)
    if is_braille:
        shape = len(pixels) // 4, 4, -1, 2
        codes = 0x2800 + (is_lit.reshape(shape) * _BRAILLE_DOTS[:, None]).sum((1, 3))
        inks, papers = (_packed(each).reshape(shape).max((1, 3)) for each in (pixels, paper))
        codes[codes == 0x2800] = ord(" ")
    else:
        inks, papers = _packed(pixels[::2]), _packed(pixels[1::2])
        codes = np.where(inks == papers, ord(" "), ord("▀"))
    width, height = (2, 4) if is_braille else (1, 2)
    for item in marks.decorations(frame):
        if isinstance(item, marks.Text):
            row, first = (
                int(item.middle[1] // height),
                round(item.middle[0] / width - len(item.text) / 2),
            )
            for column, letter in enumerate(item.text, first):
                if 0 <= row < len(codes) and 0 <= column < codes.shape[1]:
                    is_on_dark = papers[row, column] >> 8 & 255 < 128
                    codes[row, column], inks[row, column] = (
                        ord(letter),
                        0xF4F7FF if is_on_dark else 0x101628,
                    )
    return codes, inks, papers


def _strips(codes: Array, inks: Array, papers: Array) -> list[Strip]:
    strips = []
    for row, ink, paper in zip(codes, inks, papers, strict=True):
        text = row.astype("<u4").tobytes().decode("utf-32-le")
        cuts = [0, *(np.flatnonzero(np.diff(ink) | np.diff(paper)) + 1).tolist(), len(text)]
        runs = itertools.pairwise(cuts)
        strips.append(
            Strip(
                [Segment(text[a:b], _style(int(ink[a]), int(paper[a]))) for a, b in runs], len(text)
            )
        )
    return strips


class Cells(Widget, can_focus=True):
    ALLOW_SELECT = False

    def __init__(self, player: Player, is_braille: bool) -> None:
        super().__init__()
        self._player, self._is_braille = player, is_braille
        self.console = Console(player, lambda text: self.app.copy_to_clipboard(text), str)
        self._lines: list[Strip] = []

    @property
    def _dots(self) -> tuple[int, int]:
        return (2, 4) if self._is_braille else (1, 2)

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS / 2, self._tick)

    def on_resize(self) -> None:
        (width, height), (across, down) = self.size, self._dots
        self._player.send(
            "resize", width=width * across, height=max(height - _TEXT_LINES, 1) * down
        )
        self._player.camera.place(replace(self._player.camera.view, letter_pixels=down))
        if not self._lines:
            self._player.begin_at_size()
            self._draw()

    def _key_sheet(self, width: int, height: int) -> list[Strip]:
        lines = [
            f" {names:<{_KEY_COLUMN}}{meaning}" if names else f"{meaning}:"
            for names, meaning in key_lines()
        ]
        columns = -(-len(lines) // height)
        pitch = width // columns
        if pitch < 2 * _KEY_COLUMN:
            lines = [
                " ".join(
                    line[:_KEY_COLUMN].replace(" or ", "/").split() + line[_KEY_COLUMN:].split()
                )
                for line in lines
            ]
        lines = [
            textwrap.shorten(line, max(pitch - 1, 4), placeholder="…")
            if len(line) >= pitch
            else line
            for line in lines
        ]
        rows = (
            "".join(line[: pitch - 1].ljust(pitch) for line in lines[row::height])
            for row in range(height)
        )
        return [Strip([Segment(row, _BAR)]) for row in rows]

    def _align(self) -> None:
        """Nudge the view so that no cell straddles more characters than it must."""
        camera, view = self._player.camera, self._player.camera.view
        if not (view.block_level or view.is_hexagonal):
            places = zip(view.pixel(*view.window[:2]), self._dots, strict=True)
            errors = [math.remainder(at, min(view.block_pixels, dots)) for at, dots in places]
            if max(map(abs, errors)) > 0.01:
                camera.place(view.panned(-errors[0], -errors[1]))

    def _draw(self) -> None:
        self._align()
        frame, status = self._player.frame(), self._player.status()
        self._lines = _strips(*characters(frame, self._is_braille))
        if self.console.shows_keys:
            self._lines = self._key_sheet(self.size.width, len(self._lines))
        message = self.console.message(status) or (ADDING_HELP if status["adding"] else _HELP)
        if self.console.prompt:
            message = message[-self.size.width + 2 :]
        self._lines += [
            Strip([Segment(f" {self.console.summary(status)}", _BAR)]),
            Strip([Segment(f" {message}", _HINT)]),
        ]
        self.refresh()

    def _tick(self) -> None:
        if self._lines and self.console.pump():
            self._draw()

    def render_line(self, y: int) -> Strip:
        line = self._lines[y] if y < len(self._lines) else Strip([])
        return line.adjust_cell_length(
            self.size.width, _HINT if y == len(self._lines) - 1 else _BAR
        )

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        character = event.character if event.is_printable and event.character else ""
        if event.key == "tab":
            self._is_braille = not self._is_braille
            self.on_resize()
        elif event.key == "ctrl+c" and not self._player.editor.selection:
            self.console.has_quit = True
        else:
            self.console.key(character.strip().lower() or event.key, character)
        if self.console.has_quit:
            self.app.exit()

    def on_paste(self, event: events.Paste) -> None:
        self.console.paste(event.text)

    def _point(self, event: events.MouseEvent) -> dict[str, float]:
        across, down = self._dots
        return {"x": (event.x + 0.5) * across, "y": (event.y + 0.25) * down}

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.y < self.size.height - _TEXT_LINES:
            self._player.send("press", **self._point(event), pans=event.button > 1)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._player.send("point_at", **self._point(event))

    def on_mouse_up(self) -> None:
        self._player.send("release")

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._player.send("zoom", by=1, **self._point(event))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._player.send("zoom", by=-1, **self._point(event))


class Terminal(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE: ClassVar[bool] = False

    def __init__(self, player: Player, is_braille: bool) -> None:
        super().__init__()
        self.cells = Cells(player, is_braille)

    def compose(self) -> ComposeResult:
        yield self.cells

    def on_mount(self) -> None:
        if sys.platform != "win32":  # so that the terminal is put back, and the drawing kept
            for number in signal.SIGTERM, signal.SIGHUP:
                asyncio.get_running_loop().add_signal_handler(number, self.exit)


def run(player: Player, is_braille: bool) -> None:
    app = Terminal(player, is_braille)
    try:
        app.run()
    finally:
        app.cells.console.close()
    if app.return_code:
        sys.exit(app.return_code)
