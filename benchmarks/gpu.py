"""Check the gpu engine against the CPU, and time it: python benchmarks/gpu.py

With PyTorch installed, batches are timed as tensors on the card, beside a plain convolution.
"""

import importlib.util
import statistics
import time

import numpy as np

import lifeloom
from lifeloom.cells import Bitmap
from lifeloom.engines.gpu.card import open_card

BOARDS = [  # rule, side, generations timed
    ("B3/S23:T", 65536, 8000),
    ("B3/S23:P", 65536, 4000),
    ("B3/S23:T", 50001, 4000),
    ("B3/S23:T", 16384, 40000),
    ("B3/S23:T", 4096, 40000),
    ("B3/S23:T", 1024, 40000),
    ("B36/S23:T", 32768, 4000),
    ("B2-a/S12:T", 32768, 4000),
    ("/2/3:T", 32768, 4000),
    ("345/2/4:T", 32768, 4000),
    ("R5,C0,M1,S34..58,B34..45,NM:T", 16384, 400),
]
CHECKED_GENERATIONS = 101
BATCH, BATCH_GENERATIONS = (65536, 64, 64), 100

random = np.random.default_rng(1)


def seconds(work, repeats=3):
    """The median, after a first call that compiles."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def soup(rule):
    """Made as bits, since the largest would take 4 GB as bytes."""
    box = rule.grid.box
    words = np.zeros((rule.transition.planes, box.height, -(-box.width // 64)), np.int64)
    words[0, :, :-1] = random.integers(-(2**63), 2**63, words[0, :, :-1].shape)
    return lifeloom.Pattern(Bitmap(box, words), rule)


def is_same(first, second):
    return np.array_equal(first.snapshot().words, second.snapshot().words)


def time_board(text, side, generations):
    start = soup(lifeloom.Rule(f"{text}{side},{side}"))
    gpu, cpu = (start.start(engine=name) for name in ("gpu", "board"))
    gpu.advance(4 * CHECKED_GENERATIONS)
    cpu_seconds = seconds(lambda: cpu.advance(CHECKED_GENERATIONS))
    if not is_same(gpu, cpu):
        raise SystemExit(f"{start.rule}: the GPU and the CPU disagree")
    rate = side**2 * generations / seconds(lambda: gpu.advance(generations))
    whole = side**2 * generations / seconds(lambda: start.advance(generations, engine="gpu"), 1)
    cpu_rate = side**2 * CHECKED_GENERATIONS / cpu_seconds
    print(f"{start.rule!s:<42}{rate:>10.2e}{whole:>13.2e}{rate / cpu_rate:>9.1f}x", flush=True)


def convolved(torch, boards, generations):
    cells = boards[:, None].half()
    weights = torch.tensor([[[[2, 2, 2], [2, 1, 2], [2, 2, 2]]]], device="cuda").half()
    for _ in range(generations):
        padded = torch.nn.functional.pad(cells, (1, 1, 1, 1), "circular")
        cells = ((torch.nn.functional.conv2d(padded, weights) - 6).abs() < 1.5).half()
    return cells[:, 0].to(torch.uint8)


def time_batch():
    boards, count = random.integers(0, 2, BATCH, np.uint8), BATCH_GENERATIONS
    ways = {
        "evolve on the CPU": lambda: lifeloom.evolve(boards, count),
        "evolve on the GPU, NumPy arrays": lambda: lifeloom.evolve(boards, count, engine="gpu"),
    }
    finish = to_host = lambda result: result
    if importlib.util.find_spec("torch"):
        import torch

        torch.backends.cudnn.benchmark = True
        tensor = torch.from_numpy(boards).cuda()
        ways["evolve on the GPU, tensors"] = lambda: lifeloom.evolve(tensor, count)
        ways["PyTorch conv2d, float16"] = lambda: convolved(torch, tensor, count)
        finish = lambda result: torch.cuda.synchronize()  # noqa: E731
        to_host = lambda result: torch.as_tensor(result).cpu().numpy()  # noqa: E731
    print("\n{:,} boards of {}x{}".format(*BATCH), f"for {count} generations")
    expected = lifeloom.evolve(boards, count)
    for name, way in ways.items():
        if not np.array_equal(to_host(way()), expected):
            raise SystemExit(f"{name} disagrees with the CPU")
        taken = seconds(lambda way=way: finish(way()))
        print(f"{name:<42}{boards.size * count / taken:>10.2e}{1000 * taken:>10.2f} ms", flush=True)


if __name__ == "__main__":
    print(f"{open_card(0).name}; cell updates a second")
    print(f"{'':<42}{'running':>10}{'with copies':>13}{'vs CPU':>10}")
    for board in BOARDS:
        time_board(*board)
    time_batch()
    print("\nEvery result agrees with the CPU.")
