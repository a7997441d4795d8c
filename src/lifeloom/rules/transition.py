"""What every family of rules provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from lifeloom.rules.circuit import Circuit, Signal

Offsets = tuple[tuple[int, int], ...]

MOORE: Offsets = tuple((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy)


class Wiring(ABC):
    """What the kernels need to know of a rule."""

    name: str
    states = 2
    reach = 1  # how far, along either axis, a cell's influence travels in one generation
    alternates = False  # whether odd and even generations follow different rules

    @abstractmethod
    def wire(self, circuit: Circuit) -> list[Signal]:
        """Add the rule's gates to a circuit, and return the planes of the next state."""

    @cached_property
    def circuit(self) -> Circuit:
        circuit = Circuit()
        circuit.outputs = self.wire(circuit)
        return circuit

    @cached_property
    def cost(self) -> int:
        """Roughly, the instructions that one vector of cells takes."""
        return len(self.circuit.needed(*self.circuit.outputs))

    @cached_property
    def planes(self) -> int:
        """The bits in a state."""
        return (self.states - 1).bit_length()

    @cached_property
    def identity(self) -> object:
        """Equal for rules that behave alike."""
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wiring) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)


class Transition(Wiring):
    """A rule without its grid, under which empty space stays empty. `name` is Golly's spelling.

    It is stated twice: `next_state` plainly, for the reference engine, and `wire` as a circuit, for
    the kernels. The tests hold each to the other.
    """

    neighbours: Offsets = MOORE

    @abstractmethod
    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        """What a cell becomes. `around` has the states at `neighbours`, in that order."""

    @property
    def literal(self) -> "Transition":
        """The rule as written, for arrays. It differs only where B0 is emulated."""
        return self
