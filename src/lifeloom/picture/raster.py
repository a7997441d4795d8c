"""Frames -> Pillow images."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lifeloom.box import Box
from lifeloom.formats import Document
from lifeloom.picture import marks
from lifeloom.picture.frame import Frame, Layer
from lifeloom.picture.marks import Shape, Text
from lifeloom.picture.painter import Painter
from lifeloom.picture.themes import CURSOR, Theme, rgb
from lifeloom.picture.view import View

_LEAST_CRISP_PIXELS = 3  # smaller cells of uneven widths would shimmer, so they are blended
_GRID_ALPHA = 0.11
_OVERSAMPLING = 2  # for hexagons, which Pillow draws with hard edges
_LARGEST_THUMBNAIL_CELL = 16


@functools.lru_cache(32)
def font(size: int) -> Any:
    return ImageFont.load_default(max(size, 1))


def _spread(
    frame: Frame, layer: Layer, image: Image.Image, fill: Any, is_crisp: bool
) -> Image.Image:
    """Stretch an image of a layer's blocks to where they are on the screen."""
    view = frame.view
    (left, top), (lean, drop) = marks.pixel(frame, layer.column, layer.row), view.shear
    across, down = 1 / view.block_pixels, 1 / (view.block_pixels * drop)
    to_blocks = across, -lean * down, lean * down * top - left * across, 0, down, -top * down
    sampling = Image.Resampling.NEAREST if is_crisp else Image.Resampling.BILINEAR
    return image.transform(
        (view.width, view.height), Image.Transform.AFFINE, to_blocks, sampling, fillcolor=fill
    )


def _padded(layer: Layer) -> Layer:
    return Layer(np.pad(layer.values, 1), layer.column - 1, layer.row - 1)


def _mark(image: Image.Image, items: Iterable[Shape | Text], scale: int = 1) -> None:
    pen = ImageDraw.Draw(image, "RGBA")
    for item in items:
        if isinstance(item, Text):
            pen.text(item.middle, item.text, item.colour, font(item.size), "mm")
            continue
        points = [(x * scale, y * scale) for x, y in item.points]
        if item.line_width:
            pen.line([*points, *points[:2]], item.colour, item.line_width, "curve")
        else:
            pen.polygon(points, item.colour)


def _cells(frame: Frame) -> Image.Image:
    view, layer = frame.view, _padded(frame.layers["cells"])
    if marks.has_hexagons(frame):
        size = view.width * _OVERSAMPLING, view.height * _OVERSAMPLING
        image = Image.new("RGB", size, frame.colour(0))
        _mark(image, marks.hexagons(frame), _OVERSAMPLING)
        return image.reduce(_OVERSAMPLING)
    blocks = Image.fromarray(layer.values)
    blocks.putpalette(frame.palette)
    pixels = view.block_pixels
    if pixels >= _LEAST_CRISP_PIXELS or math.isclose(pixels, round(pixels)):
        return _spread(frame, layer, blocks, 0, True)
    return _spread(frame, layer, blocks.convert("RGB"), frame.colour(0), False)


def _grid(image: Image.Image, frame: Frame, colour: Any) -> None:
    columns, rows = marks.grid_lines(frame)
    board = frame.boxes.get("board", (-1e4, -1e4, 2e4, 2e4))
    left, top = (max(round(at), 0) for at in marks.pixel(frame, *board[:2]))
    far = marks.pixel(frame, board[0] + board[2], board[1] + board[3])
    right, bottom = min(round(far[0]), image.width), min(round(far[1]), image.height)
    for x in columns if top < bottom else []:
        image.paste(colour, (x, top, x + 1, bottom))
    for y in rows if left < right else []:
        image.paste(colour, (left, y, right, y + 1))


def grid_colour(frame: Frame) -> tuple[int, ...]:
    pairs = zip(frame.colour(0), marks.ink(frame.is_dark), strict=False)
    return tuple(round(paper + _GRID_ALPHA * (ink - paper)) for paper, ink in pairs)


def draw(frame: Frame, has_grid: bool = True) -> Image.Image:
    """In mode P if the frame's own palette is enough, and else RGB.

    Without a grid, large cells are still parted, by lines in the colour of empty space.
    """
    image, decorations = _cells(frame), list(marks.decorations(frame))
    if has_grid or decorations or "held" in frame.layers:
        image = image.convert("RGB")
    paper = 0 if image.mode == "P" else frame.colour(0)
    _grid(image, frame, grid_colour(frame) if has_grid else paper)
    if "held" in frame.layers:
        held = _padded(frame.layers["held"])
        cover = Image.fromarray(held.values * np.uint8(200))
        image.paste(rgb(CURSOR), mask=_spread(frame, held, cover, 0, True))
    if decorations:
        _mark(image, decorations)
    return image


def mask(document: Document, width: int, height: int) -> Image.Image:
    """A small picture that is opaque where there are cells."""
    view = View(width, height, is_hexagonal=document.rule.transition.is_hexagonal)
    view = view.fitted(document.cells.bounds or Box(0, 0, 1, 1), 0.9)
    view = view.sharpened(_LARGEST_THUMBNAIL_CELL)
    frame = Painter(Theme("classic")).paint(*document[:3], view)
    frame.boxes.clear()
    alpha = draw(frame, False).convert("L")
    return Image.merge("LA", [Image.new("L", alpha.size), alpha])
