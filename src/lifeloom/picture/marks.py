"""What is drawn over a frame's cells, as shapes and text in pixels: for images and SVG alike."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lifeloom.picture.frame import BORN, DIES, STAYS, Frame, Layer, Rectangle
from lifeloom.picture.themes import CURSOR, rgb
from lifeloom.picture.view import Point

Colour = tuple[int, ...]  # red, green, blue, alpha

LEAST_GRID_PIXELS, LEAST_HEXAGON_PIXELS = 6, 5

_HEXAGON = [
    (math.sin(n * math.pi / 3) / math.sqrt(3), math.cos(n * math.pi / 3) / math.sqrt(3))
    for n in range(6)
]
_SQUARE = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
_BLUE, _GREEN, _RED = rgb(CURSOR), rgb("#22a559"), rgb("#cf3238")
_GRID_ALPHA, _HEXAGON_SHARE = 0.09, 0.92
_LETTERS = {BORN: "B", DIES: "D", STAYS: "S"}


class Shape(NamedTuple):
    points: list[Point]
    colour: Colour
    line_width: int = 0  # filled if 0


class Text(NamedTuple):
    middle: Point
    text: str
    size: int
    colour: Colour


def has_hexagons(frame: Frame) -> bool:
    return frame.view.is_hexagonal and frame.view.block_pixels >= LEAST_HEXAGON_PIXELS


def ink(is_on_dark: bool, alpha: int = 255) -> Colour:
    return (244, 247, 255, alpha) if is_on_dark else (16, 22, 40, alpha)


def grid_colour(frame: Frame) -> Colour:
    pairs = zip(frame.colour(0), ink(frame.is_dark), strict=False)
    return tuple(round(paper + _GRID_ALPHA * (line - paper)) for paper, line in pairs)


def pixel(frame: Frame, column: float, row: float) -> Point:
    (left, top), (lean, drop), size = frame.corner, frame.view.shear, frame.view.block_pixels
    return left + (column + row * lean) * size, top + row * drop * size


def _outline(frame: Frame, column: int, row: int, share: float = 1.0) -> list[Point]:
    (x, y), size = pixel(frame, column + 0.5, row + 0.5), frame.view.block_pixels * share
    corners = _HEXAGON if frame.view.is_hexagonal else _SQUARE
    return [(x + dx * size, y + dy * size) for dx, dy in corners]


def _face(frame: Frame, column: int, row: int) -> list[Point]:
    """What a cell covers, less the grid line along its top and left."""
    if frame.view.is_hexagonal:
        return _outline(frame, column, row, _HEXAGON_SHARE)
    inner = _outline(frame, column, row, 1 - 1 / frame.view.block_pixels)
    return [(x + 0.5, y + 0.5) for x, y in inner]


def _corners(frame: Frame, rectangle: Rectangle) -> list[Point]:
    left, top, width, height = rectangle
    return [pixel(frame, left + (x + 0.5) * width, top + (y + 0.5) * height) for x, y in _SQUARE]


def _entries(layer: Layer | None) -> dict[tuple[int, int], int]:
    if layer is None:
        return {}
    rows, columns = np.nonzero(layer.values)
    places = zip((columns + layer.column).tolist(), (rows + layer.row).tolist(), strict=True)
    return dict(zip(places, layer.values[rows, columns].tolist(), strict=True))


def hexagons(frame: Frame) -> Iterator[Shape]:
    for place, shade in _entries(frame.layers["cells"]).items():
        yield Shape(_face(frame, *place), (*frame.colour(shade), 255))


def grid_lines(frame: Frame) -> tuple[list[int], list[int]]:
    """The pixel columns and rows that part square cells, if those are large enough."""
    view, size = frame.view, frame.view.block_pixels
    if size < LEAST_GRID_PIXELS or view.is_hexagonal or view.is_coarse:
        return [], []
    left, top, width, height = frame.boxes.get("board", (-1e4, -1e4, 2e4, 2e4))
    (x, y), far = pixel(frame, left, top), pixel(frame, left + width, top + height)

    def lines(first: float, last: float, side: int) -> list[int]:
        steps = range(max(int(-first / size), 0), int((min(last, side) - first) / size + 1e-6) + 1)
        return [at for n in steps if 0 <= (at := round(first + n * size)) < side]

    return lines(x, far[0], view.width), lines(y, far[1], view.height)


def _explanations(frame: Frame) -> Iterator[Shape | Text]:
    counts, fates = (_entries(frame.layers.get(name)) for name in ("counts", "fates"))
    shades, size = _entries(frame.layers["cells"]) if counts else {}, frame.view.block_pixels
    fills = {BORN: (*_GREEN, 90), DIES: (*_RED, 255), STAYS: ink(frame.is_dark)}
    for column, row in sorted(counts.keys() | fates.keys()):
        is_on_dark = sum(frame.colour(shades.get((column, row), 0))) < 384
        words = [str(counts[column, row])] if (column, row) in counts else []
        if fate := fates.get((column, row)):
            yield Shape(_face(frame, column, row), fills[fate])
            is_on_dark = fate == DIES or frame.is_dark == (fate == BORN)
            words.append(_LETTERS[fate])
        text, alpha = "".join(words), 255 if fate or (column, row) in shades else 150
        middle = pixel(frame, column + 0.5, row + 0.5)
        yield Text(middle, text, round(size * 1.3 / (len(text) + 1.2)), ink(is_on_dark, alpha))


def decorations(frame: Frame) -> Iterator[Shape | Text]:
    if "counts" in frame.layers or "fates" in frame.layers:
        yield from _explanations(frame)
    for rectangle, text in frame.labels:
        left, top, width, height = rectangle
        yield Shape(
            _corners(frame, (left - 0.4, top - 0.4, width + 0.8, height + 0.8)),
            ink(frame.is_dark, 70),
            1,
        )
        x, y = pixel(frame, left + width / 2, top - 0.4)
        yield Text((x, y - (1 if frame.view.is_coarse else 9)), text, 12, ink(frame.is_dark, 220))
    if board := frame.boxes.get("board"):
        yield Shape(_corners(frame, board), ink(frame.is_dark, 90), 1)
    if selection := frame.boxes.get("selection"):
        yield Shape(_corners(frame, selection), (*_BLUE, 40))
        yield Shape(_corners(frame, selection), (*_BLUE, 255), 1)
    if cursor := frame.boxes.get("cursor"):
        points = _outline(frame, round(cursor[0]), round(cursor[1]))
        yield Shape(points, (*_BLUE, 140))
        yield Shape(points, (*_BLUE, 255), max(round(frame.view.block_pixels / 6), 2))
