"""What the commands that start a server share."""

import argparse
import os
import signal
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy.settings import SETTINGS_PRIORITIES

from occam_crawler.cli.base import OccamCommand
from occam_crawler.errors import BadInput, require_extra
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.store.sql.database import require_sqlite
from occam_crawler.store.state.sessions import SessionStore

if TYPE_CHECKING:
    from occam_crawler.reading.engine import Engine
    from occam_crawler.servers.guards import Listener
    from occam_crawler.servers.jobs import CrawlJobs
    from occam_crawler.servers.monitoring import Monitor


class ServerCommand(OccamCommand):
    """Its methods import the servers, because every command is imported at each start."""

    port: ClassVar[int]
    max_pages: ClassVar[int]
    max_crawls: ClassVar[int]

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="any address but loopback needs OCCAM_MCP_TOKEN")
        add(
            "--allow-host",
            action="append",
            default=[],
            metavar="NAME",
            help="another name of this server; it needs OCCAM_MCP_TOKEN",
        )
        add("--session", metavar="NAME", help="a saved session, for every read and crawl")
        for name, default, meaning in (
            ("--port", self.port, "to listen on"),
            ("--max-pages", self.max_pages, "for one crawl"),
            ("--max-crawls", self.max_crawls, "at once"),
            ("--max-disk", 5000, "disk space for all crawls together, in MB"),
        ):
            add(name, type=int, default=default, metavar="N", help=f"{meaning} ({default})")

    def check(self, args: list[str]) -> None:
        opts = self.opts
        least = min(opts.max_pages, opts.max_crawls, opts.max_disk)
        if args or least < 1 or not 0 <= opts.port < 2**16:
            raise BadInput(
                "expected no arguments, limits of at least 1 and a valid port; see --help"
            )
        require_sqlite()
        options = LadderConfig.read(self._given_settings()).options
        if opts.session:
            SessionStore(options.state_dir).load(opts.session)

    def listen(self) -> "Listener":
        require_extra("servers", "prometheus_client", "the HTTP server")
        from occam_crawler.servers.guards import listen

        token, opts = self.options.mcp_token, self.opts
        secret = token.get_secret_value().strip() if token else None
        return listen(opts.host, opts.port, opts.allow_host, secret)

    def start(
        self, stack: ExitStack, folder: Path, kept: int | None = None, seconds: int = 0
    ) -> tuple["Engine", "CrawlJobs"]:
        """Start the engine for reads and the runner of crawls. Closing the stack stops both."""
        from occam_crawler.reading.engine import Engine
        from occam_crawler.reading.reader import as_on_a_command_line
        from occam_crawler.servers.jobs import CrawlJobs, JobLimits

        opts, settings = self.opts, self._given_settings()
        engine = Engine(as_on_a_command_line(settings))
        stack.callback(engine.close)
        limits = JobLimits(opts.max_pages, opts.max_crawls, opts.max_disk, kept)
        jobs = CrawlJobs(folder, {"CLOSESPIDER_TIMEOUT": seconds} | settings, opts.session, limits)
        stack.callback(jobs.close)
        _on_signals(stack)
        engine.start()
        return engine, jobs

    def monitor(self, engine: "Engine", jobs: "CrawlJobs") -> "Monitor":
        from occam_crawler.servers.monitoring import Monitor

        return Monitor(engine, jobs)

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
