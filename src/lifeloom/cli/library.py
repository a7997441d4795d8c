"""lifeloom library"""

import dataclasses
import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

if TYPE_CHECKING:
    from lifeloom.library import Entry


def library(
    words: Annotated[
        list[str] | None, Argument(metavar="[WORDS]", help="Of a name or a description.")
    ] = None,
    kind: Annotated[
        str | None, Option(metavar="K", help="Such as spaceship, oscillator, gun or methuselah.")
    ] = None,
    period: Annotated[int | None, Option(metavar="N")] = None,
    speed: Annotated[
        str | None, Option(metavar="S", help="Such as c/2, or 'c/4 diagonal'.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="List every pattern, not just the featured.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Search the named patterns. Any name can be another command's SOURCE."""
    from lifeloom import library

    text = " ".join(words or [])
    found = library.search(text, kind=kind, period=period, speed=speed)
    is_overview = not (text or kind or period or speed or everything)
    shown = [entry for entry in found if entry.description] if is_overview else found
    if as_json:
        print(json.dumps([dataclasses.asdict(entry) for entry in shown]))
    elif not shown:
        print(f"No pattern matches.{library.suggestion(text)}", file=sys.stderr)
        raise typer.Exit(1)
    else:
        _print_table(shown)
        example = shown[0].name.strip("$")  # safe to paste into a shell
        count = (
            f"{len(shown)} of {len(library.entries())} patterns"
            + " (--all lists the rest)" * is_overview
        )
        print(f'\n{count}. Try: lifeloom identify "{example}"')


def _summary(entry: "Entry") -> str:
    if entry.generation is not None:
        what = f"{entry.kind} at generation {entry.generation:,}"
    else:
        what = {"grows": "seems to grow for ever", "undecided": "fate unknown"}.get(
            entry.kind, entry.kind
        )
        what += f", {entry.speed}" * bool(entry.speed) + f", period {entry.period}" * (
            entry.kind not in ("still life", "grows", "undecided")
        )
    return what if entry.rule == "B3/S23" else f"{what}, in {entry.rule[:32]}"


def _print_table(entries: list["Entry"]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", max_width=28)
    for entry in entries:
        description = Text(f"\n{entry.description}" * bool(entry.description), "italic")
        table.add_row(Text(entry.name), Text(_summary(entry)) + description)
    Console().print(table)
