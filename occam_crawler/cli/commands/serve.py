"""`occam serve`: the HTTP API that Firecrawl's clients speak."""

import argparse
import asyncio
import sys
from contextlib import ExitStack

from occam_crawler.cli.serving import ServerCommand
from occam_crawler.config.files import local_path
from occam_crawler.errors import require_extra


class Command(ServerCommand):
    """Serve scrape, map, crawl, batch scrape and parse to Firecrawl's clients.

    Examples:
      occam serve
      occam serve --port 3002 -s OCCAM_PLAYBOOKS=playbooks.yaml
    """

    usage = "[--host H] [--port N] [--allow-host NAME] [--session NAME] [--jobs DIR]"
    port, max_pages, max_crawls = 3002, 10_000, 4

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        where = "where crawls are kept (`jobs` in the state folder)"
        parser.add_argument("--jobs", metavar="DIR", help=where)

    def execute(self, args: list[str]) -> None:
        for module in ("starlette", "uvicorn", "python_multipart"):
            require_extra("servers", module, "the HTTP server")
        from occam_crawler.servers.firecrawl.app import new_app

        self.check(args)
        folder = local_path(self.opts.jobs or self.options.state_dir / "jobs")
        listener = self.listen()
        with ExitStack() as stack:
            engine, jobs = self.start(stack, folder.absolute())
            print(f"Listening at {listener.url}", file=sys.stderr, flush=True)
            app = new_app(engine, jobs, self.opts.session, self.options)
            asyncio.run(listener.serve(app, self.monitor(engine, jobs)))
