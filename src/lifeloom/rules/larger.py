"""Larger than Life and HROT: birth and survival by the count over a wider neighbourhood.

The neighbourhood is cut into rectangles, each a run of rows of one width. Up to range 16 they are
summed in a circuit, where rows share their partial sums. Beyond that they are read off a table of
running totals, at four look-ups each. Either way a square costs least, and a diamond or a circle
grows in proportion to its range.
"""

import functools
import itertools
import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array, compiled
from lifeloom.rules.circuit import Circuit, Neighbours, Signal
from lifeloom.rules.generations import Generations
from lifeloom.rules.synthesis import binary, synthesise
from lifeloom.rules.transition import Offsets, Transition, TwoState

Spans = list[tuple[int, int]]  # of counts, both ends included

MOST_RANGE, _MOST_CIRCUIT_RANGE = 500, 16
_HALF_WIDTHS: dict[str, Callable[[int, int], int]] = {
    "M": lambda r, dy: r,
    "N": lambda r, dy: r - abs(dy),
    "C": lambda r, dy: math.isqrt(r * r + r - dy * dy),
}
_N = r"(\d{1,9})"
_LARGER = re.compile(rf"R{_N},C{_N},M([01]),S{_N}\.\.{_N},B{_N}\.\.{_N}(?:,N(.+))?", re.ASCII)
_SHORT = re.compile(",".join([_N] * 5), re.ASCII)
_HROT = re.compile(rf"R{_N},C{_N},S([\d,.-]*),B([\d,.-]*?)(?:,N(.+))?", re.ASCII)


@compiled
def _step(
    alive: Array,
    totals: Array,
    corners: Array,
    counts: Array,
    outcomes: Array,
    result: Array,
    reach: int,
) -> None:
    """totals[y, x] counts the cells above and left of it. Corners are (dy, dx), + then -."""
    for y in range(alive.shape[0]):
        cells, above, below, along = alive[y], totals[y], totals[y + 1], 0
        for x in range(cells.size):
            along += cells[x]
            below[x + 1] = above[x + 1] + along
    for y in range(result.shape[0]):
        own, following = alive[y + reach][reach:], result[y]
        for x in range(counts.size):
            counts[x] = 0
        for pair in range(0, corners.size, 4):
            added = totals[y + corners[pair]][corners[pair + 1] :]
            taken = totals[y + corners[pair + 2]][corners[pair + 3] :]
            for x in range(counts.size):
                counts[x] += added[x] - taken[x]
        for x in range(counts.size):
            following[x] = outcomes[2 * counts[x] + own[x]]


class Larger(TwoState):
    def __init__(self, name: str, reach: int, shape: str, birth: Spans, survival: Spans) -> None:
        """The counts leave out the cell itself."""
        if not 1 <= reach <= MOST_RANGE:
            raise LifeloomError(f"the range must be from 1 to {MOST_RANGE}")
        if shape not in _HALF_WIDTHS:
            raise LifeloomError(
                "the neighbourhood must be NM (square), NN (diamond) or NC (circle)"
            )
        self.name, self.reach = name, reach
        self.half_widths = [_HALF_WIDTHS[shape](reach, dy) for dy in range(-reach, reach + 1)]
        self.size = sum(2 * half + 1 for half in self.half_widths)
        self.outcomes = np.zeros(
            (self.size + 2, 2), np.uint8
        )  # by the count with the cell, and the cell
        for state, spans in enumerate((birth, survival)):
            for low, high in spans:
                if not low <= high <= self.size - state:
                    raise LifeloomError(
                        f"counts must run upwards, to at most the neighbourhood's {self.size} cells"
                    )
                self.outcomes[low + state : high + state + 1, state] = 1
        self.fills_empty_space, self.keeps_full_space = (
            bool(self.outcomes[0, 0]),
            bool(self.outcomes[self.size, 1]),
        )
        self.has_circuit = reach <= _MOST_CIRCUIT_RANGE
        if not self.has_circuit:
            self.cost = 4000 + 400 * len(self._rectangles)

    @cached_property
    def neighbours(self) -> Offsets:  # type: ignore[override]
        rows = enumerate(self.half_widths, -self.reach)
        return tuple((dx, dy) for dy, half in rows for dx in range(-half, half + 1) if dx or dy)

    @cached_property
    def _rectangles(self) -> list[tuple[int, int, int]]:
        """Each one's top row, counted from the neighbourhood's, its height and its half-width."""
        runs = [(len(list(rows)), half) for half, rows in itertools.groupby(self.half_widths)]
        tops = itertools.accumulate((height for height, _ in runs), initial=0)
        return [(top, *run) for top, run in zip(tops, runs, strict=False)]

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        return int(self.outcomes[sum(around) + state, state])

    def step(self, circuit: Circuit, alive: Neighbours) -> Signal:
        @functools.cache
        def total(height: int, half: int) -> list[Signal]:
            """Of a rectangle whose top row is the cell's."""
            if height > 1:
                upper = 1 << (height - 1).bit_length() - 1
                parts = [
                    total(upper, half),
                    [bit.row(upper) for bit in total(height - upper, half)],
                ]
            else:
                inner = max((other for other in self.half_widths if other < half), default=-1)
                parts = [[alive(dx, 0)] for dx in range(-half, half + 1) if abs(dx) > inner]
                parts += [total(1, inner)] if inner >= 0 else []
            return circuit.add(*parts)[: (height * (2 * half + 1)).bit_length()]

        def outcome(state: int, *bits: int) -> bool | None:
            count = binary(bits)
            return bool(self.outcomes[count, state]) if state <= count < self.size + state else None

        parts = (
            [bit.row(top - self.reach) for bit in total(height, half)]
            for top, height, half in self._rectangles
        )
        count = circuit.add(*parts)[: self.size.bit_length()]
        return synthesise(circuit, [alive(0, 0), *reversed(count)], outcome)

    @cached_property
    def _corners(self) -> Array:
        corners: list[int] = []
        for top, height, half in self._rectangles:
            left, right = self.reach - half, self.reach + half + 1
            corners += top + height, right, top, right, top, left, top + height, left
        return np.array(corners)

    def step_array(self, states: Array, generation: int) -> Array:
        height, width = states.shape
        result = np.empty((height - 2 * self.reach, width - 2 * self.reach), np.uint8)
        totals, counts = (
            np.empty((height + 1, width + 1), np.int32),
            np.empty(result.shape[1], np.int32),
        )
        totals[0] = totals[:, 0] = 0
        _step(states, totals, self._corners, counts, self.outcomes.ravel(), result, self.reach)
        return result


def _spans(text: str) -> Spans:
    """Sorted, with neighbours merged."""
    spans: Spans = []
    items = [re.fullmatch(rf"{_N}(?:(?:-|\.\.){_N})?", item) for item in text.split(",") if item]
    for low, high in sorted(
        (int(item[1]), int(item[2] or item[1])) if item else (1, 0) for item in items
    ):
        if low > high:
            raise LifeloomError("a list of counts must look like 4-6,9")
        if spans and low <= spans[-1][1] + 1:
            low, high = spans[-1][0], max(high, spans.pop()[1])
        spans.append((low, high))
    return spans


def parse(text: str) -> Transition | None:
    text = text.upper()
    if match := _SHORT.fullmatch(text):
        text = "R{0},C0,M1,S{3}..{4},B{1}..{2},NM".format(*match.groups())
    if match := _LARGER.fullmatch(text):
        reach, states, middle, *ends = map(int, match.groups()[:7])
        shape, survival, birth = (
            match[8] or "M",
            [(ends[0] - middle, ends[1] - middle)],
            [(ends[2], ends[3])],
        )
        rest = "M{},S{}..{},B{}..{},N{}".format(middle, *ends, shape)
    elif match := _HROT.fullmatch(text):
        reach, states, shape = int(match[1]), int(match[2]), match[5] or "M"
        survival, birth = _spans(match[3]), _spans(match[4])
        lists = (
            ",".join(f"{a}-{b}" if a < b else str(a) for a, b in spans)
            for spans in (survival, birth)
        )
        rest = "S{},B{}".format(*lists) + f",N{shape}" * (shape != "M")
    else:
        return None
    base = Larger(f"R{reach},C0,{rest}", reach, shape, birth, survival)
    return Generations(base, f"R{reach},C{states},{rest}", states) if states > 2 else base


def is_spelling(name: str) -> bool:
    return bool(_LARGER.fullmatch(name) or _HROT.fullmatch(name))
