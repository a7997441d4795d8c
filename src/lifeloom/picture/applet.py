"""One HTML file that plays a pattern, with no server: the rule's kernel, and the page's drawing."""

import base64
import hashlib
import json
import re
import zlib
from html import escape
from importlib import resources

import numpy as np

from lifeloom import limits
from lifeloom.box import Box
from lifeloom.cells import Bitmap
from lifeloom.errors import LifeloomError
from lifeloom.formats import Document
from lifeloom.kernels.wasm import sweep_module
from lifeloom.numerals import spell
from lifeloom.picture.options import Options
from lifeloom.rules import Rule

_SCRIPTS = "icons.js", "dom.js", "draw.js", "applet-board.js", "applet.js"  # each after its imports
_STYLES = "controls.css", "applet.css"
_MODULE_SYNTAX = re.compile(r"^import [^;]*;|^export |^ *(/\*\*.*?\*/|//[^\n]*)$", re.M | re.S)
_DEAD = -(1 << 30)  # in place of a source, beyond a dead edge


def _joined(names: tuple[str, ...]) -> str:
    folder = resources.files("lifeloom") / "static"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 9)).decode()


def _border(rule: Rule, box: Box) -> bytes:
    """For each cell just outside a grid: its x and y, and its source's, from the grid's corner."""
    if not rule.grid.box:
        return b""
    pairs = rule.grid.border(rule.transition.reach)
    cells = np.array([(*cell, *(source or (_DEAD, _DEAD))) for cell, source in pairs]) - box[:2] * 2
    # As differences, which are nearly all alike and so pack into almost nothing.
    return np.diff(cells, axis=0, prepend=0).astype(np.int32).tobytes()


def _facts(document: Document, options: Options) -> dict[str, object]:
    rule, transition = document.rule, document.rule.transition
    box = rule.grid.box or document.cells.bounds or Box(0, 0, 1, 1)
    objections = {
        "a grid that is bounded both ways or neither": not (
            rule.grid.box or rule.grid.is_infinite_plane
        ),
        "a range of at most 16": not transition.has_circuit,
        "a bounding box of at most 2^26 cells": max(box.width, 64) * box.height
        > limits.APPLET_CELLS,
        "the theme states or classic": options.colours.remembers,
        "no overlays": bool(options.overlays),
    }
    for need, is_lacking in objections.items():
        if is_lacking:
            raise LifeloomError(f"an applet needs {need}")
    palettes = (options.colours.palette(transition, is_far) for is_far in (False, True))
    return {
        "name": document.about.name,
        "rule": str(rule),
        "generation": spell(document.generation),
        "planes": transition.planes,
        "reach": transition.reach,
        "hexagonal": transition.is_hexagonal,
        "bounded": bool(rule.grid.box),
        "width": box.width,
        "height": box.height,
        "mostCells": limits.APPLET_CELLS,
        "grid": options.grid,
        "cellSize": options.cell_size,
        "rate": (options.fps or 15) * min(options.step or 1, 1 << 10),
        "kernel": _packed(sweep_module(transition)),
        "cells": _packed(Bitmap.of(document.cells, box).words.tobytes()),
        "border": _packed(_border(rule, box)),
        "palettes": _packed(b"".join(palettes)),
    }


def _permit(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def write(document: Document, options: Options) -> str:
    facts = json.dumps(_facts(document, options)).replace("<", "\\u003c")
    script, style = (
        re.sub(r"\n\s+", "\n", text)
        for text in (_MODULE_SYNTAX.sub("", _joined(_SCRIPTS)), _joined(_STYLES))
    )
    policy = (
        f"default-src 'none'; script-src {_permit(script)} 'wasm-unsafe-eval'; "
        f"style-src {_permit(style)}"
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(document.about.name or "Lifeloom")}</title>
<style>{style}</style>
<script type="application/json" id="facts">{facts}</script>
<script type="module">{script}</script>
</html>
"""
