"""Threads that run one compiled function together and meet inside it.

Each member is started once a call. Members wait for each other by spinning on shared counters,
which takes a fraction of a microsecond where a hand-off through Python takes fifty.
"""

import ctypes
import functools
import os
import queue
import sys
import threading
import time
from collections.abc import Callable

import numpy as np

from lifeloom.native.instructions import atomic_add, atomic_read, call
from lifeloom.native.jit import Array, helper

# A team's shared int64s. Those that change often have a cache line each.
_SIZE, _YIELD, _DISBANDED, _BEGUN = range(4)
_ARRIVED, _TICKETS, _SERVING, _LENGTH = 16, 32, 48, 64
_SPINS_BEFORE_YIELDING = 20_000
_JUDGED_SECONDS, _LEAST_SHARE = 0.1, 0.7  # over all members; the part of it that they had a core
_CROWDED_SECONDS_A_SECOND = 5

if sys.platform == "win32":
    _yield_function = ctypes.windll.kernel32.SwitchToThread
else:
    _yield_function = ctypes.CDLL(None).sched_yield
_YIELD_ADDRESS = ctypes.cast(_yield_function, ctypes.c_void_p).value or 0


@helper
def team_size(team: Array) -> int:
    return team[_SIZE]


@helper
def _await(team: Array, counter: int, value: int) -> bool:
    spins = 0
    while atomic_read(team, counter) < value:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:  # the awaited thread may need this core
            if atomic_read(team, _DISBANDED):
                return False
            call(team[_YIELD], (spins,))
    return True


@helper
def meet(team: Array) -> bool:
    """Wait until every member has come here. False means that one never will: return at once."""
    size = team[_SIZE]
    return size == 1 or _await(team, _ARRIVED, (atomic_add(team, _ARRIVED, 1) // size + 1) * size)


@helper
def has_begun(team: Array, member: int) -> bool:
    """Wait for member 0, whom Ctrl-C can stop on the way. False means that it has: return now."""
    if member == 0 and team[_SIZE] > 1:
        atomic_add(team, _BEGUN, 1)
    return member == 0 or _await(team, _BEGUN, 1)


@helper
def lock(team: Array) -> None:
    if team[_SIZE] > 1:
        _await(team, _SERVING, atomic_add(team, _TICKETS, 1))


@helper
def unlock(team: Array) -> None:
    if team[_SIZE] > 1:
        atomic_add(team, _SERVING, 1)


_Inbox = queue.SimpleQueue[Callable[[], None]]
_idle: list[_Inbox] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # threads do not survive a fork


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()


def _hire() -> _Inbox:
    try:
        return _idle.pop()
    except IndexError:
        inbox = _Inbox()
        threading.Thread(target=_serve, args=[inbox], name="lifeloom", daemon=True).start()
        return inbox


def _new_team(size: int) -> Array:
    team = np.zeros(_LENGTH, np.int64)
    team[_SIZE], team[_YIELD] = size, _YIELD_ADDRESS
    return team


class _Crowding:
    """Notices when members lack cores. Each meeting then takes milliseconds, and one is faster."""

    def __init__(self) -> None:
        self.wanted = self.had = self.until = 0.0

    def run(self, function: Callable[..., object], *arguments: object) -> None:
        started = time.thread_time()
        function(*arguments)
        self.had += time.thread_time() - started

    def forbids_a_team(self) -> bool:
        """Judges between calls, when the last one's helpers have reported."""
        if self.wanted > _JUDGED_SECONDS:
            if self.had < _LEAST_SHARE * self.wanted:
                self.until = time.perf_counter() + _CROWDED_SECONDS_A_SECOND * self.wanted
            self.wanted = self.had = 0.0
        return time.perf_counter() < self.until


_ALONE, _crowding = _new_team(1), _Crowding()


def run_team(size: int, function: Callable[..., object], *arguments: object) -> None:
    """Call the compiled function(team, member, *arguments) on up to `size` threads, with this one.

    This call returns as soon as member 0 does. So the function must end with a `meet`, after which
    the other members may neither write nor read anything shared.
    """
    if size == 1 or _crowding.forbids_a_team():
        function(_ALONE, 0, *arguments)
        return
    team, started = _new_team(size), time.perf_counter()
    failures: list[BaseException] = []

    def take_part(member: int) -> None:
        try:
            _crowding.run(function, team, member, *arguments)
        except BaseException as failure:
            failures.append(failure)
            team[_DISBANDED] = 1

    hired = []
    try:
        for member in range(1, size):
            hired.append(_hire())
            hired[-1].put(functools.partial(take_part, member))
        _crowding.run(function, team, 0, *arguments)
        _crowding.wanted += size * (time.perf_counter() - started)
    finally:
        team[_DISBANDED] = 1
        _idle.extend(hired)
    if failures:
        raise failures[0]
