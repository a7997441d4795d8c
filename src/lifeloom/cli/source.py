"""The SOURCE argument and the options that commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

import lifeloom

if TYPE_CHECKING:
    from lifeloom import Pattern

_SOURCE_HELP = "A file, a library name, an apgcode, soup:SEED:NUMBER, or - for standard input."

Source = Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE_HELP, show_default=False)]
OptionalSource = Annotated[
    str | None, typer.Argument(metavar="[SOURCE]", help=_SOURCE_HELP, show_default=False)
]

RuleOption = Annotated[
    str | None,
    typer.Option("--rule", "-r", metavar="RULE", help="Use this rule and not the pattern's."),
]
ThemeOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="trails, age, random, classic or states.")
]
ThreadsOption = Annotated[
    str | None, typer.Option(metavar="N", help="At most this many.  [default: every core]")
]


def open_source(source: str | None, rule: str | None = None) -> "Pattern":
    if source is None:
        return lifeloom.Pattern.from_cells([], rule or "B3/S23")
    if source != "-":
        return lifeloom.load(source, rule)
    from lifeloom.formats.files import read_limited, reporting

    with reporting("read standard input"), open(0, "rb", closefd=False) as stream:
        data = read_limited(stream)
    return lifeloom.parse(data, rule)
