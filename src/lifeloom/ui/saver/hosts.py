"""How XScreenSaver and Windows start a saver."""

import ctypes
import re
import sys

from lifeloom.errors import LifeloomError, quote

_WINDOWS = re.compile(r"[/-]([spc])(?::?(\d+))?", re.IGNORECASE | re.ASCII)


def translated(arguments: list[str], is_scr: bool = False) -> list[str]:
    """A host's arguments as our options. With none, a .scr file is asked for its settings."""
    if not arguments:
        return ["--settings"] * is_scr
    if match := _WINDOWS.fullmatch(arguments[0]):
        handle = [match[2]] if match[2] else arguments[1:2]
        return {"s": arguments[1:], "p": ["--window-id", *handle], "c": ["--settings"]}[
            match[1].lower()
        ]
    return [
        "-" + word if word in ("-root", "-window-id", "-window") else word for word in arguments
    ]


def window_number(text: str) -> int:
    try:
        if (number := int(text, 16 if "x" in text.lower() else 10)) > 0:
            return number
    except ValueError:
        pass
    raise LifeloomError(f"a window is a decimal or 0x number, not {quote(text)}")


def has_gone(window: int) -> bool:
    """Windows ends a preview by destroying its window, and says nothing."""
    if sys.platform == "win32":
        return not ctypes.windll.user32.IsWindow(ctypes.c_void_p(window))
    return False
