"""The window in which the saver's settings are changed, over a preview of them."""

from dataclasses import replace
from typing import Any

from lifeloom.picture import marks
from lifeloom.picture.themes import THEMES
from lifeloom.player.rulebook import PRESETS
from lifeloom.ui import display
from lifeloom.ui.display import pygame
from lifeloom.ui.saver.settings import Settings
from lifeloom.ui.saver.show import Stage

_SIZE, _TEXT, _ROW = (840, 520), 15, 40
_CARD = pygame.Rect(16, 16, 330, 6 * _ROW + 16)
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "theme": ("Theme", THEMES),
    "speed": ("Speed", {n: f"{n} a second" for n in (1, 2, 4, 8, 15, 20, 30, 60)}),
    "cell_size": ("Cell size", {n: f"{n} pixels" for n in (2, 3, 4, 6, 8, 12, 16, 24, 32)}),
    "rule": ("Rule", {rule: name for name, rule in PRESETS.items() if name != "WireWorld"}),
}
_ARROWS = {
    (name, by): pygame.Rect(x, _CARD.y + (row + 1) * _ROW + 4, 32, 32)
    for row, name in enumerate(_CHOICES)
    for by, x in ((-1, _CARD.x + 96), (1, _CARD.right - 48))
}
_SAVE = pygame.Rect(_CARD.right - 106, _CARD.bottom - 46, 90, 34)
_CANCEL = _SAVE.move(-98, 0)


def _turned(settings: Settings, name: str, by: int) -> Settings:
    values, now = list(_CHOICES[name][1]), getattr(settings, name)
    place = values.index(now) + by if now in values else 0
    return replace(settings, **{name: values[place % len(values)]})


def _draw(surface: pygame.Surface, settings: Settings, focus: str) -> None:
    def write(words: str, alpha: int = 255, **place: Any) -> None:
        label = display.text(words, _TEXT, marks.ink(True, alpha))
        surface.blit(label, label.get_rect(**place))

    def button(area: pygame.Rect, words: str, is_lit: bool) -> None:
        pygame.draw.rect(surface, (26, 95, 214) if is_lit else (46, 51, 68), area, 0, 8)
        write(words, center=area.center)

    display.card(surface, _CARD, True)
    write("Lifeloom screen saver", midleft=(_CARD.x + 16, _CARD.y + 24))
    for name, (title, words) in _CHOICES.items():
        less, more, value = _ARROWS[name, -1], _ARROWS[name, 1], getattr(settings, name)
        write(title, 180, midleft=(_CARD.x + 16, less.centery))
        write(words.get(value, str(value)[:18]), center=less.union(more).center)
        button(less, "<", name == focus)
        button(more, ">", name == focus)
    button(_CANCEL, "Cancel", False)
    button(_SAVE, "Save", True)


def run(settings: Settings) -> None:
    """Arrows or clicks change them; Enter saves, and Escape does not."""
    display.open_display()
    window, names = pygame.Window("Lifeloom screen saver", _SIZE), list(_CHOICES)
    stage, focus = Stage(settings, _SIZE), names[0]
    while True:
        stage.draw(surface := window.get_surface())
        _draw(surface, settings, focus)
        window.flip()
        for event in display.events(stage.director.idle_seconds()):
            key = display.key_name(event) if event.type == pygame.KEYDOWN else ""
            click = (
                event.pos
                if event.type == pygame.MOUSEBUTTONDOWN and event.button == 1
                else (-1, -1)
            )
            if key == "enter" or _SAVE.collidepoint(click):
                settings.save()
                return
            if (
                key == "escape"
                or _CANCEL.collidepoint(click)
                or event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
            ):
                return
            down = {"up": -1, "down": 1, "tab": 1}.get(key, 0)
            focus = names[(names.index(focus) + down) % len(names)]
            pressed = [arrow for arrow, area in _ARROWS.items() if area.collidepoint(click)]
            for focus, by in pressed or [
                (focus, by) for by in {"left": [-1], "right": [1]}.get(key, [])
            ]:
                settings = _turned(settings, focus, by)
                stage = Stage(settings, _SIZE)
