"""A pattern, its rule and a view, as the fields that follow the # of a link.

`pattern` is a gzipped pattern file in URL-safe base64, or `name` is a library pattern. `rule` can
replace its rule. `x` and `y` are the cell in the middle, and `span` is log2 of the cells across the
screen's shorter side, so any screen shows as much. `theme`, `speed` and `run` are the player's.
"""

import base64
import gzip
import math
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

from lifeloom import library
from lifeloom.errors import LifeloomError, quote
from lifeloom.formats import files
from lifeloom.numerals import parse_integer, spell
from lifeloom.opening import opened, parse
from lifeloom.pattern import Pattern
from lifeloom.picture.view import FRACTION_BITS, View
from lifeloom.rules import Rule

LONGEST = 100_000  # characters

_MOST_RLE_CELLS = 20_000


def view_fields(view: View) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, fixed in ("x", view.x), ("y", view.y):
        cell, fraction = divmod(fixed, 1 << FRACTION_BITS)
        fields |= {name: spell(cell), f"d{name}": f"{fraction / (1 << FRACTION_BITS):.2f}"}
    return fields | {"span": f"{math.log2(min(view.width, view.height)) - view.zoom:.3f}"}


def _fraction(fields: Mapping[str, str], name: str) -> float:
    try:
        if abs(value := float(fields.get(name, "0"))) < 1e6:
            return value
    except ValueError:
        pass
    raise LifeloomError(f"the link's {name} is not a number: {quote(fields[name])}")


def read_view(fields: Mapping[str, str], view: View) -> View | None:
    if "span" not in fields:
        return None
    x, y = (
        (parse_integer(fields.get(name, "0"), f"the link's {name}") << FRACTION_BITS)
        + round(_fraction(fields, f"d{name}") * (1 << FRACTION_BITS))
        for name in "xy"
    )
    zoom = math.log2(min(view.width, view.height)) - _fraction(fields, "span")
    return replace(view.zoomed(zoom), x=x, y=y)


def write(pattern: Pattern, fields: Mapping[str, str]) -> str:
    box = pattern.bounds
    is_flat = pattern.population <= _MOST_RLE_CELLS and (not box or max(box[2:]) < 1 << 30)
    data = gzip.compress(pattern.to_text("rle" if is_flat else "mc").encode(), mtime=0)
    text = urlencode({**fields, "pattern": base64.urlsafe_b64encode(data).decode().rstrip("=")})
    if len(text) > LONGEST:
        raise LifeloomError("the pattern is too large for a link; save it as a file")
    return text


def read(text: str) -> tuple[Pattern, dict[str, str]]:
    if len(text) > LONGEST:
        raise LifeloomError(f"a link is limited to {LONGEST:,} characters")
    fields = dict(parse_qsl(text))
    rule = Rule(fields["rule"]) if "rule" in fields else None
    if "name" in fields:
        return opened(entry_named(fields["name"]).document(), rule), fields
    try:
        data = base64.urlsafe_b64decode(fields["pattern"] + "==")
        files.unpack(data)  # only a check: `parse` would unpack gzip within gzip, a bomb
    except (KeyError, ValueError):
        raise LifeloomError("the link holds no whole pattern; it may have been cut short") from None
    return parse(data, rule), fields


def entry_named(name: str) -> library.Entry:
    if entry := library.lookup(name):
        return entry
    raise LifeloomError(f"the library has no {quote(name)}.{library.suggestion(name)}")
