"""Steps a list of points in compiled code, for the many small runs that analysis makes.

Each generation is drawn afresh at the corner of a packed scratch board, swept by the rule's
kernel, and read back as points. So the cost follows the object, wherever it travels.
"""

from lifeloom.kernels.sweep import VECTOR_WORDS
from lifeloom.native.instructions import address, call, trailing_zeros
from lifeloom.native.jit import Array, compiled, helper

RECURRED, PAUSED, DIED, LIST_FULL, BOARD_FULL = range(5)


@helper
def _repeats_first(points: Array, starts: Array, phase: int) -> bool:
    """Whether a phase is the first one again, perhaps moved."""
    start, size = starts[phase], starts[1]
    if starts[phase + 1] - start != size:
        return False
    dx, dy = points[start, 0] - points[0, 0], points[start, 1] - points[0, 1]
    for index in range(size):
        if (
            points[start + index, 0] != points[index, 0] + dx
            or points[start + index, 1] != points[index, 1] + dy
            or points[start + index, 2] != points[index, 2]
        ):
            return False
    return True


@compiled
def grow_phases(
    points: Array,
    starts: Array,
    board: Array,
    kernel: int,
    planes: int,
    reach: int,
    parity: int,
    alternates: bool,
    phase: int,
    last: int,
) -> tuple[int, int]:
    """Append the phases after `phase`, which is points[starts[phase] : starts[phase + 1]].

    Returns why it stopped, and the last phase that it has.
    """
    while phase < last:
        start, end = starts[phase], starts[phase + 1]
        left = right = points[start, 0]
        for index in range(start, end):
            left, right = min(left, points[index, 0]), max(right, points[index, 0])
        left, top = left - reach, points[start, 1] - reach
        words, rows = (right + reach - left >> 6) + 1, points[end - 1, 1] + reach + 1 - top
        pitch = (words + VECTOR_WORDS - 1) // VECTOR_WORDS * VECTOR_WORDS + VECTOR_WORDS
        if rows > board.size or pitch > board.size:
            return BOARD_FULL, phase
        plane_pitch = (rows + 2 * reach + 1) * pitch
        if 2 * planes * plane_pitch > board.size:
            return BOARD_FULL, phase
        origin = reach * pitch + VECTOR_WORDS
        result = origin + planes * plane_pitch
        for word in range(planes * plane_pitch):
            board[word] = 0
        for index in range(start, end):
            x, y = points[index, 0] - left, points[index, 1] - top
            for plane in range(planes):
                bit = points[index, 2] >> plane & 1
                board[origin + plane * plane_pitch + y * pitch + (x >> 6)] |= bit << (x & 63)
        source, target = address(board, origin), address(board, result)
        call(kernel, (source, target, 8 * pitch, 8 * plane_pitch, words, rows, parity + phase, 0))
        for y in range(rows):
            for word in range(words):
                at, occupied = result + y * pitch + word, 0
                for plane in range(planes):
                    occupied |= board[at + plane * plane_pitch]
                while occupied:
                    if end == points.shape[0]:
                        return LIST_FULL, phase
                    bit, state = trailing_zeros(occupied), 0
                    occupied &= occupied - 1
                    for plane in range(planes):
                        state |= (board[at + plane * plane_pitch] >> bit & 1) << plane
                    points[end, 0], points[end, 1], points[end, 2] = (
                        left + 64 * word + bit,
                        top + y,
                        state,
                    )
                    end += 1
        phase += 1
        starts[phase + 1] = end
        if end == starts[phase]:
            return DIED, phase
        if not (alternates and phase & 1) and _repeats_first(points, starts, phase):
            return RECURRED, phase
    return PAUSED, phase
