"""Stopwatches that the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import lifeloom

COMMAND = Path(sys.executable).with_name("lifeloom")
RANDOM = np.random.default_rng(0)


def best(work: Callable[[], object], tries: int = 5) -> float:
    seconds = []
    for _ in range(tries):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def process(*words: object, tries: int = 9, **environment: str) -> float:
    command, env = list(map(str, words)), os.environ | environment
    return best(lambda: subprocess.run(command, check=True, capture_output=True, env=env), tries)


def spell(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def soup(side: int, rule: str = "B3/S23") -> lifeloom.Pattern:
    return lifeloom.Pattern.from_numpy(RANDOM.integers(0, 2, (side, side), np.uint8), rule)
