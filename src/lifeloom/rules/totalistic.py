"""Life-like rules: birth and survival by the number of live neighbours, as in B3/S23."""

import functools
import itertools
from collections.abc import Sequence
from operator import and_, or_, xor

from lifeloom.rules.circuit import MAJORITY, PARITY, Circuit, Neighbours, Signal
from lifeloom.rules.synthesis import binary, synthesise
from lifeloom.rules.transition import MOORE, Offsets, TwoState

_ORDERS = [(a, b, *({0, 1, 2, 3, 4} - {a, b})) for a, b in itertools.permutations(range(5), 2)]


def _life_in_8_gates(circuit: Circuit, west: Signal, centre: Signal, east: Signal) -> Signal:
    """As found by the binary-banter project."""
    gate = circuit.gate
    ones, twos = gate(PARITY, west, centre, east), gate(MAJORITY, west, centre, east)
    p, q = (gate(table, ones.row(-1), west, east) for table in (PARITY, MAJORITY))
    a = gate(0x3E, ones.row(1), p, centre)
    b = gate(0x5B, a, centre, q)
    return gate(0x58, gate(0x91, b, twos.row(1), twos.row(-1)), a, b)


def _life_in_19_gates(circuit: Circuit, west: Signal, centre: Signal, east: Signal) -> Signal:
    """Of two inputs each, the fewest known (Rokicki): is just one of four twos set?"""
    both, either, differ = (functools.partial(circuit.apply, logic) for logic in (and_, or_, xor))

    def add(a: Signal, b: Signal, c: Signal) -> tuple[Signal, Signal]:
        return differ(differ(a, b), c), either(both(a, b), both(differ(a, b), c))

    ones, twos = add(west, east, centre)
    one, carried = add(ones.row(-1), ones.row(1), differ(west, east))
    pairs = (twos.row(-1), twos.row(1)), (both(west, east), carried)
    is_odd = differ(*(differ(*pair) for pair in pairs))
    is_in_one_pair = differ(*(either(*pair) for pair in pairs))
    return both(both(is_odd, is_in_one_pair), either(one, centre))


class Totalistic(TwoState):
    def __init__(self, name: str, birth: set[int], survival: set[int], neighbours: Offsets) -> None:
        self.name, self.birth, self.survival, self.neighbours = name, birth, survival, neighbours

    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        return int(sum(around) in (self.survival if state else self.birth))

    def _outcome(self, alive: int, count: int) -> bool | None:
        is_possible = 0 <= count <= len(self.neighbours)
        return count in (self.survival if alive else self.birth) if is_possible else None

    def step(self, circuit: Circuit, alive: Neighbours) -> Signal:
        gate = circuit.gate
        west, centre, east = (alive(dx, 0) for dx in (-1, 0, 1))
        if self.neighbours != MOORE:
            count = circuit.add(*([alive(*offset)] for offset in self.neighbours))[:3]
            return synthesise(
                circuit,
                [centre, *count],
                lambda c, *bits: self._outcome(c, binary(reversed(bits))),
            )

        if (self.birth, self.survival) == ({3}, {2, 3}):
            circuit.has_another_wiring = True
            wire_life = _life_in_8_gates if circuit.is_for_ternary_logic else _life_in_19_gates
            return wire_life(circuit, west, centre, east)

        def outcome(is_alive: int, one: int, two: int, other_two: int, four: int) -> bool | None:
            return self._outcome(is_alive, one + 2 * (two + other_two) + 4 * four - is_alive)

        ones, twos = gate(PARITY, west, centre, east), gate(MAJORITY, west, centre, east)
        sums = [gate(t, s.row(-1), s, s.row(1)) for s in (ones, twos) for t in (PARITY, MAJORITY)]
        return synthesise(circuit, [centre, *sums], outcome, _ORDERS)
