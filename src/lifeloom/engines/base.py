"""The contract that every engine keeps."""

import time
from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Protocol

from lifeloom.box import Box
from lifeloom.cells import Bitmap, Cells, algebra, bitmap, density
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.native.resources import available_cores, available_memory
from lifeloom.numerals import parse_size, whole
from lifeloom.progress import Progress, Reporter, progress_line
from lifeloom.rules import Rule
from lifeloom.work import Work

_SECONDS_BETWEEN_REPORTS = 0.1
_MOST_THREADS_A_CORE = 4
_TRIFLING_BYTES = 16 << 20


class Budget:
    """The threads and bytes that a run may use. The machine is asked only once it matters."""

    def __init__(
        self,
        threads: int | None = None,
        memory: int | str | None = None,
        is_interactive: bool = False,
    ) -> None:
        """An interactive run yields more often, at some cost in speed."""
        self.is_interactive, cores = is_interactive, available_cores()
        self.threads = (
            cores
            if threads is None
            else min(whole(threads, "threads", 1), _MOST_THREADS_A_CORE * cores)
        )
        if memory is not None:
            memory = whole(parse_size(memory) if isinstance(memory, str) else memory, "memory", 1)
        self._memory = memory

    @cached_property
    def memory(self) -> int:
        return self._memory or available_memory() // 2

    def allows(self, size: int) -> bool:
        return (self._memory is None and size < _TRIFLING_BYTES) or size <= self.memory

    def require_board(self, size: int) -> None:
        if not self.allows(size):
            raise OverBudgetError(
                f"the board needs more memory than its budget of {self.memory:,} bytes"
            )


class OverBudgetError(LifeloomError):
    """An engine needs more memory than it was given. It still holds its last whole generation."""


class Runner(Protocol):
    @property
    def generation(self) -> int: ...

    def run(self, generations: int) -> Work[None]: ...


class Engine(ABC):
    """A universe that changes. A subclass provides `load`, `snapshot` and `run`."""

    name: ClassVar[str]

    def __init__(self, rule: Rule, cells: Cells, generation: int, budget: Budget) -> None:
        self.check(rule)
        self.rule, self.generation, self.budget = rule, generation, budget
        self._stopping = False
        self.load(cells)

    @classmethod
    def objection(cls, rule: Rule) -> str | None:
        """Why this engine cannot run a rule, if it cannot."""
        return None

    @classmethod
    def check(cls, rule: Rule) -> None:
        if reason := cls.objection(rule):
            raise LifeloomError(f"the {cls.name} engine cannot run {rule}: {reason}")

    @abstractmethod
    def load(self, cells: Cells) -> None:
        """Replace every cell."""

    @abstractmethod
    def snapshot(self) -> Cells:
        """The cells at `generation`, in whichever form is cheapest."""

    @abstractmethod
    def run(self, generations: int) -> Work[None]:
        """Advance, yielding every few milliseconds with `generation` and `snapshot` in step.

        They must also be in step after a KeyboardInterrupt, which any call can raise: so make the
        new cells first, and then store them and the generation with no call between.
        """

    def follow(self, other: Runner, generations: int) -> Work[None]:
        """Run whatever this engine has handed its cells to, and keep in step with it."""
        try:
            for _ in other.run(generations):
                self.generation = other.generation
                yield
        finally:
            self.generation = other.generation

    @property
    def working_name(self) -> str:
        """The engine that is doing the work."""
        return self.name

    def advance(self, generations: int, progress: Reporter | bool | None = None) -> None:
        """Advance by `generations`, or by fewer if `stop` is called or Ctrl-C is pressed."""
        generations = whole(generations, "the number of generations", 0)
        if progress and not callable(progress):
            with progress_line(self.generation) as show:
                self.advance(generations, show)
            return
        target, work = self.generation + generations, self.run(generations)
        due = time.perf_counter() + _SECONDS_BETWEEN_REPORTS
        try:
            for _ in work:
                if self._stopping:
                    break
                if callable(progress) and (now := time.perf_counter()) >= due:
                    progress(Progress(self.generation, target, self.population, self.working_name))
                    spent = time.perf_counter() - now
                    due = now + max(_SECONDS_BETWEEN_REPORTS, 20 * spent)
        except MemoryError:
            raise OverBudgetError("the machine has run out of memory") from None
        finally:
            self._stopping = False
            work.close()

    def stop(self) -> None:
        """End the current `advance`, or else the next. Any thread or signal handler may call it."""
        self._stopping = True

    @property
    def population(self) -> int:
        return self.snapshot().population

    @property
    def bounds(self) -> Box | None:
        return self.snapshot().bounds

    def read(self, window: Box) -> Array:
        """The states in a window, as a uint8 array."""
        return bitmap.to_array(self.snapshot(), window)

    def write(self, x: int, y: int, states: Array) -> None:
        """Replace the cells from (x, y) on by an array of states, up to the grid's edges."""
        patch = Bitmap.from_array(states, self.rule.transition.planes, x, y)
        inside = algebra.clip(patch, self.rule.grid.frame(patch.box))
        self.load(algebra.overwrite(self.snapshot(), patch.box, inside))

    def sample(self, x: int, y: int, shape: tuple[int, int], zoom: int) -> tuple[Array, int, int]:
        """A viewport of 2^zoom cells a pixel: see `density.sample`."""
        return density.sample(self.snapshot(), x, y, shape, zoom)
