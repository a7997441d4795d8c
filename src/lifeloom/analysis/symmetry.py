"""The turns and reflections under which a rule is the same rule."""

import functools
import itertools
import random
from collections.abc import Iterator

from lifeloom.analysis.points import Matrix
from lifeloom.rules import Transition
from lifeloom.rules.diagram import Diagram
from lifeloom.rules.lookup import Lookup
from lifeloom.rules.transition import Derived

_WALKS = 4000


def _generated(turn: Matrix, order: int, mirror: Matrix) -> list[Matrix]:
    """Each number of turns, and then each after a reflection."""

    def then_turn(m: Matrix, _: object) -> Matrix:
        a, b, c, d = turn
        return a * m[0] + b * m[2], a * m[1] + b * m[3], c * m[0] + d * m[2], c * m[1] + d * m[3]

    starts: list[Matrix] = [(1, 0, 0, 1), mirror]
    return [
        m
        for start in starts
        for m in itertools.accumulate(range(order - 1), then_turn, initial=start)
    ]


SQUARE = _generated((0, -1, 1, 0), 4, (-1, 0, 0, 1))
_HEXAGONAL = _generated((1, -1, 1, 0), 6, (0, 1, 1, 0))  # on the sheared lattice of H rules


def _cases(transition: Lookup | Diagram) -> Iterator[tuple[int, ...]]:
    """Neighbours and then the cell. A diagram has too many, so its branches are sampled evenly."""
    if isinstance(transition, Lookup):
        yield from itertools.product((0, 1), repeat=len(transition.neighbours) + 1)
        return
    choose = random.Random(0).choice
    for _ in range(_WALKS):
        row, case = 0, []
        for layer in transition.layers:
            target = choose(sorted(set(layer[row])))
            case.append(choose([state for state, to in enumerate(layer[row]) if to == target]))
            row = target
        yield tuple(case)


@functools.lru_cache(64)
def symmetries(transition: Transition) -> list[Matrix]:
    if isinstance(transition, Derived):
        return symmetries(transition.base)
    if transition.reach > 1:  # a square, a diamond or a circle
        return SQUARE
    places = {offset: place for place, offset in enumerate(transition.neighbours)}
    cases = list(_cases(transition)) if isinstance(transition, Lookup | Diagram) else []
    found = []
    for a, b, c, d in _HEXAGONAL if len(places) == 6 else SQUARE:
        images = [(a * x + b * y, c * x + d * y) for x, y in places]
        if set(images) == set(places) and all(
            transition.next_state(case[-1], case[:-1], 0)
            == transition.next_state(case[-1], [case[places[image]] for image in images], 0)
            for case in cases
        ):
            found.append((a, b, c, d))
    return found
