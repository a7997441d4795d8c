"""The surface that cells live on, written after a rule's colon as in Golly: T64,64."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from lifeloom.box import Box
from lifeloom.errors import LifeloomError, quote

Cell = tuple[int, int]

_SPELLING = re.compile(
    r"(?P<kind>[PTKCS])(?P<width>\d{1,18})(?P<twist_x>\*)?(?P<shift_x>[+-]\d{1,18})?"
    r"(?:,(?P<height>\d{1,18})(?P<twist_y>\*)?(?P<shift_y>[+-]\d{1,18})?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Grid:
    """A side of 0 is unbounded. `shift_x` and `twist_x` act on x, across the top and bottom."""

    kind: str = "P"  # Plane, Torus, Klein bottle, Cross-surface or Sphere
    width: int = 0
    height: int = 0
    shift_x: int = 0
    shift_y: int = 0
    twist_x: bool = False
    twist_y: bool = False

    @cached_property
    def is_infinite_plane(self) -> bool:
        return not (self.width or self.height)

    @cached_property
    def is_plain(self) -> bool:
        """Whether opposite edges are joined straight across, if at all."""
        return self.kind in "PT" and not (self.shift_x or self.shift_y)

    @cached_property
    def box(self) -> Box | None:
        """All the grid's cells, if there are finitely many."""
        return self.frame(Box(0, 0, 0, 0)) if self.width and self.height else None

    def inside(self, region: Box) -> Box:
        """The part of a region that is on the grid."""
        return region.overlap(self.frame(region))

    def frame(self, region: Box) -> Box:
        """The grid's extent, with the region's in place of an unbounded axis."""
        x, width = (-(self.width // 2), self.width) if self.width else region[0::2]
        y, height = (-(self.height // 2), self.height) if self.height else region[1::2]
        return Box(x, y, width, height)

    def source(self, x: int, y: int) -> Cell | None:
        """The cell that a neighbour at (x, y) really is, or None beyond a dead edge."""
        w, h = self.width, self.height
        x, y = x + w // 2, y + h // 2
        across, down = x // w if w else 0, y // h if h else 0  # edges crossed, with direction
        if across or down:
            if self.kind == "P":
                return None
            if self.kind in "CS" and across and down:
                x, y = min(max(x, 0), w - 1), min(max(y, 0), h - 1)
            elif self.kind == "S":
                x, y = (y, min(max(x, 0), w - 1)) if across else (min(max(y, 0), h - 1), x)
            else:
                if down:
                    x = w - 1 - self.shift_x - x if self.twist_x else x + down * self.shift_x
                if across:
                    y = h - 1 - self.shift_y - y if self.twist_y else y + across * self.shift_y
                x, y = x % w if w else x, y % h if h else y
        return x - w // 2, y - h // 2

    def border(self, reach: int) -> Iterator[tuple[Cell, Cell | None]]:
        """Each cell within reach outside a finite grid, with its `source`."""
        assert self.box
        inner, outer = self.box, self.box.grown(reach)
        sides = [*range(outer.x, inner.x), *range(inner.right, outer.right)]
        for y in range(outer.y, outer.bottom):
            for x in sides if inner.y <= y < inner.bottom else range(outer.x, outer.right):
                yield (x, y), self.source(x, y)

    def __str__(self) -> str:
        def side(length: int, twist: bool, shift: int) -> str:
            return f"{length}{'*' * (twist and self.kind == 'K')}{f'{shift:+}' * bool(shift)}"

        if self.is_infinite_plane:
            return ""
        if self.kind == "S":
            return f":S{self.width}"
        width = side(self.width, self.twist_x, self.shift_x)
        return f":{self.kind}{width},{side(self.height, self.twist_y, self.shift_y)}"


def parse(text: str) -> Grid:
    match = _SPELLING.fullmatch(text.upper())
    if not match:
        if re.search(r"\d{19}", text):
            raise LifeloomError("a bounded grid's side is past the limit of 18 digits")
        raise LifeloomError(f"{quote(text)} is not a bounded grid such as T64,64 or P100,50")
    kind, width = match["kind"], int(match["width"])
    height = int(match["height"] or width)
    shift_x, shift_y = int(match["shift_x"] or 0), int(match["shift_y"] or 0)
    twist_x, twist_y = bool(match["twist_x"]), bool(match["twist_y"])
    if kind == "K" and not twist_x:
        twist_y = True
    faults = {
        "two shifts": shift_x and shift_y,
        "two twists": twist_x and twist_y,
        "a twist (*), which only a Klein bottle (K) takes": kind != "K" and (twist_x or twist_y),
        "a shift, which only T and K take": kind not in "TK" and (shift_x or shift_y),
        "a shift on the side without the twist": (twist_x and shift_y) or (twist_y and shift_x),
        "a shift and an unbounded side": (shift_x or shift_y) and not (width and height),
        "an unbounded side, which only P and T take": kind not in "PT" and not (width and height),
        "two sizes, but a sphere takes one": kind == "S" and width != height,
    }
    for fault, present in faults.items():
        if present:
            raise LifeloomError(f"the bounded grid {quote(text)} has {fault}")
    if not (width or height):
        return Grid()
    if kind == "K":
        shift_x, shift_y = int(shift_x and width % 2 == 0), int(shift_y and height % 2 == 0)
    elif shift_x or shift_y:  # reduced towards zero, as Golly spells them
        shift_x %= width if shift_x > 0 else -width
        shift_y %= height if shift_y > 0 else -height
    return Grid(
        kind, width, height, shift_x, shift_y, twist_x or kind == "C", twist_y or kind == "C"
    )
