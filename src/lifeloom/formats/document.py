"""What a pattern file holds, and the parts of reading and writing that the formats share."""

import contextlib
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lifeloom.cells import Cells, algebra
from lifeloom.errors import LifeloomError
from lifeloom.rules import Rule

_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|\Z)")
_BLANKS = re.compile(rb"\s*")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class About(NamedTuple):
    name: str = ""
    author: str = ""
    comments: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        """As the # lines of RLE and macrocell files."""
        for tag, texts in (
            ("N", [self.name] * bool(self.name)),
            ("O", [self.author] * bool(self.author)),
            ("C", self.comments),
        ):
            yield from (f"#{tag} {one_line(text)}".rstrip() for text in texts)


class Document(NamedTuple):
    cells: Cells
    rule: Rule
    generation: int = 0
    about: About = About()


@dataclass
class Notes:
    """An `About` in the making."""

    name: str = ""
    author: str = ""
    comments: list[str] = field(default_factory=list)

    def add_tagged(self, line: str) -> None:
        """Take a line that starts with #. A repeated #N or #O is kept as a comment."""
        tag, text = (
            (line[1], line[2:]) if re.match(r"#(?:[CcD]|[NO])(?![a-z])", line) else ("C", line[1:])
        )
        if tag == "N" and not self.name:
            self.name = text.strip()
        elif tag == "O" and not self.author:
            self.author = text.strip()
        else:
            self.comments.append(text.removeprefix(" "))

    def finish(self) -> About:
        return About(self.name, self.author, tuple(self.comments))


class Source:
    """A file's bytes. Its comments and headers are read as text, and its cells as they are."""

    def __init__(
        self,
        data: bytes,
        folder: Path | None = None,
        stand_in: Rule | None = None,
        definition: str = "",
    ) -> None:
        data = data.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\x1a")  # a BOM; the end, to DOS
        # Text copied from a web page has no-break spaces. A search for one byte is the quicker.
        self.data = data.replace(b"\xc2\xa0", b" ") if b"\xc2" in data else data
        self.folder = folder  # where a .rule file may lie beside it
        self.stand_in = stand_in  # for a rule that cannot be had
        self.definition = definition  # of a rule that the file may name

    def with_plain_line_ends(self) -> "Source":
        return Source(
            self.data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"),
            self.folder,
            self.stand_in,
            self.definition,
        )

    def skip_blanks(self, position: int) -> int:
        return _BLANKS.match(self.data, position).end()  # type: ignore[union-attr]

    def line(self, position: int) -> tuple[str, int]:
        """The text from here to the end of the line, and where the next line starts."""
        match = _LINE.match(self.data, position)
        assert match  # it can match nothing
        return match[1].decode(errors="replace").rstrip(), match.end()

    def lines(self, position: int, prefix: bytes = b"") -> Iterator[tuple[int, str, int]]:
        """The start, text and end of each non-blank line, for as long as they have a prefix."""
        while (start := self.skip_blanks(position)) < len(self.data) and self.data.startswith(
            prefix, start
        ):
            text, position = self.line(start)
            if text:  # Unicode has more blanks than bytes do
                yield start, text, position

    def error(self, position: int, message: object) -> LifeloomError:
        count = self.data.count
        ends = count(b"\n", 0, position) + count(b"\r", 0, position) - count(b"\r\n", 0, position)
        return LifeloomError(f"line {ends + 1}: {message}")

    @contextlib.contextmanager
    def at(self, position: int) -> Iterator[None]:
        """Give any error the line of this position."""
        try:
            yield
        except LifeloomError as error:
            raise self.error(position, error) from None

    def rule(self, position: int, text: str, definition: str = "") -> Rule:
        with self.at(position):
            try:
                return Rule(text, definition or self.definition, self.folder)
            except LifeloomError:
                if self.stand_in:
                    return self.stand_in
                raise


def definition_lines(rule: Rule) -> list[str]:
    """Of the .rule file that must be saved with a pattern, if any."""
    definition = rule.transition.definition.strip()
    return re.split(r"\r\n?|\n", definition) if definition else []


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def encode(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode(errors="replace")


def on_grid(cells: Cells, rule: Rule) -> Cells:
    """The cells that lie on the rule's grid. Golly drops the others too."""
    if rule.grid.is_infinite_plane or cells.bounds is None:
        return cells
    if (frame := rule.grid.frame(cells.bounds)).holds(cells.bounds):
        return cells
    logging.getLogger("lifeloom").warning(
        "The file has cells outside the grid of %s; they are left out.", rule
    )
    return algebra.clip(cells, frame)
