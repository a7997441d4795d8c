"""A finished census, as users read it."""

from functools import cached_property
from typing import NamedTuple

from lifeloom import analysis, library
from lifeloom.cells import Bitmap
from lifeloom.formats import About, Document
from lifeloom.searching import soups
from lifeloom.searching.ledger import Ledger, Search

LONGEST_LIVES = 10


class Find(NamedTuple):
    apgcode: str
    name: str | None
    total: int
    frequency: float  # its share of all the objects
    soups: tuple[int, ...]  # the first ten that have it


def soup_document(search: Search, number: int) -> Document:
    (states,) = soups.make(search.seed, [number], search.symmetry)
    name = f"Soup {number} of {search.seed}" + f", {search.symmetry}" * (search.symmetry != "C1")
    cells = Bitmap.from_array(states, search.rule.transition.planes)
    return Document(cells, search.rule, 0, About(name))


class Findings:
    """What soups 0 to `soups` - 1 of a seed left. Objects are in order, the commonest first."""

    def __init__(self, search: Search, ledger: Ledger) -> None:
        self._search, self._contenders = search, ledger.contenders
        self.seed, self.rule, self.symmetry = search
        self.soups = ledger.soups
        self.counts = dict(sorted(ledger.counts.items(), key=lambda item: (-item[1], item[0])))
        self.samples = {code: tuple(ledger.samples[code]) for code in self.counts}
        self.growth = dict(sorted(ledger.growth.items()))
        self.unresolved = sorted(ledger.unresolved)

    @cached_property
    def objects(self) -> list[Find]:
        everything, transition = sum(self.counts.values()), self.rule.transition
        return [
            Find(
                code,
                self.growth.get(code) or library.name_of(code, transition),
                count,
                count / everything,
                self.samples[code],
            )
            for code, count in self.counts.items()
        ]

    @cached_property
    def longest_lived(self) -> list[tuple[int, int]]:
        """Up to ten (soup, the generation at which it settles), the longest first."""
        lives: list[tuple[int, int]] = []
        for at_most, number in self._contenders:
            if len(lives) == LONGEST_LIVES and at_most < lives[-1][1]:
                break
            found = analysis.identify(
                *soup_document(self._search, number)[:3], 4 * analysis.USUAL_LIMIT
            )
            lives.append((number, found.generation or 0))
            lives = sorted(lives, key=lambda life: (-life[1], life[0]))[:LONGEST_LIVES]
        return lives

    def source(self, number: int) -> str:
        """What `load`, and every command, takes for one of its soups."""
        return f"soup:{self.seed}:{number}" + f":{self.symmetry}" * (self.symmetry != "C1")

    def __repr__(self) -> str:
        return (
            f"<Census of {self.soups:,} {self.symmetry} soups of {self.rule}, seed {self.seed!r}: "
            f"{sum(self.counts.values()):,} objects of {len(self.counts):,} kinds>"
        )
