"""`occam mcp`: serve agents."""

import argparse
import asyncio
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from occam_crawler.cli.serving import ServerCommand
from occam_crawler.errors import BadInput, require_extra

_CRAWLS_KEPT, _CRAWL_SECONDS = 20, 1800
_IDLE_SECONDS = 600


class Command(ServerCommand):
    """Serve reading and crawling to agents, by the Model Context Protocol.

    Examples:
      occam mcp
      occam mcp --http --port 8808 -s OCCAM_PLAYBOOKS=playbooks.yaml
    """

    usage = "[--http [--host H] [--port N] [--allow-host NAME]] [--session NAME] [--max-pages N]"
    port, max_pages, max_crawls = 8808, 500, 2

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--http", action="store_true", help="listen at /mcp, in place of stdio")
        parser.add_argument(
            "--max-idle",
            type=int,
            default=_IDLE_SECONDS,
            metavar="SECONDS",
            help=f"end an HTTP session that has had no connection for so long ({_IDLE_SECONDS})",
        )

    def execute(self, args: list[str]) -> None:
        require_extra("servers", "mcp", "the MCP server")
        from occam_crawler.servers.mcp.crawl_tools import CrawlTools
        from occam_crawler.servers.mcp.page_tools import PageTools
        from occam_crawler.servers.mcp.reads import Reads
        from occam_crawler.servers.mcp.search_tools import SearchTools
        from occam_crawler.servers.mcp.server import http_app, new_server
        from occam_crawler.servers.web_search import SearchEngine

        self.check(args)
        if self.opts.max_idle < 1:
            raise BadInput("--max-idle must be at least 1 second")
        listener = self.listen() if self.opts.http else None
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="occam-mcp-"))
            engine, jobs = self.start(stack, Path(folder), _CRAWLS_KEPT, _CRAWL_SECONDS)
            reads = Reads(engine, self.opts.session)
            web = SearchTools(SearchEngine(self.options.search_url), reads)
            server = new_server(PageTools(reads), web, CrawlTools(jobs))
            if listener:
                print(f"Listening at {listener.url}/mcp", file=sys.stderr, flush=True)
                app = http_app(server, self.opts.max_idle)
                asyncio.run(listener.serve(app, self.monitor(engine, jobs)))
            else:
                asyncio.run(server.run_stdio_async())
