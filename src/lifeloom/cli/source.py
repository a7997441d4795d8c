"""The SOURCE argument, which every command shares."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import lifeloom

if TYPE_CHECKING:
    from lifeloom import Pattern

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A pattern file, an apgcode, or - for standard input.",
        show_default=False,
    ),
]


def open_source(source: str) -> "Pattern":
    if source != "-":
        return lifeloom.load(source)
    from lifeloom.formats.files import read_limited

    return lifeloom.parse(read_limited(sys.stdin.buffer))
