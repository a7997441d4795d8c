"""History: a two-state rule that also shows where cells have been, and keeps marks on them.

Odd states are on. 2 was on; 3 and 4 are marked, on and off; 5 has been on since the start; and 6
is a boundary, which never changes and kills the on cells beside it.
"""

import functools
from collections.abc import Sequence
from types import MappingProxyType

from lifeloom.errors import LifeloomError
from lifeloom.rules.circuit import Circuit, Signal
from lifeloom.rules.synthesis import synthesise
from lifeloom.rules.transition import Derived, TwoState

BOUNDARY = 6
_IF_ON, _IF_OFF = (1, 1, 1, 3, 3, 5, 6), (0, 2, 2, 4, 4, 4, 6)


def _following(state: int, lives: int, by_boundary: int) -> int:
    return (_IF_ON if lives and not (by_boundary and state % 2) else _IF_OFF)[state]


class History(Derived):
    colours = MappingProxyType(
        {
            1: (0, 255, 0),
            2: (0, 0, 128),
            3: (216, 255, 216),
            4: (255, 0, 0),
            5: (255, 255, 0),
            6: (96, 96, 96),
        }
    )

    def __init__(self, base: TwoState) -> None:
        if base.fills_empty_space:
            raise LifeloomError("a History rule cannot have B0")
        super().__init__(base, ("Life" if base.name == "B3/S23" else base.name) + "History", 7)

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        lives = self.base.next_state(state % 2, [s % 2 for s in around], generation)
        return _following(state, lives, BOUNDARY in around)

    def is_counted(self, state: int) -> bool:
        return state % 2 == 1

    def wire(self, circuit: Circuit) -> list[Signal]:
        def is_boundary(dx: int) -> Signal:
            return circuit.all_of(circuit.cell(dx, 0, 1), circuit.cell(dx, 0, 2))

        def outcome(
            plane: int, lives: int, near: int, one: int, two: int, four: int
        ) -> bool | None:
            state = one + 2 * two + 4 * four
            return (
                bool(_following(state, lives, near) >> plane & 1) if state < self.states else None
            )

        # Counting the cell itself changes nothing, and lets the rows share their gates.
        rows = [
            [dx for dx, y in sorted((*self.neighbours, (0, 0))) if y == dy] for dy in (-1, 0, 1)
        ]
        near = circuit.any_of(
            *(circuit.any_of(*map(is_boundary, row)).row(dy) for dy, row in enumerate(rows, -1))
        )
        inputs = [
            self.base.step(circuit, circuit.cell),
            near,
            *(circuit.cell(0, 0, p) for p in range(3)),
        ]
        return [
            synthesise(circuit, inputs, functools.partial(outcome, plane)) for plane in range(3)
        ]
