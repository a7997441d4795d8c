"""Rules with B0, under which empty space comes alive.

As in Golly, a pattern holds the cells that differ from the background. If a full neighbourhood
survives, the background is always alive. Otherwise it is alive in odd generations.
"""

from collections.abc import Sequence

from lifeloom.native.jit import Array
from lifeloom.rules.circuit import TRUE, Circuit, OddGeneration, Signal
from lifeloom.rules.transition import Derived, Transition, TwoState


class Emulated(Derived):
    def __init__(self, base: TwoState) -> None:
        super().__init__(base, base.name, 2)
        self.alternates = not base.keeps_full_space
        self.identity = "emulated", base.identity

    @property
    def literal(self) -> Transition:
        return self.base

    def _background(self, generation: int) -> int:
        return generation % 2 if self.alternates else 1

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        now, then = self._background(generation), self._background(generation + 1)
        return self.base.next_state(state ^ now, [s ^ now for s in around], generation) ^ then

    def wire(self, circuit: Circuit) -> list[Signal]:
        now = circuit.signal(OddGeneration()) if self.alternates else TRUE

        def is_alive(dx: int, dy: int) -> Signal:
            return circuit.apply(lambda a, b: a ^ b, circuit.cell(dx, 0), now).row(dy)

        return [
            circuit.apply(
                lambda a, b: a ^ b ^ self.alternates, self.base.step(circuit, is_alive), now
            )
        ]

    def step_array(self, states: Array, generation: int) -> Array:
        now, then = self._background(generation), self._background(generation + 1)
        return self.base.step_array(states ^ now, generation) ^ then
