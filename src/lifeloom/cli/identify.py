"""lifeloom identify"""

import dataclasses
import json
import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lifeloom.cli.source import RuleOption, Source, open_source
from lifeloom.numerals import parse_integer

if TYPE_CHECKING:
    from lifeloom import Identity


def identify(
    source: Source,
    rule: RuleOption = None,
    limit: Annotated[
        str, Option(metavar="N", help="How many generations to look ahead.")
    ] = "100000",
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Say what a pattern is, or what becomes of it."""
    generations = parse_integer(limit, "the limit", 1)
    found = open_source(source, rule).identify(generations)
    if as_json:
        print(json.dumps(dataclasses.asdict(found)))
        return
    print(textwrap.fill(str(found), 80, break_on_hyphens=False, break_long_words=False))
    if details := _details(found):
        print()
        print("\n".join(f"{name:<12}{value}" for name, value in details.items()))


def _details(found: "Identity") -> dict[str, str]:
    details = {}
    if found.population_range and found.kind != "empty":
        low, high = found.population_range
        details["cells"] = f"{low:,} to {high:,}" if low < high else f"{low:,}"
        if found.heat:
            details["period"] = f"{found.period:,}"
            if found.mod:
                details["mod"] = f"{found.mod:,} (generations until it returns, perhaps turned)"
            details["heat"] = f"{found.heat:.4g} (cells that change in a generation, on average)"
        if found.rotor:
            rotor, stator = f"{found.rotor:,} cells change", f"{found.stator:,} never do"
            details["volatility"] = f"{found.volatility:.2g} (rotor: {rotor}; stator: {stator})"
        if found.apgcode:
            details["apgcode"] = found.apgcode
    elif found.proven and found.rate:
        details["growth"] = f"{found.rate:.4g} cells a generation"
    return details
