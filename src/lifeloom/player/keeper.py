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
        self._seen: object = None  # the last drawn keyframe that was noticed
        self._unsaved: dict[str, Drawing] = {}
        self._due = 0.0
        self._saving = threading.Lock()

    @property
    def name(self) -> str:
        """Under which what is shown is kept, if it is."""
        return self.drawings.current(self._names.get(self._playback.history.timeline.lineage, ""))

    def notice(self) -> None:
        """A stroke counts once it has ended. An empty plane never replaces a drawing."""
        timeline = self._playback.history.timeline
        if timeline.drawn in (None, self._seen) or self._playback.is_held:
            return
        self._seen = timeline.drawn
        if latest := timeline.drawn and timeline.drawn.pattern:
            if not self._unsaved:
                self._due = time.perf_counter() + _DELAY_SECONDS
            name, view = self._names.setdefault(timeline.lineage, new_name()), self._camera.view
            self._unsaved[name] = Drawing(timeline.origin.pattern, latest, links.view_fields(view))

    def adopt(self, name: str) -> None:
        """What is shown has just been read from there."""
        timeline = self._playback.history.timeline
        for lineage in [lineage for lineage, known in self._names.items() if known == name]:
            del self._names[lineage]  # or an undo would bring an older copy back over it
        self._seen, self._names[timeline.lineage] = timeline.drawn, name
        self.drawings.claim(name)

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
        self.notice()
        self._saver()()
