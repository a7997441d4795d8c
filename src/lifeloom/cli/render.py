"""lifeloom render"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import lifeloom
from lifeloom import limits
from lifeloom.cli.source import RuleOption, Source, ThemeOption, open_source
from lifeloom.errors import LifeloomError, quote
from lifeloom.numerals import parse_integer

if TYPE_CHECKING:
    from lifeloom import Pattern

_ELEMENTARY = re.compile(r"(?:w|rule ?)(\d{1,3})", re.IGNORECASE | re.ASCII)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:[x,]\s*(\d{1,9})\s*)?", text.lower())):
        raise LifeloomError(f"a size is such as 800x600, not {quote(text)}")
    return int(match[1]), int(match[2] or match[1])


def _space_time(number: int, generations: int | None) -> "Pattern":
    from lifeloom.picture.options import SPACE_TIME_ROWS

    count = SPACE_TIME_ROWS if generations is None else generations
    if count > limits.PICTURE_SIDE:
        raise LifeloomError(f"a space-time picture is limited to {limits.PICTURE_SIDE:,} rows")
    rows = lifeloom.elementary(number, [0] * count + [1] + [0] * count, count)
    return lifeloom.Pattern.from_numpy(rows).with_notes(name=f"Rule {number}")


def render(
    source: Source,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help=".png, .svg, .gif, .mp4 or .html.")
    ],
    generations: Annotated[
        str | None,
        Option("--generations", "-g", metavar="N", help="How far a film runs, or on a picture is."),
    ] = None,
    step: Annotated[str | None, Option(metavar="N", help="Generations to a frame.")] = None,
    rule: RuleOption = None,
    size: Annotated[str | None, Option(metavar="WxH", help="In pixels.")] = None,
    cell_size: Annotated[int | None, Option(metavar="N", help="Pixels to a cell.")] = None,
    theme: ThemeOption = None,
    light: Annotated[bool, Option("--light", help="Dark cells on a light ground.")] = False,
    grid: Annotated[bool, Option(help="Lines between large cells.")] = True,
    overlay: Annotated[
        list[str] | None, Option(metavar="NAME", help="counts, fates or labels; may be repeated.")
    ] = None,
    fps: Annotated[int | None, Option(metavar="N", help="Frames a second.")] = None,
) -> None:
    """Make a picture, a film, or an applet that plays the pattern in any browser.

    SOURCE may also be an elementary rule from W0 to W255, for its space-time picture.
    """
    count = None if generations is None else parse_integer(generations, "the generations", 0)
    elementary = None if rule or os.path.lexists(source) else _ELEMENTARY.fullmatch(source)
    if elementary and output.suffix.lower() in (".png", ".svg"):
        if overlay:
            raise LifeloomError("a space-time picture has no overlays")
        pattern, count = _space_time(int(elementary[1]), count), 0
    elif elementary:
        if int(elementary[1]) % 2:
            raise LifeloomError("an odd rule fills empty space, so it makes only .png and .svg")
        pattern = lifeloom.Pattern.from_cells([(0, 0)], f"W{elementary[1]}")
    else:
        pattern = open_source(source, rule)
    pattern.render(
        output,
        generations=count,
        step=None if step is None else parse_integer(step, "the step", 1),
        size=None if size is None else _size(size),
        cell_size=cell_size,
        theme=theme or "states",
        light=light,
        grid=grid,
        overlays=overlay or (),
        fps=fps,
    )
