"""What every family of rules provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType

from lifeloom.native.jit import Array
from lifeloom.rules.circuit import Circuit, Neighbours, Signal

Offsets = tuple[tuple[int, int], ...]
Colours = Mapping[int, tuple[int, int, int]]

MOORE: Offsets = tuple((dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy)
HEXAGONAL: Offsets = tuple((dx, dy) for dx, dy in MOORE if dx != -dy)  # no NE or SW
VON_NEUMANN: Offsets = tuple((dx, dy) for dx, dy in MOORE if not (dx and dy))


class Wiring(ABC):
    """What the kernels need to know of a rule."""

    name: str
    states = 2
    reach = 1  # how far, along either axis, a cell's influence travels in one generation
    alternates = False  # whether odd and even generations follow different rules

    @abstractmethod
    def wire(self, circuit: Circuit) -> list[Signal]:
        """Add the rule's gates to a circuit, and return the planes of the next state."""

    def _wired(self, circuit: Circuit) -> Circuit:
        circuit.outputs = self.wire(circuit)
        return circuit

    @cached_property
    def circuit(self) -> Circuit:
        return self._wired(Circuit())

    @cached_property
    def circuit_for_binary_logic(self) -> Circuit:
        if not self.circuit.has_another_wiring:
            return self.circuit
        return self._wired(Circuit(is_for_ternary_logic=False))

    @cached_property
    def cost(self) -> int:
        """Roughly, the instructions that one vector of cells takes."""
        return max(len(self.circuit.needed(*self.circuit.outputs)), 10)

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
    colours: Colours = MappingProxyType({})
    definition = ""  # the .rule file that must travel with a pattern, if any
    has_circuit = True  # if not, `step_array` stands in for `wire`

    @abstractmethod
    def next_state(self, state: int, around: Sequence[int], generation: int) -> int:
        """What a cell becomes. `around` has the states at `neighbours`, in that order."""

    @cached_property
    def is_hexagonal(self) -> bool:
        return self.reach == 1 and set(self.neighbours) == set(HEXAGONAL)

    @cached_property
    def is_elementary(self) -> bool:
        """Whether each row is born of the one above, so that time runs down the plane."""
        return self.reach == 1 and self.neighbours == MOORE[:3]

    def is_counted(self, state: int) -> bool:
        """Whether a cell in this state is what a person would call a live neighbour."""
        return state != 0

    def step_array(self, states: Array, generation: int) -> Array:
        """The next uint8 states of an array, less a rim as wide as the reach."""
        raise NotImplementedError

    @property
    def literal(self) -> "Transition":
        """The rule as written, for arrays. It differs only where B0 is emulated."""
        return self


class TwoState(Transition):
    """A rule that Generations and History can build on. If it has B0, see b0.py."""

    @abstractmethod
    def step(self, circuit: Circuit, alive: Neighbours) -> Signal:
        """Whether the cell will be alive, given which cells are."""

    def wire(self, circuit: Circuit) -> list[Signal]:
        return [self.step(circuit, circuit.cell)]

    @cached_property
    def fills_empty_space(self) -> bool:
        return bool(self.next_state(0, [0] * len(self.neighbours), 0))

    @cached_property
    def keeps_full_space(self) -> bool:
        return bool(self.next_state(1, [1] * len(self.neighbours), 0))


class Derived(Transition):
    """A rule that looks at the same cells as a two-state one, and asks it what they add up to."""

    def __init__(self, base: TwoState, name: str, states: int) -> None:
        self.base, self.name, self.states = base, name, states
        self.reach, self.has_circuit = base.reach, base.has_circuit
        if not self.has_circuit:
            self.cost = base.cost

    @cached_property
    def neighbours(self) -> Offsets:  # type: ignore[override]
        return self.base.neighbours
