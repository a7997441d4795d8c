"""A census's file: JSON that says what is searched, and holds the ledger of soups 0 to `soups` - 1.

It is replaced whole, so whenever a run ends it is a true account of some number of soups.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import files
from lifeloom.searching.ledger import Ledger, Search

FORMAT, VERSION = "lifeloom census", 1


def _heading(search: Search) -> dict[str, str]:
    return {
        "seed": search.seed,
        "rule": str(search.rule),
        "symmetry": search.symmetry,
        "definition": search.rule.transition.definition,
    }


def save(path: Path, search: Search, ledger: Ledger) -> None:
    record = {"format": FORMAT, "version": VERSION, **_heading(search), **vars(ledger)}
    files.write(path, [json.dumps(record, sort_keys=True).encode(), b"\n"])


def read(path: Path) -> dict[str, Any] | None:
    """None if there is nothing there yet."""
    with files.reporting(f"read {path}"):
        if not (path.exists() and path.stat().st_size):
            return None
        with path.open("rb") as file:
            data = files.unpack(files.read_limited(file))
    try:
        record = json.loads(data)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise LifeloomError(f"{path} is not a census file, and has been left as it is")
    if record.get("version") != VERSION:
        raise LifeloomError(f"{path} is from a newer Lifeloom, and has been left as it is")
    return record


def resumed(path: Path, record: dict[str, Any], search: Search) -> Ledger:
    for name, ours in _heading(search).items():
        if record.get(name) != ours:
            raise LifeloomError(
                f"{path} is a census with the {name} {quote(record.get(name))}, not {quote(ours)}; "
                "choose another file"
            )
    try:
        return Ledger(
            int(record["soups"]),
            Counter({code: int(count) for code, count in record["counts"].items()}),
            {code: list(map(int, record["samples"][code])) for code in record["counts"]},
            [(int(life), int(soup)) for life, soup in record["contenders"]],
            {code: str(words) for code, words in record["growth"].items()},
            list(map(int, record["unresolved"])),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise LifeloomError(f"{path} is damaged, and has been left as it is") from None
