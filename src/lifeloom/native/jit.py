"""How Lifeloom uses Numba.

Compiled functions release the GIL and never allocate. Python owns every array, so a function that
runs out of room returns, and its caller makes room and calls it again. That leaves no reference
counting in the hot loops and keeps the first compilation short.
"""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, np.dtype[Any]]

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED_PACKAGES = ("native", "kernels", "cells")


@functools.cache
def _shared_sources() -> tuple[tuple[int, int], ...]:
    root = Path(__file__).parent.parent
    files = sorted(file for package in _SHARED_PACKAGES for file in (root / package).glob("*.py"))
    return tuple((stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, files))


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("lifeloom").info("Compiling for this machine; later runs start at once.")


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, also made stale by changes to the helpers that a function inlines."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = (self._cache_file._source_stamp, _shared_sources())

    def load_overload(self, signature: object, context: object) -> object:
        # The base class first sets up the whole compiler, which doubles the time of a small run.
        with self._guard_against_spurious_io_errors():
            if (loaded := self._load_overload(signature, context)) is not None:
                return loaded
        _announce_compiling()
        return None


def compiled(function: Function) -> Function:
    """An entry point: called from Python, compiled on first use and cached on disk."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """A part of compiled functions, inlined into each. Python cannot call it."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    )


# Numba turns a mix of signed and unsigned 64-bit integers into a float, and widens uint32 to
# uint64. Compiled code therefore computes in int64, and reads narrower values through this.
wide = cast(Callable[[Any], int], np.int64)
