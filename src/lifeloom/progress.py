"""Reports of a long run's progress, and the line that shows them on a terminal."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress as Display

_QUIET_SECONDS = 0.4
_RECENT_SECONDS = 10  # time left is judged by the speed over this long
_YEAR = 365 * 86400


@dataclass(frozen=True)
class Progress:
    """Where a run has got to."""

    generation: int
    target: int
    population: int
    engine: str


Reporter = Callable[[Progress], object]


def short(number: int) -> str:
    """Exact up to fifteen digits."""
    return f"{number:,}" if number < 10**15 else f"{Decimal(number):.3e}".replace("+", "")


class _Line:
    """A bar for a count that rises from `first`, with some words and the time left."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.samples = [(time.monotonic(), first)]
        self.display: Display | None = None

    def rate(self, count: int) -> Decimal:
        """Lately, in a second."""
        now = time.monotonic()
        while len(self.samples) > 2 and self.samples[1][0] < now - _RECENT_SECONDS:
            del self.samples[0]
        then, earlier = self.samples[0]
        return (count - earlier) / Decimal(max(now - then, 1e-9))

    def _time_left(self, count: int, target: int) -> str:
        if not (rate := self.rate(count)):
            return ""
        seconds = (target - count) / rate
        return (
            f"{timedelta(seconds=round(seconds))} left" if seconds < _YEAR else "over a year left"
        )

    def show(self, count: int, target: int, words: str) -> None:
        now = time.monotonic()
        if self.display is None:
            if now - self.samples[0][0] < _QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import BarColumn
            from rich.progress import Progress as Display

            self.display = Display(
                BarColumn(12),
                "{task.description}",
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
            )
            self.display.add_task("", total=1)
            self.display.start()
        if count != self.samples[-1][1]:
            self.samples.append((now, count))
        self.display.update(
            self.display.task_ids[0],
            completed=(count - self.first) / (target - self.first),
            description=f"{words}  {self._time_left(count, target)}",
            refresh=True,
        )


@contextlib.contextmanager
def _line(first: int) -> Iterator[_Line | None]:
    line = _Line(first)
    try:
        yield line if sys.stderr and sys.stderr.isatty() else None
    finally:
        if line.display:
            line.display.stop()


@contextlib.contextmanager
def progress_line(first_generation: int) -> Iterator[Reporter | None]:
    """A callback that draws on standard error, or None if that is not a terminal."""
    with _line(first_generation) as line:

        def show(progress: Progress) -> None:
            assert line
            words = (
                f"generation {short(progress.generation)}  population {short(progress.population)}"
            )
            line.show(progress.generation, progress.target, words)

        yield show if line else None


@contextlib.contextmanager
def counting_line(noun: str, first: int, target: int) -> Iterator[Callable[[int], None] | None]:
    """The same, for things that are counted."""
    with _line(first) as line:

        def show(count: int) -> None:
            assert line
            line.show(count, target, f"{count:,} {noun}  {line.rate(count):,.0f} a second")

        yield show if line else None
