"""Comments such as "Rule: B36/S23", which carry what plaintext and Life 1.06 have no place for."""

import re
from collections.abc import Iterable, Iterator

from lifeloom.cells import Cells, leaves
from lifeloom.errors import LifeloomError
from lifeloom.formats.document import About, Document, Source, on_grid, one_line
from lifeloom.numerals import parse_integer, spell
from lifeloom.rules import Rule

_VALUES = {
    "Name": r".*",
    "Author": r".*",
    "Rule": r".*",
    "Generation": r"\d+",
    "Position": r"-?\d+, ?-?\d+",
}


def _split(comment: str) -> tuple[str, str]:
    label, colon, value = comment.strip().partition(":")
    is_labelled = (
        colon and label in _VALUES and re.fullmatch(_VALUES[label], value.strip(), re.ASCII)
    )
    return (label, value.strip()) if is_labelled else ("", comment)


class Labels:
    """The first comment with each label, and the other comments."""

    def __init__(self, source: Source, comments: Iterable[tuple[int, str]]) -> None:
        self.source = source
        self.found: dict[str, tuple[int, str]] = {}
        self.comments = []
        for position, comment in comments:
            label, value = _split(comment)
            if label and label not in self.found:
                self.found[label] = position, value
            else:
                self.comments.append(comment)

    def rule(self) -> Rule:
        return self.source.rule(*self.found.get("Rule", (0, "")))

    def _numbers(self, label: str, default: str) -> list[int]:
        position, text = self.found.get(label, (0, default))
        with self.source.at(position):
            return [parse_integer(part, f"the {label.lower()}") for part in text.split(",")]

    @property
    def has_position(self) -> bool:
        return "Position" in self.found

    def document(self, cells: Cells, rule: Rule) -> Document:
        name, author = (self.found.get(label, (0, ""))[1] for label in ("Name", "Author"))
        cells = on_grid(cells.moved(*self._numbers("Position", "0,0")), rule)
        (generation,) = self._numbers("Generation", "0")
        return Document(cells, rule, generation, About(name, author, tuple(self.comments)))


def comments(document: Document, corner: tuple[int, int] | None) -> Iterator[str]:
    """A default value is left out, unless a comment would be taken for it.

    Only a format that cannot say where its cells are gives a corner.
    """
    about = document.about
    values = {
        "Name": (about.name, ""),
        "Author": (about.author, ""),
        "Rule": (str(document.rule), "B3/S23"),
        "Generation": (spell(document.generation), "0"),
        "Position": (", ".join(map(spell, corner or (0, 0))), "0, 0"),
    }
    lines = list(map(one_line, about.comments))
    lookalikes = {_split(line)[0] for line in lines}
    if (
        corner and not document.rule.grid.is_infinite_plane
    ):  # or the cells would be centred on the grid
        lookalikes.add("Position")
    for label, (value, default) in values.items():
        if value != default or label in lookalikes:
            yield f"{label}: {one_line(value)}"
    yield from lines


def check_fits(document: Document, format_name: str) -> None:
    """Refuse what a format of live and dead cells would lose."""
    if document.rule.transition.definition:
        raise LifeloomError(
            f"{format_name} cannot hold the rule file of {document.rule}; use .rle or .mc"
        )
    if document.rule.states > 2 and leaves.at_least(document.cells.mosaic().bits, 2).any():
        raise LifeloomError(f"{format_name} cannot hold states above 1; use .rle or .mc")
