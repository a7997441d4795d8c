"""A player, run for one page: messages in from a queue, and messages out through a function.

The page answers each frame with `shown`, and only two may be unanswered. So a slow page gets
fewer frames, each of them new, and the second hides the time that the first one's answer takes.
"""

import math
import queue
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from lifeloom import library, limits
from lifeloom.errors import LifeloomError
from lifeloom.picture.frame import Frame
from lifeloom.picture.themes import THEMES
from lifeloom.player import Player, keys
from lifeloom.player.commands import Commands, command
from lifeloom.player.editor import LARGEST_BOARD
from lifeloom.player.rulebook import PRESETS, SMALLEST_BOARD
from lifeloom.ui import wire

Answer = TypeVar("Answer")

_UNANSWERED_FRAMES = 2
_INBOX = 256  # messages; when it is full, the sender waits
_SECONDS_OF_INPUT = 0.02  # before a frame is due all the same
_SECONDS_BETWEEN_GRAPHS = 0.1
_CPU_BURST_SECONDS = 3.0
_SECONDS_UNTIL_UNWATCHED = 5.0


def _rounded(numbers: tuple[float, ...]) -> list[float]:
    return [round(number, 3) for number in numbers]


def describe(frame: Frame) -> tuple[dict[str, Any], bytes]:
    """As static/draw.js reads it."""
    header = {
        "corner": _rounded(frame.corner),
        "size": frame.view.block_pixels,
        "hexagonal": frame.view.is_hexagonal,
        "layers": {
            name: [layer.column, layer.row, *layer.values.shape[::-1]]
            for name, layer in frame.layers.items()
        },
        "boxes": {name: _rounded(box) for name, box in frame.boxes.items()},
        "labels": [[_rounded(box), text] for box, text in frame.labels],
    }
    return header, b"".join(
        [frame.palette, *(each.values.tobytes() for each in frame.layers.values())]
    )


class Session:
    def __init__(
        self,
        player: Player,
        send: Callable[[bytes], None],
        *,
        is_remote: bool,
        cpu_share: float | None = None,
        message_bytes: int | None = None,
        opening: Callable[[], None],
    ) -> None:
        """`opening` is called once the page's size is known. `cpu_share` is of one core."""
        self.player, self._send, self._opening = player, send, opening
        self._is_remote, self._cpu_share, self._message_bytes = is_remote, cpu_share, message_bytes
        # Messages, or calls to make; None ends the session.
        self.inbox: queue.Queue[bytes | Callable[[], None] | None] = queue.Queue(_INBOX)
        self._commands = Commands(self)
        self._upload = wire.Joiner(message_bytes or limits.FILE_BYTES)
        self._is_watched, self._unanswered, self._answered = False, 0, 0.0
        self._status: dict[str, Any] = {}  # as the page has it
        self._graph_due, self._has_ended = 0.0, False
        self._cpu_credit, self._clocks = _CPU_BURST_SECONDS, (time.monotonic(), time.process_time())

    @command
    def hello(self, width: int, height: int, dark: bool, calm: bool) -> None:
        """A page has opened, or come back."""
        player, is_first = self.player, not self._status
        self._is_watched, self._unanswered, self._status = True, 0, {"fresh": True}
        self._answered = time.monotonic()
        player.send("prefer", dark=dark, calm=calm)
        player.send("resize", width=width, height=height)
        if is_first:
            self._opening()
        groups = {
            group: [[key.names, key.meaning] for key in members]
            for group, members in keys.GROUPS.items()
        }
        fixed = {"keys": groups, "presets": PRESETS, "themes": THEMES, "kinds": library.KINDS}
        bounds = {"sides": [SMALLEST_BOARD, LARGEST_BOARD], "largest": self._message_bytes}
        self._send(
            wire.encode({"kind": "welcome", "keeps": bool(player.keeper), **bounds, **fixed})
        )

    @command
    def shown(self) -> None:
        self._unanswered, self._answered = max(self._unanswered - 1, 0), time.monotonic()

    @command
    def away(self) -> None:
        """The page has gone. Time stands still until it is back."""
        self._is_watched = False
        self.player.send("leave")
        self.player.pointer.end_gesture()
        self.player.keep_now()

    def ask(self, question: Callable[[Player], Answer]) -> Answer:
        """From another thread: call this after the messages that have come so far."""
        answer: Future[Answer] = Future()

        def call() -> None:
            try:
                answer.set_result(question(self.player))
            except Exception as error:
                answer.set_exception(error)

        if self._has_ended:
            return question(self.player)
        self.inbox.put(call)
        return answer.result()

    def _handle(self, message: bytes) -> None:
        try:
            arguments, data = wire.decode(message)
            if "piece" in arguments:
                if (whole := self._upload.add(arguments.pop("piece"), data)) is None:
                    return
                data = whole
            name = arguments.pop("do", None)
            arguments |= {"data": data} if data else {}
            if name in ("hello", "shown", "away"):
                self._commands.call(name, arguments)
            else:
                self.player.send(name, **arguments)
        except LifeloomError as error:
            self.player.desk.reply("error", text=str(error))

    def _send_frame(self) -> None:
        header, data = describe(self.player.frame())
        status, now = self.player.status(), time.monotonic()
        if status["running"] and now < self._graph_due:
            del status["graph"]
        else:
            self._graph_due = now + _SECONDS_BETWEEN_GRAPHS
        news = {key: value for key, value in status.items() if self._status.get(key, ...) != value}
        self._status |= news
        if self._is_remote:
            packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
            data = packer.compress(data) + packer.flush()
        header |= {"kind": "frame", "packed": self._is_remote, "status": news}
        if not self._unanswered:
            self._answered = now
        self._unanswered += 1
        self._send(wire.encode(header, data))

    def _rest_seconds(self) -> float:
        """The wait before more may be computed."""
        if not self._is_watched:
            return math.inf
        if self._cpu_share is None:
            return 0.0
        (wall, cpu), self._clocks = self._clocks, (time.monotonic(), time.process_time())
        earned = (self._clocks[0] - wall) * self._cpu_share - (self._clocks[1] - cpu)
        self._cpu_credit = min(max(self._cpu_credit + earned, -0.1), _CPU_BURST_SECONDS)
        if self._unanswered and self._clocks[0] > self._answered + _SECONDS_UNTIL_UNWATCHED:
            return math.inf  # a hidden tab
        return max(-self._cpu_credit / self._cpu_share, 0.0)

    def _take_input(self, wait: float) -> bool:
        """Returns whether to go on."""
        try:
            message = self.inbox.get(timeout=min(wait, 60))
            until = time.monotonic() + _SECONDS_OF_INPUT
            while message is not None:
                message() if callable(message) else self._handle(message)
                if time.monotonic() > until:
                    return True
                message = self.inbox.get_nowait()
        except queue.Empty:
            return True
        return False

    def _send_news(self) -> None:
        for kind, details, data in self.player.take_replies():
            for message in wire.in_pieces({"kind": kind, **details}, data):
                self._send(message)
        if self._is_watched and self.player.is_stale and self._unanswered < _UNANSWERED_FRAMES:
            self._send_frame()

    def run(self) -> None:
        try:
            while self._take_input(max(self.player.idle_seconds(), self._rest_seconds())):
                self._send_news()  # an edit shows before the next slice of work
                if not self._rest_seconds():
                    self.player.work()
                    self._send_news()
        finally:
            self._has_ended = True
            self.player.close()
