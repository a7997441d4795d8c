"""Runs arrays of boards, choosing the circuit and the engine that suit their rules."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lifeloom.cells import Bitmap, leaves
from lifeloom.cells.bitmap import pack
from lifeloom.engines import board_pass
from lifeloom.engines.base import Budget
from lifeloom.engines.board import Board
from lifeloom.engines.sheets import Sheets
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.rules import Grid, Rule, Transition, Wiring, variations
from lifeloom.rules.totalistic import Totalistic
from lifeloom.rules.transition import MOORE
from lifeloom.rules.variations import Stochastic
from lifeloom.work import complete

Behaviour = Transition | Stochastic

_BRIEF_WORK = 1 << 22  # cell updates
_FEW_RULES = 4  # up to this many in a batch get a kernel each


def _shared_wiring(rules: list[Behaviour]) -> tuple[Wiring, Array] | None:
    """One circuit for all these rules, and each one's parameters, if there is a good one."""
    distinct = list(dict.fromkeys(rules))
    certain = [rule for rule in distinct if isinstance(rule, Transition)]
    is_random = len(certain) < len(distinct)
    if len(distinct) == 1 and not is_random:
        return certain[0], np.zeros((len(rules), 0), np.uint8)
    wiring: variations.ByCount | variations.ByNeighbourhood
    bits: dict[Behaviour, list[int]]
    if all(isinstance(rule, Totalistic) and rule.neighbours == MOORE for rule in certain):
        wiring = variations.ByCount(is_random)
        bits = {rule: wiring.parameters(rule) for rule in distinct}
    elif (
        is_random
        or len(distinct) <= _FEW_RULES
        or any(r.states > 2 or r.reach > 1 for r in certain)
    ):
        return None
    else:
        wiring = variations.ByNeighbourhood()
        bits = {rule: wiring.parameters(rule) for rule in certain}
    return wiring, np.array([bits[rule] for rule in rules], np.uint8)


def run_briefly(board: Array, rule: Behaviour, grid: Grid, generations: int) -> Array | None:
    """One board's future, if that takes less time than starting an engine would."""
    is_plain = isinstance(rule, Transition) and rule.has_circuit and grid.is_plain
    if not (is_plain and board.ndim == 2 and 0 < board.size * generations <= _BRIEF_WORK):
        return None
    assert isinstance(rule, Transition)
    words = board_pass.advance(rule, grid, pack(board, rule.planes), grid.width, 0, generations, 1)
    return leaves.unpack(words, grid.width, 0)


@dataclass
class Batch:
    """What is to be done to each board."""

    grid: Grid
    generations: int
    budget: Budget
    keeps_history: bool
    is_second_order: bool
    update_chance: float
    random: np.random.Generator | None  # if anything is left to chance

    def run(self, boards: Array, rules: list[Behaviour]) -> Array:
        """Add a first axis of frames to (count, height, width). One rule may serve all boards."""
        frames = np.empty(
            (self.generations + 1 if self.keeps_history else 1, *boards.shape), np.uint8
        )
        if not boards.size:
            return frames
        first, is_varied = rules[0], self.is_second_order or self.update_chance < 1
        if (
            len(boards) == 1
            and isinstance(first, Transition)
            and not (is_varied or self.keeps_history)
        ):
            self._on_board_engine(boards, frames, first)
        elif (shared := _shared_wiring(rules)) is None:
            groups = defaultdict(list)
            for index, rule in enumerate(rules):
                groups[rule].append(index)
            for rule, members in groups.items():
                frames[:, members] = self.run(boards[members], [rule])
        elif isinstance(first, Transition) and not first.has_circuit:
            if is_varied:
                raise LifeloomError("second-order and asynchronous runs need a range of at most 16")
            self._on_board_engine(boards, frames, first)
        else:
            self._on_sheets(boards, frames, *shared)
        return frames

    def _gaps(self) -> Iterable[int]:
        """The generations before each frame."""
        return (
            itertools.chain([0], itertools.repeat(1)) if self.keeps_history else [self.generations]
        )

    def _on_board_engine(self, boards: Array, frames: Array, transition: Transition) -> None:
        rule, box = Rule.of(transition, self.grid), self.grid.box
        assert box
        for index, board in enumerate(boards):
            engine = Board(
                rule, Bitmap.from_array(board, transition.planes, box.x, box.y), 0, self.budget
            )
            for frame, generations in zip(frames, self._gaps(), strict=False):
                engine.advance(generations)
                frame[index] = engine.read(box)

    def _on_sheets(self, boards: Array, frames: Array, wiring: Wiring, parameters: Array) -> None:
        if self.is_second_order:
            wiring = variations.SecondOrder(wiring)
        if self.update_chance < 1:
            wiring = variations.Asynchronous(wiring)
            chance = np.tile(variations.chance_bits(self.update_chance), (len(parameters), 1))
            parameters = np.column_stack([parameters, chance])
        sheets = Sheets(wiring, self.grid, len(boards), self.budget.threads)
        if parameters.size:
            each_board = np.broadcast_to(parameters, (len(boards), parameters.shape[1]))
            sheets.set_parameters(each_board, self.random)
        sheets.write(boards)
        for frame, generations in zip(frames, self._gaps(), strict=False):
            complete(sheets.run(generations))
            sheets.read(frame)
