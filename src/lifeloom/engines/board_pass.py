"""The compiled heart of the board engine: many generations for one trip through memory.

A pass is a pipeline with a stage for each generation. A thread feeds its band of rows in, a chunk
at a time, and each stage turns a chunk into the next generation's, shifted up by the rule's reach:

    stage input   [ rows carried from the last chunk | this chunk      ]
    stage output                    [ the next generation's chunk ]

The chunk stays in the cache from the first stage to the last. A band is fed a few of its
neighbours' rows too, so threads meet only between passes.

In the scratch buffers a row starts on a cache line, and has ghost cells on both sides: copies of
the far end of the row on a torus, and zeros on a dead-edged board.
"""

import functools
import math

import numpy as np

from lifeloom.kernels.sweep import VECTOR_WORDS, sweep_kernel
from lifeloom.native.instructions import address, call, copy, shift_right
from lifeloom.native.jit import Array, compiled, helper, wide
from lifeloom.native.resources import allocate
from lifeloom.native.team import meet, run_team, team_size
from lifeloom.rules import Grid, Wiring

_CHUNK_BYTES = 16 << 10  # two chunks fit the first-level cache
_FEWEST_CHUNK_ROWS = 32
_CARRIED_BYTES = 256 << 10  # all stages' carried rows fit the second
_WORK_A_THREAD = 1 << 19  # words times generations: less does not repay waking a thread
_WORDS_A_THREAD, _ROWS_A_THREAD = 1024, 64  # nor does a smaller band repay meeting


def row_pitch(words: int) -> int:
    """The words that a row of the scratch buffers takes, ghosts included."""
    return -(-words // VECTOR_WORDS) * VECTOR_WORDS + VECTOR_WORDS


@helper
def _add_ghosts(scratch: Array, first: int, rows: int, pitch: int, width: int, wrap: int) -> None:
    """`wrap` is all ones, or zero for a dead edge."""
    whole, spare = width >> 6, width & 63
    if spare == 0:
        for row in range(first, first + rows * pitch, pitch):
            scratch[row - 1], scratch[row + whole] = (
                scratch[row + whole - 1] & wrap,
                scratch[row] & wrap,
            )
    else:
        for row in range(first, first + rows * pitch, pitch):
            tail = scratch[row + whole] & (1 << spare) - 1
            head = (scratch[row] if whole else tail) & wrap
            scratch[row - 1] = (
                tail << 64 - spare | shift_right(scratch[row + whole - 1], spare)
            ) & wrap
            scratch[row + whole] = tail | head << spare
            scratch[row + whole + 1] = shift_right(head, 64 - spare)


@helper
def _clear(scratch: Array, start: int, length: int) -> None:
    for word in range(length):
        scratch[start + word] = 0


@compiled
def _run_passes(
    team: Array,
    member: int,
    source: Array,
    result: Array,
    spare: Array,
    scratch: Array,
    kernel: int,
    planes: int,
    width: int,
    height: int,
    pitch: int,
    reach: int,
    wraps_x: bool,
    wraps_y: bool,
    chunk: int,
    longest: int,
    parity: int,
    generations: int,
) -> None:
    """Advance the bitmap `source` into `result`, in passes of at most `longest` generations."""
    members, words = team_size(team), (width + 63) >> 6
    top, bottom = height * member // members, height * (member + 1) // members
    carried = 2 * reach * pitch
    plane_pitch = carried + chunk * pitch
    own = member * (scratch.size // members) + VECTOR_WORDS
    passes = (generations + longest - 1) // longest
    for passes_left in range(passes, 0, -1):
        stages = (generations + passes_left - 1) // passes_left
        target = result if passes_left & 1 else spare
        start, end = top - stages * reach, bottom + stages * reach
        for fed in range(start, end, chunk):
            rows = min(chunk, end - fed)
            buffer, other = own + carried, own + carried + planes * plane_pitch
            for plane in range(planes):
                y = fed % height
                for row in range(rows):
                    at = buffer + plane * plane_pitch + row * pitch
                    if wraps_y or 0 <= fed + row < height:
                        copy(scratch, at, source, (plane * height + y) * words, words)
                    else:
                        _clear(scratch, at, words)
                    y = y + 1 if y + 1 < height else 0
            for stage in range(stages):
                # Early rows lack the ones above them, and the band will not need them.
                skipped = min(max(2 * reach * (stage + 1) - (fed - start), 0), rows)
                for plane in range(planes):
                    first = buffer + plane * plane_pitch
                    _add_ghosts(scratch, first, rows, pitch, width, -wide(wraps_x))
                    carry = own + planes * 2 * plane_pitch + (stage * planes + plane) * carried
                    copy(scratch, first - carried - 1, scratch, carry, carried)
                    copy(scratch, carry, scratch, first + rows * pitch - carried - 1, carried)
                reading = address(scratch, buffer + (skipped - reach) * pitch)
                writing = address(scratch, other + skipped * pitch)
                call(
                    kernel,
                    (
                        reading,
                        writing,
                        8 * pitch,
                        8 * plane_pitch,
                        words,
                        rows - skipped,
                        parity + stage,
                        0,
                    ),
                )
                buffer, other = other, buffer
                if not wraps_y:
                    y = fed - (stage + 1) * reach
                    for edge in (-reach, height):
                        for row in range(max(edge - y, 0), min(edge + reach - y, rows)):
                            for plane in range(planes):
                                _clear(scratch, buffer + plane * plane_pitch + row * pitch, words)
            y = fed - stages * reach
            for plane in range(planes):
                for row in range(max(top - y, 0), rows):
                    at = buffer + plane * plane_pitch + row * pitch
                    scratch[at + words - 1] &= shift_right(-1, -width & 63)
                    copy(target, (plane * height + y + row) * words, scratch, at, words)
        if not meet(team):
            return
        source, generations, parity = target, generations - stages, parity + stages


@functools.lru_cache(64)
def _plan(shape: tuple[int, ...], reach: int, count: int, threads: int) -> tuple[int, ...]:
    """The members, the rows in a chunk, the generations in a pass, and the words of scratch."""
    planes, height, words = shape
    size, pitch = planes * height * words, row_pitch(words)
    useful = min(
        size * count // _WORK_A_THREAD, size // _WORDS_A_THREAD, height // (_ROWS_A_THREAD * reach)
    )
    members = max(1, min(threads, useful))
    band, row_words = -(-height // members), planes * pitch
    # Longer passes copy the board less often, and repeat more of the neighbouring bands' work.
    longest = (
        min(math.isqrt(2 * band // reach), _CARRIED_BYTES // (16 * reach * row_words), count) or 1
    )
    chunk = max(_CHUNK_BYTES // (8 * row_words), _FEWEST_CHUNK_ROWS * reach)
    chunk = min(chunk, band + 2 * reach * longest)
    # Each member has two buffers, and each stage's carried rows.
    scratch_rows = 2 * (chunk + 2 * reach) + longest * 2 * reach
    return members, chunk, longest, members * (scratch_rows * row_words + 2 * VECTOR_WORDS)


def advance(
    wiring: Wiring, grid: Grid, words: Array, width: int, first: int, count: int, threads: int
) -> Array:
    """A bitmap's words, `count` generations after the one numbered `first`."""
    shape, reach, is_torus = words.shape, wiring.reach, grid.kind == "T"
    members, chunk, longest, scratch_words = _plan(shape, reach, count, threads)
    scratch, result = allocate(scratch_words, np.int64), allocate(words.size, np.int64)
    spare = allocate(words.size, np.int64) if count > longest else result
    kernel = sweep_kernel(wiring, True)
    memory = words.ravel(), result, spare, scratch, kernel.address
    layout = shape[0], width, shape[1], row_pitch(shape[2]), reach
    wraps = is_torus and grid.width > 0, is_torus and grid.height > 0
    run_team(members, _run_passes, *memory, *layout, *wraps, chunk, longest, first & 1, count)
    return result.reshape(shape)
