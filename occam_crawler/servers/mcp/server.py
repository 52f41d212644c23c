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
from occam_crawler.servers.mcp.search_tools import SearchTools

_INSTRUCTIONS = (
    "Fetches the web as Markdown, and reports the block pages that it detects as failures. Use "
    "`read` for one URL or several, with `query` for only the part that you need. To find a site, "
    "use `search`. To find a page on a site, use `map`, or else `crawl`, `crawl_status` and "
    "`crawl_search`. To see what changes later, use `crawl_refresh` and `crawl_changes`."
)
_MAX_REQUEST_BYTES = 2**18


def new_server(pages: PageTools, web: SearchTools, crawls: CrawlTools) -> MCPServer:
    server = ToolServer(NAME, instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING")
    fetching = pages.read, pages.map, web.search, crawls.crawl, crawls.crawl_refresh
    listing = crawls.crawl_status, crawls.crawl_search, crawls.crawl_pages, crawls.crawl_changes
    for tool in (*fetching, *listing, crawls.crawl_cancel):
        hints = ToolAnnotations(
            read_only_hint=tool not in (crawls.crawl, crawls.crawl_refresh, crawls.crawl_cancel),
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
