"""Ways of running a rule that only arrays have: by the board, by chance, and reversibly.

Birth and survival tables and probabilities are parameters, and not part of the circuit. So a sweep
over them compiles one kernel, and each board of a batch can have its own.
"""

import itertools
from collections.abc import Mapping, Sequence
from numbers import Real

from lifeloom.errors import LifeloomError, quote
from lifeloom.rules.circuit import FALSE, MAJORITY, Circuit, Noise, Parameter, Signal
from lifeloom.rules.transition import MOORE, Transition, Wiring

CHANCE_BITS = 24  # probabilities are rounded to multiples of 2^-24

Chances = Mapping[int, float] | Sequence[float]


def probability(value: object, what: str) -> float:
    if not isinstance(value, float | Real) or not 0 <= float(value) <= 1:
        raise LifeloomError(f"{what} must be a number from 0 to 1, not {quote(value)}")
    return float(value)


def chance_bits(chance: float) -> list[int]:
    """A probability as a binary fraction, lowest bit first, up to its units."""
    return [round(chance * 2**CHANCE_BITS) >> bit & 1 for bit in range(CHANCE_BITS + 1)]


def _happens(circuit: Circuit, chance: Sequence[Signal], first_coin: int) -> Signal:
    """True with a probability: whether adding a random fraction to it reaches 1."""
    carry = FALSE
    for index, bit in enumerate(chance[:-1]):
        carry = circuit.gate(MAJORITY, bit, circuit.signal(Noise(first_coin + index)), carry)
    return circuit.apply(lambda a, b: a | b, chance[-1], carry)


class Stochastic:
    """A Life-like rule with a probability of birth, and of survival, for each count of neighbours.

    Give nine probabilities, or a mapping in which missing counts have none.

    >>> noisy_life = Stochastic(birth={2: 0.001, 3: 1}, survival={2: 1, 3: 0.99})
    """

    states, reach = 2, 1

    def __init__(self, birth: Chances, survival: Chances) -> None:
        self.birth, self.survival = self._read(birth, "birth"), self._read(survival, "survival")

    @staticmethod
    def _read(chances: Chances, what: str) -> tuple[float, ...]:
        if isinstance(chances, Mapping) and set(chances) <= set(range(9)):
            chances = [chances.get(count, 0) for count in range(9)]
        if isinstance(chances, Mapping) or not hasattr(chances, "__len__") or len(chances) != 9:
            raise LifeloomError(f"{what} needs a probability for each count from 0 to 8")
        return tuple(probability(chance, f"a probability of {what}") for chance in chances)

    def __repr__(self) -> str:
        return f"Stochastic(birth={self.birth}, survival={self.survival})"


class Variation(Wiring):
    parameter_count = 0


class ByCount(Variation):
    """Any Life-like rule. Its parameters are a bit, or a probability, for each count and state."""

    def __init__(self, is_random: bool) -> None:
        self.name = f"by count, random: {is_random}"
        self.bits = CHANCE_BITS + 1 if is_random else 1
        self.parameter_count = 18 * self.bits

    def parameters(self, rule: Stochastic | Transition) -> list[int]:
        if isinstance(rule, Stochastic):
            chances = [c for pair in zip(rule.birth, rule.survival, strict=True) for c in pair]
        else:
            arounds = ([1] * count + [0] * (8 - count) for count in range(9))
            chances = [rule.next_state(state, around, 0) for around in arounds for state in (0, 1)]
        if self.bits == 1:
            return list(map(int, chances))
        return [bit for chance in chances for bit in chance_bits(chance)]

    def wire(self, circuit: Circuit) -> list[Signal]:
        case = [circuit.cell(0, 0), *circuit.add(*([circuit.cell(*offset)] for offset in MOORE))]
        table = [circuit.signal(Parameter(index)) for index in range(self.parameter_count)]
        chance = [circuit.choose(case, table[bit :: self.bits]) for bit in range(self.bits)]
        return [_happens(circuit, chance, 0)]


class ByNeighbourhood(Variation):
    """Any two-state rule on 3x3 cells. Its parameters are the outcomes of all 512 cases."""

    name = "by neighbourhood"
    parameter_count = 512

    def parameters(self, rule: Transition) -> list[int]:
        places = [MOORE.index(offset) for offset in rule.neighbours]
        cases = itertools.product((0, 1), repeat=9)
        return [rule.next_state(case[8], [case[place] for place in places], 0) for case in cases]

    def wire(self, circuit: Circuit) -> list[Signal]:
        case = [circuit.cell(*offset) for offset in reversed((*MOORE, (0, 0)))]
        return [circuit.choose(case, [circuit.signal(Parameter(index)) for index in range(512)])]


class Asynchronous(Variation):
    """Each cell follows a rule with some probability, and else stays as it is."""

    def __init__(self, rule: Wiring) -> None:
        self.rule, self.states, self.reach = rule, rule.states, rule.reach
        self.name, self.identity = f"asynchronous {rule.name}", ("asynchronous", rule.identity)
        self.first_parameter = rule.parameter_count if isinstance(rule, Variation) else 0
        self.parameter_count = self.first_parameter + CHANCE_BITS + 1

    def wire(self, circuit: Circuit) -> list[Signal]:
        own = range(self.first_parameter, self.parameter_count)
        updates = _happens(circuit, [circuit.signal(Parameter(i)) for i in own], CHANCE_BITS)
        planes = enumerate(self.rule.wire(circuit))
        return [circuit.select(updates, new, circuit.cell(0, 0, plane)) for plane, new in planes]


class SecondOrder(Variation):
    """Fredkin's construction: next = rule(current) xor previous. Plane 1 is the previous board."""

    states = 4

    def __init__(self, rule: Wiring) -> None:
        self.rule, self.reach = rule, rule.reach
        self.name, self.identity = f"second-order {rule.name}", ("second-order", rule.identity)

    def wire(self, circuit: Circuit) -> list[Signal]:
        (new,) = self.rule.wire(circuit)
        return [circuit.apply(lambda a, b: a ^ b, new, circuit.cell(0, 0, 1)), circuit.cell(0, 0)]
