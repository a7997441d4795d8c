"""Frames -> pixels."""

import base64
import functools
import io
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lifeloom.box import Box
from lifeloom.formats import Document
from lifeloom.native.jit import Array, compiled
from lifeloom.picture import marks
from lifeloom.picture.frame import Frame, Layer
from lifeloom.picture.marks import Shape, Text
from lifeloom.picture.painter import Painter
from lifeloom.picture.themes import CURSOR, Theme, rgb
from lifeloom.picture.view import View

_LEAST_CRISP_PIXELS = 3  # smaller cells of uneven widths would shimmer, so they are blended
_OVERSAMPLING = 2  # for hexagons, which Pillow draws with hard edges
_LARGEST_THUMBNAIL_CELL = 16
_BEYOND, _LINE = -1, -2  # in place of a block's number, for a row or column of pixels
_LINE_SHADE = 256


@functools.lru_cache(32)
def _font(size: int) -> Any:
    return ImageFont.load_default(max(size, 1))


@functools.lru_cache(512)
def lettering(text: str, size: int, alpha: int = 255) -> Image.Image:
    """A mask of a line of text. Lines of one size are equally tall."""
    height = round(size * 1.4)
    image = Image.new("L", (math.ceil(_font(size).getlength(text)) + 1, height))
    ImageDraw.Draw(image).text((0, height / 2), text, alpha, _font(size), "lm")
    return image


@compiled
def _fill(pixels: Array, shades: Array, colours: Array, columns: Array, rows: Array) -> None:
    for y in range(rows.size):
        line, row = pixels[y], rows[y]
        if y and row == rows[y - 1]:
            above = pixels[y - 1]
            for x in range(columns.size):
                line[x] = above[x]
            continue
        for x in range(columns.size):
            column = columns[x]
            if row == _BEYOND or column == _BEYOND:
                line[x] = colours[0]
            else:
                is_line = row == _LINE or column == _LINE
                line[x] = colours[_LINE_SHADE if is_line else shades[row, column]]


def is_plain(frame: Frame) -> bool:
    """Whether `fill` can draw the frame's cells."""
    pixels = frame.view.block_pixels
    is_crisp = pixels >= _LEAST_CRISP_PIXELS or math.isclose(pixels, round(pixels))
    return is_crisp and not frame.view.is_hexagonal


def colours_of(frame: Frame, has_grid: bool) -> Array:
    """(257, 3): the shades, and the lines that part large cells even where no grid is wanted."""
    line = marks.grid_colour(frame) if has_grid else frame.colour(0)
    return np.frombuffer(frame.palette + bytes(line), np.uint8).reshape(-1, 3)


def fill(pixels: Array, frame: Frame, colours: Array) -> None:
    """Draw square cells into rows of uint32, given `colours_of` in their format."""
    view, (values, *first) = frame.view, frame.layers["cells"]
    # The layer is widened to the screen, so that lines cross its empty margins too.
    shape = view.window.height + 2 >> view.block_level, view.window.width + 2 >> view.block_level
    shades = np.zeros(np.maximum(np.add(shape, 4), np.add(values.shape, first[::-1])), np.uint8)
    shades[first[1] :, first[0] :][: len(values), : values.shape[1]] = values
    maps = []
    for axis, lines in enumerate(marks.grid_lines(frame)):
        centres = np.arange((view.width, view.height)[axis]) + 0.5
        blocks = np.floor((centres - frame.corner[axis]) / view.block_pixels).astype(np.int64)
        start, length = frame.boxes.get("board", (0, 0, math.inf, math.inf))[axis::2]
        end = min(start + length, shades.shape[1 - axis])
        blocks[(blocks < max(math.floor(start), 0)) | (blocks >= end)] = _BEYOND
        blocks[lines] = _LINE
        maps.append(blocks)
    _fill(pixels, shades, colours, *maps)


def _stretched(frame: Frame, layer: Layer, palette: bytes | None) -> Image.Image:
    """A layer's blocks blended to where they are on the screen: in RGB, or with no palette, L."""
    view, image = frame.view, Image.fromarray(np.pad(layer.values, 1))
    if palette:
        image.putpalette(palette)
        image = image.convert("RGB")
    (left, top), (lean, drop) = marks.pixel(frame, layer.column - 1, layer.row - 1), view.shear
    across, down = 1 / view.block_pixels, 1 / (view.block_pixels * drop)
    to_blocks = across, -lean * down, lean * down * top - left * across, 0, down, -top * down
    is_crisp = view.block_pixels >= _LEAST_CRISP_PIXELS
    return image.transform(
        (view.width, view.height),
        Image.Transform.AFFINE,
        to_blocks,
        Image.Resampling.NEAREST if is_crisp else Image.Resampling.BILINEAR,
        fillcolor=frame.colour(0) if palette else 0,
    )


def _mark(image: Image.Image, items: Iterable[Shape | Text], scale: int = 1) -> None:
    pen = ImageDraw.Draw(image, "RGBA")
    for item in items:
        if isinstance(item, Text):
            letters, (x, y) = lettering(item.text, item.size, item.colour[3]), item.middle
            corner = round(x - letters.width / 2), round(y - letters.height / 2)
            image.paste(item.colour[:3], corner, letters)
            continue
        points = [(x * scale, y * scale) for x, y in item.points]
        if item.line_width:
            pen.line([*points, *points[:2]], item.colour, item.line_width, "curve")
        elif len(points) == 4 and points[0][0] == points[3][0]:  # Pillow would add a row and column
            (left, top), (right, bottom) = (map(round, point) for point in points[::2])
            if left < right and top < bottom:
                pen.rectangle((left, top, right - 1, bottom - 1), item.colour)
        else:
            pen.polygon(points, item.colour)


def cells_image(frame: Frame, has_grid: bool) -> Image.Image:
    size = frame.view.width, frame.view.height
    if is_plain(frame):
        pixels = np.empty(size[::-1], np.uint32)
        fill(
            pixels,
            frame,
            np.pad(colours_of(frame, has_grid), [(0, 0), (0, 1)]).view(np.uint32)[:, 0].copy(),
        )
        return Image.frombytes("RGB", size, pixels.data, "raw", "RGBX")
    if marks.has_hexagons(frame):
        image = Image.new(
            "RGB", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING), frame.colour(0)
        )
        _mark(image, marks.hexagons(frame), _OVERSAMPLING)
        return image.reduce(_OVERSAMPLING)
    return _stretched(frame, frame.layers["cells"], frame.palette)


def draw(frame: Frame, has_grid: bool = True) -> Image.Image:
    image = cells_image(frame, has_grid)
    if held := frame.layers.get("held"):
        cover = held._replace(values=held.values * np.uint8(200))
        image.paste(rgb(CURSOR), mask=_stretched(frame, cover, None))
    _mark(image, marks.decorations(frame))
    return image


def thumbnail(document: Document, width: int, height: int) -> str:
    """The data URL of a small mask, opaque where there are cells, for a page to colour."""
    view = View(width, height, is_hexagonal=document.rule.transition.is_hexagonal)
    view = view.fitted(document.cells.bounds or Box(0, 0, 1, 1), 0.9)
    frame = Painter(Theme("classic")).paint(*document[:3], view.sharpened(_LARGEST_THUMBNAIL_CELL))
    alpha = cells_image(frame, False).convert("L")
    Image.merge("LA", [Image.new("L", alpha.size), alpha]).save(file := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
