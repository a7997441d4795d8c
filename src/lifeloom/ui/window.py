"""The player in a desktop window. The saver becomes one of these when A is pressed."""

import contextlib
import math
from typing import Any

from lifeloom.picture import marks
from lifeloom.player import Player
from lifeloom.ui import display
from lifeloom.ui.console import ADDING_HELP, Console, key_lines
from lifeloom.ui.display import pygame

USUAL_SIZE, SMALLEST_SIZE = (1200, 760), (480, 360)

_BUTTONS = {
    "Run": "space",
    "Step": "n",
    "Slower": "[",
    "Faster": "]",
    "Fit": "f",
    "Clear": "c",
    "Soup": "w",
    "Rule": "m",
    "Random rule": "x",
    "Colours": "t",
    "Counts": "1",
    "Next": "2",
    "Labels": "3",
    "Open": "ctrl+o",
    "Save": "ctrl+s",
    "Keys": "?",
}
_OVERLAYS = {"Counts": "counts", "Next": "fates", "Labels": "labels"}
_MARGIN = 12
_LONGEST_WAIT = 0.25  # seconds, so that signals and expiring messages are noticed
_DOUBLINGS_A_NOTCH = 0.35


def _copy(text: str) -> None:
    with contextlib.suppress(pygame.error):
        pygame.scrap.put_text(text)


class Window:
    def __init__(self, window: pygame.Window, player: Player, is_saver: bool = False) -> None:
        """A saver has no buttons, quits on Escape, and may be on a locked screen: so no files."""
        self._window, self._player, self._is_saver = window, player, is_saver
        self.console = Console(
            player, _copy, lambda: "" if is_saver else pygame.scrap.get_text(), not is_saver
        )
        self._buttons: list[tuple[pygame.Rect, str]] = []
        self._resize()

    def _resize(self) -> None:
        width, height = self._window.size
        self._text_size = max(14, height // 64)
        self._player.send("resize", width=width, height=height)

    def _button_at(self, point: tuple[int, int]) -> str | None:
        return next((key for area, key in self._buttons if area.collidepoint(point)), None)

    def _handle(self, event: pygame.Event) -> None:
        console, send = self.console, self._player.send
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                console.has_quit = True
            case pygame.WINDOWSIZECHANGED | pygame.WINDOWEXPOSED:
                self._resize()
            case pygame.KEYDOWN:
                name, is_modal = display.key_name(event), console.prompt or console.shows_keys
                if name == "escape" and self._is_saver and not is_modal:
                    console.has_quit = True
                elif not name.endswith(("shift", "ctrl", "alt", "meta", "lock")):
                    console.key(name, event.unicode)
            case pygame.MOUSEBUTTONDOWN if event.button <= pygame.BUTTON_RIGHT:
                if (key := self._button_at(event.pos)) or console.shows_keys:
                    console.prompt = None
                    console.key(key or "escape")
                else:
                    pans = (
                        event.button != pygame.BUTTON_LEFT
                        or pygame.key.get_mods() & pygame.KMOD_SHIFT
                    )
                    send("press", x=event.pos[0], y=event.pos[1], pans=bool(pans))
            case pygame.MOUSEBUTTONUP if event.button <= pygame.BUTTON_RIGHT:
                send("release")
            case pygame.MOUSEMOTION:
                send("point_at", x=event.pos[0], y=event.pos[1])
            case pygame.WINDOWLEAVE:
                send("leave")
            case pygame.MOUSEWHEEL:
                x, y = pygame.mouse.get_pos()
                send("zoom", by=event.precise_y * _DOUBLINGS_A_NOTCH, x=x, y=y)
            case pygame.DROPFILE if not self._is_saver:
                console.open(event.file)
            case pygame.DROPTEXT:
                console.paste(event.text)

    def _draw_buttons(self, surface: pygame.Surface, status: dict[str, Any], is_dark: bool) -> int:
        """In as many rows as they need. Returns the top of the highest."""
        size = self._text_size
        rows: list[list[str]] = [[]]
        widths = {
            name: display.text(name, size, marks.ink(is_dark)).get_width() + 4 * size // 3
            for name in _BUTTONS
        }
        widths["Run"] = 4 * size
        for name in _BUTTONS:
            if sum(widths[each] for each in [*rows[-1], name]) > surface.get_width() - 3 * _MARGIN:
                rows.append([])
            rows[-1].append(name)
        height, width = 5 * size // 2, max(sum(map(widths.__getitem__, row)) for row in rows)
        bar = pygame.Rect(0, 0, width + 8, height * len(rows) + 8)
        bar.midbottom = surface.get_width() // 2, surface.get_height() - _MARGIN
        display.card(surface, bar, is_dark)
        self._buttons = []
        for number, row in enumerate(rows):
            area = pygame.Rect(bar.x + 4, bar.y + 4 + number * height, 0, height)
            for name in row:
                area = pygame.Rect(area.right, area.y, widths[name], height)
                is_lit = name == "Run" or _OVERLAYS.get(name) in status["overlays"]
                if is_lit or area.collidepoint(pygame.mouse.get_pos()):
                    hovered = (46, 51, 68) if is_dark else (230, 232, 238)
                    pygame.draw.rect(
                        surface, (26, 95, 214) if is_lit else hovered, area.inflate(-2, 0), 0, 7
                    )
                words = "Pause" if name == "Run" and status["running"] else name
                label = display.text(words, size, marks.ink(is_dark or is_lit))
                surface.blit(label, label.get_rect(center=area.center))
                self._buttons.append((area, _BUTTONS[name]))
        return bar.top

    def _draw_keys(self, surface: pygame.Surface, is_dark: bool) -> None:
        lines = key_lines(self._is_saver)
        rows = math.ceil(len(lines) / 2)
        size = max(
            min(
                self._text_size,
                surface.get_height() * 2 // (3 * rows + 6),
                surface.get_width() // 62,
            ),
            6,
        )
        pitch, column = size * 3 // 2, 29 * size
        sheet = pygame.Rect(0, 0, 2 * column + 2 * size, rows * pitch + 2 * size)
        sheet.center = surface.get_rect().center
        display.card(surface, sheet, is_dark)
        for index, (names, meaning) in enumerate(lines):
            x, y = (
                sheet.x + 2 * size + index // rows * column,
                sheet.y + size + index % rows * pitch,
            )
            title = (124, 184, 255, 255) if is_dark else (26, 95, 214, 255)
            surface.blit(
                display.text(names or meaning, size, marks.ink(is_dark) if names else title), (x, y)
            )
            if names:
                surface.blit(
                    display.text(meaning, size, marks.ink(is_dark, 180)), (x + 11 * size, y)
                )

    def _draw(self) -> None:
        surface, frame, status = (
            self._window.get_surface(),
            self._player.frame(),
            self._player.status(),
        )
        size, is_dark, middle = self._text_size, frame.is_dark, surface.get_width() // 2
        display.show_frame(surface, frame, not self._is_saver or status["adding"])
        display.pill(
            surface, self.console.summary(status), size, is_dark, topleft=(_MARGIN, _MARGIN)
        )
        top = (
            surface.get_height() if self._is_saver else self._draw_buttons(surface, status, is_dark)
        )
        for words in (
            ADDING_HELP * (self._is_saver or status["adding"]),
            self.console.message(status),
        ):
            if words:
                top = display.pill(
                    surface, words, size, is_dark, midbottom=(middle, top - _MARGIN)
                ).top
        if self.console.shows_keys:
            self._draw_keys(surface, is_dark)
        self._window.flip()

    def run(self) -> None:
        pygame.mouse.set_visible(True)
        try:
            while not self.console.has_quit:
                if self.console.pump():
                    self._draw()
                for event in display.events(min(self._player.idle_seconds(), _LONGEST_WAIT)):
                    self._handle(event)
        finally:
            self.console.close()


def run(player: Player) -> None:
    room = pygame.display.get_desktop_sizes()[0]
    size = [min(usual, most * 9 // 10) for usual, most in zip(USUAL_SIZE, room, strict=True)]
    window = pygame.Window("Lifeloom", size, resizable=True)
    window.set_icon(display.icon())
    window.minimum_size = SMALLEST_SIZE
    screen = Window(window, player)
    player.begin_at_size()
    screen.run()
