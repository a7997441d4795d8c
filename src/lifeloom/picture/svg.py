"""Frames -> SVG."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape

import numpy as np

from lifeloom.picture import marks
from lifeloom.picture.frame import Frame
from lifeloom.picture.marks import Colour, Shape, Text


def _paint(attribute: str, colour: Colour) -> str:
    alpha = colour[3] if len(colour) > 3 else 255
    opacity = f' {attribute}-opacity="{alpha / 255:.2f}"' * (alpha < 255)
    return f'{attribute}="#{bytes(colour[:3]).hex()}"{opacity}'


def _element(item: Shape | Text) -> str:
    if isinstance(item, Text):
        place = 'x="{:.1f}" y="{:.1f}"'.format(*item.middle)
        look = f'font-size="{item.size}" {_paint("fill", item.colour)}'
        return f'<text {place} dy=".35em" {look}>{escape(item.text)}</text>'
    points = " ".join(f"{x:.2f},{y:.2f}" for x, y in item.points)
    outline = f'fill="none" {_paint("stroke", item.colour)} stroke-width="{item.line_width}"'
    look = outline if item.line_width else _paint("fill", item.colour)
    return f'<polygon points="{points}" {look}/>'


def _squares(frame: Frame) -> Iterator[str]:
    """A path for each shade, with a rectangle for each run of blocks."""
    values, column, row = frame.layers["cells"]
    padded = np.pad(values, [(0, 0), (1, 1)])
    rows, edges = np.nonzero(padded[:, 1:] != padded[:, :-1])
    runs = defaultdict(list)
    shades, lengths = padded[rows, edges + 1].tolist(), np.diff(edges).tolist()
    for shade, x, y, length in zip(shades, edges.tolist(), rows.tolist(), lengths, strict=False):
        if shade:
            runs[shade].append(f"M{x} {y}h{length}v1h-{length}")
    size, (lean, drop) = frame.view.block_pixels, frame.view.shear
    matrix = size, 0, lean * size, drop * size, *marks.pixel(frame, column, row)
    numbers = " ".join(f"{number:.6g}" for number in matrix)
    yield f'<g transform="matrix({numbers})" shape-rendering="crispEdges">'
    for shade, parts in sorted(runs.items()):
        yield f'<path {_paint("fill", frame.colour(shade))} d="{"".join(parts)}"/>'
    yield "</g>"


def _grid(frame: Frame, has_grid: bool) -> Iterator[str]:
    columns, rows = marks.grid_lines(frame)
    if columns and rows:
        is_board = "board" in frame.boxes
        top, bottom = (rows[0], rows[-1]) if is_board else (0, frame.view.height)
        left, right = (columns[0], columns[-1]) if is_board else (0, frame.view.width)
        lines = [f"M{x}.5 {top}V{bottom}" for x in columns] + [
            f"M{left} {y}.5H{right}" for y in rows
        ]
        colour = marks.grid_colour(frame) if has_grid else frame.colour(0)
        yield f'<path {_paint("stroke", colour)} d="{"".join(lines)}"/>'


def write(frame: Frame, has_grid: bool, title: str) -> str:
    width, height = frame.view.width, frame.view.height
    size = f'width="{width}" height="{height}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" text-anchor="middle">',
        f"<title>{escape(''.join(filter(str.isprintable, title)))}</title>",
        f"<rect {size} {_paint('fill', frame.colour(0))}/>",
        *(map(_element, marks.hexagons(frame)) if marks.has_hexagons(frame) else _squares(frame)),
        *_grid(frame, has_grid),
        *map(_element, marks.decorations(frame)),
        "</svg>\n",
    ]
    return "\n".join(lines)
