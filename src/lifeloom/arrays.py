"""`evolve`: arrays in, arrays out."""

import functools
import math
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifeloom.cells.bitmap import check_array_size
from lifeloom.engines import Budget
from lifeloom.engines.batch import Batch, Behaviour, run_briefly
from lifeloom.engines.gpu import Gpu
from lifeloom.errors import LifeloomError, quote
from lifeloom.native.jit import Array
from lifeloom.numerals import whole
from lifeloom.rules import Grid, Rule
from lifeloom.rules.variations import Stochastic, probability
from lifeloom.states import Seed, as_states, check_shape, generator, wraps

AnyRule = str | Rule | Stochastic

_grid = functools.lru_cache(64)(Grid)
_CUDA_DEVICES = 2, 13  # DLPack's numbers for a card's own memory, and for managed memory


def _check_room(rule: Behaviour, shape: tuple[int, ...]) -> None:
    if rule.reach > 1 and 0 < min(shape[-2:]) < (side := 2 * rule.reach):
        raise LifeloomError(f"a range of {rule.reach} needs boards of at least {side}x{side}")


def _check_history(generations: int, shape: tuple[int, ...]) -> None:
    check_array_size((abs(generations) + 1) * max(math.prod(shape), 1), "a shorter history")


def _checked_boards(boards: ArrayLike, rules: list[Behaviour], is_one_rule: bool) -> Array:
    most_states = max((rule.states for rule in rules), default=2)
    states = as_states(boards, most_states, (2, 3))
    batch = states if states.ndim == 3 else states[None]
    if not is_one_rule and len(rules) != len(batch):
        raise LifeloomError(f"give one rule, or one for each board: {len(batch)}, not {len(rules)}")
    for index, rule in enumerate(rules):
        if rule.states < most_states:
            as_states(batch[index], rule.states, (2,))
        _check_room(rule, batch.shape)
    return states


def _choose_grid(rules: list[Rule | Stochastic], edges: str, height: int, width: int) -> Grid:
    usual = _grid("T" if wraps(edges) else "P", width, height)
    named = {r.grid for r in rules if isinstance(r, Rule) and not r.grid.is_infinite_plane}
    for grid in named:
        is_contradicted = len(named) > 1 or (usual.kind == "P" and grid.kind != "P")
        if is_contradicted or grid.box != usual.box:
            raise LifeloomError(
                f"the rule's grid {grid} does not match {width}x{height} boards with {edges} "
                "edges; leave it out of the rule"
            )
    return named.pop() if named else usual


def _result_type(given: np.dtype[Any], state_count: int) -> np.dtype[Any]:
    """The user's dtype, if that can hold every state."""
    is_roomy = given.kind in "biu" and state_count <= {"?": 2, "b": 128}.get(given.char, 256)
    return given if is_roomy else np.dtype(np.uint8)


def _like(frames: Array, dtype: np.dtype[Any], state_count: int) -> Array:
    dtype = _result_type(dtype, state_count)
    return frames.view(dtype) if dtype.itemsize == 1 else frames.astype(dtype)


def _is_on_gpu(boards: Any) -> bool:
    return hasattr(boards, "__dlpack_device__") and boards.__dlpack_device__()[0] in _CUDA_DEVICES


def _uses_gpu(engine: str, boards: object) -> bool:
    if engine not in ("auto", "board", "gpu"):
        raise LifeloomError(f"evolve's engine must be auto, board or gpu, not {quote(engine)}")
    is_there = _is_on_gpu(boards)
    if is_there and engine == "board":
        raise LifeloomError("the boards are on the GPU; the board engine needs a NumPy array")
    return is_there or engine == "gpu"


def _evolve_on_gpu(boards: Any, generations: int, rule: Rule, edges: str, history: bool) -> Any:
    from lifeloom.engines.gpu import exchange

    is_there = _is_on_gpu(boards)
    cells: Any = (
        exchange.DeviceArray(boards) if is_there else as_states(boards, rule.states, (2, 3))
    )
    check_shape(cells.shape, (2, 3))
    _check_room(rule.transition, cells.shape)
    if history:
        _check_history(generations, cells.shape)
    rule = Rule.of(rule.transition, _choose_grid([rule], edges, *cells.shape[-2:]))
    if math.prod(cells.shape):
        Gpu.check(rule)
    if is_there:
        return cells.evolve(rule, generations, history, _result_type(cells.dtype, rule.states))
    frames = exchange.evolve_on_host(cells, rule, generations, history)
    return _like(frames if history else frames[0], np.asarray(boards).dtype, rule.states)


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
    engine: str = ...,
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
    engine: str = ...,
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
    engine: str = "auto",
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
        engine: "board" for the CPU, or "gpu". "auto" works where the boards are. CuPy arrays and
            PyTorch tensors on a GPU stay there, and the result is of their kind.

    >>> blinker = np.zeros((5, 5), bool)
    >>> blinker[2, 1:4] = True
    >>> bool((evolve(blinker) == blinker.T).all())
    True
    """
    is_one_rule = isinstance(rule, AnyRule) or not hasattr(rule, "__len__")
    texts: Any = [rule] if is_one_rule else rule
    given = [each if isinstance(each, Stochastic) else Rule(each) for each in texts]
    rules = [each.transition.literal if isinstance(each, Rule) else each for each in given]
    generations = whole(generations, "the number of generations", 0 if previous is None else None)
    chance = probability(update_probability, "update_probability")
    if _uses_gpu(engine, boards):
        if not (is_one_rule and isinstance(given[0], Rule) and chance == 1 and previous is None):
            raise LifeloomError(
                "the gpu engine takes one rule for all the boards, with no randomness and no "
                "`previous`"
            )
        return _evolve_on_gpu(boards, generations, given[0], edges, history)
    states = _checked_boards(boards, rules, is_one_rule)
    if history:
        _check_history(generations, states.shape)
    grid, budget = _choose_grid(given, edges, *states.shape[-2:]), Budget(threads)
    dtype, state_count = np.asarray(boards).dtype, max((each.states for each in rules), default=2)
    is_simple = is_one_rule and chance == 1 and previous is None and not history
    if is_simple and (later := run_briefly(states, rules[0], grid, generations)) is not None:
        return _like(later, dtype, state_count)
    is_random = chance < 1 or any(isinstance(each, Stochastic) for each in rules)
    batch = Batch(
        grid=grid,
        generations=abs(generations),
        budget=budget,
        keeps_history=history,
        is_second_order=previous is not None,
        update_chance=chance,
        random=generator(seed) if is_random else None,
    )

    def run(start: Array) -> Array:
        frames = batch.run(start if start.ndim == 3 else start[None], rules)
        return frames.reshape((len(frames), *start.shape) if history else start.shape)

    if previous is None:
        return _like(run(states), dtype, state_count)
    before = as_states(previous, 2, (2, 3))
    if state_count > 2 or is_random or before.shape != states.shape:
        raise LifeloomError(
            "a second-order run needs a two-state rule, no randomness, and `previous` shaped "
            "like the boards"
        )
    # Going backwards is going forwards with the pair swapped.
    now, earlier = (0, 1) if generations >= 0 else (1, 0)
    pairs = run(states << now | before << earlier)
    return _like(pairs >> now & 1, dtype, 2), _like(pairs >> earlier & 1, dtype, 2)
