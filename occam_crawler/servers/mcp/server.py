"""Serving the tools over stdio or HTTP."""

import inspect

from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.types import ASGIApp

from occam_crawler.about import NAME, VERSION
from occam_crawler.servers.mcp.calls import ToolServer, noting_ends
from occam_crawler.servers.mcp.crawl_tools import CrawlTools
from occam_crawler.servers.mcp.page_tools import PageTools

_INSTRUCTIONS = (
    "Fetches the web as Markdown, and reports the block pages that it detects as "
    "failures. Use `read` for a URL, with `query` for only the part that you need. To "
    "find a page, use `map`, or else `crawl`, `crawl_status` and `crawl_search`."
)
_MAX_REQUEST_BYTES = 2**18


def new_server(pages: PageTools, crawls: CrawlTools) -> MCPServer:
    server = ToolServer(NAME, instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    fetching = pages.read, pages.map, crawls.crawl
    local = crawls.crawl_status, crawls.crawl_search, crawls.crawl_pages, crawls.crawl_cancel
    for tool in (*fetching, *local):
        hints = ToolAnnotations(
            read_only_hint=tool not in (crawls.crawl, crawls.crawl_cancel),
            destructive_hint=False,
            open_world_hint=tool in fetching,
        )
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)
    return server


def http_app(server: MCPServer, idle_seconds: int) -> ASGIApp:
    """Return the app for a Listener, which checks Host and Origin."""
    app = server.streamable_http_app(
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=_MAX_REQUEST_BYTES,
        session_idle_timeout=idle_seconds,
    )
    return noting_ends(app)
