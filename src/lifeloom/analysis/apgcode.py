"""The canonical apgcode of an orbit: of all its phases and orientations, the shortest, then first.

formats/apgcode.py reads them. A rule of many states has a layer for each plane, joined by _.
"""

import numpy as np

from lifeloom.analysis import points
from lifeloom.analysis.orbit import Orbit
from lifeloom.analysis.symmetry import symmetries
from lifeloom.native.jit import Array, compiled, helper
from lifeloom.rules import Transition

_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz", np.uint8)
_MOST_WORK = 1 << 26  # side squared times period


@helper
def _put_gap(text: Array, length: int, gap: int) -> int:
    while gap:
        part = min(gap, 39)
        if part >= 4:
            text[length], text[length + 1] = ord("y"), _DIGITS[part - 4]
        else:
            text[length] = ord("0") if part == 1 else ord("w") + part - 2
        length, gap = length + 1 + (part >= 4), gap - part
    return length


@helper
def _encode(
    cells: Array, start: int, end: int, matrix: Array, planes: int, columns: Array, text: Array
) -> int:
    left = top = 1 << 62
    right = bottom = -left
    for index in range(start, end):
        x = matrix[0] * cells[index, 0] + matrix[1] * cells[index, 1]
        y = matrix[2] * cells[index, 0] + matrix[3] * cells[index, 1]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    width, strips, length = right + 1 - left, (bottom - top) // 5 + 1, 0
    for plane in range(planes):
        for column in range(width * strips):
            columns[column] = 0
        for index in range(start, end):
            x = matrix[0] * cells[index, 0] + matrix[1] * cells[index, 1] - left
            y = matrix[2] * cells[index, 0] + matrix[3] * cells[index, 1] - top
            columns[y // 5 * width + x] |= (cells[index, 2] >> plane & 1) << y % 5
        text[length] = ord("_")
        length = kept = length + 1
        for strip in range(strips):
            gap = 0
            for column in range(strip * width, (strip + 1) * width):
                if columns[column]:
                    length = _put_gap(text, length, gap)
                    text[length] = _DIGITS[columns[column]]
                    length = kept = length + 1
                gap = 0 if columns[column] else gap + 1
            text[length] = ord("z")
            length += 1
        length = kept
    while text[length - 1] == ord("_"):
        length -= 1
    return length


@compiled
def _least(
    cells: Array,
    starts: Array,
    first: int,
    stride: int,
    matrices: Array,
    planes: int,
    columns: Array,
    text: Array,
    best: Array,
) -> int:
    least = best.size
    for phase in range(first, starts.size - 1, stride):
        for number in range(matrices.shape[0]):
            length = _encode(
                cells, starts[phase], starts[phase + 1], matrices[number], planes, columns, text
            )
            same = 0
            while length == least and same < length - 1 and text[same] == best[same]:
                same += 1
            if length < least or (length == least and text[same] < best[same]):
                least = length
                for place in range(length):
                    best[place] = text[place]
    return least


def encode(orbit: Orbit, transition: Transition) -> str:
    """As on Catagolue, an object too large to spell out is just ov_ and its prefix."""
    prefix = f"{'q' if orbit.dx or orbit.dy else 'p'}{orbit.period}"
    prefix = f"s{len(orbit.points)}" if prefix == "p1" else prefix
    side = sum(points.bounds(orbit.points)[2:]) + 5
    if side * side * orbit.period > _MOST_WORK:
        return f"ov_{prefix}"
    columns, text, best = np.empty((3, transition.planes * (side + 2) * side // 5 + 16), np.uint8)
    # A strobing rule's odd generations are negatives, so only the even ones count.
    first, stride = (orbit.parity, 2) if transition.alternates else (0, 1)
    matrices = np.array(symmetries(transition))
    length = _least(
        orbit.points, orbit.starts, first, stride, matrices, transition.planes, columns, text, best
    )
    return f"x{prefix}{best[:length].tobytes().decode()}"
