"""Who may talk to a server over HTTP, and how much they may send."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hmac import compare_digest
from ipaddress import ip_address
from typing import TYPE_CHECKING

import uvicorn
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from occam_crawler.errors import BadInput
from occam_crawler.servers.disconnects import while_connected

if TYPE_CHECKING:
    from occam_crawler.servers.monitoring import Monitor

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_KEEP_ALIVE_SECONDS = 75
"""Longer than clients keep an idle connection, or one could be closed just as it is used again."""
_SET_A_TOKEN = "set a bearer token in OCCAM_MCP_TOKEN"


@dataclass(frozen=True)
class Listener:
    socket: socket.socket
    url: str
    names: tuple[str, ...]
    """What Host and Origin may name."""
    token: str | None

    async def serve(self, app: ASGIApp, monitor: "Monitor") -> None:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan":
                await app(scope, receive, send)
            else:
                chosen = partial(while_connected, self._choose(scope, app, monitor))
                await monitor.count(chosen, scope, receive, send)

        config = uvicorn.Config(
            guarded,
            log_config=None,
            access_log=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=1,
        )
        await uvicorn.Server(config).serve([self.socket])

    def _choose(self, scope: Scope, app: ASGIApp, monitor: "Monitor") -> ASGIApp:
        """Return what answers a request. Only the health check is open to anyone."""
        own = monitor.page_for(scope)
        if own == monitor.health:
            return monitor.health
        return self._refusal(Headers(scope=scope)) or own or app

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        if self.token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_same = compare_digest(given.encode("latin-1"), self.token.encode())
            if not (scheme.lower() == "bearer" and is_same):
                response = error_response(401, "A bearer token is needed")
                response.headers["WWW-Authenticate"] = "Bearer"
                return response
        elif any(name in headers for name in _PROXY_HEADERS):
            # A proxy can rewrite Host to loopback.
            return error_response(403, "Behind a proxy, the server needs OCCAM_MCP_TOKEN")
        if not self._is_named(headers.get("host", "")):
            return error_response(421, "The Host header names another server; see --allow-host")
        if "origin" in headers and not self._is_named(headers["origin"].partition("://")[2]):
            return error_response(403, "Pages of that Origin may not use this server")
        return None

    def _is_named(self, authority: str) -> bool:
        host, _, port = authority.lower().rpartition(":")
        return authority.lower() in self.names or (port.isdigit() and host in self.names)


def listen(host: str, port: int, names: Sequence[str], token: str | None) -> Listener:
    """Open the socket. Raise BadInput if others could reach it without a token."""
    if not token and (others := [name for name in names if name not in _LOOPBACK_NAMES]):
        raise BadInput(f"--allow-host {others[0]} lets other machines in, so {_SET_A_TOKEN}")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (token or ip_address(address[0]).is_loopback):
            raise BadInput(f"{host} is not loopback, so {_SET_A_TOKEN}")
        opened = socket.create_server(address, family=family)
        # Connections inherit it. Without it, a response's body waits 40 ms behind its headers.
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot listen on {host}, port {port}: {error}") from error
    own = [f"[{n}]" if n.count(":") > 1 and "[" not in n else n for n in (host, *names)]
    url = f"http://{own[0]}:{opened.getsockname()[1]}"
    return Listener(opened, url, (*_LOOPBACK_NAMES, *map(str.lower, own)), token)


def error_response(status: int, message: str, **more: object) -> JSONResponse:
    return JSONResponse({"success": False, "error": message, **more}, status)


def limited(scope: Scope, receive: Receive, most: int) -> Receive:
    """Return a `receive` that raises HTTPException once the body is known to pass `most` bytes."""
    declared, size = int(Headers(scope=scope).get("content-length", 0)), 0

    async def counted() -> Message:
        nonlocal size
        if declared <= most:
            message = await receive()
            if (size := size + len(message.get("body", b""))) <= most:
                return message
        raise HTTPException(413, f"The request is larger than {most:,} bytes")

    return counted
