"""How XScreenSaver and Windows start a saver."""

import ctypes
import functools
import re
import sys

from lifeloom.errors import LifeloomError, quote

_WINDOWS = re.compile(r"[/-]([spc])(?::?(\d+))?", re.IGNORECASE | re.ASCII)
_IGNORE_X_ERROR = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)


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


@functools.cache
def _x_connection() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    xlib.XSetErrorHandler(_IGNORE_X_ERROR)  # Xlib's own would end the program
    return xlib, ctypes.c_void_p(xlib.XOpenDisplay(None))


def size_of(window: int) -> tuple[int, int] | None:
    """None if it has gone. SDL hears nothing about a window that is not its own."""
    if sys.platform == "win32":
        edges = (ctypes.c_long * 4)()
        is_there = ctypes.windll.user32.GetClientRect(ctypes.c_void_p(window), edges)
        return (edges[2], edges[3]) if is_there else None
    xlib, display = _x_connection()
    root, (x, y, width, height, border, depth) = (
        ctypes.c_ulong(),
        (ctypes.c_uint() for _ in range(6)),
    )
    answers = map(ctypes.byref, (root, x, y, width, height, border, depth))
    is_there = display and xlib.XGetGeometry(display, ctypes.c_ulong(window), *answers)
    return (width.value, height.value) if is_there else None
