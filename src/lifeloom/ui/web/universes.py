"""The server's side of the workers: starting them, relaying to their pages, and ending them."""

import asyncio
import contextlib
import multiprocessing
import socket
import sys
import time
from typing import Any

import psutil
from starlette.websockets import WebSocket, WebSocketDisconnect

from lifeloom.ui import wire
from lifeloom.ui.web.terms import MESSAGES_A_SECOND, Terms, Visit

# Codes that a socket is closed with. static/page.js knows them too.
TAKEN_OVER, FULL, FAILED = 4001, 4002, 4003

_SECONDS_TO_SAVE, _SECONDS_TO_READ = 20, 30
_CPU_BURST_SECONDS = 5.0  # more than a session allows itself
_UPLOADS_A_SECOND = 0.5  # of the largest size
_STREAM_BUFFER = 1 << 22

if sys.platform == "win32":
    _processes: Any = multiprocessing.get_context("spawn")
else:
    _processes = multiprocessing.get_context("forkserver")
    _processes.set_forkserver_preload(["lifeloom.ui.web.warm"])


def _work(*arguments: Any) -> None:
    from lifeloom.ui.web.worker import serve  # the server itself has no need of the engines

    serve(*arguments)


def warm_up() -> None:
    process = _processes.Process(target=int)
    with contextlib.suppress(OSError, EOFError):  # the server was stopped meanwhile
        process.start()
        process.join()


async def _close(page: WebSocket, code: int, reason: str = "") -> None:
    with contextlib.suppress(RuntimeError, WebSocketDisconnect, TimeoutError):
        await asyncio.wait_for(page.close(code, reason), 1)


class Universe:
    """One worker, and the page that it has now."""

    def __init__(self, terms: Terms, visit: Visit) -> None:
        self._terms, self._visit = terms, visit
        self.page: WebSocket | None = None
        self.left = time.monotonic()  # when its last page did
        self._writer: asyncio.Future[asyncio.StreamWriter] = asyncio.Future()
        self._process: psutil.Process | None = None
        self._cpu_credit, self._cpu_spent, self._is_suspended = _CPU_BURST_SECONDS, 0.0, False
        self._is_relaying = True
        self.life = asyncio.create_task(self._live())

    async def _live(self) -> None:
        ours, theirs = socket.socketpair()
        process = _processes.Process(target=_work, args=(theirs, self._terms, self._visit))
        reader, writer = await asyncio.open_connection(sock=ours, limit=_STREAM_BUFFER)
        self._writer.set_result(writer)
        try:
            with theirs:
                await asyncio.to_thread(process.start)
            with contextlib.suppress(psutil.Error):
                self._process = psutil.Process(process.pid)
            with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    length = wire.LENGTH.unpack(await reader.readexactly(wire.LENGTH.size))[0]
                    message = await reader.readexactly(length)
                    await self._show(message)
        finally:
            self._is_relaying = False
            writer.transport.abort()
            self._suspend(False)
            self._process = None
            if self.page:
                await _close(self.page, FAILED)
            deadline = time.monotonic() + _SECONDS_TO_SAVE
            while process.is_alive():
                if time.monotonic() > deadline:
                    process.kill()
                await asyncio.sleep(0.02)

    async def _show(self, message: bytes) -> None:
        """A page that has stopped reading is let go, so that it holds nothing up."""
        if page := self.page:
            try:
                async with asyncio.timeout(_SECONDS_TO_READ):
                    await page.send_bytes(message)
            except (RuntimeError, WebSocketDisconnect):
                pass
            except TimeoutError:
                await self._part_with(page)

    async def _part_with(self, page: WebSocket) -> None:
        if self.page is page:
            self.page, self.left = None, time.monotonic()
            await self._tell(wire.encode({"do": "away"}))

    def _suspend(self, is_wanted: bool) -> None:
        if self._process and is_wanted != self._is_suspended:
            with contextlib.suppress(psutil.Error):
                self._process.suspend() if is_wanted else self._process.resume()
            self._is_suspended = is_wanted

    def meter(self, seconds: float, share: float) -> None:
        """A worker paces its own running. This holds it to its share in all else, such as films."""
        if self._process:
            with contextlib.suppress(psutil.Error):
                spent, self._cpu_spent = self._cpu_spent, sum(self._process.cpu_times()[:2])
                earned = seconds * share - (self._cpu_spent - spent)
                self._cpu_credit = min(self._cpu_credit + earned, _CPU_BURST_SECONDS)
            self._suspend(self._cpu_credit < 0)

    async def _tell(self, message: bytes) -> None:
        writer = await self._writer
        if not writer.is_closing():
            writer.writelines([wire.LENGTH.pack(len(message)), message])
            with contextlib.suppress(ConnectionError):
                await writer.drain()

    async def end(self) -> None:
        """The worker saves what is unsaved, and exits."""
        (await self._writer).close()
        self._suspend(False)
        if not (await asyncio.wait([self.life], timeout=1))[0] and self._is_relaying:
            self.life.cancel()
        await asyncio.wait([self.life])

    async def attend(self, page: WebSocket) -> None:
        """Relay a page's messages until it leaves."""
        earlier, self.page = self.page, page
        if earlier:
            await _close(earlier, TAKEN_OVER)
        free = time.monotonic()  # when its allowance will have caught up
        try:
            while (event := await page.receive())["type"] == "websocket.receive":
                if self.page is not page:
                    return
                await self._tell(message := event.get("bytes") or b"")
                cost = (
                    1 / MESSAGES_A_SECOND
                    + len(message) / self._terms.message_bytes / _UPLOADS_A_SECOND
                )
                free = max(free, time.monotonic() - 2) + cost
                if (wait := free - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
        finally:
            await self._part_with(page)


class Universes:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._by_key: dict[str, Universe] = {}
        self._endings: set[asyncio.Task[None]] = set()

    def _end(self, key: str) -> None:
        self._endings.add(ending := asyncio.create_task(self._by_key.pop(key).end()))
        ending.add_done_callback(self._endings.discard)

    def sweep(self, room: int = 0) -> None:
        """End the universes that have waited long enough, and the oldest if room is needed."""
        alone = [(each.left, key) for key, each in self._by_key.items() if not each.page]
        for left, key in sorted(alone):
            is_over = (
                self._by_key[key].life.done() or time.monotonic() > left + self._terms.patience
            )
            if is_over or len(self._by_key) + room > self._terms.visitors:
                self._end(key)

    def meter(self, seconds: float) -> None:
        for universe in self._by_key.values() if self._terms.cpu_share else ():
            universe.meter(seconds, self._terms.cpu_share or 1)

    async def admit(self, page: WebSocket, key: str, visit: Visit) -> None:
        self.sweep(room=key not in self._by_key)
        if key not in self._by_key:
            if len(self._by_key) >= self._terms.visitors:
                await _close(page, FULL)
                return
            self._by_key[key] = Universe(self._terms, visit)
        await self._by_key[key].attend(page)

    async def close(self) -> None:
        for key in list(self._by_key):
            self._end(key)
        await asyncio.gather(*self._endings, return_exceptions=True)
