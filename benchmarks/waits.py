"""Time the short waits: start-up, new rules, single steps and Ctrl-C. python benchmarks/waits.py"""

import functools
import itertools
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import COMMAND, best, process, soup, spell

import lifeloom


def show(what: str, seconds: float, yardstick: str = "", theirs: float = 0) -> None:
    beside = f"{yardstick} {spell(theirs)}: {theirs / seconds:.3g}x" if yardstick else ""
    print(f"{what:58}{spell(seconds):>10}   {beside}", flush=True)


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
    interrupts()
