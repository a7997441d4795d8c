"""The 32x32 square that mosaics and trees are made of.

A leaf is `planes` x 32 rows of uint32, top row first, with bit x for column x. These functions take
and return arrays of leaves, shaped (count, planes, 32).
"""

import numpy as np

from lifeloom.native.jit import Array

LEVEL = 5
SIDE = 1 << LEVEL


def occupied(leaves: Array) -> Array:
    """The rows of the non-zero cells, shaped (count, 32)."""
    return leaves[:, 0] if leaves.shape[1] == 1 else np.bitwise_or.reduce(leaves, axis=1)


def unpack(words: Array, width: int, plane_axis: int) -> Array:
    """Packed rows -> states, one byte a cell. Planes are on axis 0 or 1, rows the last."""
    planes = words.swapaxes(0, plane_axis)
    states = np.unpackbits(planes[0].view(np.uint8), -1, width, "little")
    for plane in range(1, len(planes)):
        states |= np.unpackbits(planes[plane].view(np.uint8), -1, width, "little") << plane
    return states


def to_states(leaves: Array) -> Array:
    """Leaves -> (count, 32, 32) states."""
    return unpack(leaves[..., None], SIDE, 1)


def from_states(states: Array, planes: int) -> Array:
    bits = np.empty((len(states), planes, SIDE), np.uint32)
    for plane in range(planes):
        rows = np.packbits(states.ravel() & 1 << plane, bitorder="little")
        bits[:, plane] = rows.view(np.uint32).reshape(-1, SIDE)
    return bits


def at_least(leaves: Array, state: int) -> Array:
    """The rows of the cells whose state is `state` or more, shaped (count, 32)."""
    rows = np.full((len(leaves), SIDE), 0 if state >> leaves.shape[1] else 0xFFFFFFFF, np.uint32)
    if not state >> leaves.shape[1]:
        for plane in range(leaves.shape[1]):
            rows = rows & leaves[:, plane] if state >> plane & 1 else rows | leaves[:, plane]
    return rows


def extent(rows: Array, axis: int) -> tuple[int, int]:
    """The first occupied column (axis 0) or row (axis 1) among (count, 32) rows, and the last."""
    if axis == 0:
        used = int(np.bitwise_or.reduce(rows, axis=None))
    else:
        used = int.from_bytes(np.packbits(rows.any(axis=0), bitorder="little").tobytes(), "little")
    return (used & -used).bit_length() - 1, used.bit_length() - 1
