"""A short hands-on tour. Each stop sets a scene, and notices when its task has been done."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lifeloom.box import Box
from lifeloom.pattern import Pattern
from lifeloom.player import scenes
from lifeloom.player.commands import command
from lifeloom.player.pointer import Tool
from lifeloom.player.scenes import centred, named, together

if TYPE_CHECKING:
    from lifeloom.player.player import Player

_CARD_PIXELS = 300
_LARGEST_DRAWING = 200  # cells that are worth checking


@dataclass(frozen=True)
class Stop:
    title: str
    text: str
    task: str
    scene: Callable[[], Pattern]
    window: Box
    is_done: Callable[[Pattern], bool]
    overlays: tuple[str, ...] = ()
    speed: int = 2
    tool: Tool = "pan"  # so that a finger can point without drawing
    switch: tuple[str, Callable[[], Pattern]] | None = None  # a button, and the scene that it sets


def _is_block(pattern: Pattern) -> bool:
    return 0 < pattern.population < _LARGEST_DRAWING and pattern.advance() == pattern


def _after(generations: int) -> Callable[[Pattern], bool]:
    return lambda pattern: pattern.generation >= generations


_CLOSE = Box(-3, -3, 7, 7)
STOPS = (
    Stop(
        "The rules",
        "Each cell counts the live cells among its eight neighbours. An empty cell with exactly "
        "three is born (B). A live cell with two or three stays (S). Any other dies (D). All "
        "change at once, and that is one generation.",
        "Point at a cell to see its fate, then step forward.",
        lambda: together("The rules", centred(named("R-pentomino"))),
        _CLOSE,
        _after(1),
        ("counts", "fates"),
    ),
    Stop(
        "A still life",
        "Some shapes never change: every live cell has two or three neighbours, and no empty cell "
        "has three. These cells are one short of the simplest.",
        "Click the empty corner to make a square.",
        lambda: together("A still life", Pattern.from_cells([(0, 0), (-1, 0), (0, -1)])),
        _CLOSE,
        _is_block,
        ("counts",),
        tool="draw",
    ),
    Stop(
        "The blinker",
        "In a row of three, the ends die of loneliness while a cell is born on either side. Then "
        "the same happens the other way. A shape that repeats is an oscillator.",
        "Press Run and watch it blink.",
        lambda: centred(named("blinker")),
        _CLOSE,
        _after(4),
        ("fates",),
        speed=1,
    ),
    Stop(
        "A glider",
        "No cell ever moves, yet this shape does. Every four generations it is back, one cell "
        "further along the diagonal. Richard Guy noticed it in 1969.",
        "Run it, and let it cross a few cells.",
        lambda: centred(named("glider"), -6, -5),
        Box(-9, -8, 18, 16),
        _after(20),
        ("labels",),
        speed=3,
    ),
    Stop(
        "A gun",
        "Conway offered $50 to anyone who could settle whether a pattern can grow for ever. In "
        "1970 Bill Gosper's team at MIT won it with this, which fires a glider every 30 "
        "generations.",
        "Run it until three gliders are out.",
        lambda: named("Gosper glider gun"),
        Box(-2, -2, 46, 30),
        _after(90),
        speed=4,
    ),
    Stop(
        "How gliders compute",
        "A stream of gliders is a signal: there, or not. The right gun is an input, and its "
        "gliders cancel the left gun's. So gliders come out only when none go in: a NOT gate. "
        "From gates like it, whole computers have been built in Life.",
        "Run it. Then switch the input off, and see what comes out.",
        lambda: scenes.gate(True),
        Box(-2, -2, 90, 52),
        lambda pattern: (box := pattern.bounds) is not None and box.height > 40,
        speed=5,
        switch=("Switch the input", lambda: scenes.gate(False)),
    ),
    Stop(
        "Where Life came from",
        "In the 1940s John von Neumann asked whether a machine could copy itself, and Stanisław "
        "Ulam suggested that he try it on a grid of cells. His answer had 29 states. John Conway "
        "looked for the simplest rule as rich, and Martin Gardner's column in Scientific American "
        "for October 1970 made it famous.",
        "Run these five cells, which Conway followed by hand and could not finish.",
        lambda: centred(named("R-pentomino")),
        Box(-50, -36, 110, 72),
        _after(200),
        speed=5,
    ),
)


class Tour:
    def __init__(self, player: "Player") -> None:
        self._player = player
        self._place: int | None = None
        self._is_done = self._is_switched = False
        self._checked: Pattern | None = None

    def status(self) -> dict[str, Any] | None:
        if self._place is None:
            return None
        stop, pattern = STOPS[self._place], self._player.playback.pattern
        if not self._is_done and pattern is not self._checked:
            self._is_done, self._checked = stop.is_done(pattern), pattern
        return {
            "place": self._place,
            "count": len(STOPS),
            "title": stop.title,
            "text": stop.text,
            "task": stop.task,
            "done": self._is_done,
            "switch": stop.switch and f"{stop.switch[0]} {'on' if self._is_switched else 'off'}",
        }

    def _set_scene(self, stop: Stop, pattern: Pattern, is_running: bool) -> None:
        player = self._player
        player.show(pattern, is_running)
        view = player.camera.view
        is_wide = view.width > view.height  # then the tour's card is at the left
        view = view.fitted(stop.window, 0.58 if is_wide else 0.8)
        player.camera.place(view.panned(is_wide * min(_CARD_PIXELS / 2, view.width / 6), 0))
        player.playback.set_speed(stop.speed)
        player.teacher.overlays, player.pointer.tool = set(stop.overlays), stop.tool

    @command
    def tour(self, place: int | None = None) -> None:
        """Go to a stop, or end the tour."""
        if place is None or not 0 <= place < len(STOPS):
            self._place, self._player.teacher.overlays = None, set()
            self._player.pointer.tool = "draw"
            return
        self._place, self._is_done, self._is_switched = place, False, False
        self._set_scene(STOPS[place], STOPS[place].scene(), False)

    @command
    def tour_switch(self) -> None:
        if self._place is not None and (switch := (stop := STOPS[self._place]).switch):
            self._is_switched = not self._is_switched
            self._set_scene(stop, (switch[1] if self._is_switched else stop.scene)(), True)
