"""`scrapy refresh`: make a new pass over a crawl."""

import argparse

from occam_crawler.cli.base import one_line_errors
from occam_crawler.cli.commands import crawl
from occam_crawler.config.files import local_path
from occam_crawler.corpus.stored import require_about
from occam_crawler.errors import BadInput


class Command(crawl.Command):
    def syntax(self) -> str:
        return "DIR [--older-than AGE] [--full] [--accept-loss HOST] [options]"

    def short_desc(self) -> str:
        return "Make a new pass over a crawl, and list what has changed"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. Example: scrapy refresh crawls/docs --older-than 7d. It takes "
            "the site spider's arguments too, as in -a max_pages=5000."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--older-than",
            metavar="AGE",
            help="request only the URLs last fetched at least this long ago: 30m, 12h, 7d, 2w",
        )
        parser.add_argument(
            "--full",
            action="store_true",
            help="download every page, even one that its server says is unchanged",
        )
        parser.add_argument(
            "--accept-loss",
            action="append",
            metavar="HOST",
            help="treat this host's missing or replaced pages as real changes, not as an outage; "
            "`all` is for every host",
        )

    def runs_own_spider(self, args: list[str]) -> bool:
        return True

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        with one_line_errors(self):
            if unknown := next((arg for arg in args if arg.startswith("--")), None):
                raise BadInput(f"unknown option {unknown}; see --help")
            if len(args) != 1:
                raise BadInput("name one crawl's output folder, as in `scrapy refresh crawls/NAME`")
            if "crawl_id" not in opts.spargs:  # A worker may join a fleet with a new folder.
                require_about(local_path(args[0]))
            opts.spargs |= {"out": args[0], "refresh": True}
            options = {
                "older_than": opts.older_than,
                "full": opts.full or None,
                "accept_loss": opts.accept_loss and ",".join(opts.accept_loss),
            }
            opts.spargs |= {name: value for name, value in options.items() if value is not None}
            self.crawl("site", opts)
