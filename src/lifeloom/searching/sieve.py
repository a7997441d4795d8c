"""Takes the census of a range of soups, in one thread."""

import functools
import hashlib
import threading
from collections.abc import Sequence

import numpy as np

from lifeloom import analysis, engines
from lifeloom.analysis import points
from lifeloom.analysis.fate import COMMON_PERIOD
from lifeloom.analysis.islands import Surveyor
from lifeloom.analysis.objects import Separator
from lifeloom.cells import Bitmap, Cells
from lifeloom.errors import LifeloomError
from lifeloom.kernels.plot import FIELD_WORDS, MARGIN, WORD_BYTES, pass_length, plot_kernel
from lifeloom.native.jit import Array
from lifeloom.native.resources import zeros
from lifeloom.rules import Rule, Transition
from lifeloom.searching import field, settling, ships, sifting, soups
from lifeloom.searching.ledger import CONTENDERS, SAMPLES, Ledger, Search
from lifeloom.searching.sifting import ALIVE, FIRST_MEANING, MOST_MEANINGS, NOTHING, PIECE, VARIES

Meaning = tuple[str, ...] | None  # the apgcodes of a shape's objects, if it repeats by itself

_LONGEST_PERIOD = 1024  # of a cluster; a slower one is left to `identify`
_FIRST_LOOK = 1 << 14  # generations
_TRIAL_SOUPS = 24
_MOST_REMEMBERED = 1 << 17
_local = threading.local()


def has_sieve(transition: Transition) -> bool:
    return transition.reach <= MARGIN and not pass_length(transition) & transition.alternates


def _meaning(rule: Rule, kind: int, cells: Array) -> Meaning:
    """What `objects()` makes of a shape. A piece must do by itself just what it did in the ash."""
    alive = points.in_order(cells[cells[:, 2] & ALIVE != 0].astype(np.int64))
    if not len(alive):
        return None
    alive[:, 2] = 1
    surveyor = Surveyor(rule, 0, 2 if kind == PIECE else _LONGEST_PERIOD)
    islands = [surveyor.island(alive)] if kind == PIECE else surveyor.survey(alive)
    if not all(island.orbit for island in islands):
        return None
    if kind == PIECE and (orbit := islands[0].orbit):
        now, then = (
            {(x, y) for x, y, _ in points.moved(orbit.at(time), *islands[0][:2]).tolist()}
            for time in (0, 1)
        )
        if (
            orbit.dx
            or orbit.dy
            or now ^ then != {(x, y) for x, y, f in cells.tolist() if f & VARIES}
        ):
            return None
    return tuple(each.apgcode or "" for each in Separator(surveyor).objects(islands))


def _fate(cells: Cells, rule: Rule) -> analysis.Identity:
    """A long look is slow, so it is only for a soup whose population does come to repeat."""
    found = analysis.identify(cells, rule, 0, _FIRST_LOOK)
    if found.kind != "undecided" or found.generation != _FIRST_LOOK:
        return found
    engine, counts = engines.start("auto", rule, cells, 0, engines.Budget(1)), set()
    for generations in analysis.USUAL_LIMIT // 2, COMMON_PERIOD, COMMON_PERIOD:
        engine.advance(generations)
        counts.add(engine.population)
    return analysis.identify(cells, rule, 0, analysis.USUAL_LIMIT) if len(counts) == 1 else found


def _analyse(ledger: Ledger, rule: Rule, soup: Array, number: int) -> None:
    """The general way, for a soup that the field could not hold."""
    try:
        found = _fate(Bitmap.from_array(soup, 1), rule)
    except LifeloomError:
        found = analysis.Identity("undecided", proven=False)
    if found.kind in ("gun", "puffer") or (found.kind == "grows" and found.period):
        made = sorted(f"{each.count} {each.apgcode}" for each in found.objects)
        digest = hashlib.sha256(f"{found.speed} {found.rate:.6g} {made}".encode()).hexdigest()
        ledger.count(code := f"yl{found.period}_{digest[:12]}", 1, [number])
        kind = f"{found.kind}, {found.speed}" if found.kind == "puffer" else found.kind
        ledger.growth[code] = (
            f"{kind.replace('grows', 'linear growth')}, {found.rate:.3g} cells a generation"
        )
    elif not found.proven:
        ledger.unresolved.append(number)
    else:
        ledger.contend([(found.generation or 0, number)])
        for each in found.objects:
            ledger.count(each.apgcode or "", each.count, [number])
        if found.apgcode and found.kind != "empty" and not found.objects:
            ledger.count(found.apgcode, 1, [number])


@functools.lru_cache(4)
def _shared_meanings(rule: Rule) -> dict[tuple[int, int], Meaning]:
    return {}


class Sieve:
    def __init__(self, rule: Rule) -> None:
        self.rule, transition = rule, rule.transition
        self._kernels = plot_kernel(transition, False), plot_kernel(transition, True)
        self._memory = (
            zeros(3 * FIELD_WORDS, f"i{WORD_BYTES}"),
            np.zeros((2, field.PLOT_SLOTS), np.uint32),
            np.zeros(field.STATE_WORDS, np.int64),
            np.zeros((ships.MOST_SHIPS + 1, ships.SHIP_WORDS), np.int64),
            np.zeros(settling.MOST_PASSES + 1, np.int64),
        )
        self._table = np.zeros((sifting.TABLE_SLOTS, 3), np.int64)
        self._question = np.zeros(sifting.QUESTION_WORDS, np.int64)
        self._cells = np.zeros((sifting.MOST_CELLS, 3), np.int32)
        self._shapes = np.zeros((sifting.MOST_SHAPES, 3), np.int32)
        self._tallies = np.zeros((MOST_MEANINGS + FIRST_MEANING, 2 + SAMPLES), np.int64)
        self._numbers: dict[tuple[str, ...], int] = {}
        self._entries = 0

    def _answer(self) -> None:
        kind, count, first, second, slot = self._question.tolist()
        known = _shared_meanings(self.rule)
        if (meaning := known.get((first, second), ())) == ():
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            known[first, second] = meaning = _meaning(self.rule, kind, self._cells[:count])
        number = (
            NOTHING
            if meaning is None
            else self._numbers.setdefault(meaning, FIRST_MEANING + len(self._numbers))
        )
        self._table[slot], self._entries = (first, second, number), self._entries + 1

    def _hand_in(self, ledger: Ledger, numbers: Sequence[int]) -> None:
        meanings = list(self._numbers)
        tallies = self._tallies[FIRST_MEANING : FIRST_MEANING + len(meanings)]
        for index in np.flatnonzero(tallies[:, 0]).tolist():
            count, kept, *samples = tallies[index].tolist()
            for code in meanings[index]:
                ledger.count(code, count, [numbers[soup] for soup in samples[:kept]])
        tallies[:, :2] = 0

    def sift(self, ledger: Ledger, stack: Array, numbers: Sequence[int]) -> Array:
        """Count the soups that settle on the field. Returns how each ended."""
        count, height, width = stack.shape
        octets = np.zeros((count, height, 4), np.uint8)
        octets[..., : -(-width // 8)] = np.packbits(stack, -1, "little")
        rows, outcomes, done = (
            octets.view(np.uint32)[..., 0].copy(),
            np.zeros((count, 2), np.int64),
            0,
        )
        kernels = self._kernels[0].address, self._kernels[1].address, self.rule.transition.reach
        lookup = self._table, self._question, self._cells, self._shapes
        self._tallies[: FIRST_MEANING + len(self._numbers), :2] = 0  # in case Ctrl-C left any
        while (
            done := sifting.sift(
                self._memory, lookup, kernels, rows, width, done, outcomes, self._tallies
            )
        ) < count:
            if self._entries < MOST_MEANINGS:
                self._answer()
            else:
                self._hand_in(ledger, numbers)
                self._table[:], self._numbers, self._entries = 0, {}, 0
        self._hand_in(ledger, numbers)
        lives = (
            outcomes[:, 1]
            * pass_length(self.rule.transition)
            * (outcomes[:, 0] == settling.SETTLED)
        )
        longest = np.argsort(-lives, kind="stable")[:CONTENDERS].tolist()
        ledger.contend([(int(lives[soup]), numbers[soup]) for soup in longest if lives[soup]])
        return outcomes[:, 0]


def _sieve(rule: Rule) -> Sieve:
    if not hasattr(_local, "sieve") or _local.sieve.rule != rule:
        _local.sieve = Sieve(rule)
    return _local.sieve


def is_explosive(rule: Rule) -> bool:
    """Whether a quarter of some trial soups, or more, never come to anything that repeats."""
    stack, ledger = soups.make("", range(_TRIAL_SOUPS), "C1"), Ledger()
    outcomes = _sieve(rule).sift(ledger, stack, range(_TRIAL_SOUPS))
    lost, doubtful = (
        (outcomes == settling.EXPLODED).sum(),
        np.flatnonzero(outcomes == settling.TOO_WIDE),
    )
    for left, soup in zip(range(len(doubtful), 0, -1), doubtful.tolist(), strict=True):
        if (
            not lost + len(ledger.unresolved)
            < _TRIAL_SOUPS // 4
            <= lost + len(ledger.unresolved) + left
        ):
            break
        _analyse(ledger, rule, stack[soup], soup)
    return bool(lost + len(ledger.unresolved) >= _TRIAL_SOUPS // 4)


def take(search: Search, numbers: range) -> Ledger:
    ledger, stack = Ledger(len(numbers)), soups.make(search.seed, numbers, search.symmetry)
    outcomes = np.full(len(numbers), settling.TOO_WIDE)
    if has_sieve(search.rule.transition):
        outcomes = _sieve(search.rule).sift(ledger, stack, numbers)
    for soup in np.flatnonzero(outcomes != settling.SETTLED).tolist():
        if outcomes[soup] == settling.EXPLODED:
            ledger.unresolved.append(numbers[soup])
        else:
            _analyse(ledger, search.rule, stack[soup], numbers[soup])
    return ledger
