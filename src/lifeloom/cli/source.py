"""The SOURCE argument and the --rule option, which commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import lifeloom

if TYPE_CHECKING:
    from lifeloom import Pattern

Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="A file, a library name, an apgcode, or - for standard input.",
        show_default=False,
    ),
]


RuleOption = Annotated[
    str | None,
    typer.Option("--rule", "-r", metavar="RULE", help="Use this rule and not the pattern's."),
]


def open_source(source: str, rule: str | None = None) -> "Pattern":
    from lifeloom.formats.files import read_limited

    pattern = (
        lifeloom.parse(read_limited(sys.stdin.buffer)) if source == "-" else lifeloom.load(source)
    )
    if rule is None:
        return pattern
    return pattern.with_rule(
        lifeloom.Rule(rule, pattern.rule.transition.definition, Path(source).parent)
    )
