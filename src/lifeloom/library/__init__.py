"""Named patterns, offline. `lifeloom.load(name)` opens one.

>>> search("glider gun")[0].name
'Gosper glider gun'
"""

import csv
import difflib
import functools
import re
from dataclasses import dataclass, field
from fractions import Fraction
from importlib import resources

from lifeloom import formats
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import About, Document
from lifeloom.rules import Transition
from lifeloom.rules.names import simplified

__all__ = ["KINDS", "Entry", "entries", "lookup", "search"]

KINDS = (
    "still life",
    "oscillator",
    "spaceship",
    "gun",
    "puffer",
    "methuselah",
    "settles",
    "dies",
    "grows",
    "undecided",
)
_FILES = "lexicon.tsv", "others.tsv"
_METHUSELAH_CELLS, _METHUSELAH_GENERATIONS = 30, 100


@dataclass(frozen=True)
class Entry:
    """`kind`, `period`, `speed`, `generation` and `apgcode` are what `identify` finds."""

    name: str
    aliases: tuple[str, ...]
    rule: str
    kind: str
    period: int | None
    speed: str | None
    generation: int | None
    population: int
    apgcode: str | None
    description: str
    rle: str = field(repr=False)

    @property
    def is_methuselah(self) -> bool:
        """Small, and long in reaching its end."""
        is_long = (
            self.kind in ("settles", "dies") and (self.generation or 0) >= _METHUSELAH_GENERATIONS
        )
        return is_long and self.population <= _METHUSELAH_CELLS

    def is_a(self, kind: str) -> bool:
        return kind == self.kind or (kind == "methuselah" and self.is_methuselah)

    def document(self) -> Document:
        read = formats.parse(f"x = 0, y = 0, rule = {self.rule}\n{self.rle}".encode())
        return read._replace(
            about=About(self.name, comments=(self.description,) * bool(self.description))
        )


def _rows(file: str) -> list[dict[str, str]]:
    lines = resources.files(__name__).joinpath(file).read_text("utf-8").splitlines()
    return list(
        csv.DictReader(
            (line for line in lines if line[0] != "#"), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    )


@functools.cache
def entries() -> tuple[Entry, ...]:
    """Every entry: those with a description first, and then by name."""
    descriptions = {row["name"]: row["description"] for row in _rows("featured.tsv")}
    rank = {name: place for place, name in enumerate(descriptions)}
    found = [
        Entry(
            row["name"],
            tuple(filter(None, row["aliases"].split(";"))),
            row["rule"],
            row["kind"],
            int(row["period"] or 0) or None,
            row["speed"] or None,
            int(row["generation"]) if row["generation"] else None,
            int(row["population"]),
            row["apgcode"] or None,
            descriptions.get(row["name"], ""),
            row["rle"],
        )
        for file in _FILES
        for row in _rows(file)
    ]
    return tuple(
        sorted(found, key=lambda entry: (rank.get(entry.name, len(rank)), entry.name.lower()))
    )


@functools.cache
def _by_name() -> dict[str, Entry]:
    aliases = {simplified(alias): entry for entry in entries()[::-1] for alias in entry.aliases}
    return (
        aliases
        | {simplified(entry.name): entry for entry in entries()[::-1]}
        | {entry.name: entry for entry in entries()}
    )


def lookup(name: str) -> Entry | None:
    """By name or alias, in any case and with any punctuation."""
    return _by_name().get(name) or _by_name().get(simplified(name))


def suggestion(name: str) -> str:
    """A question that offers the names most like this one, or nothing."""
    close = difflib.get_close_matches(simplified(name[:100]), _by_name(), 6, 0.75)
    close.sort(key=lambda key: not _by_name()[key].description)  # the famous are the likelier
    names = list(dict.fromkeys(_by_name()[key].name for key in close))[:3]
    return f" Did you mean {' or '.join(map(repr, names))}?" if names else ""


def _words(text: str) -> set[str]:
    return {simplified(word).removesuffix("s") for word in text.replace("-", " ").split()} - {""}


def _reduced(speed: str) -> str:
    """In lowest terms, as the entries have it: 2c/4 is c/2."""
    speed = " ".join(speed.lower().split())
    if not (match := re.fullmatch(r"([1-9]\d{0,8})?c/([1-9]\d{0,8})(.*)", speed)):
        return speed
    cells, generations = Fraction(int(match[1] or 1), int(match[2])).as_integer_ratio()
    return f"{cells if cells > 1 else ''}c/{generations}".removesuffix("/1") + match[3]


def search(
    words: str = "",
    *,
    kind: str | None = None,
    period: int | None = None,
    speed: str | None = None,
    partly: bool = False,
) -> list[Entry]:
    """The entries that have all the words, in their names, kinds, rules or descriptions.

    `speed` may leave out the direction: "c/4" or "c/4 diagonal". The best matches come first.
    With `partly`, a name that holds the text matches too, as suits a search while typing.
    """
    if kind is not None and kind not in KINDS:
        raise LifeloomError(f"there is no kind {quote(kind)}; choose from {', '.join(KINDS)}")
    wanted, exact = _words(words) or set(words.split()), lookup(words)
    ranked: list[tuple[bool, bool, int, int, Entry]] = []
    for entry in entries():
        names = _words(" ".join([entry.name, *entry.aliases]))
        facts = [
            *(k for k in KINDS if entry.is_a(k)),
            entry.rule,
            entry.speed or "",
            f"p{entry.period}",
            entry.apgcode or "",
        ]
        is_worded = entry is exact or wanted <= names | _words(
            " ".join([*facts, entry.description])
        )
        if partly and not is_worded:
            is_worded = any(
                simplified(words) in simplified(n) for n in (entry.name, *entry.aliases)
            )
        is_fast = speed is None or _reduced(speed) in (
            entry.speed,
            (entry.speed or "").partition(" ")[0],
        )
        if (
            is_worded
            and is_fast
            and period in (None, entry.period)
            and (kind is None or entry.is_a(kind))
        ):
            ranked.append(
                (
                    entry is not exact,
                    not entry.description,
                    -len(wanted & names),
                    len(ranked),
                    entry,
                )
            )
    return [entry for *_, entry in sorted(ranked)]


@functools.cache
def _by_code() -> dict[tuple[str, str | None], str]:
    return {(entry.rule, entry.apgcode): entry.name for entry in entries()[::-1]}


def name_of(apgcode: str, transition: Transition) -> str | None:
    """An object that Life has too keeps the name that it has there."""
    if apgcode.startswith("ov_"):
        return None
    in_life = _by_code().get(("B3/S23", apgcode)) if transition.states == 2 else None
    return _by_code().get((transition.name, apgcode), in_life)


def with_population(population: int, transition: Transition) -> list[Entry]:
    return [e for e in entries() if (e.population, e.rule) == (population, transition.name)]
