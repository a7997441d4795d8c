"""Time: running, stepping and seeking, in slices short enough to take input between them."""

import bisect
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable
from fractions import Fraction

from lifeloom import engines
from lifeloom.engines import Budget, Engine
from lifeloom.errors import LifeloomError
from lifeloom.numerals import parse_integer
from lifeloom.pattern import Pattern
from lifeloom.player.commands import command
from lifeloom.player.history import History
from lifeloom.player.pieces import cells_of
from lifeloom.work import Work

RATES = 1, 2, 4, 8, 15, 30, 60  # steps a second; at each speed past these, the step doubles
USUAL_SPEED, TOP_SPEED = 5, len(RATES) - 1 + 256

_SLICE_SECONDS = 0.004
_SECONDS_BETWEEN_GLIMPSES = 0.1  # of the way to a distant generation
_MOST_LAG_SECONDS = 0.04  # that is made up for; a screen may look only thirty times a second
_GRAPH_POINTS = 200


class Playback:
    """`pattern` is what is shown. The engine works on the step after it."""

    def __init__(self, pattern: Pattern, threads: int | None, memory: int) -> None:
        self.pattern, self.history = pattern, History(pattern, memory // 3)
        self.is_running, self.speed = False, USUAL_SPEED
        self.rate = RATES[USUAL_SPEED]
        self.is_held = False  # by a stroke under way
        self.goal: int | None = None  # a generation that is being sought
        self.changes = 0  # to `pattern`
        self.jumps = 0  # the times that the cells have changed other than by evolving or drawing
        self.populations: deque[tuple[int, int]] = deque(maxlen=_GRAPH_POINTS)
        self._budget = Budget(threads, memory * 2 // 3, is_interactive=True)
        self._engine: Engine | None = None
        self._work: Work[Pattern] | None = None
        self._next: Pattern | None = None
        self._due = 0.0
        self._labour = 0.0  # seconds spent on the step under way
        self._seconds = 0.0  # and since the last pattern was shown
        self._show(pattern)

    @property
    def stride(self) -> int:
        return 1 << max(self.speed - len(RATES) + 1, 0)

    @property
    def is_labouring(self) -> bool:
        """Whether the step under way is long enough to mention."""
        return self._work is not None and self._labour > 3 * _SECONDS_BETWEEN_GLIMPSES

    def _show(self, pattern: Pattern) -> None:
        self.pattern, self.changes = pattern, self.changes + 1
        while self.populations and self.populations[-1][0] >= pattern.generation:
            self.populations.pop()
        self.populations.append((pattern.generation, pattern.population))

    def settle(self) -> None:
        """Drop the work ahead, and so free the forest for an edit. HashLife's memo stays."""
        if self._work:
            self._work.close()
        self._engine = self._work = self._next = self.goal = None
        self._labour = 0.0

    def _jump(self, pattern: Pattern) -> None:
        self.settle()
        self.populations.clear()
        self.jumps += 1
        self._show(pattern)

    def begin(self, pattern: Pattern, is_running: bool = False) -> None:
        self.history.begin(self.pattern, pattern)
        self._jump(pattern)
        self.is_running, self._due = is_running, time.perf_counter() + 1 / self.rate

    def edit(self, pattern: Pattern, is_drawn: bool = True, is_continued: bool = False) -> None:
        self.settle()
        self.history.edit(self.pattern, pattern, is_drawn, is_continued)
        self._show(pattern)

    def mark(self) -> Callable[[], None]:
        """A function that takes back the edits from now on, and leaves no trace of them."""
        pattern, restore = self.pattern, self.history.mark()

        def take_back() -> None:
            restore()
            self._jump(pattern)

        return take_back

    def _compute(self, target: int) -> Work[Pattern]:
        start = self.history.latest(target)
        if start.generation <= self.pattern.generation <= target:
            start = self.pattern
        if self._engine is None or start is not self.pattern:
            self._engine = engines.start(
                "auto", start.rule, cells_of(start), start.generation, self._budget
            )
        if start.generation == target:
            return start
        engine, glimpsed = self._engine, time.perf_counter()
        with contextlib.closing(engine.run(target - engine.generation)) as run:
            for _ in run:
                now = time.perf_counter()
                is_ahead = self.goal is not None and self.pattern.generation < engine.generation
                if is_ahead and now > glimpsed + _SECONDS_BETWEEN_GLIMPSES:
                    self._arrive(start.as_of(engine))
                    glimpsed = now + 10 * (time.perf_counter() - now)
                yield
        return start.as_of(engine)

    def _arrive(self, pattern: Pattern) -> None:
        self.history.reach(pattern, self._seconds)
        self._seconds = 0
        self._show(pattern)

    def idle_seconds(self) -> float:
        """Until `work` has something to do."""
        if self.goal is None and (self.is_held or not self.is_running):
            return math.inf
        return max(self._due - time.perf_counter(), 0) if self._next is not None else 0

    def work(self) -> None:
        if self.idle_seconds():
            return
        began = time.perf_counter()
        if self._next is None:
            target = self.pattern.generation + self.stride if self.goal is None else self.goal
            self._work = self._work or self._compute(target)
            try:
                while time.perf_counter() < began + _SLICE_SECONDS:
                    next(self._work)
            except StopIteration as end:
                self._work, self._next = None, end.value
            except BaseException:
                self.pause()
                raise
            spent = time.perf_counter() - began
            self._seconds += spent
            self._labour = self._labour + spent if self._work else 0.0
        if self._next is not None and (self.goal is not None or began >= self._due):
            pattern, self._next, self.goal = self._next, None, None
            self._due = max(self._due + 1 / self.rate, began - _MOST_LAG_SECONDS)
            self._arrive(pattern)

    def _seek(self, generation: int) -> None:
        engine = None if self._work else self._engine
        self.settle()
        self.is_running, self._due = False, 0.0
        self.goal = max(generation, self.history.timeline.start)
        if engine and engine.generation == self.pattern.generation:
            self._engine = engine

    @command
    def run(self) -> None:
        if self.goal is not None:
            self.settle()
        self.is_running, self._due = True, time.perf_counter()

    @command
    def pause(self) -> None:
        self.settle()
        self.is_running, self._due = False, 0.0

    @command
    def step(self, count: int = 1) -> None:
        """Forward or back by steps of the current size."""
        self._seek(
            (self.pattern.generation if self.goal is None else self.goal) + count * self.stride
        )

    @command
    def go_to(self, generation: str) -> None:
        target, start = parse_integer(generation, "the generation", 0), self.history.timeline.start
        if target < start:
            raise LifeloomError(f"this pattern's history starts at generation {start:,}")
        self._seek(target)

    @command
    def scrub(self, position: float) -> None:
        """To a place on the timeline, from 0 to 1."""
        timeline, share = self.history.timeline, Fraction(min(max(position, 0), 1))
        self._seek(timeline.start + round(share * (timeline.end - timeline.start)))

    @command
    def set_speed(self, speed: int) -> None:
        stride, self.speed = self.stride, min(max(speed, 0), TOP_SPEED)
        self.rate = RATES[min(self.speed, len(RATES) - 1)]
        self._due = min(self._due, time.perf_counter() + 1 / self.rate)
        if self.stride != stride and self.goal is None:
            self.settle()

    def set_rate(self, rate: int) -> None:
        """Any number of generations a second, up to the last of `RATES`."""
        self.set_speed(bisect.bisect_left(RATES, rate))
        self.rate = rate

    @command
    def change_speed(self, by: int) -> None:
        self.set_speed(self.speed + by)

    @command
    def undo(self) -> None:
        if self.history.can_undo:
            self.pause()
            self._jump(self.history.travel(self.pattern, True))

    @command
    def redo(self) -> None:
        if self.history.can_redo:
            self.pause()
            self._jump(self.history.travel(self.pattern, False))
