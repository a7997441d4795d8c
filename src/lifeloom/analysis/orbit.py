"""The generations of a small pattern, up to its exact return."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from lifeloom import engines
from lifeloom.analysis import dish, points
from lifeloom.box import Box
from lifeloom.cells import Cells
from lifeloom.kernels.sweep import sweep_kernel
from lifeloom.native.jit import Array
from lifeloom.rules import Rule

_MOST_POINTS = 1 << 24  # over all the phases
_MOST_BOARD_WORDS = 1 << 19  # a wider pattern is left to the engines
_PHASES_A_CALL = 256


@dataclass(frozen=True, eq=False)
class Orbit:
    """A cycle of phases. After the last comes the first again, moved by (dx, dy)."""

    points: Array  # of every phase in turn
    starts: Array  # of each phase among them, and the end of the last
    dx: int
    dy: int
    parity: int  # of the first phase's generation

    @cached_property
    def period(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def velocity(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.dx, self.period), Fraction(self.dy, self.period)

    @cached_property
    def populations(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def times(self) -> Array:
        """The phase of each point."""
        return np.arange(self.period).repeat(self.populations)

    @cached_property
    def corners(self) -> Array:
        """For each phase, the least x, y and state, and the greatest."""
        ends = (each.reduceat(self.points, self.starts[:-1]) for each in (np.minimum, np.maximum))
        return np.stack(list(ends), axis=1)

    def at(self, time: int) -> Array:
        """The points this many generations after the first phase, or before it."""
        laps, phase = divmod(time, self.period)
        cells = self.points[self.starts[phase] : self.starts[phase + 1]]
        return points.moved(cells, laps * self.dx, laps * self.dy) if laps else cells

    @cached_property
    def envelope(self) -> Array:
        """Each cell that is ever used, as seen by one who keeps pace to within a cell."""
        cells = self.points.copy()
        cells[:, 0] -= self.times * self.dx // self.period
        cells[:, 1] -= self.times * self.dy // self.period
        return cells[np.unique(points.keys(cells, 1), return_index=True)[1]]

    @cached_property
    def box(self) -> Box:
        return points.bounds(self.envelope)


def single_steps(cells: Cells, rule: Rule, generation: int) -> Iterator[Cells]:
    """These cells, and each generation after them."""
    engine = engines.start("auto", rule, cells, generation, engines.Budget(), 1)
    while True:
        yield engine.snapshot()
        engine.advance(1)


def _phases_by_engine(
    shape: Array, rule: Rule, parity: int, last: int
) -> tuple[Array, Array, bool]:
    phases, size, recurred = [shape], len(shape), False
    steps = single_steps(points.to_cells(shape, rule.transition.planes), rule, parity)
    for time, cells in enumerate(map(points.of, itertools.islice(steps, 1, last + 1)), 1):
        phases.append(cells)
        size += len(cells)
        if len(cells) == len(shape) and not time & rule.transition.alternates:
            shift = cells[0] - shape[0]  # on a bounded grid, moving is not returning
            may_move = rule.grid.is_infinite_plane
            recurred = not shift[2 * may_move :].any() and np.array_equal(cells - shift, shape)
        if recurred or not len(cells) or size > _MOST_POINTS:
            break
    return np.concatenate(phases), np.cumsum([0, *map(len, phases)]), recurred


def phases(shape: Array, rule: Rule, parity: int, last: int) -> tuple[Array, Array, bool]:
    """Generations 0 to `last`, or fewer if they die, return or grow too many.

    Gives their points, where each starts and the last ends, and whether it is the first again.
    """
    transition = rule.transition
    if not (transition.has_circuit and rule.grid.is_infinite_plane and shape.dtype != object):
        return _phases_by_engine(shape, rule, parity, last)
    kernel = sweep_kernel(transition, True)
    cells, starts = np.empty((16 * len(shape) + 2048, 3), np.int64), np.zeros(last + 2, np.int64)
    cells[: len(shape)], starts[1] = shape, len(shape)
    board, phase, status = np.empty(1 << 12, np.int64), 0, dish.PAUSED
    about = kernel.address, transition.planes, transition.reach, parity, transition.alternates
    while status not in (dish.RECURRED, dish.DIED) and phase < last:
        status, phase = dish.grow_phases(
            cells, starts, board, *about, phase, min(phase + _PHASES_A_CALL, last)
        )
        if status == dish.BOARD_FULL:
            if board.size >= _MOST_BOARD_WORDS:
                return _phases_by_engine(shape, rule, parity, last)
            board = np.empty(4 * board.size, np.int64)
        elif status == dish.LIST_FULL:
            if len(cells) >= _MOST_POINTS:
                break
            cells, filled = np.empty((4 * len(cells), 3), np.int64), cells
            cells[: len(filled)] = filled
    return cells[: starts[phase + 1]], starts[: phase + 2], status == dish.RECURRED


def trace(shape: Array, rule: Rule, parity: int, longest: int) -> Orbit | None:
    """The orbit of some points, if they return within `longest` generations."""
    cells, starts, recurred = phases(shape, rule, parity, longest)
    if not recurred:
        return None
    dx, dy, _ = (cells[starts[-2]] - cells[0]).tolist()
    return Orbit(cells[: starts[-2]].copy(), starts[:-1], dx, dy, parity)
