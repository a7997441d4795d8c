"""Work that can take long is a generator, which yields often enough for its caller to give up."""

from collections.abc import Generator, Iterator
from typing import TypeVar

Result = TypeVar("Result")
Work = Generator[None, None, Result]


def complete(work: Work[Result]) -> Result:
    """Do interruptible work in one go."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def chunks(length: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, length)) for start in range(0, length, size))
