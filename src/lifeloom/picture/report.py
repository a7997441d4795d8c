"""A census as a table, JSON, CSV, or a page with a picture of each object."""

import csv
import io
import json
import shlex
from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib import resources
from pathlib import Path

from lifeloom import formats
from lifeloom.errors import LifeloomError, quote
from lifeloom.picture import raster
from lifeloom.searching.ledger import Search
from lifeloom.searching.result import Find, Findings, soup_document

_SHOWN_SOUPS, _SHOWN_UNRESOLVED = 3, 20
_LONGEST_CODE, _LONGEST_NAME = 30, 26  # in the table, before a line is let run on
_PICTURE = 240, 160  # pixels, for sharp screens
_KINDS = {
    "xs": "Still lifes",
    "xp": "Oscillators",
    "xq": "Spaceships",
    "yl": "Linear growth",
    "ov": "Oversized",
}


def _numbers(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def _rarity(find: Find) -> str:
    return f"{find.frequency:.1%}" if find.frequency >= 0.01 else f"1 in {1 / find.frequency:,.0f}"


def _summary(census: Findings) -> str:
    return (
        f"{census.soups:,} {census.symmetry} soups of {census.rule}, seed {census.seed}: "
        f"{sum(census.counts.values()):,} objects of {len(census.counts):,} kinds"
    )


def _watching(census: Findings, number: int) -> str:
    rule = ["-r", str(census.rule)] * (str(census.rule) != "B3/S23")
    return shlex.join(["lifeloom", census.source(number), *rule])


def table(census: Findings) -> str:
    rows = [("count", "share", "apgcode", "name", "first soups")] + [
        (f"{f.total:,}", _rarity(f), f.apgcode, f.name or "", _numbers(f.soups[:_SHOWN_SOUPS]))
        for f in census.objects
    ]
    limits = 99, 99, _LONGEST_CODE, _LONGEST_NAME
    widths = [max(len(r[n]) for r in rows if len(r[n]) <= most) for n, most in enumerate(limits)]
    layout = "{:>%d}  {:>%d}  {:<%d}  {:<%d}  {}" % tuple(widths)  # noqa: UP031
    lines = [_summary(census), "", *(layout.format(*row) for row in rows), ""]
    if lives := census.longest_lived:
        lines.append("Longest lives: " + ", ".join(f"soup {n} ({life:,})" for n, life in lives[:5]))
    if count := len(census.unresolved):
        more = f" and {count - _SHOWN_UNRESOLVED:,} more, which --json lists" * (
            count > _SHOWN_UNRESOLVED
        )
        lines.append(f"Unresolved soups: {_numbers(census.unresolved[:_SHOWN_UNRESOLVED])}{more}")
    return "\n".join([*lines, f"To watch one: {_watching(census, lives[0][0] if lives else 0)}\n"])


def as_json(census: Findings) -> str:
    record = {
        "soups": census.soups,
        "seed": census.seed,
        "rule": str(census.rule),
        "symmetry": census.symmetry,
        "counts": census.counts,
        "names": {find.apgcode: find.name for find in census.objects if find.name},
        "samples": census.samples,
        "longest_lived": [{"soup": n, "generation": life} for n, life in census.longest_lived],
        "growth": census.growth,
        "unresolved": census.unresolved,
    }
    return json.dumps(record) + "\n"


def as_csv(census: Findings) -> str:
    """It holds none of the user's own text, so a spreadsheet finds no formula in it."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["apgcode", "name", "count", "frequency", "soups"])
    writer.writerows([*f[:3], f"{f.frequency:.6g}", _numbers(f.soups)] for f in census.objects)
    if census.unresolved:
        writer.writerow(["unresolved", "", len(census.unresolved), "", _numbers(census.unresolved)])
    return text.getvalue()


def _picture(census: Findings, code: str, number: int) -> str:
    """An object that has no spelling is shown by its soup."""
    document = soup_document(Search(census.seed, census.rule, census.symmetry), number)
    if code.startswith("x"):
        document = document._replace(cells=formats.parse(code.encode()).cells)
    return f'<img alt="" src="{raster.thumbnail(document, *_PICTURE)}">'


def _sections(census: Findings) -> Iterator[str]:
    for prefix, title in _KINDS.items():
        if finds := [find for find in census.objects if find.apgcode.startswith(prefix)]:
            yield f"<h2>{title} <small>{len(finds):,}</small></h2><ul>"
            for find in finds:
                yield (
                    f"<li>{_picture(census, find.apgcode, find.soups[0])}"
                    f"<b>{escape(find.name or '')}</b><code>{escape(find.apgcode)}</code>"
                    f"<p>{find.total:,} <small>{_rarity(find)}</small></p>"
                    f"<small>soups {_numbers(find.soups[:_SHOWN_SOUPS])}</small></li>"
                )
            yield "</ul>"
    if census.longest_lived:
        yield "<h2>Longest lives</h2><ul>"
        for number, life in census.longest_lived:
            facts = f"<b>soup {number}</b><p>{life:,} <small>generations</small></p>"
            yield f"<li>{_picture(census, '', number)}{facts}</li>"
        yield "</ul>"
    if census.unresolved:
        yield f"<h2>Unresolved soups</h2><p>{_numbers(census.unresolved)}</p>"


def as_html(census: Findings) -> str:
    style = (resources.files("lifeloom") / "static" / "report.css").read_text("utf-8")
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>Census of {escape(str(census.rule))}</title><style>{style}</style>",
        f"<h1>Soup census</h1><p>{escape(_summary(census))}.</p>",
        f"<p>To watch a soup: <code>{escape(_watching(census, 0))}</code></p>",
        *_sections(census),
        "</html>\n",
    ]
    return "\n".join(lines)


_WRITERS = {".html": as_html, ".csv": as_csv, ".json": as_json, ".txt": table}


def writer_for(path: Path) -> Callable[[Findings], str]:
    if path.suffix.lower() not in _WRITERS:
        raise LifeloomError(f"a report is one of {', '.join(_WRITERS)}, not {quote(path.name)}")
    return _WRITERS[path.suffix.lower()]
