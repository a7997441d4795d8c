"""Time what users wait for besides the engines: start-up, files, arrays, analysis and Ctrl-C.

    python benchmarks/interfaces.py

Needs Debian's golly package. Each figure is the best of a few tries, beside a yardstick from the
same run.
"""

import functools
import itertools
import os
import signal
import subprocess
import sys
import tempfile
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


def show(what: str, seconds: float, yardstick: str = "", theirs: float = 0) -> None:
    def spell(seconds: float) -> str:
        unit, scale = (
            ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
        )
        return f"{seconds * scale:.3g} {unit}"

    beside = f"{yardstick} {spell(theirs)}: {theirs / seconds:.3g}x" if yardstick else ""
    print(f"{what:58}{spell(seconds):>10}   {beside}", flush=True)


def soup(side: int, rule: str = "B3/S23") -> lifeloom.Pattern:
    return lifeloom.Pattern.from_numpy(RANDOM.integers(0, 2, (side, side), np.uint8), rule)


def start_up(folder: Path) -> None:
    lifeloom.parse("bo$3bo$2o2b3o!").save(acorn := folder / "acorn.rle")
    run = COMMAND, "run", acorn, "-g"
    numba = "import numba", process(sys.executable, "-c", "import numba")
    show("lifeloom --help", process(COMMAND, "--help"), *numba)
    show("lifeloom run, acorn for 5206", process(*run, 5206), *numba)
    soup(512).save(folder / "soup.rle")
    first = COMMAND, "run", folder / "soup.rle", "-g", "1e6", "-o", folder / "out.mc"
    show(
        "first run: RLE, both engines, macrocell",
        process(*first, tries=1, NUMBA_CACHE_DIR=str(folder / "cache")),
    )
    soup(64).advance(1000)
    for family, rules in ("B/S", "B35/S{}"), ("isotropic", "B2-a3i/S{}-k"):
        patterns = [functools.partial(soup, 16, rules.format(n)) for n in (12, 13, 14, 24, 34)]
        show(f"a new {family} rule, the slowest of five", max(map(first_use, patterns)))


def first_use(make: Callable[[], lifeloom.Pattern]) -> float:
    return best(lambda: make().advance(100), 1)


def single_steps() -> None:
    glider = lifeloom.parse("bo$2bo$3o!")
    for name, pattern in {
        "a glider": glider,
        "the R-pentomino": lifeloom.parse("b2o$2o$bo!"),
        "a glider on a 64x64 torus": glider.with_rule("B3/S23:T64,64"),
        "a 2048x2048 soup": soup(2048),
        "its ash, in the same square": soup(2048).advance(30_000)[0:2048, 0:2048].advance(3000),
    }.items():
        steps = 1000 if pattern.population < 1000 else 100
        text = pattern.to_text()
        runs = iter([lifeloom.parse(text).advance(1).advance(1).generations() for _ in range(3)])
        seconds = best(lambda: next(itertools.islice(next(runs), steps, None)), 3)  # noqa: B023
        show(f"advance(1) in a loop: {name}", seconds / steps)


def files(folder: Path) -> None:
    for extension, side in ("rle", 16384), ("mc", 8192):
        source, copy = folder / f"in.{extension}", folder / f"out.{extension}"
        soup(side).save(source)
        golly = (
            "bgolly",
            "-q",
            "-q",
            "-M",
            4000,
            "-a",
            "HashLife" if extension == "mc" else "QuickLife",
            "-m",
            0,
        )
        name = f"{source.stat().st_size >> 20} MB .{extension}"
        show(
            f"lifeloom run -g 0: {name}",
            process(COMMAND, "run", source, "-g", 0, tries=2),
            "bgolly",
            process(*golly, source, tries=2),
        )
        show(
            f"lifeloom convert: {name}",
            process(COMMAND, "convert", source, copy, tries=2),
            "bgolly",
            process(*golly, "-o", copy, source, tries=2),
        )


def numpy_step(boards: np.ndarray) -> np.ndarray:
    rows = boards + np.roll(boards, 1, -2) + np.roll(boards, -1, -2)
    neighbours = rows + np.roll(rows, 1, -1) + np.roll(rows, -1, -1) - boards
    return (neighbours | boards == 3).view(np.uint8)


def arrays() -> None:
    boards = RANDOM.integers(0, 2, (10_000, 64, 64), np.uint8)
    expected, started = boards, time.perf_counter()
    for _ in range(100):
        expected = numpy_step(expected)
    theirs = time.perf_counter() - started
    if not np.array_equal(lifeloom.evolve(boards, 100), expected):
        sys.exit("evolve gave a wrong answer")
    show(
        "evolve: 10,000 boards of 64x64 for 100",
        best(lambda: lifeloom.evolve(boards, 100)),
        "NumPy",
        theirs,
    )
    show(
        "evolve: one board of 64x64 for 1",
        best(lambda: lifeloom.evolve(boards[0]), 2000),
        "NumPy",
        best(lambda: numpy_step(boards[0]), 2000),
    )


def analysis() -> None:
    for name in "glider", "pulsar", "acorn", "Gosper glider gun":
        show(f"identify: {name}", best(lifeloom.load(name).identify))
    show("objects: the ash of a 1024x1024 soup", best(soup(1024).advance(30_000).objects))


def pictures(folder: Path) -> None:
    gun, ash = lifeloom.load("Gosper glider gun"), soup(1024).advance(1000)
    for what, pattern, name in [
        ("Gosper's gun as PNG", gun, "a.png"),
        ("Gosper's gun as GIF", gun, "a.gif"),
        ("Gosper's gun as an applet", gun, "a.html"),
        ("a 1024x1024 soup as PNG", ash, "a.png"),
        ("a 16384x16384 soup as PNG", soup(16384), "a.png"),
        ("a spacefiller at 2^100 as PNG", lifeloom.load("spacefiller").advance(2**100), "a.png"),
        ("a 1024x1024 soup as MP4", ash, "a.mp4"),
    ]:
        show(f"render, {what}", best(functools.partial(pattern.render, folder / name), 2))


def interrupts() -> None:
    for engine, pattern in (
        ("tiles", soup(8192)),
        ("hashlife", soup(8192)),
        ("board", soup(16384, "B3/S23:T16384")),
    ):
        delays = []
        for wait in 0.3, 0.7, 1.1, 1.9, 3.1:
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, wait)
            due = time.perf_counter() + wait
            try:
                pattern.advance(10**9, engine=engine)
            except KeyboardInterrupt:
                delays.append(time.perf_counter() - due)
        show(f"longest wait for Ctrl-C: {engine}, {pattern.bounds.width} cells square", max(delays))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        start_up(Path(name))
        single_steps()
        files(Path(name))
        pictures(Path(name))
    arrays()
    analysis()
    interrupts()
