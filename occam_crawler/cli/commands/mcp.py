"""`occam mcp`: serve agents."""

import argparse
import asyncio
import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES

from occam_crawler.cli.base import OccamCommand
from occam_crawler.errors import BadInput, require_extra
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.store.state.sessions import SessionStore


class Command(OccamCommand):
    """Serve reading and crawling to agents, by the Model Context Protocol.

    Examples:
      occam mcp
      occam mcp --http --port 8808 -s OCCAM_PLAYBOOKS=playbooks.yaml
    """

    usage = "[--http [--host H] [--port N] [--allow-host NAME]] [--session NAME] [--max-pages N]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--http", action="store_true", help="listen at /mcp, in place of stdio")
        add("--host", default="127.0.0.1", help="any but loopback needs OCCAM_MCP_TOKEN")
        add("--port", type=int, default=8808, metavar="N", help="8808 unless given")
        add(
            "--allow-host",
            action="append",
            default=[],
            metavar="NAME",
            help="another name of this server; it needs OCCAM_MCP_TOKEN",
        )
        add("--session", metavar="NAME", help="a saved session, for every read and crawl")
        add(
            "--max-pages",
            type=int,
            default=500,
            metavar="N",
            help="for one crawl; 500 unless given",
        )
        add("--max-crawls", type=int, default=2, metavar="N", help="at once; 2 unless given")

    def execute(self, args: list[str]) -> None:
        require_extra("servers", "mcp", "the MCP server")
        # The SDK takes a second to import, and every command is imported at each start.
        from occam_crawler.reading.reader import Reader
        from occam_crawler.servers.jobs import AgentCrawls
        from occam_crawler.servers.mcp import server
        from occam_crawler.servers.mcp.tools import Tools

        opts, settings = self.opts, self._given_settings()
        if args or min(opts.max_pages, opts.max_crawls) < 1 or not 0 <= opts.port < 2**16:
            raise BadInput(
                "expected no arguments, limits of at least 1 and a valid port; see --help"
            )
        options = LadderConfig.read(settings).options
        if opts.session:
            SessionStore(options.state_dir).load(opts.session)
        token = options.mcp_token.get_secret_value().strip() if options.mcp_token else None
        listener = (
            server.listen(opts.host, opts.port, opts.allow_host, token) if opts.http else None
        )
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="occam-mcp-"))
            reader = Reader(settings)
            crawls = AgentCrawls(Path(folder), settings, opts.session, opts.max_crawls)
            stack.callback(reader.close)
            stack.callback(crawls.close)
            _on_signals(stack)
            serving = server.new_server(Tools(reader, crawls, opts.session, opts.max_pages))
            reader.warm_up()
            if listener:
                host, port = (
                    f"[{opts.host}]" if ":" in opts.host else opts.host,
                    listener.getsockname()[1],
                )
                print(f"Listening at http://{host}:{port}/mcp", file=sys.stderr, flush=True)
                asyncio.run(
                    server.serve_http(serving, listener, [opts.host, *opts.allow_host], token)
                )
            else:
                asyncio.run(serving.run_stdio_async())

    def _given_settings(self) -> dict[str, Any]:
        settings, least = self.settings, SETTINGS_PRIORITIES["project"]
        assert settings
        return {
            n: settings[n]
            for n in settings
            if (settings.getpriority(n) or 0) >= least and _is_plain(settings[n])
        }


def _is_plain(value: object) -> bool:
    """Say whether to pass a setting on. A table of components is, only as JSON from -s."""
    return isinstance(value, str | int | float | Path | list | tuple)


def _on_signals(stack: ExitStack) -> None:
    """Exit at once on a signal, because a thread that waits for stdin cannot be stopped."""

    def end(number: int, frame: object) -> None:
        stack.close()
        os._exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
