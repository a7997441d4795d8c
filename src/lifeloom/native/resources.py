"""How much of the machine is ours, and arrays laid out to suit it."""

import ctypes
import functools
import math
import os
import sys
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import DTypeLike

from lifeloom.native.jit import Array

_FEW_BYTES, _CACHE_LINE = 4096, 64
_HUGE_PAGE = 2 << 20
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_MEMORY_FILES = ("memory.max", "memory.current"), ("memory.limit_in_bytes", "memory.usage_in_bytes")


def allocate(count: int, dtype: DTypeLike) -> Array:
    """An uninitialised array. Unless tiny, it starts on a cache line or, if large, a huge page.

    NumPy asks for huge pages from 4 MB up. Touching one costs as much as forty small pages.
    """
    size = count * np.dtype(dtype).itemsize
    if size < _FEW_BYTES:
        return np.empty(count, dtype)
    alignment = _HUGE_PAGE if size >= _HUGE_PAGE // 4 else _CACHE_LINE
    raw = np.empty(-(-size // alignment) * alignment + alignment, np.uint8)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % alignment
    return raw[start : start + size].view(dtype)


def zeros(count: int, dtype: DTypeLike) -> Array:
    array = allocate(count, dtype)
    array.fill(0)
    return array


def _fields(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _cgroups() -> list[Path]:
    """The folders whose limits bind this process: its Linux control groups and their parents."""
    folders = []
    for line in _fields(Path("/proc/self/cgroup")):
        controllers, _, group = line.partition(":")[2].partition(":")
        relative = Path(group.lstrip("/"))
        folders += [_CGROUP_ROOT / controllers / part for part in (relative, *relative.parents)]
    return folders


def _numbers(folder: Path, *names: str) -> list[int]:
    return [int(field) for name in names for field in _fields(folder / name) if field.isdigit()]


@functools.cache
def _memory_limits() -> list[tuple[Path, str, str]]:
    """Each control group that allows less than the machine has, with its files of limit and use.

    Looking through them all takes longer than a short run does.
    """
    return [
        (folder, limit, use)
        for folder in _cgroups()
        for limit, use in _MEMORY_FILES
        if any(size < psutil.virtual_memory().total for size in _numbers(folder, limit))
    ]


def available_memory() -> int:
    """The bytes that this process can still take, within container limits and rlimits."""
    room = [psutil.virtual_memory().available]
    for folder, *names in _memory_limits():
        if len(pair := _numbers(folder, *names)) == 2:
            fields = _fields(folder / "memory.stat")
            reclaimable = dict(zip(fields[::2], fields[1::2], strict=False)).get("inactive_file", 0)
            room.append(pair[0] - pair[1] + int(reclaimable))
    if sys.platform != "win32":
        import resource

        used = psutil.Process().memory_info()
        for kind, taken in (
            (resource.RLIMIT_AS, used.vms),
            (resource.RLIMIT_DATA, getattr(used, "data", 0)),
        ):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(limit - taken)
    return max(min(room), 0)


@functools.cache
def available_cores() -> int:
    """The cores that this process may use, within its affinity and container limits."""
    counts = [len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1]
    for folder in _cgroups():
        quota = _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2:
            counts.append(math.ceil(quota[0] / quota[1]))
    return min(counts)
