"""Decides how many threads a step takes.

Some patterns offer only a few nodes at a time. Threads then follow each other through the same
work, and passing cache lines to and fro makes them slower than one alone.
"""

import math

from lifeloom.engines.hashlife.frames import MOST_MEMBERS

_MOST_WASTE = 1.25  # all the work over the useful work, for each doubling of the crew
_SAMPLE = 1000  # nodes
_FIRST_REST, _LONGEST_REST = 1 << 14, 1 << 17  # nodes before a larger crew is tried again


class Crew:
    def __init__(self, threads: int) -> None:
        self.most = min(threads, MOST_MEMBERS)
        self.size, self.is_on_trial = min(self.most, 2), True
        self._rest, self._resting = _FIRST_REST, 0
        self._claimed = self._followed = 0

    def review(self, claimed: int, followed: int) -> None:
        """Take in a turn's count of nodes: those that a thread had to itself, and the others."""
        self._claimed, self._followed = self._claimed + claimed, self._followed + followed
        if (total := self._claimed + self._followed) < _SAMPLE:
            return
        is_wasteful = total > self._claimed * _MOST_WASTE ** math.log2(self.size)
        self._claimed = self._followed = 0
        if is_wasteful and self.size > 1:
            self._rest = min(2 * self._rest, _LONGEST_REST) if self.is_on_trial else _FIRST_REST
            self.size, self._resting, self.is_on_trial = (self.size + 1) // 2, self._rest, False
        else:
            self._resting -= total
            self.is_on_trial = self._resting <= 0 and self.size < self.most
            self.size = min(self.size << self.is_on_trial, self.most)
