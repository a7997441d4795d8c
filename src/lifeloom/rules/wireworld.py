"""Brian Silverman's WireWorld: 1 is an electron's head, 2 its tail, and 3 a wire."""

from collections.abc import Sequence
from types import MappingProxyType

from lifeloom.rules.circuit import MAJORITY, PARITY, Circuit, Signal
from lifeloom.rules.synthesis import synthesise
from lifeloom.rules.transition import Transition

HEAD, TAIL, WIRE = 1, 2, 3


class WireWorld(Transition):
    name, states = "WireWorld", 4
    colours = MappingProxyType({HEAD: (0, 128, 255), TAIL: (255, 255, 255), WIRE: (255, 128, 0)})

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        return (
            HEAD if state == WIRE and around.count(HEAD) in (1, 2) else (0, TAIL, WIRE, WIRE)[state]
        )

    def is_counted(self, state: int) -> bool:
        return state == 1

    def wire(self, circuit: Circuit) -> list[Signal]:
        low, high = circuit.cell(0, 0, 0), circuit.cell(0, 0, 1)
        heads = [
            circuit.apply(lambda a, b: a & ~b, circuit.cell(dx, 0, 0), circuit.cell(dx, 0, 1))
            for dx in (-1, 0, 1)
        ]
        rows = [circuit.gate(table, *heads) for table in (PARITY, MAJORITY)]
        sums = [circuit.gate(t, s.row(-1), s, s.row(1)) for s in rows for t in (PARITY, MAJORITY)]
        sparks = synthesise(
            circuit, sums, lambda one, two, too, four: one + 2 * (two + too) + 4 * four in (1, 2)
        )
        return [
            high,
            circuit.apply(lambda a, b, spark: (a | b) & ~(a & b & spark), low, high, sparks),
        ]
