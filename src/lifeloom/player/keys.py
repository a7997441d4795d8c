"""The one table of keys. Names are lower case, as in "k", "space", "shift+up" and "ctrl+z"."""

from typing import NamedTuple


class Key(NamedTuple):
    names: tuple[str, ...]
    meaning: str
    command: str
    arguments: dict[str, object]


def _key(names: str, meaning: str, command: str, **arguments: object) -> Key:
    return Key(tuple(names.split()), meaning, command, arguments)


_WAYS = {"up": ("i", 0, -1), "down": ("k", 0, 1), "left": ("j", -1, 0), "right": ("l", 1, 0)}

GROUPS = {
    "Play": [
        _key("space", "Run or pause", "toggle_running"),
        _key("r", "Run", "resume"),
        _key("n .", "Step forward", "step"),
        _key("b ,", "Step back", "step", count=-1),
        _key(":", "Go to a generation", "ask", what="generation"),
        _key("]", "Faster", "change_speed", by=1),
        _key("[", "Slower", "change_speed", by=-1),
        _key("0", "Reset", "reset"),
        _key("c", "Clear", "clear"),
        _key("w", "Random fill", "fill"),
        _key("m", "Next preset rule", "next_preset"),
        _key("/", "Type a rule", "ask", what="rule"),
        _key("x", "Random rule", "randomise_rule"),
        _key("z", "Chaos on or off", "chaos"),
    ],
    "Add cells": [
        _key("a", "Pause and show the cursor", "show_cursor"),
        *(
            _key(f"{letter} {way}", f"Move {way}", "move_cursor", dx=dx, dy=dy)
            for way, (letter, dx, dy) in _WAYS.items()
        ),
        _key("u", "Turn the cell on", "set_cell", on=True),
        _key("o", "Turn the cell off", "set_cell", on=False),
        _key("enter", "Flip it, or place a stamp", "place"),
        *(
            _key(f"shift+{way}", f"Select {way}wards", "move_cursor", dx=dx, dy=dy, selects=True)
            for way, (_, dx, dy) in _WAYS.items()
        ),
        _key("escape", "Drop the stamp, selection or cursor", "dismiss"),
    ],
    "Edit": [
        _key("d", "Draw", "set_tool", tool="draw"),
        _key("e", "Erase", "set_tool", tool="erase"),
        _key("s", "Select", "set_tool", tool="select"),
        _key("p", "Pan", "set_tool", tool="pan"),
        _key("y", "Rotate", "turn", way="rotate"),
        _key("h", "Flip left for right", "turn", way="flip_x"),
        _key("v", "Flip top for bottom", "turn", way="flip_y"),
        _key("delete backspace", "Delete the selection", "delete"),
        _key("ctrl+a", "Select all", "select_all"),
        _key("ctrl+c", "Copy as RLE", "copy"),
        _key("ctrl+x", "Cut", "cut"),
        _key("ctrl+v", "Paste", "ask", what="paste"),
        _key("ctrl+z", "Undo", "undo"),
        _key("ctrl+y ctrl+shift+z", "Redo", "redo"),
        _key("ctrl+o", "Open", "ask", what="open"),
        _key("ctrl+s", "Save", "ask", what="save"),
    ],
    "Look and learn": [
        _key("+ =", "Zoom in", "zoom", by=0.5),
        _key("-", "Zoom out", "zoom", by=-0.5),
        _key("f", "Fit", "fit"),
        _key("g", "Follow", "follow"),
        _key("t", "Next colours", "next_theme"),
        _key("1", "Neighbour counts", "overlay", name="counts"),
        _key("2", "What happens next", "overlay", name="fates"),
        _key("3", "Labels", "overlay", name="labels"),
        _key("4", "Identify", "identify"),
        _key("?", "List the keys", "ask", what="keys"),
    ],
}
BY_NAME = {name: key for keys in GROUPS.values() for key in keys for name in key.names}
