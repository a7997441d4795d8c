"""Time the census beside apgsearch, and Dask's cost for a task: python benchmarks/census.py

It needs what race.py does, and the dask extra.
"""

import subprocess
import sys

import psutil
import race
from distributed import Client, LocalCluster

import lifeloom
from lifeloom.searching import sieve
from lifeloom.searching.ledger import Ledger, Search

# Run side by side, apgsearch 5.39 on two threads got through this many soups while lifelib's tile
# engine, which it is built on, ran this workload.
SOUPS_A_LIDKA = 500
LIDKA = race.Workload("chaos", "Life/Methuselahs/lidka-predecessor.rle", 30000, [])

TIMER = """import lifeloom, time
lifeloom.census(10, "warm")
began = time.perf_counter()
lifeloom.census({})
print(time.perf_counter() - began)"""
CASES = [
    (100_000, '"bench_"'),
    (1_000_000, '"other_"'),
    (100_000, '"bench_", threads=1'),
    (100_000, '"bench_", symmetry="D8_1"'),
    (30_000, '"bench_", "Day & Night"'),
    (5_000, '"bench_", "HighLife"'),
    (2_000, '"bench_", "tlife"'),
]
TASKS = 1500


def echo(search, ledger):
    return ledger, 0.0


def time_tasks():
    """The CPU that the scheduler and the client spend on a task with a usual ledger."""
    search = Search("bench_", lifeloom.Rule(), "C1")
    ledger = sieve.take(search, range(20_000))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        stored, total = client.scatter([ledger])[0], Ledger()
        client.submit(echo, search, stored).result()
        began = sum(psutil.Process().cpu_times()[:2])  # both are in this process
        for _ in range(TASKS // 10):
            for future in [client.submit(echo, search, stored, pure=False) for _ in range(10)]:
                total += future.result()[0]
        seconds = (sum(psutil.Process().cpu_times()[:2]) - began) / TASKS
    print(f"a task costs the scheduler and the client {1000 * seconds:.1f} ms together")


if __name__ == "__main__":
    race.build_peers()
    theirs = SOUPS_A_LIDKA / min(race.PEERS["lifelib-tiles"](LIDKA) for _ in range(9))[0]
    print(f"{'apgsearch on two threads, estimated':<48}{theirs:9,.0f} soups a second")
    for count, options in CASES:
        command = [sys.executable, "-c", TIMER.format(f"{count}, {options}")]
        rate = count / float(subprocess.check_output(command))
        ratio = f"{rate / theirs:8.2f}x" * ("," not in options)
        print(f"{f'census({count:_}, {options})':<48}{rate:9,.0f}{ratio}", flush=True)
    time_tasks()
