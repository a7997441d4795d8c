"""What a range of soups came to. Ledgers add up to the same whatever the ranges were."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from lifeloom.rules import Rule

SAMPLES = 10  # soups that are remembered for each object
CONTENDERS = 40  # for the longest life


class Search(NamedTuple):
    seed: str
    rule: Rule
    symmetry: str


@dataclass
class Ledger:
    soups: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[int]] = field(default_factory=dict)
    # (a generation by which it had settled, soup), for those with the latest
    contenders: list[tuple[int, int]] = field(default_factory=list)
    growth: dict[str, str] = field(default_factory=dict)  # each such code in words
    unresolved: list[int] = field(default_factory=list)

    def count(self, code: str, times: int, soups: list[int]) -> None:
        self.counts[code] += times
        known = self.samples.get(code, [])
        if len(known) < SAMPLES or soups[0] < known[-1]:
            self.samples[code] = sorted({*known, *soups})[:SAMPLES]

    def contend(self, lives: list[tuple[int, int]]) -> None:
        ranked = sorted(self.contenders + lives, key=lambda life: (-life[0], life[1]))
        self.contenders = ranked[:CONTENDERS]

    def __add__(self, other: "Ledger") -> "Ledger":
        total = Ledger(
            self.soups + other.soups,
            self.counts.copy(),
            self.samples.copy(),
            self.contenders,
            self.growth | other.growth,
            self.unresolved + other.unresolved,
        )
        for code, times in other.counts.items():
            total.count(code, times, other.samples[code])
        total.contend(other.contenders)
        return total
