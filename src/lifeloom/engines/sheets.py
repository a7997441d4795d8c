"""Steps whole boards a generation at a time: batches, twisted grids, and rules with noise.

A sheet is a rectangle of words for each plane (see kernels/sweep.py). It is either sliced, with 64
boards in the bits of each word, so that no width wastes any; or packed, with one board. Around the
boards runs a border of ghost cells. Before each generation it is copied from a list of sources,
and that list is all that tells one grid from another.
"""

import functools
from collections.abc import Callable

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import leaves
from lifeloom.cells.bitmap import pack, row_words
from lifeloom.engines.board_pass import row_pitch
from lifeloom.engines.slicing import LANES, slice_boards, unslice_boards
from lifeloom.kernels.sweep import VECTOR_WORDS, sweep_kernel
from lifeloom.native.instructions import address, call, copy, shift_right
from lifeloom.native.jit import Array, compiled, wide
from lifeloom.native.resources import allocate, zeros
from lifeloom.native.team import meet, run_team, team_size
from lifeloom.rules import Grid, Wiring
from lifeloom.work import Work, chunks

_WORK_A_YIELD = 1 << 30  # words times generations times gates
_WORDS_A_THREAD = 1 << 17
_SLICED_AREA = 1 << 16  # larger sheets of 64 boards leave the cache
_SLICED_BOARDS = 8


class _Layout:
    def __init__(self, grid: Grid, reach: int, is_packed: bool) -> None:
        box = grid.frame(Box(0, 0, 0, 0))
        self.words = row_words(box.width) if is_packed else box.width
        self.pitch = row_pitch(self.words + (0 if is_packed else max(2 * reach - VECTOR_WORDS, 0)))
        self.origin = reach * self.pitch + 2 * VECTOR_WORDS
        self.plane_pitch = (box.height + 2 * reach + 2) * self.pitch

        def bit(x: int, y: int) -> int:
            return 64 * (self.origin + (y - box.y) * self.pitch) + (x - box.x) * (
                1 if is_packed else 64
            )

        # Word 0 lies outside the border and stays zero, so it is the source beyond a dead edge.
        pairs = [
            (bit(*ghost), bit(*source) if source else 0) for ghost, source in grid.border(reach)
        ]
        self.ghosts = np.array(pairs, np.int64).ravel()


_layout = functools.lru_cache(16)(_Layout)


@compiled
def _run(
    team: Array,
    member: int,
    sheets: Array,
    spares: Array,
    ghosts: Array,
    parameters: Array,
    seeds: Array,
    kernel: int,
    is_packed: bool,
    origin: int,
    pitch: int,
    plane_pitch: int,
    words: int,
    rows: int,
    first: int,
    count: int,
) -> None:
    size = sheets.shape[1]
    for index in range(member, sheets.shape[0], team_size(team)):
        source, result = sheets[index], spares[member]
        for generation in range(first, first + count):
            for plane in range(0, size, plane_pitch):
                source[plane] = 0
                for pair in range(0, ghosts.size, 2):
                    to, of = ghosts[pair], ghosts[pair + 1]
                    word = source[plane + (of >> 6)]
                    if is_packed:
                        word = source[plane + (to >> 6)] & ~(1 << (to & 63)) | (
                            word >> (of & 63) & 1
                        ) << (to & 63)
                    source[plane + (to >> 6)] = word
            seed = (seeds[index] + generation) * 0x2545F4914F6CDD1D
            parameters[index, 0] = (seed ^ shift_right(seed, 32)) * 0x5851F42D4C957F2D
            given = address(parameters[index], 0)
            call(
                kernel,
                (
                    address(source, origin),
                    address(result, origin),
                    8 * pitch,
                    8 * plane_pitch,
                    words,
                    rows,
                    generation,
                    given,
                ),
            )
            source, result = result, source
        if count & 1:
            copy(result, 0, source, 0, wide(size))
    meet(team)


class Sheets:
    """`count` boards on a finite grid. Fill them with `write`, or through `packed`."""

    def __init__(self, wiring: Wiring, grid: Grid, count: int, threads: int) -> None:
        self.wiring, self.grid, self.count, self.threads = wiring, grid, count, threads
        self.generation = 0
        self.is_packed = count < _SLICED_BOARDS or grid.width * grid.height > _SLICED_AREA
        self._layout = _layout(grid, wiring.reach, self.is_packed)
        self._kernel = sweep_kernel(wiring, self.is_packed)
        shape = (
            count if self.is_packed else -(-count // LANES),
            wiring.planes,
            self._layout.plane_pitch,
        )
        self._words = allocate(shape[0] * shape[1] * shape[2], np.int64).reshape(shape)
        self._parameters = np.zeros((shape[0], 1), np.int64)
        self._seeds = np.zeros(shape[0], np.int64)

    def set_parameters(self, bits: Array, random: np.random.Generator | None) -> None:
        """Take (count, parameters) bits, and a source of seeds for any noise."""
        if self.is_packed:
            words = -bits.astype(np.int64)
        else:
            lanes = np.pad(bits, [(0, -self.count % LANES), (0, 0)]).reshape(
                len(self._words), LANES, -1
            )
            words = np.packbits(lanes.swapaxes(1, 2), 2, "little").copy().view(np.int64)[..., 0]
        self._parameters = np.ascontiguousarray(np.column_stack([self._seeds, words]))
        if random:
            self._seeds = random.integers(0, 1 << 63, len(self._words))

    @property
    def packed(self) -> Array:
        """Packed boards, viewed as (count, planes, rows, words). Spare bits hold anything."""
        layout, height = self._layout, self.grid.height
        cells = self._words[..., layout.origin : layout.origin + height * layout.pitch]
        return cells.reshape(*cells.shape[:2], height, layout.pitch)[..., : layout.words]

    def _members(self, work: int) -> int:
        return max(1, min(self.threads, len(self._words), work // _WORDS_A_THREAD))

    def _convert(self, function: Callable[..., None], boards: Array) -> None:
        members, (_, height, width) = self._members(8 * self._words.size), boards.shape
        octets = np.empty((members, 8 * height * width), np.uint8)
        flat = boards.reshape(self.count, -1)
        run_team(
            members,
            function,
            flat,
            self._words,
            octets,
            width,
            height,
            self._layout.origin,
            self._layout.pitch,
        )

    def write(self, boards: Array) -> None:
        """Take contiguous uint8 states, shaped (count, height, width)."""
        if self.is_packed:
            self.packed[:] = pack(boards, self.wiring.planes).swapaxes(0, 1)
        else:
            self._convert(slice_boards, boards)

    def read(self, boards: Array) -> None:
        if self.is_packed:
            boards[:] = leaves.unpack(self.packed, self.grid.width, 1)
        else:
            self._convert(unslice_boards, boards)

    def run(self, generations: int) -> Work[None]:
        layout, sheets = self._layout, self._words.reshape(len(self._words), -1)
        members = self._members(sheets.size * generations)
        spares = zeros(members * sheets.shape[1], np.int64).reshape(members, -1)
        steps = max(
            1, _WORK_A_YIELD // (sheets.shape[1] * self.wiring.cost + 32 * layout.ghosts.size)
        )
        while generations:
            count = min(generations, steps)
            for part in chunks(len(sheets), members * (steps // count)):
                run_team(
                    members,
                    _run,
                    sheets[part],
                    spares,
                    layout.ghosts,
                    self._parameters[part],
                    self._seeds[part],
                    self._kernel.address,
                    self.is_packed,
                    layout.origin,
                    layout.pitch,
                    layout.plane_pitch,
                    layout.words,
                    self.grid.height,
                    self.generation % 2**62,
                    count,
                )
            self.generation += count
            generations -= count
            yield
