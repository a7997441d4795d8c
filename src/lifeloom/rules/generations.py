"""Generations: a cell that fails to survive ages through further states before it is dead."""

import functools
from collections.abc import Sequence

import numpy as np

from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.rules.circuit import Circuit, Signal
from lifeloom.rules.synthesis import binary, synthesise
from lifeloom.rules.transition import Derived, TwoState


class Generations(Derived):
    def __init__(self, base: TwoState, name: str, states: int) -> None:
        if not 2 <= states <= 256:
            raise LifeloomError("the number of states must be from 2 to 256")
        if base.fills_empty_space:
            raise LifeloomError("a rule with ageing states cannot have B0")
        super().__init__(base, name, states)

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        if state < 2 and self.base.next_state(state, [int(s == 1) for s in around], generation):
            return 1
        return self._aged(state)

    def is_counted(self, state: int) -> bool:
        return state == 1

    def _aged(self, state: int) -> int:
        return (state + 1) % self.states if state else 0

    def wire(self, circuit: Circuit) -> list[Signal]:
        @functools.cache
        def is_alive(dx: int) -> Signal:
            lowest, *higher = (circuit.cell(dx, 0, plane) for plane in range(self.planes))
            return circuit.apply(
                lambda low, a, b: low & ~a & ~b,
                lowest,
                circuit.any_of(*higher[:1]),
                circuit.any_of(*higher[1:]),
            )

        def outcome(plane: int, lives: int, *bits: int) -> bool | None:
            state = binary(bits)
            if state >= self.states:
                return None
            return bool((1 if state < 2 and lives else self._aged(state)) >> plane & 1)

        lives = self.base.step(circuit, lambda dx, dy: is_alive(dx).row(dy))
        inputs = [lives, *(circuit.cell(0, 0, plane) for plane in reversed(range(self.planes)))]
        return [
            synthesise(circuit, inputs, functools.partial(outcome, plane))
            for plane in range(self.planes)
        ]

    def step_array(self, states: Array, generation: int) -> Array:
        lives = self.base.step_array((states == 1).view(np.uint8), generation)
        own = states[self.reach : -self.reach, self.reach : -self.reach]
        aged = (own + (own != 0)) * (own != self.states - 1)
        return np.where(lives & (own < 2), np.uint8(1), aged)
