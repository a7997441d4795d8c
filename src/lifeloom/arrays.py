"""`evolve`: NumPy arrays in, NumPy arrays out."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeloom import limits
from lifeloom.cells import Bitmap
from lifeloom.cells.forest import complete
from lifeloom.engines import Budget, start
from lifeloom.engines.sheets import Sheets
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.numerals import whole
from lifeloom.rules import Grid, Rule, Transition, Wiring, variations
from lifeloom.rules.totalistic import Totalistic
from lifeloom.rules.transition import MOORE
from lifeloom.rules.variations import Stochastic
from lifeloom.states import Seed, as_states, generator, wraps

AnyRule = str | Rule | Stochastic
Behaviour = Transition | Stochastic

_FEW_RULES = 4  # up to this many in a batch get a kernel each
_grid = functools.lru_cache(64)(Grid)


def _read_rules(rule: AnyRule | Sequence[AnyRule]) -> tuple[list[Behaviour], set[Grid], bool]:
    is_one = isinstance(rule, AnyRule) or not hasattr(rule, "__len__")
    given: Any = [rule] if is_one else rule
    rules = [each if isinstance(each, Stochastic) else Rule(each) for each in given]
    grids = {
        each.grid for each in rules if isinstance(each, Rule) and not each.grid.is_infinite_plane
    }
    return (
        [each.transition.literal if isinstance(each, Rule) else each for each in rules],
        grids,
        is_one,
    )


def _choose_grid(named: set[Grid], edges: str, width: int, height: int) -> Grid:
    kind = "T" if wraps(edges) else "P"
    if not named:
        return _grid(kind, width, height)
    grid, *others = named
    if (
        others
        or (grid.width, grid.height) != (width, height)
        or (edges == "dead" and grid.kind != "P")
    ):
        raise LifeloomError(
            f"the rule's grid {grid} does not match {width}x{height} boards with {edges} edges; "
            "leave it out of the rule"
        )
    return grid


def _state_count(rule: Behaviour) -> int:
    return 2 if isinstance(rule, Stochastic) else rule.states


def _shared_wiring(rules: list[Behaviour]) -> tuple[Wiring, Array] | None:
    """One circuit for all these rules, and each one's parameters, if there is a good one."""
    distinct = list(dict.fromkeys(rules))
    transitions = [rule for rule in distinct if isinstance(rule, Transition)]
    is_random = len(transitions) < len(distinct)
    if len(distinct) == 1 and not is_random:
        return transitions[0], np.zeros((len(rules), 0), np.uint8)
    wiring: Any
    if all(isinstance(rule, Totalistic) and rule.neighbours == MOORE for rule in transitions):
        wiring = variations.ByCount(is_random)
    elif (
        not is_random
        and len(distinct) > _FEW_RULES
        and all(rule.states == 2 and rule.reach == 1 for rule in transitions)
    ):
        wiring = variations.ByNeighbourhood()
    else:
        return None
    bits = {rule: wiring.parameters(rule) for rule in distinct}
    return wiring, np.array([bits[rule] for rule in rules], np.uint8)


class _Run:
    """What one call of `evolve` does to each of its boards."""

    def __init__(self, grid: Grid, generations: int, threads: int | None, history: bool) -> None:
        self.grid, self.generations, self.history = grid, generations, history
        self.budget = Budget(threads)
        self.update_chance = 1.0
        self.is_second_order = False
        self.random: np.random.Generator | None = None

    def __call__(self, boards: Array, rules: list[Behaviour]) -> Array:
        """Add a first axis of frames to (count, height, width). One rule may serve all boards."""
        plain = not (self.history or self.is_second_order or self.random)
        if plain and len(boards) == 1 and isinstance(rules[0], Transition):
            return self._one_board(boards[0], rules[0], self.generations)[None, None]
        frames = np.empty((self.generations + 1 if self.history else 1, *boards.shape), np.uint8)
        if not boards.size:
            return frames
        if shared := _shared_wiring(rules):
            self._batch(boards, frames, *shared)
            return frames
        groups: dict[Behaviour, list[int]] = {}
        for index, rule in enumerate(rules):
            groups.setdefault(rule, []).append(index)
        for rule, members in groups.items():
            frames[:, members] = self(boards[members], [rule])
        return frames

    def _one_board(self, states: Array, transition: Transition, generations: int) -> Array:
        if not (box := self.grid.box):
            return states.copy()
        cells = Bitmap.from_array(states, transition.planes, box.x, box.y)
        engine = start("board", Rule.of(transition, self.grid), cells, 0, self.budget)
        engine.advance(generations)
        return engine.read(box)

    def _one_by_one(self, boards: Array, frames: Array, transition: Transition) -> None:
        if self.is_second_order or self.update_chance < 1:
            raise LifeloomError("second-order and asynchronous runs need a range of at most 16")
        for index, board in enumerate(boards):
            for frame, generations in zip(frames, self._gaps(), strict=False):
                frame[index] = board = self._one_board(board, transition, generations)

    def _gaps(self) -> Iterable[int]:
        """The generations before each frame."""
        return itertools.chain([0], itertools.repeat(1)) if self.history else [self.generations]

    def _batch(self, boards: Array, frames: Array, wiring: Wiring, parameters: Array) -> None:
        if isinstance(wiring, Transition) and not wiring.has_circuit:
            self._one_by_one(boards, frames, wiring)
            return
        if self.is_second_order:
            wiring = variations.SecondOrder(wiring)
        if self.update_chance < 1:
            wiring = variations.Asynchronous(wiring)
            chance = np.tile(variations.chance_bits(self.update_chance), (len(parameters), 1))
            parameters = np.column_stack([parameters, chance])
        sheets = Sheets(wiring, self.grid, len(boards), self.budget.threads)
        if parameters.size:
            sheets.set_parameters(
                np.broadcast_to(parameters, (len(boards), parameters.shape[1])), self.random
            )
        sheets.write(boards)
        for frame, generations in zip(frames, self._gaps(), strict=False):
            complete(sheets.run(generations))
            sheets.read(frame)


@overload
def evolve(
    boards: ArrayLike,
    generations: int = ...,
    rule: AnyRule | Sequence[AnyRule] = ...,
    edges: str = ...,
    *,
    history: bool = ...,
    update_probability: float = ...,
    seed: Seed = ...,
    previous: None = ...,
    threads: int | None = ...,
) -> NDArray[Any]: ...
@overload
def evolve(
    boards: ArrayLike,
    generations: int = ...,
    rule: AnyRule | Sequence[AnyRule] = ...,
    edges: str = ...,
    *,
    history: bool = ...,
    previous: ArrayLike,
    threads: int | None = ...,
) -> tuple[NDArray[Any], NDArray[Any]]: ...
def evolve(
    boards: ArrayLike,
    generations: int = 1,
    rule: AnyRule | Sequence[AnyRule] = "B3/S23",
    edges: str = "wrap",
    *,
    history: bool = False,
    update_probability: float = 1.0,
    seed: Seed = None,
    previous: ArrayLike | None = None,
    threads: int | None = None,
) -> NDArray[Any] | tuple[NDArray[Any], NDArray[Any]]:
    """Advance one board, shaped (height, width), or a batch, shaped (count, height, width).

    Args:
        boards: states, of any integer or bool dtype. The result is a new array of that dtype.
        rule: one for all the boards, or a sequence with one for each.
        edges: "wrap" for a torus, or "dead".
        history: return every generation from 0 on, along a new first axis.
        update_probability: the chance that a cell follows the rule in a generation.
        seed: for `Stochastic` rules and `update_probability`.
        previous: the generation before `boards`, for a second-order run. The result is then the
            pair (boards, previous), and `generations` may be negative.

    >>> blinker = np.zeros((5, 5), bool)
    >>> blinker[2, 1:4] = True
    >>> bool((evolve(blinker) == blinker.T).all())
    True
    """
    rules, grids, is_one_rule = _read_rules(rule)
    state_count = max(map(_state_count, rules), default=2)
    states = as_states(boards, state_count, (2, 3))
    shape = states.shape
    batch = states if states.ndim == 3 else states[None]
    if not is_one_rule and len(rules) != len(batch):
        raise LifeloomError(f"there are {len(rules)} rules for {len(batch)} boards")
    for board, each in zip(batch, rules, strict=False):
        if _state_count(each) < state_count:
            as_states(board, _state_count(each), (2,))
    generations = whole(generations, "the number of generations", 0 if previous is None else None)
    if history and (abs(generations) + 1) * max(states.size, 1) > limits.ARRAY_CELLS:
        raise LifeloomError("an array is limited to 2^33 cells; ask for a shorter history")
    run = _Run(_choose_grid(grids, edges, shape[-1], shape[-2]), abs(generations), threads, history)
    reach = max((each.reach for each in rules if isinstance(each, Transition)), default=1)
    if reach > 1 and 0 < min(shape[-2:]) < 2 * reach:
        raise LifeloomError(
            f"a rule of range {reach} needs boards of at least {2 * reach}x{2 * reach}"
        )
    run.update_chance = variations.probability(update_probability, "update_probability")
    if run.update_chance < 1 or any(isinstance(each, Stochastic) for each in rules):
        run.random = generator(seed)
    dtype = np.asarray(boards).dtype

    def finish(frames: Array) -> Array:
        frames = frames.reshape(len(frames), *shape) if history else frames.reshape(shape)
        if dtype.kind not in "biu" or state_count > (
            2 if dtype.kind == "b" else 1 << 8 * dtype.itemsize - (dtype.kind == "i")
        ):
            return frames
        return frames.view(dtype) if dtype.itemsize == 1 else frames.astype(dtype)

    if previous is None:
        return finish(run(batch, rules))
    before = as_states(previous, 2, (2, 3))
    if state_count > 2 or run.random or before.shape != shape:
        raise LifeloomError(
            "a second-order run needs a two-state rule, no randomness, and `previous` shaped "
            "like the boards"
        )
    run.is_second_order, backwards = True, generations < 0
    now, earlier = (before, states) if backwards else (states, before)
    frames = run((now | earlier << 1).reshape(batch.shape), rules)
    return finish(frames >> backwards & 1), finish(frames >> (not backwards) & 1)
