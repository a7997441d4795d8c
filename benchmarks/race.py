#!/usr/bin/env python3
"""Race lifeloom against the fastest peers on the same work, checking every answer.

    python benchmarks/race.py [--only TEXT] [--repeat 3]

Needs Debian's golly package, gcc and g++. The first run installs python-lifelib and builds the
peers in a cache folder (about a minute). Each figure is the best of --repeat fresh processes and
covers advancing and counting, not start-up (lifeloom first warms up on unrelated cells) or reading
the file. lifeloom runs on its defaults; each ratio is the fastest peer's time over lifeloom's.
"""

import argparse
import csv
import functools
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir()) / "lifeloom-race"
GOLLY = Path("/usr/share/golly")
PEER_PYTHON = CACHE / "venv/bin/python"
TIME_LIMIT = 120

LIFELIB = """
import sys, time, lifelib
pattern = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=4000).load(sys.argv[1])
start = time.perf_counter()
population = pattern[int(sys.argv[2])].population
print(time.perf_counter() - start, population)
"""

LIFELOOM = """
import contextlib, sys, time, numpy, lifeloom
pattern = lifeloom.load(sys.argv[1])
warm_up = lifeloom.Pattern.from_numpy(numpy.tri(8, dtype="uint8"), rule=pattern.rule)
soup = numpy.random.default_rng(0).integers(0, 2, (512, 512), dtype="uint8")
for engine in ("auto", "tiles", "hashlife", "board"):
    for rule in ("B3/S23", "B3/S23:T512,512"):
        with contextlib.suppress(ValueError):
            lifeloom.Pattern.from_numpy(soup, rule=rule).advance(500, engine=engine).population
warm_up.advance(64).population
start = time.perf_counter()
population = pattern.advance(int(sys.argv[2]), threads=int(sys.argv[3]) or None).population
print(time.perf_counter() - start, population)
"""


@dataclass(frozen=True)
class Workload:
    kind: str
    source: str  # a file among Golly's patterns, or "soup SIDE SEED RULE", SIDE a multiple of 64
    generations: int
    peers: list[str]

    @functools.cached_property
    def file(self) -> Path:
        if not self.source.startswith("soup "):
            return GOLLY / "Patterns" / self.source
        _, side, seed, rule = self.source.split()
        path = CACHE / (self.source.replace("/", "_").replace(" ", "-") + ".rle")
        if not path.exists():
            write_soup(path, int(side), int(seed), rule)
        return path

    @functools.cached_property
    def macrocell(self) -> Path:
        path = CACHE / (self.file.name + ".mc")
        if not path.exists():
            run("bgolly", "-a", "HashLife", "-m", 0, "-o", path, self.file)
        return path


Result = tuple[float, int]  # seconds, population


def run(*command: object) -> str:
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, cwd=CACHE, timeout=TIME_LIMIT
    )
    if done.returncode:
        raise RuntimeError((done.stderr.strip() or done.stdout).splitlines()[-1])
    return done.stdout


def timed(*command: object) -> Result:
    rows = [line.split() for line in run(*command).splitlines()]
    return min((float(seconds), int(population)) for seconds, population in rows)


def write_soup(path: Path, side: int, seed: int, rule: str) -> None:
    cells = np.random.default_rng(seed).integers(0, 2, (side, side), dtype=np.uint8)
    np.packbits(cells, axis=1, bitorder="little").tofile(path.with_suffix(".bits"))
    lines = np.full((side, side // 64, 65), ord("\n"), np.uint8)
    lines[..., :64] = np.frombuffer(b"bo", np.uint8)[cells].reshape(side, -1, 64)
    rows = b"$\n".join(row.tobytes() for row in lines)
    path.write_bytes(f"x = {side}, y = {side}, rule = {rule}\n".encode() + rows + b"!\n")


def golly(algorithm: str, work: Workload) -> Result:
    # bgolly stamps generation 0 and the last one; the file was read before the first stamp.
    output = run(
        "bgolly", "-b", "-a", algorithm, "-M", 4000, "-s", f"{GOLLY}/Rules/",
        "-m", work.generations, "-i", work.generations, work.file,
    )  # fmt: skip
    counts = [line.split() for line in output.splitlines() if " pop " in line]
    return float(counts[-1][0]) - float(counts[0][0]), int(counts[-1][2].replace(",", ""))


def dense(work: Workload) -> Result:
    side = work.source.split()[1]
    return timed(CACHE / "dense_peer", work.file.with_suffix(".bits"), side, work.generations)


PEERS: dict[str, Callable[[Workload], Result]] = {
    "c": dense,
    "lifelib": lambda work: timed(PEER_PYTHON, "-c", LIFELIB, work.macrocell, work.generations),
    "lifelib-tiles": lambda work: timed(CACHE / "tiles_peer", work.macrocell, work.generations),
    "golly-quick": functools.partial(golly, "QuickLife"),
    "golly-hash": functools.partial(golly, "HashLife"),
    "golly-generations": functools.partial(golly, "Generations"),
    "golly-ltl": functools.partial(golly, "Larger than Life"),
    "golly-rules": functools.partial(golly, "RuleLoader"),
}


def lifeloom(work: Workload, threads: int) -> Result:
    return timed(sys.executable, "-c", LIFELOOM, work.file, work.generations, threads)


def build_peers() -> None:
    if (CACHE / "tiles_peer").exists():
        return
    CACHE.mkdir(exist_ok=True)
    run(sys.executable, "-m", "venv", "venv")
    run(PEER_PYTHON, "-m", "pip", "install", "numpy", "python-lifelib==2.5.6")
    run(PEER_PYTHON, "-c", "import lifelib; lifelib.load_rules('b3s23')")
    headers = run(PEER_PYTHON, "-c", "import lifelib; print(lifelib.lifelib_dir)").strip()
    tuned = ("-O3", "-march=native", "-w")
    run("gcc", *tuned, HERE / "dense_peer.c", "-o", "dense_peer")
    run("g++", *tuned, "-std=c++11", "-I", headers, HERE / "tiles_peer.cpp", "-o", "tiles_peer")


def read_workloads(path: Path) -> list[Workload]:
    workloads = []
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        base, _, exponent = row["generations"].partition("^")
        generations = int(base) ** int(exponent or 1)
        workloads.append(Workload(row["kind"], row["source"], generations, row["peers"].split()))
    return workloads


def race(work: Workload, repeat: int) -> list[float] | None:
    """Print a workload's line. Returns the ratios on all cores and on one, or None for a fault."""
    results = {name: min(PEERS[name](work) for _ in range(repeat)) for name in work.peers}
    best_seconds, expected = min(results.values())
    times = "  ".join(f"{name} {seconds:.3f}" for name, (seconds, _) in results.items())
    name = work.source if work.source.startswith("soup ") else work.file.name
    line = f"{work.kind:7}{name[:44]:45}{work.generations:>14}  {times}"
    if len({population for _, population in results.values()}) > 1:
        print(f"{line}  PEERS DISAGREE {results}", flush=True)
        return None
    try:
        ours = [[lifeloom(work, threads) for _ in range(repeat)] for threads in (0, 1)]
    except (RuntimeError, subprocess.TimeoutExpired) as error:
        print(f"{line}  FAILED: {str(error)[-120:]}", flush=True)
        return None
    if wrong := {population for tries in ours for _, population in tries} - {expected}:
        print(f"{line}  WRONG: population {wrong}, not {expected}", flush=True)
        return None
    ratio, alone = ratios = [best_seconds / min(tries)[0] for tries in ours]
    print(f"{line}  lifeloom {min(ours[0])[0]:.3f}  {ratio:.2f}x, alone {alone:.2f}x", flush=True)
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workloads", type=Path, default=HERE / "workloads.tsv")
    parser.add_argument("--only", default="", help="a kind, or part of a source's name")
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--goal", type=float, default=0, help="least geometric mean of each kind")
    parser.add_argument("--floor", type=float, default=0, help="least ratio of any workload")
    options = parser.parse_args()

    build_peers()
    os.environ["LIFELOOM_RULES"] = str(GOLLY / "Rules")
    ratios = defaultdict(list)
    for work in read_workloads(options.workloads):
        if options.only == work.kind or options.only in work.source:
            ratios[work.kind].append(race(work, options.repeat))

    met, summary = bool(ratios), []
    for kind, values in ratios.items():
        if None in values:
            met = False
            summary.append(f"{kind}: {values.count(None)} of {len(values)} failed")
        else:
            (mean, worst), alone = (
                (statistics.geometric_mean(each), min(each)) for each in zip(*values, strict=True)
            )
            met = met and mean >= options.goal and worst >= options.floor
            summary.append(f"{kind}: {mean:.2f}x (worst {worst:.2f}x)")
            summary[-1] += ", alone {:.2f}x ({:.2f}x)".format(*alone)
    print("; ".join(summary))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
