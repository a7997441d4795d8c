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


def _short(number: int) -> str:
    return f"{number:,}" if number < 10**15 else f"{Decimal(number):.3e}"


class _Line:
    def __init__(self, first: int) -> None:
        self.first = first
        self.samples = [(time.monotonic(), first)]
        self.display: Display | None = None

    def _time_left(self, now: float, progress: Progress) -> str:
        while len(self.samples) > 2 and self.samples[1][0] < now - _RECENT_SECONDS:
            del self.samples[0]
        then, generation = self.samples[0]
        if progress.generation == generation:
            return ""
        seconds = (
            Decimal(now - then)
            * (progress.target - progress.generation)
            / (progress.generation - generation)
        )
        return (
            f"{timedelta(seconds=round(seconds))} left" if seconds < _YEAR else "over a year left"
        )

    def show(self, progress: Progress) -> None:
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
        if progress.generation != self.samples[-1][1]:
            self.samples.append((now, progress.generation))
        generation, population = _short(progress.generation), _short(progress.population)
        text = f"generation {generation}  population {population}  {self._time_left(now, progress)}"
        done = (progress.generation - self.first) / (progress.target - self.first)
        self.display.update(
            self.display.task_ids[0], completed=done, description=text, refresh=True
        )


@contextlib.contextmanager
def progress_line(first_generation: int) -> Iterator[Reporter | None]:
    """A callback that draws on standard error, or None if that is not a terminal."""
    line = _Line(first_generation)
    try:
        yield line.show if sys.stderr and sys.stderr.isatty() else None
    finally:
        if line.display:
            line.display.stop()
