"""SDL's side of the window and the saver: the display, and frames and text on it."""

import functools
import math
import os
import sys
from typing import Any

import numpy as np

from lifeloom.errors import LifeloomError
from lifeloom.picture import marks, raster
from lifeloom.picture.frame import Frame

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "lifeloom")
if sys.platform == "linux" and "DISPLAY" in os.environ:
    os.environ.setdefault(
        "SDL_FRAMEBUFFER_ACCELERATION", "0"
    )  # shared memory is far cheaper than GL

import pygame as pygame  # the others take it from here, after the settings above

Colour = tuple[int, ...]

_UNSEEN_DRIVERS = "offscreen", "dummy"  # what SDL falls back on
_KEY_NAMES = {pygame.K_RETURN: "enter", pygame.K_KP_ENTER: "enter"}


def open_display() -> None:
    try:
        pygame.display.init()
        driver = pygame.display.get_driver()
    except pygame.error:
        driver = _UNSEEN_DRIVERS[0]
    if driver in _UNSEEN_DRIVERS and os.environ.get("SDL_VIDEODRIVER") != driver:
        raise LifeloomError("there is no display to open a window on; try lifeloom terminal")
    pygame.display.set_allow_screensaver(True)  # or the monitor would never sleep
    pygame.key.set_repeat(300, 40)


def key_name(event: pygame.Event) -> str:
    """As the table of keys spells it, whatever Shift and Caps Lock say of a letter."""
    name = _KEY_NAMES.get(event.key) or pygame.key.name(event.key)
    control = (
        bool(event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI)) and not event.mod & pygame.KMOD_ALT
    )
    if (
        not control
        and event.unicode.strip()
        and event.unicode.isprintable()
        and event.unicode.isascii()
    ):
        return str(event.unicode.lower())
    shift = bool(event.mod & pygame.KMOD_SHIFT) and (
        control or name in ("up", "down", "left", "right")
    )
    return "ctrl+" * control + "shift+" * shift + name


def show_frame(
    surface: pygame.Surface, frame: Frame, has_grid: bool, brightness: float = 1
) -> None:
    is_bare = frame.layers.keys() == {"cells"} and not (frame.boxes or frame.labels)
    fits = surface.get_size() == (frame.view.width, frame.view.height)
    if is_bare and fits and raster.is_plain(frame) and surface.get_bytesize() == 4:
        # Straight into the window's memory: this is all that the saver does for hours.
        colours = (raster.colours_of(frame, has_grid) * brightness).astype(np.uint32)
        packed = (colours << np.array(surface.get_shifts()[:3], np.uint32)).sum(1, np.uint32)
        pixels = np.asarray(surface.get_buffer()).view(np.uint32).reshape(surface.get_height(), -1)
        raster.fill(pixels, frame, packed | surface.get_masks()[3] & 0xFFFFFFFF)
        return
    image = raster.draw(frame, has_grid)
    if not fits:
        surface.fill(frame.colour(0))
    surface.blit(pygame.image.frombuffer(image.tobytes(), image.size, "RGB"), (0, 0))
    if brightness < 1:
        surface.fill([round(255 * brightness)] * 3, special_flags=pygame.BLEND_RGB_MULT)


@functools.lru_cache(256)
def text(words: str, size: int, colour: Colour) -> pygame.Surface:
    mask = raster.lettering(words, size, colour[3])
    pixels = np.empty((mask.height, mask.width, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = colour[:3], np.asarray(mask)
    return pygame.image.frombytes(pixels.tobytes(), mask.size, "RGBA")


def card(surface: pygame.Surface, rectangle: pygame.Rect, is_dark: bool) -> None:
    pygame.draw.rect(surface, (23, 26, 36) if is_dark else (255, 255, 255), rectangle, 0, 10)
    pygame.draw.rect(surface, (42, 47, 62) if is_dark else (223, 226, 233), rectangle, 1, 10)


def pill(
    surface: pygame.Surface, words: str, size: int, is_dark: bool, **place: Any
) -> pygame.Rect:
    """A line of text on a card. What is too long loses its start, so that typing stays in view."""
    label = text(words.replace("   ", " " * 8), size, marks.ink(is_dark))  # its spaces are narrow
    width = min(label.get_width(), surface.get_width() - 4 * size)
    rectangle = pygame.Rect(0, 0, width + 2 * size, label.get_height() + size).move_to(**place)
    card(surface, rectangle, is_dark)
    hidden = (label.get_width() - width) * words.endswith("_")
    surface.blit(label, (rectangle.x + size, rectangle.y + size // 2), (hidden, 0, width, 4 * size))
    return rectangle


def events(seconds: float) -> list[pygame.Event]:
    """Those that are waiting, or that come within this time."""
    first = [pygame.event.wait(math.ceil(1000 * seconds))] if seconds > 0 else []
    return [event for event in (*first, *pygame.event.get()) if event.type != pygame.NOEVENT]


def icon() -> pygame.Surface:
    surface = pygame.Surface((64, 64))
    surface.fill((11, 13, 20))
    for x, y in (1, 0), (2, 1), (0, 2), (1, 2), (2, 2):
        surface.fill((111, 216, 240), (10 + 16 * x, 10 + 16 * y, 12, 12))
    return surface
