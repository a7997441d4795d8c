"""Life 1.05, which has pictures in blocks, and Life 1.06, which lists coordinates."""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.box import Box
from lifeloom.cells import Mosaic
from lifeloom.errors import LifeloomError
from lifeloom.formats import labelled
from lifeloom.formats.document import Document, Source, encode
from lifeloom.native.jit import Array
from lifeloom.numerals import parse_integer, spell
from lifeloom.work import chunks

_LABEL = re.compile(rb"#Life\s*1\.0[56]", re.IGNORECASE)
_ROW = re.compile(r"[.*Oo\s]+")
_PAIR = re.compile(r"([+-]?\d+)[\s,]+([+-]?\d+)", re.ASCII)
_PLAIN_PAIRS = re.compile(rb"(?:[ \t]*+-?\d{1,18}+[ \t]++-?\d{1,18}+[ \t]*+(?:[\r\n]++|\Z))++")
_LINES_A_CHUNK = 1 << 16


def recognises(source: Source, start: int) -> bool:
    """By its label or, where that is missing, by a block's corner followed by a picture."""
    if _LABEL.match(source.data, start):
        return True
    comments = list(source.lines(start, b"#"))
    if not any(text.startswith("#P") for _, text, _ in comments):
        return False
    first_row = source.line(source.skip_blanks(comments[-1][2]))[0]
    return bool(re.fullmatch(r"[.*]+", first_row))


def _pair(text: str) -> tuple[int, int]:
    if not (match := _PAIR.fullmatch(text.strip())):
        raise LifeloomError("not an x y pair")
    return parse_integer(match[1], "x"), parse_integer(match[2], "y")


def read(source: Source) -> Document:
    comments: list[tuple[int, str]] = []
    spelling = None
    arrays: list[Array] = [np.empty((0, 2), np.int64)]
    cells: list[tuple[int, int]] = []
    left = y = end = 0
    while (start := source.skip_blanks(end)) < len(source.data):
        if pairs := _PLAIN_PAIRS.match(source.data, start):
            arrays.append(np.fromstring(pairs[0], np.int64, sep=" ").reshape(-1, 2))
            end = pairs.end()
            continue
        text, end = source.line(start)
        with source.at(start):
            if re.match(r"#P(?![a-z])", text):
                left, y = _pair(text[2:].strip() or "0 0")
            elif re.match(r"#R(?![a-z])", text):
                spelling = start, text[2:]
            elif text.startswith("#"):
                if text != "#N" and not _LABEL.match(
                    source.data, start
                ):  # a bare #N is Conway's rule
                    comments.append((start, re.sub(r"^#(?:[DCN](?![a-z]))? ?", "", text)))
            elif _ROW.fullmatch(text):
                cells += [
                    (left + x, y) for x, symbol in enumerate("".join(text.split())) if symbol != "."
                ]
                y += 1
            elif text.startswith((".", "*")):
                raise LifeloomError("a row may hold only . and *")
            elif text:
                cells.append(_pair(text))
    labels = labelled.Labels(source, comments)
    points = np.concatenate([*arrays, np.array(cells, object)] if cells else arrays)
    rule = source.rule(*spelling) if spelling else labels.rule()
    return labels.document(
        Mosaic.from_points(points, np.ones(len(points), np.uint8), rule.transition.planes), rule
    )


def write(document: Document) -> Iterator[bytes]:
    labelled.check_fits(document, "Life 1.06")
    mosaic, rule = document.cells.mosaic(), str(document.rule)
    offsets, _ = mosaic.points()
    comments = (f"#D {line}".rstrip() for line in labelled.comments(document, None))
    yield encode(["#Life 1.06", *[f"#R {rule}"] * (rule != "B3/S23"), *comments])
    box = mosaic.bounds or Box(0, 0, 0, 0)
    number = str if max(map(abs, box)) < 1 << 64 else spell  # which is slower
    for part in chunks(len(offsets), _LINES_A_CHUNK):
        yield encode(
            f"{number(mosaic.x + x)} {number(mosaic.y + y)}" for x, y in offsets[part].tolist()
        )
