"""Plaintext (.cells): a picture in . and O, under comments that start with !."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import bitmap
from lifeloom.errors import LifeloomError
from lifeloom.formats import labelled, runs
from lifeloom.formats.document import Document, Source, encode
from lifeloom.work import chunks

_MEANINGS = {".": runs.DEAD, "Oo*X": runs.ALIVE, "\n": runs.NEXT_ROW, "!": runs.COMMENT}
_DOTTED, _SPACED = runs.alphabet(_MEANINGS), runs.alphabet(_MEANINGS | {" ": runs.DEAD})
_PICTURE = re.compile(rb"[.Oo*X\s]++(?:\Z|(?<=[\r\n])!)")
_COMMENT = re.compile(rb"^[ \t]*!(.*)\n?", re.MULTILINE)
_CELLS_A_CHUNK = 1 << 24


def recognises(source: Source, start: int) -> bool:
    return source.data.startswith(b"!", start) or bool(_PICTURE.match(source.data, start))


def read(source: Source) -> Document:
    source = source.with_plain_line_ends()
    comments = list(_COMMENT.finditer(source.data)) if b"!" in source.data else []
    labels = labelled.Labels(
        source, ((c.start(), c[1].decode(errors="replace").rstrip()) for c in comments)
    )
    rule, rows = labels.rule(), _COMMENT.sub(b"", source.data) if comments else source.data
    if not rows.strip():
        raise LifeloomError("no pattern data follows the comments")
    # Beside dots, blanks are only layout. In a picture without dots they are the dead cells.
    first_line = source.data.rfind(b"\n", 0, source.skip_blanks(0)) + 1
    cells = runs.read(source, first_line, _DOTTED if b"." in rows else _SPACED, rule.states).cells
    if not (labels.has_position or rule.grid.is_infinite_plane) and (box := cells.bounds):
        cells = cells.moved(-box.middle[0], -box.middle[1])
    return labels.document(cells, rule)


def write(document: Document) -> Iterator[bytes]:
    box = document.cells.bounds or Box(0, 0, 1, 1)
    if (box.width + 1) * box.height > limits.FILE_BYTES:
        raise LifeloomError(
            f"as plaintext, the pattern is past the limit of {limits.FILE_BYTES >> 30} GB; "
            "use .rle or .mc"
        )
    labelled.check_fits(document, "plaintext")
    # Golly needs a comment first, to tell the format.
    yield encode("!" + line for line in list(labelled.comments(document, box[:2])) or ["Name:"])
    for rows in chunks(box.height, _CELLS_A_CHUNK // box.width + 1):
        states = bitmap.to_array(
            document.cells, Box(box.x, box.y + rows.start, box.width, rows.stop - rows.start)
        )
        text = np.full((len(states), box.width + 1), ord("\n"), np.uint8)
        text[:, :-1] = ord(".") + states * (ord("O") - ord("."))
        yield text.tobytes()
