"""The app in a notebook cell: the page's own modules, talking through a widget."""

import threading
import weakref
from typing import Any

import anywidget
import traitlets

from lifeloom.errors import LifeloomError, quote
from lifeloom.pattern import Pattern
from lifeloom.player import Player
from lifeloom.ui.session import Session
from lifeloom.ui.web import STATIC


class Viewer(anywidget.AnyWidget):
    """`pattern` is what it shows now. Assign to it to show another."""

    _esm = (STATIC / "widget.js").read_text("utf-8")
    _files = traitlets.Dict(
        {
            path.name: path.read_text("utf-8")
            for path in STATIC.iterdir()
            if path.suffix in (".js", ".css")
        }
    ).tag(sync=True)
    height = traitlets.Int(520, help="In pixels.").tag(sync=True)

    def __init__(self, pattern: Pattern, height: int) -> None:
        super().__init__(height=height)
        viewer = weakref.ref(self)

        def send(message: bytes) -> None:
            if (alive := viewer()) is not None:
                alive.send({}, [message])

        player = Player(pattern)
        self._session = session = Session(
            player, send, is_remote=True, opening=lambda: player.begin_at_size(runs=False)
        )
        self._stop = weakref.finalize(self, session.inbox.put, None)
        self.on_msg(self._receive)
        self._thread = threading.Thread(target=session.run, daemon=True)
        self._thread.start()

    def _receive(self, _widget: object, _content: object, buffers: list[Any]) -> None:
        self._session.inbox.put(bytes(buffers[0]))

    @property
    def pattern(self) -> Pattern:
        return self._session.ask(lambda player: player.pattern)

    @pattern.setter
    def pattern(self, pattern: Pattern) -> None:
        if not isinstance(pattern, Pattern):
            raise LifeloomError(f"a viewer shows a Pattern, not {quote(pattern)}")
        self._session.ask(lambda player: player.show(pattern))

    def close(self) -> None:
        if hasattr(self, "_thread") and self._thread is not threading.current_thread():
            self._stop()
            self._thread.join()
        super().close()
