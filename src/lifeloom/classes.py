"""Estimates how a rule behaves by running random soups, and draws random rules."""

from dataclasses import dataclass

import numpy as np

from lifeloom.arrays import evolve
from lifeloom.errors import LifeloomError
from lifeloom.native.jit import Array
from lifeloom.pattern import Pattern
from lifeloom.rules import Rule
from lifeloom.rules.transition import Derived
from lifeloom.states import Seed, generator

_DENSITIES = np.array([0.15, 0.3, 0.4, 0.5, 0.6] * 2)
_BLOCKS, _BLOCK_SIDE = 15, 8  # no power of two, on which additive rules would die out
_EARLY, _LATE, _LAG = 200, 1000, 60  # generations; most oscillators repeat after the lag
_QUIET, _BUSY = 0.02, 0.85  # shares of the blocks that are active
_SEED_SIDE, _SEED_GENERATIONS, _EXPLOSIVE_GROWTH = 20, 126, 2.5
_CANDIDATES = 32


@dataclass(frozen=True)
class Classification:
    """An estimate of Wolfram's class, and the measurements behind it.

    Activity is the share of a torus's 8x8 blocks that differ from 60 generations before.
    """

    kind: str  # "uniform", "periodic", "chaotic" or "complex"
    explodes: bool
    uniform_share: float  # of the soups that end with every cell alike
    early_activity: float  # at generation 200
    late_activity: float  # at generation 1000
    density: float  # at generation 1000
    growth: float  # a small soup's median population at generation 254, over that at 126

    def __str__(self) -> str:
        return f"{self.kind}, explosive" if self.explodes else self.kind


def _soups(random: np.random.Generator, side: int, rule: Rule) -> Array:
    """Where other states only follow from state 1, a soup starts without them."""
    shape = len(_DENSITIES), side, side
    states = random.integers(1, 2 if isinstance(rule.transition, Derived) else rule.states, shape)
    return states * (random.random(shape) < _DENSITIES[:, None, None])


def _activity(boards: Array, rule: Rule, generations: int) -> tuple[Array, float]:
    before = evolve(boards, generations - _LAG, rule)
    after = evolve(before, _LAG, rule)
    blocks = (before != after).reshape(
        len(boards), _BLOCKS, -1, _BLOCKS, boards.shape[2] // _BLOCKS
    )
    return after, float(blocks.any(axis=(2, 4)).mean())


def _growth(soup: Array, rule: Rule) -> float:
    """Measured just short of powers of two, after which a replicating rule thins out."""
    generations = max(_SEED_GENERATIONS // rule.transition.reach & ~1, 2)
    half = Pattern.from_numpy(soup, rule).advance(generations, engine="board")
    return half.advance(generations + 2, engine="board").population / max(half.population, 1)


def classify(rule: str | Rule, seed: Seed = 0) -> Classification:
    """Run seeded soups, and estimate the rule's class and whether it explodes. Its grid is ignored.

    >>> str(classify("Life")), str(classify("Seeds"))
    ('complex', 'chaotic, explosive')
    """
    rule, random = Rule.of(Rule(rule).transition), generator(seed)
    if rule.transition.reach == 1 and len({dy for _, dy in rule.transition.neighbours}) == 1:
        raise LifeloomError(f"{rule} is one-dimensional, and classify measures soups in two")
    scale = -(-rule.transition.reach // 4)
    boards, early = _activity(_soups(random, _BLOCKS * _BLOCK_SIDE * scale, rule), rule, _EARLY)
    boards, late = _activity(boards, rule, _LATE - _EARLY)
    uniform = float((boards == boards[:, :1, :1]).all(axis=(1, 2)).mean())
    growth = float(
        np.median([_growth(soup, rule) for soup in _soups(random, _SEED_SIDE * scale, rule)])
    )
    if late >= _BUSY:
        kind = "chaotic"
    elif early > _QUIET and uniform < 1:
        kind = "complex"
    else:
        kind = "uniform" if uniform > 0.5 else "periodic"
    return Classification(
        kind, growth > _EXPLOSIVE_GROWTH, uniform, early, late, float((boards != 0).mean()), growth
    )


def _draw(random: np.random.Generator) -> str:
    birth, survival = (
        "".join(map(str, np.flatnonzero(row))) for row in random.integers(0, 2, (2, 9))
    )
    return f"B{birth.removeprefix('0')}/S{survival}"


def random_rule(seed: Seed = None, lively: bool = False) -> Rule:
    """A Life-like rule without B0, each as likely as another.

    `lively` skips those under which a soup dies, freezes or floods the plane in 60 generations.
    """
    random = generator(seed)
    while lively:
        rules = [_draw(random) for _ in range(_CANDIDATES)]
        soup = np.pad(random.integers(0, 2, (32, 32), np.uint8), _LAG + 12)
        middle = evolve([soup] * len(rules), _LAG, rules, "dead")
        changing = (evolve(middle, 12, rules, "dead") != middle).sum(axis=(1, 2))
        is_lively = (changing >= 20) & (middle.sum(axis=(1, 2)) < 4 * soup.sum())
        if is_lively.any():
            return Rule(rules[is_lively.argmax()])
    return Rule(_draw(random))
