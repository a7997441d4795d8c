"""Chooses what a picture or a film shows, and yields its frames."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lifeloom import analysis, engines, limits
from lifeloom.box import Box
from lifeloom.cells import algebra
from lifeloom.errors import LifeloomError
from lifeloom.formats import Document
from lifeloom.picture import outlook
from lifeloom.picture.frame import Frame
from lifeloom.picture.labels import Survey
from lifeloom.picture.options import Options, check_size
from lifeloom.picture.painter import Painter
from lifeloom.picture.themes import NEWBORN
from lifeloom.picture.view import FRACTION_BITS, LEGIBLE_PIXELS, View

_USUAL_STILL, _USUAL_FILM = (1200, 900), (720, 540)  # the largest that is made unasked
_USUAL_CELL, _ANNOTATED_CELL, _LEAST_ANNOTATED_CELL = 20, 32, 14
_LEAST_SIDE = 32
_USUAL_GENERATIONS, _USUAL_FRAMES = 200, 400
_SPACE_TIME_ROWS = 120
_MOST_IDENTIFIED_CELLS, _MOST_IDENTIFIED_LEAVES, _IDENTIFY_LIMIT = 20_000, 2000, 1000
_GUN_LEAD, _GUN_SURROUNDINGS = 160, 16  # generations; cells


def _history(start: Document, step: int, count: int) -> Iterator[Document]:
    yield start
    engine = engines.start("auto", start.rule, start.cells, start.generation, engines.Budget())
    for _ in range(count - 1):
        engine.advance(step)
        yield start._replace(cells=engine.snapshot(), generation=engine.generation)


def advanced(document: Document, generations: int) -> Document:
    return list(_history(document, generations, 2))[-1] if generations else document


def _around(boxes: list[Box | None]) -> Box:
    found = [box for box in boxes if box] or [Box(-4, -4, 8, 8)]
    right, bottom = max(box.right for box in found), max(box.bottom for box in found)
    return Box.between(min(box.x for box in found), min(box.y for box in found), right, bottom)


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
        generations = _SPACE_TIME_ROWS if is_elementary and box and box.height == 1 else 0
    lead = min(generations // step, 256 - NEWBORN) if options.colours.remembers else 0
    first = advanced(document, generations - lead * step)
    last = advanced(first, lead * step)
    view = _view(_around([first.cells.bounds, last.cells.bounds]), last, options, _USUAL_STILL)
    painter = Painter(options.colours)
    for earlier in _history(first, step, lead) if lead else ():
        painter.paint(*earlier[:3], view)
    return _painted(painter, last, view, options)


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
        cells, length, found = document.cells, options.generations, None
        is_small = 0 < cells.population <= _MOST_IDENTIFIED_CELLS
        if length is None and is_small and cells.leaf_count <= _MOST_IDENTIFIED_LEAVES:
            found = analysis.identify(*document[:3], _IDENTIFY_LIMIT)
        if not (found and found.kind in ("still life", "oscillator", "spaceship", "gun")):
            length = _USUAL_GENERATIONS * (options.step or 1) if length is None else length
            step = options.step or max(-(-length // _USUAL_FRAMES), 1)
            return cls(document, options, step, length // step + 1)
        period = found.period or 1
        divisors = (n for n in range(-(-period // _USUAL_FRAMES), period + 1) if period % n == 0)
        step = options.step or next(divisors)
        length = math.lcm(period, step)
        dx, dy = (move * (length // period) for move in found.displacement or (0, 0))
        film = cls(document, options, step, length // step, length, (dx, dy))
        if found.kind == "gun" and cells.bounds:
            film.box = cells.bounds.grown(_GUN_SURROUNDINGS)
            lead = max(_GUN_LEAD + 4 * max(film.box[2:]), found.generation or 0)
            film.start = advanced(document, -(-lead // period) * period)
        elif (dx or dy) and not document.rule.grid.is_infinite_plane:  # the camera cannot follow
            return cls.of(document, replace(options, generations=_USUAL_GENERATIONS * step))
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
