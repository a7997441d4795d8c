"""Two-state rules given case by case: isotropic rules, MAP rules and Wolfram's."""

import base64
import itertools
import re
from collections.abc import Callable, Sequence

from lifeloom.errors import LifeloomError
from lifeloom.rules.circuit import Circuit, Neighbours, Signal
from lifeloom.rules.synthesis import binary, synthesise
from lifeloom.rules.transition import HEXAGONAL, MOORE, VON_NEUMANN, Offsets, TwoState

_MAP_NEIGHBOURS = {86: MOORE, 22: HEXAGONAL, 6: VON_NEUMANN}


class Lookup(TwoState):
    def __init__(
        self, name: str, neighbours: Offsets, outcome: Callable[[int, tuple[int, ...]], int]
    ) -> None:
        self.name, self.neighbours = name, neighbours
        cases = itertools.product((0, 1), repeat=1 + len(neighbours))
        self.outcomes = {case: int(outcome(case[0], case[1:])) for case in cases}

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        return self.outcomes[state, *around]

    def step(self, circuit: Circuit, alive: Neighbours) -> Signal:
        # Corners, the cell and then edges: of the orders tried, this gave the fewest gates.
        case = (0, 0), *self.neighbours
        order = sorted(case, key=lambda offset: (not all(offset), any(offset)))
        back = [order.index(offset) for offset in case]
        return synthesise(
            circuit,
            [alive(*offset) for offset in order],
            lambda *bits: bool(self.outcomes[tuple(bits[n] for n in back)]),
        )


def parse_map(code: str) -> Lookup:
    """The base64 after MAP: a bit a case, whose cells in reading order make a binary number."""
    code = code.removesuffix("==")
    if len(code) not in _MAP_NEIGHBOURS or not re.fullmatch(r"[A-Za-z0-9+/]+", code):
        raise LifeloomError("MAP must be followed by 86, 22 or 6 characters of base64")
    table, neighbours = base64.b64decode(code + "=="), _MAP_NEIGHBOURS[len(code)]
    middle = len(neighbours) // 2

    def outcome(state: int, around: tuple[int, ...]) -> int:
        case = binary((*around[:middle], state, *around[middle:]))
        return table[case // 8] >> 7 - case % 8 & 1

    return Lookup("MAP" + base64.b64encode(table).decode().rstrip("="), neighbours, outcome)


def parse_wolfram(text: str) -> Lookup | None:
    """Time runs down the plane: each row is born of the one above, and nothing dies."""
    if not (match := re.fullmatch(r"[Ww]([0-9]{1,9})", text)):
        return None
    number = int(match[1])
    if number % 2 or number > 254:
        raise LifeloomError("Wn needs an even n up to 254; lifeloom.elementary runs all 256")
    return Lookup(
        f"W{number}", MOORE[:3], lambda alive, n: alive | number >> 4 * n[0] + 2 * n[1] + n[2] & 1
    )
