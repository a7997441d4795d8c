"""Life-like rules: birth and survival by the number of live neighbours, as in B3/S23."""

import itertools
import re
from collections.abc import Sequence

from lifeloom.errors import LifeloomError
from lifeloom.rules.circuit import MAJORITY, PARITY, Circuit, Signal
from lifeloom.rules.synthesis import synthesise
from lifeloom.rules.transition import Transition

_SPELLINGS = [
    r"b(?P<birth>\d*)(?:/?s|/|$)(?P<survival>\d*)",
    r"s(?P<survival>\d*)(?:/?b|/|$)(?P<birth>\d*)",
    r"(?P<survival>\d*)/b?(?P<birth>\d*)",
    r"(?P<birth>\d*)/s(?P<survival>\d*)",
]


class Totalistic(Transition):
    def __init__(self, birth: frozenset[int], survival: frozenset[int]) -> None:
        self.birth, self.survival = birth, survival
        self.name = "B{}/S{}".format(*("".join(map(str, sorted(c))) for c in (birth, survival)))

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        return int(sum(around) in (self.survival if state else self.birth))

    def wire(self, circuit: Circuit) -> list[Signal]:
        gate = circuit.gate
        west, centre, east = (circuit.cell(dx, 0) for dx in (-1, 0, 1))
        ones, twos = gate(PARITY, west, centre, east), gate(MAJORITY, west, centre, east)
        if self.name == "B3/S23":  # eight gates in all, found by the binary-banter project
            p, q = (gate(table, ones.row(-1), west, east) for table in (PARITY, MAJORITY))
            a = gate(0x3E, ones.row(1), p, centre)
            b = gate(0x5B, a, centre, q)
            return [gate(0x58, gate(0x91, b, twos.row(1), twos.row(-1)), a, b)]

        def outcome(alive: int, one: int, two: int, other_two: int, four: int) -> bool | None:
            count = one + 2 * (two + other_two) + 4 * four - alive
            return count in (self.survival if alive else self.birth) if 0 <= count <= 8 else None

        sums = [gate(t, s.row(-1), s, s.row(1)) for s in (ones, twos) for t in (PARITY, MAJORITY)]
        orders = [
            (*first, *({0, 1, 2, 3, 4} - {*first})) for first in itertools.permutations(range(5), 2)
        ]
        return [synthesise(circuit, [centre, *sums], outcome, orders)]


def parse(text: str) -> Totalistic | None:
    for spelling in _SPELLINGS:
        if match := re.fullmatch(spelling, text, re.IGNORECASE | re.ASCII):
            birth, survival = (frozenset(map(int, match[part])) for part in ("birth", "survival"))
            if 9 in birth | survival:
                raise LifeloomError("count 9 exceeds the neighbourhood of 8 cells")
            if 0 in birth:
                raise LifeloomError("rules with B0 are not supported")
            return Totalistic(birth, survival)
    return None
