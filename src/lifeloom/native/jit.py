"""How Lifeloom uses Numba.

Compiled functions release the GIL and never allocate. Python owns every array, so a function that
runs out of room returns, and its caller makes room and calls it again. That leaves no reference
counting in the hot loops and keeps the first compilation short.

Compiled integers behave as the machine's do. An index is never negative, so `array[-1]` is out of
bounds: Numba's check for it would double the instructions of a hash look-up. And `+`, `-` and `*`
wrap around, where Numba would let LLVM assume that they never overflow.
"""

import contextlib
import functools
import logging
import operator
import pickle
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import event, ir
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, np.dtype[Any]]

_SHARED_PACKAGES = ("native", "kernels", "cells", "engines/hashlife", "searching")
_SHARED_MODULES = ("limits.py", "formats/digits.py", "picture/themes.py")
_WRAPPING = (operator.add, operator.sub, operator.mul)


@register_pass(mutates_CFG=False, analysis_only=False)
class _MachineIntegers(FunctionPass):  # type: ignore[misc]
    _name = "machine_integers"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        """Give these operations unsigned signatures. Lowering casts the operands to match."""
        for node, signature in list(state.calltypes.items()):
            operation = getattr(node, "op", None)
            if operation == "getitem" or isinstance(node, ir.SetItem):
                array, index, *value = signature.args
                if isinstance(array, types.Array) and isinstance(index, types.Integer):
                    signature = signature.replace(args=(array, types.uintp, *value))
            elif operation in ("binop", "inplace_binop") and signature.return_type == types.int64:
                if (node.fn if operation == "binop" else node.immutable_fn) in _WRAPPING:
                    signature = types.uint64(types.uint64, types.uint64)
            else:
                continue
            del state.calltypes[node]
            state.calltypes[node] = signature
        return True


class _Compiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_MachineIntegers, NopythonRewrites)
        passes.finalize()
        return [passes]


_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": _Compiler,
}


@functools.cache
def _shared_sources() -> tuple[tuple[int, int], ...]:
    root = Path(__file__).parent.parent
    files = sorted(file for package in _SHARED_PACKAGES for file in (root / package).glob("*.py"))
    files += [root / name for name in _SHARED_MODULES]
    return tuple((stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, files))


@functools.cache
def _announce(message: str, level: int = logging.INFO) -> None:
    logging.getLogger("lifeloom").log(level, message)


class _CheckedFile(IndexDataCacheFile):  # type: ignore[misc]
    """Each piece of code says what it is for, under a checksum.

    Numba writes its index and the code apart, so two first runs at once, or one that is killed, can
    leave the index naming other code. And damaged machine code would load, and run.
    """

    def save(self, key: object, data: object) -> None:
        super().save(key, zlib.compress(self._dump((key, self._source_stamp, data)), 0))

    def load(self, key: object) -> object:
        if (stored := super().load(key)) is None:
            return None
        *purpose, data = pickle.loads(zlib.decompress(stored))
        return data if purpose == [key, self._source_stamp] else None


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, also made stale by changes to the helpers that a function inlines."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _shared_sources()
        self._cache_file = _CheckedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        # The base class first sets up the whole compiler, which doubles the time of a small run.
        try:
            if (loaded := self._load_overload(signature, context)) is not None:
                return loaded
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
        _announce("Compiling for this machine; later runs start at once.")
        return None

    def save_overload(self, signature: object, result: object) -> None:
        with contextlib.suppress(OSError):  # a full disk need not stop the run
            super().save_overload(signature, result)


_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def work_clock() -> float:
    """Seconds, less those spent compiling and loading code: for timing an engine's first calls."""
    return time.perf_counter() - (_compiling.duration if _compiling.done else 0.0)


def compiled(function: Function) -> Function:
    """An entry point: called from Python, compiled on first use and cached on disk."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:
        advice = "Compiling on every run, for want of a folder to write to; set NUMBA_CACHE_DIR."
        _announce(advice, logging.WARNING)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """A part of compiled functions, inlined into each. Python cannot call it."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    )


def part(function: Function) -> Function:
    """A helper that is called and not inlined: one that is large, and so slow to compile again."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


# Numba turns a mix of signed and unsigned 64-bit integers into a float, and widens uint32 to
# uint64. Compiled code therefore computes in int64, and reads narrower values through this.
wide = cast(Callable[[Any], int], np.int64)
