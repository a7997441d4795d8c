"""Run-length encoded files, with Golly's extensions for position, generation and many states."""

import re
from collections.abc import Iterator

from lifeloom.box import Box
from lifeloom.errors import LifeloomError
from lifeloom.formats import rle_writer, runs
from lifeloom.formats.document import Document, Notes, Source, definition_lines, encode, on_grid
from lifeloom.numerals import parse_integer, spell
from lifeloom.rules import Rule, names

_ALPHABET = runs.alphabet(
    runs.lettered_states("pqrstuvwxy")
    | {"b.": runs.DEAD, "oz": runs.ALIVE, "$": runs.NEXT_ROW, "#": runs.COMMENT, "!": runs.END}
)
_HEADER_START = re.compile(rb"[xX][ \t]*=")
_HEADER = re.compile(
    r"x\s*=\s*(?P<width>-?\d+)[\s,;]*y\s*=\s*(?P<height>-?\d+)[\s,;]*(?P<has_rule>rule\s*=\s*)?",
    re.IGNORECASE,
)
# A rule runs to the next blank, unless that is plainly inside it, as in "B3 / S23:T64, 64".
_RULE = re.compile(
    r"(?:\S|\s++(?=[/:]|[SsBb]\d+(?:[\s:]|$))|(?<=[/:])\s++(?!\S*[$!])|(?<=,)\s++(?=\d|[A-Z]\w))*+"
)
_SAME_LINE_DATA = re.compile(r"[\d\sbo.A-Xp-y]*[$!].*")
_BARE_DATA = re.compile(rb"(?=[^!]*[\d$!])[\d\sbo$]+(?:!|\Z)|[\d\s.A-Xp-y$]+!")
_DEFINITION = re.compile(rb"@RULE[ \t]")
_COMMENT_LINE = re.compile(rb"#[^\r\n]*")


def recognises(source: Source, start: int) -> bool:
    data = source.data
    return data.startswith(b"#", start) or any(
        p.match(data, start) for p in (_HEADER_START, _BARE_DATA)
    )


class _Preamble:
    """Everything before the cells."""

    def __init__(self, source: Source) -> None:
        self.notes = Notes()
        self.corner: tuple[int, int] | None = None
        self.generation = self.width = self.height = 0
        self.rule = 0, "B3/S23"  # where, and what
        self.has_header = False
        self.end = source.skip_blanks(0)
        while (is_comment := source.data.startswith(b"#", self.end)) or (
            not self.has_header and _HEADER_START.match(source.data, self.end)
        ):
            text, following = source.line(self.end)
            with source.at(self.end):
                if is_comment:
                    self._comment(text)
                elif data := self._header(text):  # a paste that lost its line ends
                    following = self.end + len(text.removesuffix(data).encode())
            self.end = source.skip_blanks(following)

    def _comment(self, text: str) -> None:
        if text.startswith("#CXRLE"):
            keys = {
                key.lower(): value
                for key, value in re.findall(r"\b(\w{1,9})\s*=\s*(\S+(?:(?<=,)\s*\S+)?)", text)
            }
            if "pos" in keys:
                x, _, y = keys["pos"].partition(",")
                self.corner = parse_integer(x, "Pos's x"), parse_integer(y, "Pos's y")
            if "gen" in keys:
                self.generation = parse_integer(keys["gen"], "Gen", 0)
        elif re.match(r"#r[^a-z]|#r[bs]\d", text):
            self.rule = self.end, text[2:].strip()
        elif not re.fullmatch(r"#[PR]\s*-?\d+\s+-?\d+", text):  # a corner, which Golly ignores
            self.notes.add_tagged(text)

    def _header(self, text: str) -> str:
        """Returns any cells that follow on the same line."""
        header = _HEADER.match(text)
        if not header:
            raise LifeloomError("the header must look like 'x = 3, y = 3, rule = B3/S23'")
        self.has_header = True
        self.width, self.height = (
            parse_integer(header[key], f"the {key}") for key in ("width", "height")
        )
        rest = text[header.end() :]
        if header["has_rule"]:
            is_name = names.spelling_of(rest.partition(":")[0].removesuffix("History"))
            spelling = rest if is_name else _RULE.match(rest)[0]  # type: ignore[index]
            if spelling:
                self.rule, rest = (self.end, spelling.rstrip(",")), rest[len(spelling) :].strip()
        if _SAME_LINE_DATA.fullmatch(rest):
            return rest
        if rest and not header["has_rule"]:
            raise LifeloomError("the header must look like 'x = 3, y = 3, rule = B3/S23'")
        return ""

    def place(self, rule: Rule) -> tuple[int, int]:
        """Where the data's first cell goes."""
        grid = rule.grid
        if self.corner or grid.is_infinite_plane:
            return self.corner or (0, 0)
        if 0 < self.width <= (grid.width or self.width) and 0 < self.height <= (
            grid.height or self.height
        ):
            return -(self.width // 2), -(self.height // 2)
        return -(grid.width // 2), -(grid.height // 2)


def read(source: Source) -> Document:
    preamble = _Preamble(source)
    if preamble.end == len(source.data) and not (preamble.has_header and preamble.height == 0):
        raise LifeloomError("no pattern data follows the comments and header")
    found = _DEFINITION.search(source.data, preamble.end) if b"@" in source.data else None
    embedded = found.start() if found else len(source.data)
    definition = source.data[embedded:].decode(errors="replace")
    rule, notes = source.rule(*preamble.rule, definition), preamble.notes
    data = runs.read(source, preamble.end, _ALPHABET, rule.states)
    if data.end == len(source.data) and data.rows < preamble.height:
        rows = f"only {data.rows} of its {spell(preamble.height)} rows"
        message = f"the file is truncated: it has no closing ! and {rows}"
        raise source.error(len(source.data.rstrip()), message)
    if data.has_comments:
        for comment in _COMMENT_LINE.finditer(source.data, preamble.end, data.end):
            notes.add_tagged(source.line(comment.start())[0])
    for start, text, _ in source.lines(data.end + 1):
        if start == embedded and rule.transition.definition == definition:
            break
        notes.add_tagged(text if text.startswith("#") else f"#C {text}")
    cells = on_grid(data.cells.moved(*preamble.place(rule)), rule)
    return Document(cells, rule, preamble.generation, notes.finish())


def write(document: Document) -> Iterator[bytes]:
    cells, rule, generation, about = document
    mosaic = cells.mosaic()
    mosaic.flat_places()
    x, y, width, height = mosaic.bounds or Box(0, 0, 0, 0)
    lines = [*about.lines(), f"x = {width}, y = {height}, rule = {rule}"]
    if x or y or generation or not rule.grid.is_infinite_plane:  # Golly wants this line first
        lines.insert(
            0, f"#CXRLE Pos={spell(x)},{spell(y)}" + f" Gen={spell(generation)}" * bool(generation)
        )
    yield encode(lines)
    yield from rle_writer.write(mosaic, x, y, rule.states == 2)
    if rule.transition.definition:  # Golly 5 reads it too
        yield encode(["", *definition_lines(rule)])
