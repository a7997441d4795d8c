"""A few seeded mutations of each kind of input."""

import pytest
from fuzzing import TARGETS, attempt

PIECES = [b"0", b"9" * 20, b"2147483648", b"-", b"\n", b"\r", b" ", b",", b"=", b"\xff", b"\0"]
TRIES = {"messages": 6, "link": 40, "rule-file": 100}


def mutated(data, random):
    for _ in range(random.integers(1, 4)):
        start, other = random.integers(len(data) + 1, size=2)
        choices = [b"", random.bytes(1), data[other : other + 8], *PIECES]
        data = data[:start] + choices[random.integers(len(choices))] + data[start + other % 3 :]
    return data


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(name, random):
    seeds = TARGETS[name][1]
    assert seeds
    for turn in range(TRIES.get(name, 300)):
        attempt(name)(mutated(seeds[turn % len(seeds)], random))
