"""Hold `auto` to our best engine, and our memory to lifelib's: python benchmarks/choices.py

It takes race.py's workloads on the infinite plane, each in fresh processes.
"""

import os
import sys

import race

# The growth is counted from just before the run, so it leaves out Python, Numba and the warm-up.
PEAK = """
def kilobytes(name):
    return int(open("/proc/self/status").read().split(name + ":")[1].split()[0])
"""
WATCH = """open("/proc/self/clear_refs", "w").write("5")
before = kilobytes("VmRSS")
start = """
REPORT = 'print(kilobytes("VmHWM") >> 10, kilobytes("VmHWM") - before >> 10)'
RIVALS = {"chaos": ["tiles", "hashlife"], "deep": ["hashlife"], "rules": ["tiles", "hashlife"]}
TOO_LONG_FOR_TILES = 10**6  # generations


def seconds(work: race.Workload, engine: str) -> float:
    script = race.LIFELOOM.replace(", threads=", f", engine={engine!r}, threads=")
    if engine != "auto":  # its kernels too are compiled before the clock starts
        script = script.replace("advance(64)", f"advance(64, engine={engine!r})")
    return race.timed(sys.executable, "-c", script, work.file, work.generations, 0)[0]


def megabytes(python: object, script: str, *arguments: object) -> str:
    output = race.run(python, "-c", PEAK + script.replace("start = ", WATCH) + REPORT, *arguments)
    return "{} MB, {} of them new".format(*output.split()[-2:])


if __name__ == "__main__":
    race.build_peers()
    os.environ["LIFELOOM_RULES"] = str(race.GOLLY / "Rules")
    for work in race.read_workloads(race.HERE / "workloads.tsv"):
        if work.kind in RIVALS and ":T" not in work.source:
            is_long = work.generations > TOO_LONG_FOR_TILES or "Loops" in work.source
            engines = ["auto", *(["hashlife"] if is_long else RIVALS[work.kind])]
            tries = [[seconds(work, engine) for engine in engines] for _ in range(3)]
            auto, *others = map(min, zip(*tries, strict=True))
            line = f"{work.file.name[:40]:41}auto takes {auto / min(others):.2f} of the best"
            if work.kind == "deep":
                ours = megabytes(sys.executable, race.LIFELOOM, work.file, work.generations, 0)
                theirs = megabytes(race.PEER_PYTHON, race.LIFELIB, work.macrocell, work.generations)
                line += f"; {ours}; lifelib {theirs}"
            print(line, flush=True)
