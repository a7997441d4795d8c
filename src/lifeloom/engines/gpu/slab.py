"""Boards of one size and rule on a GPU: written, advanced and read."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from lifeloom.engines.gpu.card import Card
from lifeloom.engines.gpu.layout import Layout
from lifeloom.errors import LifeloomError
from lifeloom.kernels.cuda import cascade, rims, transfer
from lifeloom.kernels.cuda.cascade import MOST_DEPTH, Cascade
from lifeloom.kernels.cuda.thread import WARP
from lifeloom.rules import Grid, Wiring
from lifeloom.work import Work

_WORK_A_YIELD = 1 << 37  # words times generations times gates
_MOST_PASSES_A_YIELD = 256


class Strided(NamedTuple):
    """Boards, or a bitmap, in a card's memory: see kernels/cuda/transfer.py."""

    address: int
    strides: tuple[int, ...]
    item_size: int


@functools.cache
def _function(card: Card, write: Callable[..., str], *key: Hashable) -> Any:
    return card.load(write(*key))


def deepest(card: Card, wiring: Wiring, has_dead_edges: bool, most: int) -> int:
    """The most generations a pass can take in registers. Only the card's assembler can tell."""
    for depth in range(min(cascade.likely_depth(wiring), most), 1, -1):
        with card.current():
            kernel = _function(card, Cascade.write, Cascade(wiring, depth, has_dead_edges))
            if not card.spills(kernel):
                return depth
    return 1


class Slab:
    def __init__(
        self, card: Card, wiring: Wiring, grid: Grid, count: int, longest_run: int = MOST_DEPTH
    ) -> None:
        """Boards that will only take short runs, and say so, get a thinner rim."""
        self.card, self._wiring = card, wiring
        self._depth = deepest(card, wiring, grid.kind == "P", longest_run)
        rim = self._depth * wiring.reach
        self._layout = layout = Layout.smallest(
            count, grid.width, grid.height, grid.kind == "T", rim
        )
        self._pitch, self._plane_pitch = 4 * layout.columns, 4 * layout.words
        copy = wiring.planes * self._plane_pitch + cascade.OVERRUN * self._pitch
        if 2 * copy > card.memory:
            raise LifeloomError(
                f"these cells need {2 * copy:,} bytes, and the {card.name} has {card.memory:,}"
            )
        margin, terms = 2 * rim + cascade.OVERRUN, layout.end_terms()
        masks = np.empty(0, np.uint32) if layout.wraps else layout.row_masks(margin)
        with card.current():
            self._memory = card.allocate(2 * copy + 8 + terms.nbytes + masks.nbytes)
            self._fault = self._memory.address + 2 * copy
            self._terms, self._term_count = self._fault + 8, terms.shape[1]
            self._row_masks = self._terms + terms.nbytes + 4 * margin
            card.upload(np.append(terms, masks), self._terms)
        first_row = self._memory.address + rim * self._pitch
        # A pass reads one copy and writes the other. One assignment then makes it count, so that
        # Ctrl-C finds the cells and their generation in step.
        self._state = 0, first_row, first_row + copy

    @property
    def generation(self) -> int:
        return self._state[0]

    def _transfer(
        self, write: Callable[..., str], cells: Strided, across: int, states: int = 0
    ) -> None:
        layout = self._layout
        self.card.launch(
            _function(self.card, write, self._wiring.planes, layout.strips, cells.item_size),
            layout.sheets * layout.rows * across,
            *(self._state[1] + 4 * layout.rim, self._pitch, self._plane_pitch),
            *(layout.rows, layout.sheets, layout.sheet_pitch),
            *(layout.width, layout.height, layout.count),
            *(cells.address, *cells.strides, states, self._fault),
        )

    def write(self, cells: Strided, generation: int = 0, is_signed: bool = False) -> None:
        self._state = generation, *self._state[1:]
        fault, states = np.zeros(1, np.int64), self._wiring.states
        if is_signed and cells.item_size == 1:
            states = min(states, 128)  # the rest are negative
        with self.card.current():
            self._transfer(transfer.slice_cells, cells, self._layout.width, states)
            self.card.download(self._fault, fault)
        if fault[0]:
            last = self._wiring.states - 1
            raise LifeloomError(f"the array holds a value outside the rule's states, 0 to {last}")

    def read(self, cells: Strided) -> None:
        across = cells.strides[1] if cells.item_size == transfer.BITMAP else self._layout.width
        with self.card.current():
            self._transfer(transfer.unslice_cells, cells, across)
            self.card.wait()

    def run(self, generations: int) -> Work[None]:
        work = self._layout.words * self._depth * self._wiring.cost
        passes = min(max(_WORK_A_YIELD // work, 1), _MOST_PASSES_A_YIELD)
        while generations:
            depth = min(self._depth, generations)
            count = min(passes, generations // depth)
            with self.card.current():
                self._passes(Cascade(self._wiring, depth, not self._layout.wraps), count)
                self.card.wait()
            generations -= count * depth
            yield

    def _passes(self, kernel: Cascade, count: int) -> None:
        card, layout, planes = self.card, self._layout, self._wiring.planes
        rows, columns, rim = layout.rows, layout.columns, layout.rim
        pitches, sheet = (self._pitch, self._plane_pitch), (layout.sheet_pitch, rim, layout.width)
        sides = _function(card, rims.sides, planes)
        ends = _function(card, rims.ends, planes, self._term_count)
        advance = _function(card, Cascade.write, kernel)
        all_rows = -(-columns // kernel.swath) * rows
        share = -(-all_rows // card.warps_at_once(advance))
        for _ in range(count):
            generation, source, result = self._state
            if layout.wraps:
                words = rows * layout.sheets * 2 * rim
                card.launch(sides, words, source, *pitches, rows, layout.sheets, *sheet)
            vectors = columns // rims.END_WORDS * 2 * rim
            card.launch(ends, vectors, source, *pitches, rows, columns, rim, self._terms)
            card.launch(
                advance,
                -(-all_rows // share) * WARP,
                *(source, result, *pitches, columns, rows, share, generation & 1),
                *(*sheet, self._row_masks),
                block=WARP,
            )
            self._state = generation + kernel.depth, result, source
