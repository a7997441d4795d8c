"""What the parts of a player share: replies for the screen, and slow work done on the side."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")
Errand = tuple[Callable[[], Any], Callable[[Any], None]]


class Reply(NamedTuple):
    kind: str
    details: dict[str, Any]
    data: bytes = b""


class Desk:
    def __init__(self) -> None:
        self.replies: list[Reply] = []
        self._running: dict[str, tuple[Future[Any], Callable[[Any], None]]] = {}
        self._waiting: dict[str, Errand] = {}

    def reply(self, kind: str, data: bytes = b"", **details: object) -> None:
        self.replies.append(Reply(kind, details, data))

    def tell(self, text: str) -> None:
        self.reply("notice", text=text)

    def send(self, topic: str, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """Run `work` in a thread, and later `then` in ours. It outdates the topic's last errand."""
        if topic in self._running:
            self._waiting[topic] = work, then
            return
        future: Future[Result] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        # Not a pool's thread: a long errand must not hold up the program's end.
        threading.Thread(target=run, daemon=True).start()
        self._running[topic] = future, then

    @property
    def topics(self) -> list[str]:
        """Of the errands that are out."""
        return list(self._running)

    def collect(self) -> bool:
        """Deliver one errand's result or error, if any is in."""
        for topic, (future, then) in self._running.items():
            if future.done():
                del self._running[topic]
                if topic in self._waiting:
                    self.send(topic, *self._waiting.pop(topic))
                else:
                    then(future.result())
                return True
        return False
