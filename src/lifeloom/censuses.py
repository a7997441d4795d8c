"""`census` and `soup`: searching random soups."""

import contextlib
import os
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lifeloom.classes import classify
from lifeloom.engines import Budget
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import files
from lifeloom.numerals import whole
from lifeloom.pattern import Pattern, as_path
from lifeloom.progress import counting_line
from lifeloom.rules import Rule
from lifeloom.searching import checkpoint, crews, sieve, soups
from lifeloom.searching.ledger import Ledger, Search
from lifeloom.searching.result import Findings, soup_document

_SECONDS_BETWEEN_SAVES = 2.0


class Census(Findings):
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a report: .html, .csv, .json or .txt."""
        from lifeloom.picture import report

        path = as_path(path)
        files.write(path, [report.writer_for(path)(self).encode()])


def _search(seed: object, rule: str | Rule, symmetry: str) -> Search:
    if not isinstance(seed, str) or not seed.isprintable():
        raise LifeloomError(f"a seed must be a line of text, not {quote(seed)}")
    return Search(seed, Rule(rule), soups.symmetry_named(symmetry))


def soup(seed: str, number: int, symmetry: str = "C1", rule: str | Rule = "B3/S23") -> Pattern:
    """One soup of a census. They are numbered from 0."""
    search = _search(seed, rule, symmetry)
    plain = search._replace(rule=Rule.of(search.rule.transition))
    return Pattern(*soup_document(plain, whole(number, "a soup's number", 0))).with_rule(
        search.rule
    )


def _check_rule(rule: Rule) -> None:
    if rule.states != 2 or not rule.grid.is_infinite_plane:
        raise LifeloomError(f"a census needs a two-state rule on the infinite plane, not {rule}")
    if sieve.is_explosive(rule) if sieve.has_sieve(rule.transition) else classify(rule).explodes:
        raise LifeloomError(f"{rule} is explosive: its soups grow and never settle into objects")


class Undertaking:
    """A census under way. `ledger` is always a true account of its first soups."""

    def __init__(
        self, seed: str | None, rule: str | Rule, symmetry: str, output: Path | None
    ) -> None:
        record = checkpoint.read(output) if output else None
        if seed is None:
            seed = record.get("seed") if record else f"{secrets.token_hex(5)}_"
        self.search, self._output = _search(seed, rule, symmetry), output
        self.ledger = Ledger()
        if output:
            if record:
                self.ledger = checkpoint.resumed(output, record, self.search)
            files.check_writable(output)
        _check_rule(self.search.rule)

    def _save(self) -> None:
        if self._output:
            checkpoint.save(self._output, self.search, self.ledger)

    def run(
        self,
        count: int,
        threads: int | None,
        client: Any,
        progress: Callable[[int], object] | bool | None,
    ) -> None:
        if self.ledger.soups > count:
            raise LifeloomError(
                f"{self._output} already holds {self.ledger.soups:,} soups; ask for more"
            )
        hiring = crews.threads(Budget(threads).threads) if client is None else crews.cluster(client)
        with contextlib.ExitStack() as stack:
            if progress and not callable(progress):
                progress = stack.enter_context(counting_line("soups", self.ledger.soups, count))
            crew, due = stack.enter_context(hiring), 0.0
            stack.callback(self._save)
            parts = crews.ledgers(crew, self.search, self.ledger.soups, count)
            for part in stack.enter_context(contextlib.closing(parts)):
                self.ledger = self.ledger + part  # one assignment, which Ctrl-C cannot split
                if callable(progress):
                    progress(self.ledger.soups)
                if time.monotonic() > due:
                    self._save()
                    due = time.monotonic() + _SECONDS_BETWEEN_SAVES

    @property
    def result(self) -> Census:
        return Census(self.search, self.ledger)


def census(
    soups: int,
    seed: str | None = None,
    rule: str | Rule = "B3/S23",
    symmetry: str = "C1",
    *,
    threads: int | None = None,
    client: Any = None,
    output: str | os.PathLike[str] | None = None,
    progress: Callable[[int], object] | bool | None = None,
) -> Census:
    """Run random soups until they settle, and count the objects that they leave.

    Args:
        seed: the same one gives the same soups as in apgsearch. By default it is random.
        client: a Dask client, or a scheduler's address. By default, every core here is used.
        output: a file that progress is saved in, and resumed from.
        progress: True shows it on a terminal. A function is given the soups done so far.

    >>> census(10, seed="bench_").counts["xs4_33"]
    91
    """
    count = whole(soups, "the number of soups", 0)
    undertaking = Undertaking(seed, rule, symmetry, None if output is None else as_path(output))
    undertaking.run(count, threads, client, progress)
    return undertaking.result
