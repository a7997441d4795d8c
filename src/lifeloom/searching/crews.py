"""Shares soups out among threads or a Dask cluster, and takes their ledgers back in order."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, NamedTuple

from lifeloom.errors import LifeloomError, require_extra
from lifeloom.searching import sieve
from lifeloom.searching.ledger import Ledger, Search

_FIRST_SOUPS, _MOST_SOUPS = 16, 50_000  # in a task
_TASKS_A_THREAD = 8  # in flight, so that one slow soup leaves nobody idle
_SECONDS_TO_CONNECT = 10


class Crew(NamedTuple):
    submit: Callable[..., Any]  # (function, *arguments) -> a future
    count_threads: Callable[[], int]
    task_seconds: float


@contextlib.contextmanager
def threads(count: int) -> Iterator[Crew]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Crew(pool.submit, lambda: count, 0.1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextlib.contextmanager
def cluster(client: Any) -> Iterator[Crew]:
    """Of a Dask client, or of a scheduler's address. Workers may come and go."""
    distributed = require_extra("dask", "distributed")
    try:
        with contextlib.ExitStack() as own:
            if isinstance(client, str):
                client = own.enter_context(distributed.Client(client, timeout=_SECONDS_TO_CONNECT))
            if not isinstance(client, distributed.Client):
                raise LifeloomError("client must be a Dask client, or a scheduler's address")
            counted = [0.0, 1]

            def count_threads() -> int:
                if time.monotonic() > counted[0]:
                    counted[:] = time.monotonic() + 2, max(sum(client.nthreads().values()), 1)
                return int(counted[1])

            yield Crew(lambda *task: client.submit(*task, pure=False), count_threads, 1.0)
    except LifeloomError:
        raise
    except (OSError, ValueError, CancelledError, ImportError, distributed.KilledWorker) as error:
        raise LifeloomError(f"the cluster failed: {error or type(error).__name__}") from None


def _timed(search: Search, numbers: range) -> tuple[Ledger, float]:
    began = time.thread_time()
    return sieve.take(search, numbers), time.thread_time() - began


def ledgers(crew: Crew, search: Search, first: int, stop: int) -> Generator[Ledger, None, None]:
    """Tasks are sized by how long the last ones took, and shrink towards the end."""
    flying: deque[Any] = deque()
    size = _FIRST_SOUPS
    try:
        while flying or first < stop:
            count = crew.count_threads()
            while first < stop and len(flying) < _TASKS_A_THREAD * count:
                share = min(size, (stop - first) // (2 * count) + _FIRST_SOUPS, stop - first)
                flying.append(crew.submit(_timed, search, range(first, first + share)))
                first += share
            ledger, seconds = flying.popleft().result()
            wanted = round(ledger.soups * crew.task_seconds / max(seconds, 1e-4))
            size = min(max(wanted, size // 2, 1), 2 * size, _MOST_SOUPS)
            yield ledger
    finally:
        for future in flying:
            future.cancel()
