"""`view`: the app, from Python."""

import contextlib
import os
import subprocess
import sys
from typing import TYPE_CHECKING

from lifeloom.errors import require_extra
from lifeloom.numerals import whole
from lifeloom.opening import load
from lifeloom.pattern import Pattern

if TYPE_CHECKING:
    from lifeloom.ui.notebook import Viewer


def _is_in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def view(
    pattern: Pattern | str | os.PathLike[str] | None = None, height: int = 520
) -> "Viewer | None":
    """Show a pattern, or anything that `load` takes, in the app. With none, the plane is empty.

    In a notebook this returns a widget, `height` pixels tall, whose `pattern` is what it shows.
    Elsewhere it opens a browser, and returns when Ctrl-C is pressed.
    """
    if not isinstance(pattern, Pattern):
        pattern = Pattern.from_cells([]) if pattern is None else load(pattern)
    if _is_in_notebook():
        require_extra("notebook", "anywidget")
        from lifeloom.ui.notebook import Viewer

        return Viewer(pattern, whole(height, "the height", 200))
    # A program of its own, because the server's workers would import the caller's script again.
    command = [sys.executable, "-m", "lifeloom", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as app:
        try:
            with contextlib.suppress(KeyboardInterrupt):
                app.communicate(pattern.to_text("mc").encode())
        finally:
            app.terminate()
    return None
