"""The @TABLE section of a .rule file: transitions with variables and symmetries."""

import functools
import itertools
import math
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote
from lifeloom.rules.diagram import Layer
from lifeloom.rules.transition import Offsets

States = frozenset[int]

_RING = (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)  # clockwise from north
_NEIGHBOURS: dict[str, Offsets] = {
    "moore": _RING,
    "vonneumann": _RING[::2],
    "hexagonal": tuple((dx, dy) for dx, dy in _RING if dx != -dy),
    "onedimensional": ((-1, 0), (1, 0)),
}


def _rearrangements(symmetry: str, count: int) -> list[list[int]] | None:
    """The orders in which a ring of neighbours may be read. None stands for any order."""
    if symmetry == "permute":
        return None
    if symmetry == "reflect" and count == 2:
        return [[0, 1], [1, 0]]
    match = re.fullmatch(r"none|reflect_horizontal|rotate([2-8])(reflect)?", symmetry)
    turns = int(match[1] or 1) if match else 0
    if not turns or count % turns:
        raise LifeloomError(f"the symmetry {quote(symmetry)} does not suit the neighbourhood")
    directions = (1, -1) if "reflect" in symmetry else (1,)
    return [
        [(start + way * n) % count for n in range(count)]
        for way in directions
        for start in range(0, count, count // turns)
    ]


def _permutations(items: Counter[States]) -> Iterator[tuple[States, ...]]:
    """Each distinct order once."""
    if not items:
        yield ()
    for item in items:
        yield from ((item, *rest) for rest in _permutations(items - Counter([item])))


class Table:
    """Fed a line at a time."""

    def __init__(self) -> None:
        self.states, self.symmetry = 0, ""
        self.neighbours: Offsets = ()
        self.variables: dict[str, States] = {}
        self.cases: dict[tuple[States, ...], int] = {}  # the first match wins
        self.expanded = 0

    def read(self, line: str) -> None:
        if setting := re.fullmatch(r"(n_states|neighborhood|symmetries)\s*:\s*(\S+)", line):
            key, value = setting[1], setting[2].lower()
            if key == "n_states":
                self.states = state_count(value)
            elif key == "symmetries":
                self.symmetry = value
            elif value in _NEIGHBOURS:
                self.neighbours = _NEIGHBOURS[value]
            else:
                raise LifeloomError(
                    f"the neighborhood {quote(setting[2])} is not one of Moore, vonNeumann, "
                    "hexagonal and oneDimensional"
                )
        elif not (self.states and self.neighbours and self.symmetry):
            raise LifeloomError("n_states, neighborhood and symmetries must come first")
        elif variable := re.fullmatch(r"var\s+([^\s=]+)\s*=\s*\{?([^{}]*)\}?", line):
            self.variables[variable[1]] = States().union(
                *map(self._states_of, re.findall(r"[^\s,]+", variable[2]))
            )
        else:
            self._add_transition(list(line) if line.isdigit() else re.findall(r"[^\s,]+", line))

    def _states_of(self, word: str) -> States:
        if word in self.variables:
            return self.variables[word]
        if re.fullmatch(r"[0-9]{1,3}", word) and int(word) < self.states:
            return States([int(word)])
        raise LifeloomError(f"{quote(word)} is neither a state nor a variable")

    def _add_transition(self, words: list[str]) -> None:
        count = len(self.neighbours)
        if len(words) < count + 2:
            raise LifeloomError(f"a transition needs {count + 2} entries")
        words = words[: count + 2]
        bound = [
            word for word, uses in Counter(words).items() if uses > 1 and word in self.variables
        ]
        if len(self._states_of(words[-1])) != 1 and words[-1] not in bound:
            raise LifeloomError("the new state is a variable that none of the inputs fixes")
        orders = _rearrangements(self.symmetry, count)
        self._spend(math.prod(len(self.variables[word]) for word in bound))
        for values in itertools.product(*(sorted(self.variables[word]) for word in bound)):
            fixed = {word: States([value]) for word, value in zip(bound, values, strict=True)}
            cell, *around, (new,) = (fixed.get(word) or self._states_of(word) for word in words)
            arrangements = (
                _permutations(Counter(around))
                if orders is None
                else ([around[n] for n in order] for order in orders)
            )
            for arrangement in arrangements:
                self._spend(1)
                self.cases.setdefault((*arrangement, cell), new)

    def _spend(self, cases: int) -> None:
        self.expanded += cases
        if self.expanded > limits.TABLE_CASES:
            raise LifeloomError(
                f"the table expands past the limit of {limits.TABLE_CASES:,} transitions"
            )

    def layers(self) -> list[Layer]:
        """A situation is the set of cases that can still match: an integer with a bit for each."""
        if not (self.states and self.neighbours):
            raise LifeloomError("the table needs n_states and neighborhood")
        cases, outputs = list(self.cases), list(self.cases.values())
        count = len(self.neighbours)
        allowed = [self._allowing(cases, place) for place in range(count + 1)]
        # A case that takes whatever comes next hides all the later ones.
        certain = [(1 << len(cases)) - 1]
        for by_state in reversed(allowed):
            certain.insert(0, functools.reduce(operator.and_, by_state, certain[0]))
        rows: list[dict[tuple[int, ...], int]] = [{} for _ in allowed]
        known: dict[tuple[int, int], int] = {}

        def row_for(place: int, possible: int) -> int:
            if sure := possible & certain[place]:
                possible &= sure ^ sure - 1
            if (place, possible) not in known:
                if len(known) * (self.states + len(cases) // 64) > limits.TABLE_WORDS:
                    raise LifeloomError(
                        "the table is too intricate: its decision diagram is past the limit"
                    )
                choices = [possible & cases_allowed for cases_allowed in allowed[place]]
                if place == count:
                    row = [
                        outputs[(c & -c).bit_length() - 1] if c else state
                        for state, c in enumerate(choices)
                    ]
                else:
                    row = [row_for(place + 1, choice) for choice in choices]
                known[place, possible] = rows[place].setdefault(tuple(row), len(rows[place]))
            return known[place, possible]

        row_for(0, certain[-1])
        return [list(layer) for layer in rows]

    def _allowing(self, cases: list[tuple[States, ...]], place: int) -> list[int]:
        """For each state, the cases that allow it at this place."""
        bits = np.zeros((self.states, len(cases)), bool)
        alike = defaultdict(list)
        for number, case in enumerate(cases):
            alike[case[place]].append(number)
        for states, numbers in alike.items():
            bits[np.ix_(list(states), numbers)] = True
        return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(bits, 1, "little")]


def state_count(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,3}", text) and 2 <= int(text) <= 256):
        raise LifeloomError("the number of states must be from 2 to 256")
    return int(text)
