"""Changing the rule and the board under a pattern that is running."""

import functools
import math
import time
from typing import Literal

from lifeloom.classes import classify, random_rule
from lifeloom.errors import LifeloomError
from lifeloom.pattern import Pattern
from lifeloom.player import pieces
from lifeloom.player.camera import Camera
from lifeloom.player.commands import command
from lifeloom.player.desk import Desk
from lifeloom.player.editor import LARGEST_BOARD
from lifeloom.player.playback import Playback
from lifeloom.rules import Grid, Rule, Transition, names
from lifeloom.rules.generations import Generations
from lifeloom.rules.totalistic import Totalistic
from lifeloom.rules.transition import HEXAGONAL, VON_NEUMANN

PRESETS = {
    name: str(Rule(name))
    for name in (
        *("Life", "HighLife", "Day & Night", "Seeds", "Maze", "Coral", "Diamoeba", "Anneal"),
        *("Replicator", "Life without Death", "2x2", "Morley", "Brian's Brain", "Star Wars"),
        "Fireworks",
    )
} | {"Hexagonal Life": "B2/S34H", "Bosco's Rule": names.SPELLINGS["Bugs"], "WireWorld": "WireWorld"}
SMALLEST_BOARD = 3

_CHAOS_SECONDS = 2.5


def counts_of(transition: Transition) -> Totalistic | None:
    """The part of a rule that birth and survival toggles can show, if it has one."""
    base = transition.base if isinstance(transition, Generations) else transition.literal
    return base if isinstance(base, Totalistic) else None


@functools.lru_cache(256)
def _estimated_class(transition: Transition) -> str:
    return str(classify(Rule.of(transition)))


class RuleBook:
    def __init__(self, playback: Playback, camera: Camera, desk: Desk) -> None:
        self._playback, self._camera, self._desk = playback, camera, desk
        self.is_chaotic, self._chaos_due = False, 0.0
        self._is_drawing = False
        self._home: Transition | None = None  # the last rule that was not left to chance
        self._random: dict[Transition, str] = {}  # the rules drawn since, with their classes

    @property
    def _rule(self) -> Rule:
        return self._playback.pattern.rule

    @property
    def home(self) -> Transition | None:
        return self._home if self._rule.transition in self._random else None

    @property
    def estimated_class(self) -> str:
        return self._random.get(self._rule.transition, "")

    def _converted(self, pattern: Pattern, rule: Rule) -> Pattern:
        if pattern.rule.grid.is_infinite_plane and rule.grid.box and (box := pattern.bounds):
            cells = pieces.cells_of(pattern).moved(-box.middle[0], -box.middle[1])
            pattern = pieces.with_cells(pattern, cells)
        changed = pieces.converted(pattern, rule)
        if lost := pattern.population - changed.population:
            self._desk.tell(f"{lost:,} cell{'s' * (lost > 1)} had no place; Undo brings all back")
        return changed

    def change(self, rule: Rule) -> None:
        if rule != (old := self._rule):
            self._playback.edit(self._converted(self._playback.pattern, rule), is_drawn=False)
            if rule.grid.box and rule.grid.box != old.grid.box:
                self._camera.fit()

    def _choose(self, rule: Rule) -> None:
        """A rule with no grid of its own keeps the board."""
        if rule.grid.is_infinite_plane:
            rule = Rule(f"{rule}{self._rule.grid}", rule.transition.definition)
        self.change(rule)
        self.stop_chance()
        self._random = {}

    def stop_chance(self) -> None:
        self.is_chaotic = self._is_drawing = False

    def idle_seconds(self) -> float:
        is_live = self.is_chaotic and self._playback.is_running and not self._playback.is_held
        is_live = is_live and "rule" not in self._desk.topics
        return max(self._chaos_due - time.perf_counter(), 0) if is_live else math.inf

    def work(self) -> None:
        if not self.idle_seconds():
            self.randomise_rule()

    @command
    def set_rule(self, text: str, definition: str = "") -> None:
        self._choose(Rule(text, definition or self._rule.transition.definition))

    @command
    def next_preset(self) -> None:
        spellings, name = list(PRESETS.values()), self._rule.transition.name
        place = (spellings.index(name) + 1) % len(spellings) if name in spellings else 0
        self._desk.tell(list(PRESETS)[place])
        self.set_rule(spellings[place])

    @command
    def toggle_count(self, kind: Literal["birth", "survival"], count: int) -> None:
        transition = self._rule.transition
        if not (base := counts_of(transition)) or not 0 <= count <= len(base.neighbours):
            raise LifeloomError(f"{transition.name} has no such toggle")
        birth, survival = (
            "".join(map(str, sorted(getattr(base, name) ^ ({count} if name == kind else set()))))
            for name in ("birth", "survival")
        )
        ages = f"/C{transition.states}" * isinstance(transition, Generations)
        shape = {HEXAGONAL: "H", VON_NEUMANN: "V"}.get(base.neighbours, "")
        self._choose(Rule(f"B{birth}/S{survival}{ages}{shape}"))

    @command
    def randomise_rule(self) -> None:
        self._chaos_due = time.perf_counter() + _CHAOS_SECONDS
        self._is_drawing = True
        self._desk.send("rule", lambda: random_rule(lively=True).transition, self._take_drawn)

    def _take_drawn(self, drawn: Transition) -> None:
        if not self._is_drawing:  # another rule has been chosen meanwhile
            return
        home = self.home or self._rule.transition
        self.change(Rule.of(drawn, self._rule.grid))
        self._home, self._random = home, dict(list(self._random.items())[-100:]) | {drawn: ""}
        self._desk.send(
            "class", lambda: _estimated_class(drawn), lambda kind: self._classified(drawn, kind)
        )

    def _classified(self, transition: Transition, kind: str) -> None:
        if transition in self._random:
            self._random[transition] = kind

    @command
    def chaos(self, on: bool | None = None) -> None:
        self.is_chaotic = not self.is_chaotic if on is None else on
        if self.is_chaotic:
            self.randomise_rule()

    @command
    def restore_rule(self) -> None:
        if home := self.home:
            self._choose(Rule.of(home))

    @command
    def set_board(
        self, edges: Literal["none", "wrap", "dead"], width: int = 0, height: int = 0
    ) -> None:
        name = self._rule.transition.name
        if edges == "none":
            self.change(Rule.of(self._rule.transition, Grid()))
            return
        if not SMALLEST_BOARD <= min(width, height) <= max(width, height) <= LARGEST_BOARD:
            raise LifeloomError(f"a board's sides are from {SMALLEST_BOARD} to {LARGEST_BOARD:,}")
        grid = f"{'T' if edges == 'wrap' else 'P'}{width},{height}"
        self.change(Rule(f"{name}:{grid}", self._rule.transition.definition))

    @command
    def reset(self) -> None:
        """Back to the first pattern, under the rule and on the board of today."""
        playback = self._playback
        timeline = playback.history.timeline
        if timeline.keyframes == (timeline.origin,):
            playback.scrub(0)
        else:
            playback.begin(self._converted(timeline.origin.pattern, self._rule))
