"""Saves each drawing soon after it changes, without being asked."""

import math
import threading
import time
import weakref
from collections.abc import Callable

from lifeloom.player import links
from lifeloom.player.camera import Camera
from lifeloom.player.desk import Desk
from lifeloom.player.drawings import Drawing, Drawings, new_name
from lifeloom.player.playback import Playback

_DELAY_SECONDS = 0.25


class Keeper:
    def __init__(self, playback: Playback, camera: Camera, desk: Desk, drawings: Drawings) -> None:
        self._playback, self._camera, self._desk, self.drawings = playback, camera, desk, drawings
        self._names: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()
        self._seen: object = None  # the last keyframe that was noticed
        self._unsaved: dict[str, Drawing] = {}
        self._due = 0.0
        self._saving = threading.Lock()
        self.name = ""  # under which what is shown is kept, if it is

    def notice(self) -> None:
        timeline = self._playback.history.timeline
        if timeline.keyframes[-1] is self._seen:
            return
        self._seen = timeline.keyframes[-1]
        if timeline.is_drawn:
            self._names.setdefault(timeline.lineage, new_name())
        self.name = self._names.get(timeline.lineage, "")
        if self.name:
            if not self._unsaved:
                self._due = time.perf_counter() + _DELAY_SECONDS
            view = links.view_fields(self._camera.view)
            latest = timeline.keyframes[-1].pattern
            self._unsaved[self.name] = Drawing(timeline.origin.pattern, latest, view)

    def adopt(self, name: str) -> None:
        """What is shown was just read. Edits go to a new file: another window may have this one."""
        self._seen, self.name = self._playback.history.timeline.keyframes[-1], name

    def idle_seconds(self) -> float:
        if not self._unsaved or "keep" in self._desk.topics:
            return math.inf
        return max(self._due - time.perf_counter(), 0)

    def _saver(self) -> Callable[[], None]:
        """Takes over what is unsaved, and the lock, so that `flush` waits for it."""
        self._saving.acquire()
        unsaved, self._unsaved = self._unsaved, {}

        def save() -> None:
            try:
                for name, drawing in unsaved.items():
                    self.drawings.save(name, drawing)
            finally:
                self._saving.release()

        return save

    def work(self) -> None:
        if not self.idle_seconds():
            self._desk.send("keep", self._saver(), lambda _: None)

    def flush(self) -> None:
        self._saver()()
