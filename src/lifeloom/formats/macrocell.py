"""Golly's macrocell files: a quadtree, a node to a line, children first.

The root's south-east quadrant starts at (0, 1). Levels below 5 exist only in the file; here they
are merged into 32x32 leaves, and cut from them.
"""

import re
from collections.abc import Iterator

import numpy as np

from lifeloom.cells import Cells, Mosaic, Tree, algebra, leaves
from lifeloom.cells.forest import Forest
from lifeloom.cells.leaves import LEVEL as LEAF_LEVEL
from lifeloom.cells.pairs import distinct
from lifeloom.cells.tree import LEAST_LEVEL
from lifeloom.formats import macrocell_lines
from lifeloom.formats.document import Document, Notes, Source, definition_lines, encode, on_grid
from lifeloom.formats.macrocell_lines import PICTURE_LEVEL
from lifeloom.native.jit import Array
from lifeloom.numerals import parse_integer, spell
from lifeloom.work import chunks

_LINES_A_CHUNK = 1 << 16
_DEFINITION_TAG = "#@"  # before each line of a .rule file that travels with the pattern


def recognises(source: Source, start: int) -> bool:
    return source.data.startswith(b"[M2]", start)


def _corner(level: int) -> tuple[int, int]:
    return -(1 << level - 1), 1 - (1 << level - 1)


def _merge(quadrants: Array) -> Array:
    """(count, 4, planes, side) rows -> (count, planes, 2 * side) rows."""
    side = quadrants.shape[-1]
    return np.concatenate(
        [quadrants[:, west] | quadrants[:, west + 1] << side for west in (0, 2)], 2
    )


def _build(nodes: Array, has_pictures: bool, planes: int) -> Cells:
    top = int(nodes[-1, 0])
    if top == 0:
        return Mosaic.empty(planes)
    order = np.argsort(nodes[:, 0].astype(np.uint16), kind="stable")
    starts = np.searchsorted(nodes[:, 0].take(order), np.arange(top + 2))
    ids = np.zeros(len(nodes), np.uint32)  # by line: an index into `rows`, and later a forest's id
    forest = Forest(planes)
    # Level 0: a cell in each state.
    rows = (np.arange(1 << planes)[:, None, None] >> np.arange(planes)[:, None] & 1).astype(
        np.uint32
    )
    for level in range(PICTURE_LEVEL if has_pictures else 1, top + 1):
        lines = order[starts[level] : starts[level + 1]]
        children = nodes.take(lines, axis=0)[:, 1:]
        if level > LEAF_LEVEL:
            ids[lines] = forest.add_nodes(ids[children])
            continue
        below, rows = rows, np.zeros((len(lines) + 1, planes, 1 << level), np.uint32)
        if has_pictures and level == PICTURE_LEVEL:
            rows[1:, 0] = children.view(np.uint8)[:, :8]
        else:
            rows[1:] = _merge(below.take(ids.take(children) if level > 1 else children, axis=0))
        ids[lines] = forest.add_leaves(rows[1:]) if level == LEAF_LEVEL else np.arange(1, len(rows))
    if top > LEAF_LEVEL:
        return Tree.planted(forest, ids[-1], top, *_corner(top))
    leaf = np.pad(rows[-1:], [(0, 0), (0, 0), (0, leaves.SIDE - (1 << top))])
    return (
        Mosaic(*_corner(top), np.zeros((1, 2), np.int64), leaf)
        if leaf.any()
        else Mosaic.empty(planes)
    )


def read(source: Source) -> Document:
    notes, spelling, definition, generation = Notes(), (0, ""), [], 0
    _, header_end = source.line(source.skip_blanks(0))
    for start, text, _ in source.lines(header_end, b"#"):
        if re.match(r"#R(?![a-z])", text):
            spelling = start, text[2:].strip()
        elif re.match(r"#G(?![a-z])", text):
            with source.at(start):
                generation = parse_integer(text[2:], "the generation", 0)
        elif text.startswith(_DEFINITION_TAG):
            definition.append(text[len(_DEFINITION_TAG) :])
        elif not text.startswith("#FRAME"):
            notes.add_tagged(text)
    rule = source.rule(*spelling, "\n".join(definition))
    cells = _build(*macrocell_lines.read(source, header_end, rule.states), rule.transition.planes)
    return Document(on_grid(cells, rule), rule, generation, notes.finish())


class _Numbering:
    """Gives line numbers to the distinct non-empty squares, a level at a time from the lowest."""

    def __init__(self) -> None:
        self.count = 0

    def number(self, keys: Array) -> tuple[Array, Array]:
        """The keys that need lines, and each given key's line, or 0."""
        found, index = distinct(np.concatenate([np.zeros_like(keys[:1]), keys]))
        lines = np.where(index[1:], index[1:] + self.count, 0).astype(np.uint32)
        self.count += len(found) - 1
        return found[1:], lines


def write(document: Document) -> Iterator[bytes]:
    cells, rule, generation, about = document
    generation_line = [f"#G {spell(generation)}"] * bool(generation)
    yield encode(["[M2] (lifeloom)", f"#R {rule}", *generation_line, *about.lines()])
    yield encode(_DEFINITION_TAG + line for line in definition_lines(rule))
    if not (box := cells.bounds):
        return
    top = max(LEAST_LEVEL, (max(-box.x, box.right, 1 - box.y, box.bottom - 1) - 1).bit_length() + 1)
    tree = algebra.reframe(Tree.of(cells), *_corner(top), top)
    forest, ids, links = tree.distinct_squares(LEAF_LEVEL)
    numbering, bits = _Numbering(), forest.leaves(ids)
    if rule.states == 2:
        pictures = (
            bits.view(np.uint8).reshape(-1, 4, 8, 4).swapaxes(2, 3).copy().view(np.int64).ravel()
        )
        found, lines = numbering.number(np.column_stack([pictures, np.zeros_like(pictures)]))
        for part in chunks(len(found), _LINES_A_CHUNK):
            yield macrocell_lines.picture_lines(found[part, 0].copy())
        lowest = PICTURE_LEVEL + 1
    else:
        lines, lowest = leaves.to_states(bits).astype(np.uint32), 1
    for level in range(lowest, top + 1):
        if level > LEAF_LEVEL:
            children = lines[links.pop()]
        else:
            across = 1 << LEAF_LEVEL - level
            children = lines.reshape(-1, across, 2, across, 2).swapaxes(2, 3)
        found, lines = numbering.number(children.reshape(-1, 4))
        for part in chunks(len(found), _LINES_A_CHUNK):
            yield macrocell_lines.node_lines(level, found[part])
