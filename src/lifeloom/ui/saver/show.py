"""Runs the saver: on every monitor, or on a window that a host lends."""

import contextlib
import math
import os
import signal
import sys
from collections.abc import Sequence

from lifeloom.errors import LifeloomError
from lifeloom.pattern import Pattern
from lifeloom.picture import marks
from lifeloom.player import Player, pieces
from lifeloom.player.director import Director, Scene
from lifeloom.player.drawings import Drawings, own_drawings
from lifeloom.rules import Rule
from lifeloom.ui import display
from lifeloom.ui.console import printable
from lifeloom.ui.display import pygame
from lifeloom.ui.saver import hosts
from lifeloom.ui.saver.settings import Settings
from lifeloom.ui.window import Window

_MEMORY = 192 << 20
_REAL_MOVEMENT = 12  # pixels; a knock on the desk is less
_SECONDS_OF_DRAWING = 4.0  # for which the last drawing stands still, so that A can take it up
_SMALLEST_CAPTIONED = 400  # pixels of width
_PREVIEW_WIDTH = 800  # a narrower window gets smaller cells
_MODIFIERS = pygame.K_CAPSLOCK, pygame.K_LSHIFT, pygame.K_RSHIFT  # they may be on the way to A


class Stage:
    """One monitor's show."""

    def __init__(
        self,
        settings: Settings,
        size: tuple[int, int],
        first: Sequence[Scene] = (),
        drawings: Drawings | None = None,
    ) -> None:
        rule = Rule(settings.rule)
        self.player = player = Player(
            pieces.empty(rule), threads=1, memory=_MEMORY, drawings=drawings
        )
        player.send("resize", width=size[0], height=size[1])
        player.choose_theme(settings.theme)
        player.playback.set_rate(settings.speed)
        cell_size = max(round(settings.cell_size * min(size[0] / _PREVIEW_WIDTH, 1)), 1)
        self.director = Director(player, rule, cell_size, first)

    def draw(self, surface: pygame.Surface) -> None:
        player, director = self.player, self.director
        width, height = surface.get_size()
        if (width, height) != (player.camera.view.width, player.camera.view.height):
            player.send("resize", width=width, height=height)
        director.work()
        player.catch_up()
        player.take_replies()
        frame = player.frame()
        frame.boxes.clear()  # a board's edge would be a fixed line
        display.show_frame(surface, frame, False, director.brightness)
        if director.caption_strength and width >= _SMALLEST_CAPTIONED:
            self._caption(surface, frame.colour(0))

    def _caption(self, surface: pygame.Surface, paper: display.Colour) -> None:
        scene, (width, height) = self.director.scene, surface.get_size()
        size = max(min(height // 60, width // 64), 10)
        title = display.text(printable(scene.caption)[:60], size * 8 // 5, marks.ink(True))
        detail = display.text(scene.detail, size, marks.ink(True, 170))
        card = pygame.Surface(
            (max(title.width, detail.width) + 2 * size, 5 * size), pygame.SRCALPHA
        )
        pygame.draw.rect(card, (*paper, 215), card.get_rect(), 0, size // 2)
        card.blits([(title, (size, size // 2)), (detail, (size, size // 2 + title.height))])
        card.set_alpha(round(255 * self.director.caption_strength))
        across, down = self.director.caption_place
        x = 2 * size + across * max(width - card.width - 4 * size, 0)
        surface.blit(card, (x, height - card.height - size - down * height / 8))


def _openers(source: Pattern | None, drawings: Drawings | None) -> list[Scene]:
    scenes = [] if source is None else [Scene(source, source.name or "Your pattern")]
    for name in drawings.names()[:1] if drawings else []:
        with contextlib.suppress(LifeloomError):
            assert drawings
            drawing = drawings.load(name).latest
            scenes.append(
                Scene(drawing, "Your drawing", "Press A to add to it.", _SECONDS_OF_DRAWING)
            )
    return scenes


def _end_on_signals() -> None:
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: pygame.event.post(pygame.Event(pygame.QUIT)))


def run_hosted(settings: Settings, source: Pattern | None, window: int) -> None:
    """The host has the keyboard and the mouse, and says when to end."""
    os.environ["SDL_WINDOWID"] = str(window)
    if sys.platform != "win32":
        os.environ["SDL_VIDEODRIVER"] = "x11"
    display.open_display()
    _end_on_signals()
    if not (size := hosts.size_of(window)):
        raise LifeloomError(f"there is no window {window:#x} to draw on")
    surface, stage = pygame.display.set_mode(size), Stage(settings, size, _openers(source, None))
    while size := hosts.size_of(window):
        if size != surface.get_size():
            surface = pygame.display.set_mode(size)
        stage.draw(surface)
        pygame.display.flip()
        if any(
            event.type == pygame.QUIT for event in display.events(stage.director.idle_seconds())
        ):
            return


def _cover(monitor: int, size: tuple[int, int]) -> pygame.Window:
    place = pygame.WINDOWPOS_CENTERED | monitor
    return pygame.Window(
        "Lifeloom",
        size,
        (place, place),
        borderless=True,
        fullscreen_desktop=True,
        always_on_top=True,
    )


def _until_disturbed(stages: dict[pygame.Window, Stage]) -> pygame.Window | None:
    """Returns the window in which A was pressed, if that is what happened."""
    rests: dict[object, tuple[int, int]] = {}  # where the mouse was first seen, in each window
    while True:
        for window, stage in stages.items():
            if not stage.director.idle_seconds():
                stage.draw(window.get_surface())
                window.flip()
        for event in display.events(
            min(stage.director.idle_seconds() for stage in stages.values())
        ):
            if event.type == pygame.KEYDOWN and display.key_name(event) == "a":
                return event.window if event.window in stages else next(iter(stages))
            if event.type == pygame.MOUSEMOTION:
                if math.dist(rests.setdefault(event.window, event.pos), event.pos) > _REAL_MOVEMENT:
                    return None
            elif event.type == pygame.KEYDOWN:
                if event.key not in _MODIFIERS:
                    return None
            elif event.type in (
                pygame.QUIT,
                pygame.WINDOWCLOSE,
                pygame.MOUSEBUTTONDOWN,
                pygame.FINGERDOWN,
            ):
                return None


def run_alone(settings: Settings, source: Pattern | None) -> None:
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    display.open_display()
    _end_on_signals()
    drawings = own_drawings()
    stages = {}
    for monitor, size in reversed(list(enumerate(pygame.display.get_desktop_sizes()))):
        first = [] if monitor else _openers(source, drawings)
        stages[_cover(monitor, size)] = Stage(settings, size, first, drawings)
    pygame.mouse.set_visible(False)
    next(reversed(stages)).focus()
    if (chosen := _until_disturbed(stages)) is None:
        return
    player = stages.pop(chosen).player
    for other in stages:
        other.destroy()
    chosen.always_on_top = False
    player.send("show_cursor")
    Window(chosen, player, is_saver=True).run()
