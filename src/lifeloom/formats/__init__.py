"""Pattern files. Content decides how one is read, and its extension how one is written."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import apgcode, files, life10x, macrocell, mcell, plaintext, rle
from lifeloom.formats.document import About, Document, Source
from lifeloom.rules import Rule

__all__ = ["About", "Document", "apgcode", "check_target", "load", "parse", "save", "writer"]

Writer = Callable[[Document], Iterator[bytes]]

_READERS = macrocell, mcell, life10x, rle, plaintext, apgcode
_WRITERS: dict[str, Writer] = {
    "rle": rle.write,
    "mc": macrocell.write,
    "cells": plaintext.write,
    "lif": life10x.write,
    "life": life10x.write,
}


def parse(
    data: bytes, folder: Path | None = None, stand_in: Rule | None = None, definition: str = ""
) -> Document:
    source = Source(files.unpack(data), folder, stand_in, definition)
    if source.data.startswith(b"PK\x03\x04"):
        raise LifeloomError("this is a zip archive; unpack it, and open a pattern from it")
    start = source.skip_blanks(0)
    if start == len(source.data):
        raise LifeloomError("the file is empty")
    for reader in _READERS:
        if reader.recognises(source, start):
            document: Document = reader.read(source)
            return document
    raise source.error(start, "not a recognised pattern format")


def load(path: Path, stand_in: Rule | None = None) -> Document:
    with files.reporting(f"read {path}"), path.open("rb") as file:
        try:
            return parse(files.read_limited(file, path.stat().st_size), path.parent, stand_in)
        except LifeloomError as error:
            raise LifeloomError(f"{path}: {error}") from None


def writer(extension: str) -> Writer:
    if extension not in _WRITERS:
        known = ", ".join(f".{name}" for name in _WRITERS)
        raise LifeloomError(f"cannot write the format {quote(extension)}; use one of {known}")
    return _WRITERS[extension]


def _writer_for(path: Path) -> Writer:
    return writer(Path(path.name.lower().removesuffix(".gz")).suffix[1:] or path.name)


def check_target(path: Path) -> None:
    """Raise the error that saving to this path would, as far as the path alone decides."""
    _writer_for(path)
    files.check_writable(path)


def save(path: Path, document: Document) -> None:
    files.write(path, _writer_for(path)(document))
