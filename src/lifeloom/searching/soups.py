"""Soups, as apgsearch and Catagolue make them: 256 bits of SHA-256, and their mirror images."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from lifeloom.errors import LifeloomError, quote
from lifeloom.native.jit import Array

Move = Callable[[Array], Array]  # of a stack of squares


def _same(cells: Array) -> Array:
    return cells


def _upside_down(cells: Array) -> Array:
    return cells[:, ::-1]


def _mirrored(cells: Array) -> Array:
    return cells[:, :, ::-1]


def _half_turned(cells: Array) -> Array:
    return cells[:, ::-1, ::-1]


def _quarter_turned(cells: Array) -> Array:
    return np.rot90(cells, axes=(1, 2))


def _folded(cells: Array) -> Array:
    """Across the diagonal that rises to the right."""
    return _half_turned(cells).swapaxes(1, 2)


_IS_ABOVE_FOLD = np.add.outer(range(16), range(16)) <= 15


def _upper_half(cells: Array) -> Array:
    return np.where(_IS_ABOVE_FOLD, cells, _folded(cells))


def _lower_half(cells: Array) -> Array:
    return np.where(_IS_ABOVE_FOLD, _folded(cells), cells)


# The width and height; what is made of the hash for the bottom-left corner; and the moves, each of
# which adds an image of all that is there.
SYMMETRIES: dict[str, tuple[int, int, Move, tuple[Move, ...]]] = {
    "C1": (16, 16, _same, ()),
    "C2_1": (31, 31, _same, (_half_turned,)),
    "C2_2": (32, 31, _folded, (_half_turned,)),
    "C2_4": (32, 32, _same, (_half_turned,)),
    "C4_1": (31, 31, _same, (_half_turned, _quarter_turned)),
    "C4_4": (32, 32, _same, (_half_turned, _quarter_turned)),
    "D2_+1": (16, 31, _same, (_upside_down,)),
    "D2_+2": (16, 32, _same, (_upside_down,)),
    "D2_x": (16, 16, _upper_half, ()),
    "D4_+1": (31, 31, _same, (_upside_down, _mirrored)),
    "D4_+2": (32, 31, _same, (_upside_down, _mirrored)),
    "D4_+4": (32, 32, _same, (_upside_down, _mirrored)),
    "D4_x1": (31, 31, _upper_half, (_half_turned,)),
    "D4_x4": (32, 32, _upper_half, (_half_turned,)),
    "D8_1": (31, 31, _upper_half, (_upside_down, _mirrored)),
    "D8_4": (32, 32, _upper_half, (_upside_down, _mirrored)),
}


def symmetry_named(text: object) -> str:
    for name in SYMMETRIES:
        if name.lower() == str(text).strip().lower():
            return name
    raise LifeloomError(f"there is no symmetry {quote(text)}; choose from {', '.join(SYMMETRIES)}")


def make(seed: str, numbers: Sequence[int], symmetry: str) -> Array:
    """States, shaped (soups, height, width)."""
    prefix, sha256 = seed.encode(), hashlib.sha256
    digests = b"".join([sha256(b"%b%d" % (prefix, number)).digest() for number in numbers])
    rows = np.frombuffer(digests, ">u2").astype("<u2").view(np.uint8)
    bits = np.unpackbits(rows, bitorder="little").reshape(-1, 16, 16)
    width, height, prepare, moves = SYMMETRIES[symmetry]
    if symmetry == "C2_2" and seed.startswith("l_"):  # as in the release that gave out such seeds
        prepare = _same
    soups = np.zeros((len(bits), height, width), np.uint8)
    soups[:, -16:, :16] = prepare(bits)
    if symmetry.startswith("D4_x"):
        soups[:, :16, :16] |= _upside_down(_lower_half(bits))
    for move in moves:
        soups = soups | move(soups)
    return soups
