"""Compiled reading and writing of a macrocell file's node lines.

In `nodes`, row n is line n: its level, and four children. An 8x8 picture has level 3 and, in its
first two children, 64 bits with cell (x, y) at bit 8y + x. Row 0 is empty space.
"""

import numpy as np

from lifeloom import limits
from lifeloom.formats.digits import put_number
from lifeloom.formats.document import Source
from lifeloom.native.instructions import matches, trailing_zeros
from lifeloom.native.jit import Array, compiled, helper, wide

PICTURE_LEVEL = 3
_FAULTS = [
    "",
    "a leaf has more than 8 rows or columns",
    "unexpected character in a node line",
    "a node line needs five numbers",
    f"a node's level must be from 1 to the limit of {limits.TREE_LEVELS:,}",
    "a node's children must come before it and be one level lower",
    "a state is out of range for the rule",
    "the file mixes 8x8 and 2x2 leaves",
]
_LEAF_SIZE, _CHARACTER, _FIVE_NUMBERS, _LEVEL, _CHILDREN, _STATE, _MIXED = range(1, len(_FAULTS))
_MOST_LEVELS = limits.TREE_LEVELS
_GLANCE = 16  # bytes


@helper
def _symbols(data: Array, at: int, symbol: int) -> int:
    """A bit for each of the next 16 bytes that is this one."""
    start = min(at, data.size - _GLANCE)
    return matches(data, start, symbol, _GLANCE) >> at - start


@helper
def _line_end(data: Array, at: int) -> int:
    while at < data.size:
        ends = _symbols(data, at, 10) | _symbols(data, at, 13)
        if ends:
            return at + trailing_zeros(ends)
        at += _GLANCE
    return data.size


@helper
def _read_picture(data: Array, at: int, end: int, nodes: Array, count: int) -> int:
    x = y = bits = 0
    while at < end:
        stars = _symbols(data, at, ord("*"))
        length = trailing_zeros(~(stars | _symbols(data, at, ord("."))))
        if (length > 0) & ((x + length > 8) | (y > 7)):
            return _LEAF_SIZE
        bits |= (stars & (1 << length) - 1) << (8 * y + x & 63)
        x, at = x + length, at + length + 1
        if at <= end and data[at - 1] == ord("$"):
            x, y = 0, y + 1
        elif at <= end and data[at - 1] > ord(" "):
            return _CHARACTER
    nodes[count, 0], nodes[count, 1], nodes[count, 2] = PICTURE_LEVEL, bits, bits >> 32
    return 0


@helper
def _read_node(data: Array, start: int, end: int, nodes: Array, count: int, states: int) -> int:
    field, value = 0, -1
    for at in range(start, end + 1):
        if at < end and ord("0") <= data[at] <= ord("9"):
            value = min(max(value, 0) * 10 + data[at] - ord("0"), 0xFFFFFFFF)
        elif at < end and data[at] > ord(" "):
            return _CHARACTER
        elif value >= 0:
            nodes[count, min(field, 4)] = value
            field, value = field + 1, -1
    level = nodes[count, 0]
    if field != 5:
        return _FIVE_NUMBERS
    if not 1 <= level <= _MOST_LEVELS:
        return _LEVEL
    for quadrant in range(1, 5):
        child = nodes[count, quadrant]
        if level == 1 and child >= states:
            return _STATE
        if level > 1 and child and (child >= count or nodes[child, 0] + 1 != level):
            return _CHILDREN
    return 0


@compiled
def _read(data: Array, start: int, nodes: Array, states: int) -> tuple[int, int, int, bool]:
    count, has_pictures, has_small_nodes = 1, False, False
    while start < data.size:
        if data[start] <= ord(" "):
            start += 1
            continue
        end = _line_end(data, start)
        if data[start] != ord("#"):
            if data[start] < ord("0"):
                fault, has_pictures = _read_picture(data, start, end, nodes, count), True
            else:
                fault = _read_node(data, start, end, nodes, count, states)
                has_small_nodes |= nodes[count, 0] <= PICTURE_LEVEL
            if fault or (has_pictures and has_small_nodes):
                return fault if fault else _MIXED, start, count, has_pictures
            count += 1
        start = end
    return 0, start, count, has_pictures


@compiled
def _most_lines(data: Array) -> int:
    """That are not blank."""
    count = 1
    for at in range(1, data.size):
        count += (data[at] <= 13) & (data[at - 1] > 13)
    return count


def read(source: Source, start: int, states: int) -> tuple[Array, bool]:
    """The nodes, and whether the lowest are pictures."""
    data = source.data.ljust(_GLANCE)
    octets = np.frombuffer(data, np.uint8)
    nodes = np.zeros((_most_lines(octets) + 1, 5), np.uint32)
    fault, position, count, has_pictures = _read(octets, start, nodes, states)
    if fault:
        raise source.error(position, _FAULTS[fault])
    return nodes[:count], has_pictures


@compiled
def _write_pictures(text: Array, pictures: Array) -> int:
    at = 0
    for index in range(pictures.size):
        for y in range(8):
            row = pictures[index] >> 8 * y & 255
            if pictures[index] >> 8 * y:
                for x in range(8):
                    text[at] = ord(".") - 4 * (row >> x & 1)  # or *
                    at += row >> x != 0
                text[at] = ord("$")
                at += 1
        text[at] = ord("\n")
        at += 1
    return at


@compiled
def _write_nodes(text: Array, level: int, children: Array) -> int:
    at = 0
    for index in range(children.shape[0]):
        for field in range(5):
            at = put_number(text, at, wide(children[index, field - 1]) if field else level)
            text[at] = ord(" ") if field < 4 else ord("\n")
            at += 1
    return at


def picture_lines(pictures: Array) -> bytes:
    text = np.empty(73 * pictures.size, np.uint8)
    return text[: _write_pictures(text, pictures)].tobytes()


def node_lines(level: int, children: Array) -> bytes:
    text = np.empty(55 * len(children), np.uint8)
    return text[: _write_nodes(text, level, children)].tobytes()
