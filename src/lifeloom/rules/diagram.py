"""Rules from .rule files, as a decision diagram over the states of a cell's neighbours.

Layer k has a row for each distinct situation after the first k cells are known. Indexed by the next
cell's state, a row gives a row of the next layer or, in the last, the cell's new state. The cell
itself comes last.
"""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Sequence

from lifeloom.rules.circuit import FALSE, TRUE, Circuit, Signal
from lifeloom.rules.synthesis import binary, synthesise
from lifeloom.rules.transition import Colours, Offsets, Transition

Layer = list[tuple[int, ...]]


class Diagram(Transition):
    def __init__(
        self, name: str, neighbours: Offsets, layers: list[Layer], colours: Colours, definition: str
    ) -> None:
        self.name, self.neighbours, self.layers = name, neighbours, layers
        self.states, self.colours, self.definition = len(layers[0][0]), colours, definition
        self.identity = name, hashlib.sha256(repr((neighbours, layers)).encode()).digest()

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        row = 0
        for layer, cell in zip(self.layers, (*around, state), strict=True):
            row = layer[row][cell]
        return row

    @functools.cached_property
    def cost(self) -> int:
        """Its edges, which is about its gates: wiring a large table takes seconds."""
        inner = sum(len(set(row)) for layer in self.layers[:-1] for row in layer)
        return max(inner + self.planes * len(self.layers[-1]), 10)

    def wire(self, circuit: Circuit) -> list[Signal]:
        """Each row becomes the signal "the cell's neighbours lead here", and each edge one gate.

        Only rows that can change the cell are wired, which in most rules leaves few.
        """

        @functools.cache
        def is_among(dx: int, states: tuple[int, ...]) -> Signal:
            def outcome(*bits: int) -> bool | None:
                state = binary(bits)
                return state in states if state < self.states else None

            return synthesise(
                circuit, [circuit.cell(dx, 0, p) for p in reversed(range(self.planes))], outcome
            )

        def join(so_far: Signal, here: Signal, condition: Signal) -> Signal:
            return circuit.apply(lambda a, b, c: a | b & c, so_far, here, condition)

        reached = {0: TRUE}
        for (dx, dy), layer in zip(self.neighbours, self.layers, strict=False):
            following: dict[int, Signal] = defaultdict(lambda: FALSE)
            for row, here in reached.items():
                edges = defaultdict(list)
                for state, target in enumerate(layer[row]):
                    edges[target].append(state)
                for target, states in edges.items():
                    following[target] = join(
                        following[target], here, is_among(dx, tuple(states)).row(dy)
                    )
            reached = following
        outputs = []
        for plane in range(self.planes):
            flips = FALSE
            for row, here in reached.items():
                states = [
                    old for old, new in enumerate(self.layers[-1][row]) if (old ^ new) >> plane & 1
                ]
                flips = join(flips, here, is_among(0, tuple(states)))
            outputs.append(circuit.apply(lambda a, b: a ^ b, circuit.cell(0, 0, plane), flips))
        return outputs
