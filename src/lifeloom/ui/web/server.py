"""Serves the page, and lets in only the sockets that it opens."""

import asyncio
import contextlib
import errno
import hashlib
import ipaddress
import re
import secrets
import shutil
import socket
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from lifeloom.errors import LifeloomError
from lifeloom.ui.web import STATIC, universes
from lifeloom.ui.web.terms import Terms, Visit

USUAL_PORT = 8323

_PORTS_TRIED = 100
_COOKIE, _COOKIE_SECONDS = "lifeloom", 365 * 24 * 3600
_MOST_OWNERS = 1000
_SECONDS_BETWEEN_SWEEPS, _SECONDS_BETWEEN_METERINGS = 5, 0.25
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors "
)


def _is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False


def _host_name(authority: str) -> str | None:
    with contextlib.suppress(ValueError):
        return urlsplit(f"//{authority}").hostname
    return None


class Guard:
    """Checks Host and Origin, and gives every response its policy."""

    def __init__(self, app: ASGIApp, names: tuple[str, ...], is_public: bool) -> None:
        self._app, self._is_public = app, is_public
        self._names = {_host_name(name.split("://")[-1]) for name in names} - {None}

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name = _host_name(host)
        # Another site can point its own name at loopback. A public server has nothing to lose so.
        if not (_is_loopback(name) or name in self._names or (self._is_public and not self._names)):
            return "This server does not answer to that name. Add it with lifeloom serve --name."
        if scope["type"] == "websocket" and "origin" in headers:
            origin = headers["origin"].partition("://")[2]
            ours = host, headers.get("x-forwarded-host", "").partition(",")[0]
            if not (origin and origin in ours) and _host_name(origin) not in self._names:
                return "Another site may not open this socket."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                framers = "*" if scope["path"] == "/embed" else "'none'"
                MutableHeaders(scope=message).update(
                    {
                        "content-security-policy": _POLICY + framers,
                        "x-content-type-options": "nosniff",
                        "referrer-policy": "no-referrer",
                        "cache-control": "no-cache",
                    }
                )
            await send(message)

        if scope["type"] == "lifespan" or not (objection := self._objection(scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close()
        else:
            await PlainTextResponse(objection, 403)(scope, receive, send_with_policy)


def _drawings_of(connection: HTTPConnection, terms: Terms) -> Path | None:
    """A visitor is known by a cookie, which unlike a page's storage outlasts a change of port."""
    if "embedded" in connection.query_params:
        return None
    if not terms.is_hosted:
        return terms.drawings
    token = connection.cookies.get(_COOKIE)
    return terms.drawings / hashlib.sha256(token.encode()).hexdigest()[:32] if token else None


def _forget_old_visitors(folder: Path) -> None:
    with contextlib.suppress(OSError):
        owners = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)
        for owner in owners[:-_MOST_OWNERS]:
            shutil.rmtree(owner)


def application(terms: Terms, is_public: bool) -> Starlette:
    everyone = universes.Universes(terms)
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in _TYPES}

    async def page(request: Request) -> Response:
        response = FileResponse(STATIC / "index.html")
        if terms.is_hosted and request.url.path != "/embed":
            token = request.cookies.get(_COOKIE, "")
            token = token if re.fullmatch(r"[0-9a-f]{32}", token) else secrets.token_hex(16)
            response.set_cookie(_COOKIE, token, _COOKIE_SECONDS, httponly=True)
        return response

    async def static(request: Request) -> Response:
        if path := files.get(request.path_params["name"]):
            return FileResponse(path, media_type=_TYPES[path.suffix])
        return PlainTextResponse("Not found", 404)

    async def visit(socket: WebSocket) -> None:
        asked, folder = socket.query_params, _drawings_of(socket, terms)
        is_near = _is_loopback(socket.client and socket.client.host) and not terms.is_hosted
        await socket.accept()
        await everyone.admit(
            socket,
            f"{folder} {asked.get('universe') or secrets.token_hex(16)}",
            Visit(folder, asked.get("drawing", ""), "link" in asked, not is_near),
        )

    async def tidy() -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
            everyone.sweep()
            if terms.is_hosted:
                await asyncio.to_thread(_forget_old_visitors, terms.drawings)

    async def meter() -> None:
        while True:
            began = time.monotonic()
            await asyncio.sleep(_SECONDS_BETWEEN_METERINGS)
            everyone.meter(time.monotonic() - began)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        threading.Thread(target=universes.warm_up, daemon=True).start()
        chores = [asyncio.create_task(chore()) for chore in (tidy, meter)]
        yield
        for chore in chores:
            chore.cancel()
        await everyone.close()

    routes = [Route("/", page), Route("/embed", page), Route("/static/{name}", static)]
    return Starlette(
        routes=[*routes, WebSocketRoute("/socket", visit)],
        middleware=[Middleware(Guard, names=terms.names, is_public=is_public)],
        lifespan=lifespan,
    )


def _listener(host: str, port: int | None) -> socket.socket:
    """On a given port, or on the first free one from the usual."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except OSError as error:
            failure = error
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                break
    reason = (failure.strerror or str(failure)).partition(" (while")[0]
    raise LifeloomError(f"cannot listen on {host}, port {number}: {reason}")


def serve(terms: Terms, host: str, port: int | None, opens_browser: bool) -> None:
    """Until Ctrl-C."""
    with _listener(host, port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = listener.getsockname()[:2]
        name = socket.gethostname() if ipaddress.ip_address(bound).is_unspecified else host
        address = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
        print(f"Lifeloom is at {address} (Ctrl-C stops it)", flush=True)
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            application(terms, not _is_loopback(bound)),
            log_level="warning",
            ws="websockets-sansio",
            ws_max_size=terms.message_bytes,
            ws_per_message_deflate=False,  # a worker packs its own frames, in its own time
            timeout_graceful_shutdown=2,
            server_header=False,
        )
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
