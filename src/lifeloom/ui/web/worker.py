"""The process behind one page. Nothing that it does can hold up or bring down another."""

import contextlib
import os
import pickle
import signal
import socket
import sys
import threading

import psutil

from lifeloom.player import Player, scenes
from lifeloom.player.drawings import Drawings
from lifeloom.ui import wire
from lifeloom.ui.session import Session
from lifeloom.ui.web.terms import Terms, Visit

_HOSTED_DRAWINGS, _HOSTED_DRAWING_BYTES = 20, 1 << 20
_NICENESS = 5  # so that the server and the browser go first


def _confine(memory: int | None) -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    if sys.platform == "linux" and memory:
        import resource

        limit = psutil.Process().memory_info().data + memory
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _listen(connection: socket.socket, session: Session) -> None:
    try:
        with connection.makefile("rb") as stream, contextlib.suppress(OSError):
            while len(length := stream.read(wire.LENGTH.size)) == wire.LENGTH.size:
                session.inbox.put(stream.read(*wire.LENGTH.unpack(length)))
    finally:
        session.inbox.put(None)


def serve(connection: socket.socket, terms: Terms, visit: Visit) -> None:
    # The server hears of a signal too, and then closes the connection.
    for number in signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    connection.setblocking(True)
    limits = (_HOSTED_DRAWINGS, _HOSTED_DRAWING_BYTES) if terms.is_hosted else ()
    drawings = Drawings(visit.folder, *limits) if visit.folder else None
    player = Player(
        pickle.loads(terms.source) if terms.source else scenes.showcase(),
        threads=1 if terms.is_hosted else None,
        memory=terms.memory and terms.memory // 2,
        drawings=drawings,
        resumes=not terms.source,
    )

    def send(message: bytes) -> None:
        with contextlib.suppress(OSError):  # the listener will end the session
            connection.sendall(wire.LENGTH.pack(len(message)) + message)

    session = Session(
        player,
        send,
        is_remote=visit.is_remote,
        cpu_share=terms.cpu_share,
        message_bytes=terms.message_bytes,
        opening=lambda: player.begin_at_size(visit.drawing, not visit.has_link),
    )
    threading.Thread(target=_listen, args=(connection, session), daemon=True).start()
    _confine(terms.memory)
    session.run()
