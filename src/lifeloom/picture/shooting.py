"""Chooses what a picture or a film shows, and yields its frames."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lifeloom import analysis, engines, limits
from lifeloom.analysis import Identity
from lifeloom.box import Box
from lifeloom.cells import algebra
from lifeloom.errors import LifeloomError
from lifeloom.formats import Document
from lifeloom.picture import outlook
from lifeloom.picture.frame import Frame
from lifeloom.picture.labels import Survey
from lifeloom.picture.options import SPACE_TIME_ROWS, Options, check_size
from lifeloom.picture.painter import Painter
from lifeloom.picture.themes import NEWBORN
from lifeloom.picture.view import FRACTION_BITS, LEGIBLE_PIXELS, View

_USUAL_STILL, _USUAL_FILM = (1200, 900), (720, 540)  # the largest that is made unasked
_USUAL_CELL, _ANNOTATED_CELL, _LEAST_ANNOTATED_CELL = 20, 32, 14
_LEAST_SIDE = 32
_USUAL_GENERATIONS, _USUAL_FRAMES = 200, 400
_MOST_IDENTIFIED_CELLS, _MOST_IDENTIFIED_LEAVES, _IDENTIFY_LIMIT = 20_000, 2000, 4096
_GUN_LEAD, _GENERATIONS_A_CELL, _GUN_SURROUNDINGS = 160, 12, 16
_MOST_LAPS = 512


def _history(start: Document, step: int, count: int) -> Iterator[Document]:
    yield start
    engine = engines.start("auto", start.rule, start.cells, start.generation, engines.Budget())
    for _ in range(count - 1):
        engine.advance(step)
        yield start._replace(cells=engine.snapshot(), generation=engine.generation)


def advanced(document: Document, generations: int) -> Document:
    return list(_history(document, generations, 2))[-1] if generations else document


def _around(boxes: list[Box | None]) -> Box:
    return Box.around([box for box in boxes if box] or [Box(-4, -4, 8, 8)])


def _view(box: Box, document: Document, options: Options, usual: tuple[int, int]) -> View:
    """A whole number of pixels to a block. With no size given, the picture hugs the box."""
    grid, is_hexagonal = document.rule.grid, document.rule.transition.is_hexagonal
    if grid.box and grid.box.area <= 64 * max(box.area, 256):
        box = grid.box.grown(is_hexagonal)
    else:
        box = box.grown(max(max(box.width, box.height) // 40, 1 + bool(options.overlays)))
    view = View(*(options.size or options.largest or usual), is_hexagonal=is_hexagonal).fitted(box)
    if cell := options.cell_size:
        view = view.zoomed(math.log2(cell))
    elif options.size:
        view = view.sharpened(1 << 10) if view.block_pixels >= 2 else view
    else:
        view = view.sharpened(_ANNOTATED_CELL if options.overlays else _USUAL_CELL)
        if set(options.overlays) - {"labels"} and view.block_pixels < _LEAST_ANNOTATED_CELL:
            view = view.zoomed(math.log2(_LEAST_ANNOTATED_CELL))
    if not options.size:
        spans = box.width + box.height // 2 * is_hexagonal, box.height
        blocks = (min((span - 1 >> view.block_level) + 1, 1 << 30) for span in spans)
        width, height = (
            max(round(count * view.block_pixels * squeeze), _LEAST_SIDE)
            for count, squeeze in zip(blocks, (1, view.shear[1]), strict=True)
        )
        check_size(width, height)
        view = replace(view, width=width, height=height)
    return view


def _painted(painter: Painter, document: Document, view: View, options: Options) -> Frame:
    frame = painter.paint(*document[:3], view)
    outlook.add_overlays(frame, *document[:3], set(options.overlays))
    if {"counts", "fates"}.intersection(options.overlays) - frame.layers.keys():
        raise LifeloomError(
            f"counts and fates need cells of {LEGIBLE_PIXELS} pixels or more, and a range "
            f"of at most {outlook.MOST_REACH}"
        )
    if "labels" in options.overlays:
        Survey.of(document, view.window).label(frame)
    return frame


def still(document: Document, options: Options) -> Frame:
    """A theme that remembers is first shown the generations that lead up to it."""
    generations, step = options.generations, options.step or 1
    if generations is None:
        box, is_elementary = document.cells.bounds, document.rule.transition.is_elementary
        generations = SPACE_TIME_ROWS if is_elementary and box and box.height == 1 else 0
    lead = min(generations // step, 256 - NEWBORN) if options.colours.remembers else 0
    first = advanced(document, generations - lead * step)
    last = advanced(first, lead * step)
    trail = advanced(first, max(lead - NEWBORN, 0) * step) if options.theme == "trails" else last
    view = _view(_around([trail.cells.bounds, last.cells.bounds]), last, options, _USUAL_STILL)
    painter = Painter(options.colours)
    for earlier in _history(first, step, lead) if lead else ():
        painter.paint(*earlier[:3], view)
    return _painted(painter, last, view, options)


def _step_for(length: int, is_loop: bool) -> int:
    """That keeps a film to the usual number of frames, or for a loop as near as divides it."""
    step = max(-(-length // _USUAL_FRAMES), 1)
    return (
        next((n for n in range(step, 0, -1)[:_USUAL_FRAMES] if length % n == 0), step)
        if is_loop
        else step
    )


def _recurrence(document: Document) -> tuple[int | None, tuple[int, int], Identity | None]:
    """A small pattern's period, if it has one, and how far a camera follows it in that time."""
    cells, grid = document.cells, document.rule.grid
    if not (
        0 < cells.population <= _MOST_IDENTIFIED_CELLS
        and cells.leaf_count <= _MOST_IDENTIFIED_LEAVES
    ):
        return None, (0, 0), None
    found = analysis.identify(*document[:3], _IDENTIFY_LIMIT)
    if found.kind not in ("still life", "oscillator", "spaceship", "gun") or not found.period:
        return None, (0, 0), None
    dx, dy = found.displacement or (0, 0)
    if grid.is_infinite_plane or not (dx or dy):
        return found.period, (dx, dy), found
    if not (grid.box and grid.is_plain):
        return None, (0, 0), None
    laps = math.lcm(
        grid.width // math.gcd(grid.width, dx), grid.height // math.gcd(grid.height, dy)
    )
    return (found.period * laps if laps <= _MOST_LAPS else None), (0, 0), found  # round the torus


@dataclass
class Film:
    """An oscillator, a spaceship or a gun is filmed for whole periods, so that its film loops."""

    start: Document
    options: Options
    step: int
    count: int  # of frames
    period: int | None = None  # in generations, of the film
    travel: tuple[int, int] = (0, 0)  # of the camera, in that time
    box: Box | None = None

    @classmethod
    def of(cls, document: Document, options: Options) -> "Film":
        length, (period, travel, found) = options.generations, _recurrence(document)
        step = options.step or _step_for(length or period or _USUAL_GENERATIONS, bool(period))
        if not period or (length is not None and (not length or length % math.lcm(period, step))):
            length = _USUAL_GENERATIONS * step if length is None else length
            step = options.step or _step_for(length, False)
            return cls(document, options, step, length // step + 1)
        length = length or math.lcm(period, step)
        dx, dy = (move * (length // period) for move in travel)
        film = cls(document, options, step, length // step, length, (dx, dy))
        if found and found.kind == "gun" and (box := document.cells.bounds):
            film.box = box.grown(_GUN_SURROUNDINGS)
            # Long enough for the slowest usual ships to fill all that will be seen.
            window = _view(film.box, document, options, _USUAL_FILM).window
            lead = _GUN_LEAD + _GENERATIONS_A_CELL * max(window[2:])
            film.start = advanced(document, -(-lead // period) * period)
        return film

    @property
    def fps(self) -> int:
        """Short loops go slowly enough to follow."""
        return self.options.fps or (min(max(self.count, 3), 20) if self.period else 20)

    def _shift(self, index: int, bits: int) -> tuple[int, int]:
        dx, dy = self.travel
        return (dx * index << bits) // self.count, (dy * index << bits) // self.count

    def view(self) -> View:
        if self.count > limits.FILM_FRAMES:
            raise LifeloomError(f"a film is limited to {limits.FILM_FRAMES:,} frames; use a step")
        boxes = []
        for index, each in enumerate(_history(self.start, self.step, self.count)):
            box, (dx, dy) = each.cells.bounds, self._shift(index, 0)
            if box and self.box:
                box = algebra.clip(each.cells, self.box).bounds
            boxes.append(box and box.moved(-dx, -dy))
        box = _around(boxes)
        box = box.grown(2) if any(self.travel) else box
        return _view(box, self.start, self.options, _USUAL_FILM)

    def frames(self, view: View) -> Iterator[Frame]:
        painter = Painter(self.options.colours, self.period)
        # A loop is run through beforehand, so that its first frame has the trails of its last.
        loops = -(-NEWBORN // self.count) if self.period and painter.theme.remembers else 0
        for index, each in enumerate(_history(self.start, self.step, (loops + 1) * self.count)):
            dx, dy = self._shift(index, FRACTION_BITS)
            moved = replace(view, x=view.x + dx, y=view.y + dy)
            if index < loops * self.count:
                painter.paint(*each[:3], moved)
            else:
                yield _painted(painter, each, moved, self.options)
