"""Serving the tools over stdio or HTTP."""

import inspect
import socket
from collections.abc import Sequence
from hmac import compare_digest
from ipaddress import ip_address

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from occam_crawler.about import NAME, VERSION
from occam_crawler.errors import BadInput
from occam_crawler.servers.mcp.tools import Tools

_INSTRUCTIONS = (
    "Fetches the web as Markdown, and never passes a block page off as content. Use `read` for a "
    "URL. To find something on a site, use `crawl`, `crawl_status` and `crawl_search`."
)
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_PROXY_HEADERS = (b"forwarded", b"via", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip")
_MAX_REQUEST_BYTES = 2**18


def new_server(tools: Tools) -> MCPServer:
    server = MCPServer(NAME, instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    for tool in (tools.read, tools.crawl, tools.crawl_status, tools.crawl_search):
        hints = ToolAnnotations(
            read_only_hint=tool != tools.crawl,
            destructive_hint=False,
            open_world_hint=tool in (tools.read, tools.crawl),
        )
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    return server


def listen(host: str, port: int, names: Sequence[str], token: str | None) -> socket.socket:
    """Open the socket. Raise BadInput if others could reach it without a token."""
    if not token and (others := [name for name in names if name not in _LOOPBACK_NAMES]):
        raise BadInput(
            f"--allow-host {others[0]} lets other machines in, so set a bearer token in "
            "OCCAM_MCP_TOKEN"
        )
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (token or ip_address(address[0]).is_loopback):
            raise BadInput(f"{host} is not loopback, so set a bearer token in OCCAM_MCP_TOKEN")
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise BadInput(f"cannot listen on {host}, port {port}: {error}") from error


async def serve_http(
    server: MCPServer, listener: socket.socket, names: Sequence[str], token: str | None
) -> None:
    """Serve over HTTP, accepting `names` as hosts besides loopback."""
    bare = [
        *_LOOPBACK_NAMES,
        *(f"[{n}]" if n.count(":") > 1 and "[" not in n else n for n in names),
    ]
    hosts = [*bare, *(f"{name}:*" for name in bare)]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    app: ASGIApp = server.streamable_http_app(
        transport_security=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
        max_request_body_size=_MAX_REQUEST_BYTES,
    )
    config = uvicorn.Config(
        _with_token(app, token) if token else _unless_forwarded(app),
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    await uvicorn.Server(config).serve([listener])


def _with_token(app: ASGIApp, token: str) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        is_known = scheme.lower() == b"bearer" and compare_digest(given, token.encode())
        refusal = PlainTextResponse("A bearer token is needed", 401, {"WWW-Authenticate": "Bearer"})
        await (app if is_known or scope["type"] == "lifespan" else refusal)(scope, receive, send)

    return guarded


def _unless_forwarded(app: ASGIApp) -> ASGIApp:
    """Refuse requests with a proxy's headers, since a proxy can rewrite Host to loopback."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_forwarded = any(name in _PROXY_HEADERS for name, _ in scope.get("headers", ()))
        refusal = PlainTextResponse("Behind a proxy, the server needs OCCAM_MCP_TOKEN", 403)
        await (refusal if is_forwarded else app)(scope, receive, send)

    return guarded
