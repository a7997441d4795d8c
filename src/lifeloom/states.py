"""Checks the arrays, edges and seeds that users bring."""

import numpy as np
from numpy.typing import ArrayLike

from lifeloom.errors import LifeloomError, quote
from lifeloom.native.jit import Array
from lifeloom.numerals import whole

Seed = int | np.random.Generator | np.random.SeedSequence | None

_SHAPES = {1: "(width,)", 2: "(height, width)", 3: "(count, height, width)"}


def generator(seed: Seed) -> np.random.Generator:
    if seed is None or isinstance(seed, np.random.Generator | np.random.SeedSequence):
        return np.random.default_rng(seed)
    return np.random.default_rng(whole(seed, "the seed", 0))


def wraps(edges: str) -> bool:
    if edges not in ("wrap", "dead"):
        raise LifeloomError(f"edges must be 'wrap' or 'dead', not {quote(edges)}")
    return edges == "wrap"


def check_shape(shape: tuple[int, ...], dimensions: tuple[int, ...]) -> None:
    if len(shape) not in dimensions:
        shapes = " or ".join(_SHAPES[count] for count in dimensions)
        raise LifeloomError(f"the array must be shaped {shapes}, not {shape}")


def as_states(given: ArrayLike, states: int, dimensions: tuple[int, ...]) -> Array:
    """A user's array as contiguous uint8, checked. It may be their memory: do not write to it."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise LifeloomError("the rows of an array must all have the same length") from None
    if not array.ndim and hasattr(given, "to_numpy"):
        raise LifeloomError("this needs an array; call the pattern's to_numpy()")
    check_shape(array.shape, dimensions)
    kind = array.dtype.kind
    if kind not in "biu" and array.size:
        raise LifeloomError(
            f"the array must hold integers or bools, not {array.dtype}; convert it with astype"
        )
    if kind != "b" and array.size:
        for extreme in (array.max(), array.min() if kind == "i" else 0):
            if not 0 <= extreme < states:
                raise LifeloomError(
                    f"the array holds {extreme}, but the rule's states are 0 to {states - 1}"
                )
    return np.ascontiguousarray(array.view(np.uint8) if array.itemsize == 1 else array, np.uint8)
