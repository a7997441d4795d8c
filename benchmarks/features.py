"""Time each feature through each interface, on three sizes: python benchmarks/features.py [TEXT]

It prints the table in docs/performance.md, or the rows that have TEXT. It needs what race.py does,
and the test extra. A figure is the best of a few tries; a command's includes starting Python.
"""

import functools
import itertools
import math
import os
import shutil
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import race
from timing import COMMAND, RANDOM, best, process, soup, spell

import lifeloom

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from serving import Client, Server

FOLDER = Path(tempfile.mkdtemp())
SIDES = 0, 5184, 16384  # of a soup; 0 stands for Gosper's gun
SMALLER_SIDES = 0, 1296, 4096

Result = tuple[float, int]  # seconds, and the most bytes taken, if known


@functools.cache
def file(side: int, extension: str = "rle", age: int = 0) -> Path:
    path = FOLDER / f"{side}-{age}.{extension}"
    if extension != "rle" or age:
        lifeloom.load(file(side)).advance(age)[0 : side or None, 0 : side or None].save(path)
    else:
        (soup(side) if side else lifeloom.load("Gosper glider gun")).save(path)
    return path


def in_python(work: Callable[..., object], make: Callable[[], object] = lambda: None) -> Result:
    """Each try gets a new input, so that nothing is remembered."""
    seconds, deadline = [], time.perf_counter() + 1
    while len(seconds) < 2 or (time.perf_counter() < deadline and len(seconds) < 200):
        seconds.append(best(functools.partial(work, make()), 1))
    given = make()
    tracemalloc.start()
    work(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak


def on_pattern(work: Callable[..., object], extension: str = "rle", age: int = 0) -> Callable:
    return lambda side: in_python(work, lambda: lifeloom.load(file(side, extension, age)))


def command(*words: object) -> Result:
    return process(COMMAND, *words, tries=3), 0


def in_app(path: Path, act: Callable[[Client], object] | None = None) -> Result:
    """Through a real server: opening a file, or something done to it then."""
    seconds = []
    for _ in range(2):
        with Client(server(), (1920, 1080), "embedded") as client:
            client.expect("frame")
            data, started = path.read_bytes(), time.perf_counter()
            client.send("open", data, name="timed")
            while client.status["name"] == "The loom":
                client.expect("frame")
            opened = time.perf_counter() - started
            client.send("pause")
            client.send("reset")
            client.until(running=False, generation="0")
            seconds.append(best(functools.partial(act, client), 1) if act else opened)
    return min(seconds), 0


def asking(name: str, reply: str, **arguments: object) -> Callable[[Client], object]:
    return lambda client: (client.send(name, **arguments), client.expect(reply))


def seek(client: Client) -> None:
    client.send("go_to", generation="1000")
    client.until(generation="1,000")


@functools.cache
def server() -> Server:
    os.environ["XDG_DATA_HOME"] = str(FOLDER)
    return Server("--no-browser")


def bgolly(path: Path, *more: object, generations: int = 0) -> float:
    algorithm = "HashLife" if path.suffix == ".mc" else "QuickLife"
    options = "-q", "-q", "-M", 4000, "-a", algorithm, "-m", generations, "-i", generations or 1
    return process("bgolly", *options, *more, path, tries=2)


def lifelib(work: str, path: Path) -> float:
    script = Path(__file__).with_name("lifelib_peer.py")
    return float(race.run(race.PEER_PYTHON, script.resolve(), path, work).split()[-1])


def numpy_step(boards: np.ndarray) -> np.ndarray:
    rows = boards + np.roll(boards, 1, -2) + np.roll(boards, -1, -2)
    neighbours = rows + np.roll(rows, 1, -1) + np.roll(rows, -1, -1) - boards
    return (neighbours | boards == 3).view(np.uint8)


@functools.cache
def batch(count: int) -> tuple[np.ndarray, int]:
    """Boards, and the generations to take: one for one board."""
    boards = RANDOM.integers(0, 2, (count, 64, 64), np.uint8)
    return (boards, 100) if count > 1 else (boards[0], 1)


def with_numpy(count: int) -> float:
    (boards, generations), results = batch(count), []

    def work() -> None:
        results[:] = [functools.reduce(lambda b, _: numpy_step(b), range(generations), boards)]

    seconds = best(work, 1 + 1000 // count**2)
    if not np.array_equal(results[0], lifeloom.evolve(boards, generations)):
        sys.exit("evolve gave a wrong answer")
    return seconds


@functools.cache
def ships(count: int) -> Path:
    """Copperheads in a square: one pattern that repeats."""
    cells = np.pad(lifeloom.load("copperhead").to_numpy(), 8)
    side, path = math.isqrt(count), FOLDER / f"{count}-ships.rle"
    lifeloom.Pattern.from_numpy(np.tile(cells, (side, side))).save(path)
    return path


@dataclass
class Row:
    feature: str
    interface: str
    sizes: tuple[int, ...]
    ours: Callable[[int], Result]
    peer: str = ""
    theirs: Callable[[int], float] | None = None

    def __str__(self) -> str:
        cells, results = [], [self.ours(size) for size in self.sizes]
        for size, (seconds, _) in zip(self.sizes, results, strict=True):
            ratio = self.theirs(size) / seconds if self.theirs else 0
            cells.append(spell(seconds) + f" ({float(f'{ratio:.2g}'):g}x)" * bool(ratio))
        growth = [f"{b / a:.1f}" for a, b in zip(*results[1:], strict=True) if a]
        cells = [self.feature, self.interface, *cells, "; ".join(growth), self.peer]
        return f"| {' | '.join(cells)} |"


def file_rows(kind: str) -> list[Row]:
    name, copy = {"rle": "RLE", "mc": "macrocell"}[kind], FOLDER / f"copy.{kind}"
    source = functools.partial(file, extension=kind)
    reading = functools.cache(lambda side: bgolly(source(side)))
    copying = functools.cache(lambda side: bgolly(source(side), "-o", copy))
    ways = {
        (f"Read {name}", "Python"): lambda n: in_python(lifeloom.load, lambda: source(n)),
        (f"Read {name}", "command"): lambda n: command("run", source(n), "-g", 0),
        (f"Read {name}", "app"): lambda n: in_app(source(n)),
        (f"Read and write {name}", "Python"): lambda n: in_python(
            lambda _: lifeloom.load(source(n)).save(copy)
        ),
        (f"Read and write {name}", "command"): lambda n: command("convert", source(n), copy),
    }
    saving = asking("save", "file", format=kind)
    return [
        *(
            Row(*names, SIDES, ours, "bgolly", copying if "write" in names[0] else reading)
            for names, ours in ways.items()
        ),
        Row(f"Write {name}", "app", SIDES, lambda n: in_app(source(n), saving)),
    ]


def running_rows() -> list[Row]:
    golly = "bgolly", functools.cache(lambda side: bgolly(file(side), generations=1000))
    ways = {
        "Python": lambda n: in_python(lambda _: lifeloom.load(file(n)).advance(1000).population),
        "command": lambda n: command("run", file(n), "-g", 1000),
        "app": lambda n: in_app(file(n), seek),
    }
    evolving = lambda n: in_python(lambda _: lifeloom.evolve(*batch(n)))  # noqa: E731
    seeds, soups = map(str, itertools.count()), (100, 10_000, 100_000)
    return [
        *(
            Row("Run 1,000 generations", name, SMALLER_SIDES, way, *golly)
            for name, way in ways.items()
        ),
        Row("`evolve`", "Python", (1, 1000, 10_000), evolving, "NumPy", with_numpy),
        Row(
            "Census",
            "Python",
            soups,
            lambda n: in_python(lambda _: lifeloom.census(n, next(seeds))),
        ),
        Row("Census", "command", soups, lambda n: command("census", "--soups", n, "--seed", "a")),
    ]


def pattern_rows() -> list[Row]:
    def beside_lifelib(feature: str, ours: Callable[..., object], theirs: str) -> Row:
        peer = lambda side: lifelib(theirs, file(side))  # noqa: E731
        return Row(feature, "Python", SMALLER_SIDES, on_pattern(ours), "lifelib", peer)

    counts, identity = (1, 400, 3969), asking("identify", "identity")
    identifying = lambda n: in_python(lambda p: p.identify(), lambda: lifeloom.load(ships(n)))  # noqa: E731
    return [
        beside_lifelib("`translate`", lambda a: a.translate(37, 11), "a(37, 11)"),
        beside_lifelib("`rotate`", lambda a: a.rotate(), "a('rcw')"),
        beside_lifelib(
            "Union with a moved copy", lambda a: a | a.translate(37, 11), "a | a(37, 11)"
        ),
        beside_lifelib("A window", lambda a: a[3:100, 3:100], "a[3:100, 3:100]"),
        beside_lifelib("`to_numpy`", lambda a: a.to_numpy(), "a.coords()"),
        Row(
            "Identify",
            "Python",
            counts,
            identifying,
            "lifelib",
            lambda n: lifelib("a.apgcode", ships(n)),
        ),
        Row("Identify", "command", counts, lambda n: command("identify", ships(n))),
        Row("Identify", "app", counts, lambda n: in_app(ships(n), identity)),
        Row(
            "`objects`, in ash",
            "Python",
            (0, 512, 1620),
            on_pattern(lambda a: a.objects(), age=9000),
        ),
    ]


def picture_rows() -> list[Row]:
    def rendering(name: str, **options: int) -> Callable[[int], Result]:
        return on_pattern(lambda a: a.render(FOLDER / name, **options))

    png, gif, sides = FOLDER / "a.png", FOLDER / "a.gif", (0, 324, 1024)
    return [
        Row("PNG", "Python", SIDES, rendering("a.png")),
        Row("PNG", "command", SIDES, lambda n: command("render", file(n), "-o", png)),
        Row("GIF", "Python", sides, rendering("a.gif")),
        Row("GIF", "app", sides, lambda n: in_app(file(n), asking("render", "file", format="gif"))),
        Row(
            "GIF of ships",
            "Python",
            (1, 4, 36),
            lambda n: in_python(lambda _: lifeloom.load(ships(n)).render(gif, size=(350, 350))),
            "lifelib",
            lambda n: lifelib(f"a.make_gif({str(gif)!r})", ships(n)),
        ),
        Row("MP4", "Python", sides, rendering("a.mp4")),
        Row("Applet", "Python", sides, rendering("a.html")),
    ]


if __name__ == "__main__":
    race.build_peers()
    race.run(race.PEER_PYTHON, "-m", "pip", "install", "-q", "imageio")  # for lifelib's GIFs
    rows = [*file_rows("rle"), *file_rows("mc"), *running_rows(), *pattern_rows(), *picture_rows()]
    print("| Feature | Through | Small | Large | Ten times that | Growth | Beside |")
    print("|---" * 7 + "|")
    try:
        for row in rows:
            if "".join(sys.argv[1:]) in f"{row.feature} {row.interface}":
                print(row, flush=True)
    finally:
        if server.cache_info().currsize:
            server().__exit__()
        shutil.rmtree(FOLDER)
