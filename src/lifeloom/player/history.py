"""The past: a timeline to move along, and the timelines that undo and redo bring back.

Evolution repeats exactly, so a timeline needs only its keyframes: the pattern at its start, and
after each edit or change of rule. Checkpoints between them merely save time.
"""

import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from lifeloom.cells import Bitmap, Mosaic, Tree
from lifeloom.pattern import Pattern, document_of

MOST_UNDOS = MOST_KEYFRAMES = 1000

_MOST_CHECKPOINTS = 128
_LEAF_BYTES = 128  # a plane
_SECONDS_A_CHECKPOINT = 0.05  # of computing, at first


@dataclass(frozen=True, eq=False)
class Moment:
    pattern: Pattern
    size: int  # the bytes that keeping it costs


class Lineage:
    """Shared by the timelines that are edits of one pattern."""


@dataclass(frozen=True)
class Timeline:
    origin: Moment  # what Reset returns to
    keyframes: tuple[Moment, ...]
    end: int  # the furthest generation that has been seen
    lineage: Lineage
    drawn: Moment | None = None  # the last keyframe that a hand has changed

    @property
    def start(self) -> int:
        return self.keyframes[0].pattern.generation


class History:
    def __init__(self, pattern: Pattern, budget: int) -> None:
        self._budget = budget
        self._alive: weakref.WeakSet[Moment] = weakref.WeakSet()
        self._forest_bytes = 0, 0  # the id of the forest that was last weighed, and its size
        self._undos: deque[tuple[Timeline, Moment]] = deque(maxlen=MOST_UNDOS)
        self._redos: list[tuple[Timeline, Moment]] = []
        self._switch(self._fresh(pattern))

    def _weigh(self, pattern: Pattern) -> Moment:
        cells = document_of(pattern).cells
        if isinstance(cells, Bitmap):
            size = cells.words.nbytes
        elif isinstance(cells, Mosaic):
            size = cells.bits.nbytes + cells.places.nbytes
        else:  # trees share their forest, so one costs no more than the forest has grown
            assert isinstance(cells, Tree)
            forest = cells.root.place[0]
            before = self._forest_bytes[1] if self._forest_bytes[0] == id(forest) else 0
            self._forest_bytes = id(forest), forest.used_bytes
            unshared = cells.leaf_count * _LEAF_BYTES * (cells.planes + 1)
            size = min(max(forest.used_bytes - before, 0), unshared)
        self._alive.add(moment := Moment(pattern, size))
        return moment

    @property
    def size(self) -> int:
        return sum(moment.size for moment in self._alive)

    def _fresh(self, pattern: Pattern) -> Timeline:
        first = self._weigh(pattern)
        return Timeline(first, (first,), pattern.generation, Lineage())

    def _switch(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._checkpoints: list[Moment] = []
        self._spacing, self._seconds = _SECONDS_A_CHECKPOINT, 0.0

    def _remember(self, shown: Pattern) -> None:
        last = self.timeline.keyframes[-1]
        self._undos.append((self.timeline, last if last.pattern is shown else self._weigh(shown)))
        self._redos.clear()

    def _trim(self) -> None:
        """Give up checkpoints, then the oldest undos but one, then the start of the timeline."""
        while self._checkpoints and (
            len(self._checkpoints) > _MOST_CHECKPOINTS or self.size > self._budget
        ):
            del self._checkpoints[::2]
            self._spacing *= 2
        while len(self._undos) > 1 and self.size > self._budget:
            self._undos.popleft()
        keyframes = self.timeline.keyframes[-MOST_KEYFRAMES:]
        while len(keyframes) > 1 and sum(each.size for each in keyframes) > self._budget // 2:
            keyframes = keyframes[1:]
        self.timeline = replace(self.timeline, keyframes=keyframes)

    def begin(self, shown: Pattern, pattern: Pattern) -> None:
        """Start a timeline that has nothing to do with the last."""
        self._remember(shown)
        self._switch(self._fresh(pattern))
        self._trim()

    def edit(self, shown: Pattern, pattern: Pattern, is_drawn: bool, is_continued: bool) -> None:
        """Start a new future. A continued edit is undone along with the one before."""
        if not is_continued:
            self._remember(shown)
        old, new, now = self.timeline, self._weigh(pattern), pattern.generation
        # A drawing on an empty plane is a beginning, whatever the generation.
        is_first = now <= old.origin.pattern.generation or not old.origin.pattern
        origin = new if is_first else old.origin
        past = () if is_first else (each for each in old.keyframes if each.pattern.generation < now)
        is_drawn |= bool(old.drawn and old.drawn.pattern.generation == now)  # a rule for a drawing
        self.timeline = Timeline(
            origin, (*past, new), now, old.lineage, new if is_drawn else old.drawn
        )
        self._checkpoints = [
            each for each in self._checkpoints if not is_first and each.pattern.generation < now
        ]
        self._trim()

    def reach(self, pattern: Pattern, seconds: float) -> None:
        """Note a generation that took so long to compute."""
        if pattern.generation > self.timeline.end:
            self.timeline = replace(self.timeline, end=pattern.generation)
        self._seconds += seconds
        if self._seconds > self._spacing:
            self._seconds = 0
            self._checkpoints.append(self._weigh(pattern))
            self._trim()

    def latest(self, generation: int) -> Pattern:
        """The known pattern that is nearest before a generation of the timeline, or at it."""
        keyframes = reversed(self.timeline.keyframes)
        best = next(each.pattern for each in keyframes if each.pattern.generation <= generation)
        for moment in self._checkpoints:
            if best.generation < moment.pattern.generation <= generation:
                best = moment.pattern
        return best

    @property
    def can_undo(self) -> bool:
        return bool(self._undos)

    @property
    def can_redo(self) -> bool:
        return bool(self._redos)

    def travel(self, shown: Pattern, is_undo: bool) -> Pattern:
        """Undo or redo, and return the pattern to show."""
        timeline, moment = self._undos.pop() if is_undo else self._redos.pop()
        (self._redos if is_undo else self._undos).append((self.timeline, self._weigh(shown)))
        self._switch(timeline)
        return moment.pattern

    def forget(self) -> None:
        """Every timeline but this one."""
        self._undos.clear()
        self._redos.clear()

    def mark(self) -> Callable[[], None]:
        """A function that puts all back as it is now."""
        timeline, undos, redos = self.timeline, self._undos.copy(), self._redos.copy()

        def restore() -> None:
            self._switch(timeline)
            self._undos, self._redos = undos, redos

        return restore
