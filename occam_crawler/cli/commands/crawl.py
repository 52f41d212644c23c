"""`scrapy crawl`, with one line and exit status 2 for bad input."""

import argparse
import gc
import logging

from scrapy.commands import crawl
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from occam_crawler.cli.base import INTERRUPTED, one_line_errors, refuse_remote_paths
from occam_crawler.config.run import Arguments
from occam_crawler.crawl.extensions.log_file import to_log_file
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.fetch.internals.deprecation import quick_deprecated_classes
from occam_crawler.memory import tune_memory


class Command(crawl.Command):
    def long_desc(self) -> str:
        return (
            "Run a spider. Example: scrapy crawl site -a seeds=example.org -a max_pages=50. "
            f"The site spider's arguments are {', '.join(sorted(Arguments.model_fields))}."
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        if self.runs_own_spider(args):  # Another's components may well take URLs.
            refuse_remote_paths(self)

    def runs_own_spider(self, args: list[str]) -> bool:
        return args == ["site"]

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        with one_line_errors(self), quick_deprecated_classes():
            self.crawl(self._spider_in(args), opts)

    def _spider_in(self, args: list[str]) -> str:
        assert self.crawler_process
        names = self.crawler_process.spider_loader.list()
        if len(args) != 1 or args[0] not in names:
            given = f", not {' '.join(args)!r}" if args else ""
            raise BadInput(
                f"name one spider ({', '.join(names)}){given}; put -a before each argument"
            )
        return args[0]

    def crawl(self, spider: str, opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process
        gc.disable()  # Starting imports much, and leaves little to collect.
        crawler = process.create_crawler(spider)
        if crawler.settings["LOG_LEVEL"] in ("INFO", "WARNING", "ERROR", "CRITICAL"):
            # Scrapy filters in its handler, by when it has made three records for every page.
            logging.disable(logging.DEBUG)
        running = process.crawl(crawler, **opts.spargs)
        failures: list[Failure] = []
        deferred = running if isinstance(running, Deferred) else Deferred.fromFuture(running)  # type: ignore[arg-type]
        deferred.addErrback(failures.append)
        # What has been imported stays, so the collector need not go through it again and again.
        gc.freeze()
        tune_memory()
        gc.enable()
        process.start()
        if failures:
            if not isinstance(failures[0].value, BadInput | StorageError):
                to_log_file(failures[0].getTraceback(), logging.ERROR)
            failures[0].raiseException()
        state = getattr(crawler.spider, "crawl", None)
        if isinstance(state, Crawl) and state.failure:
            raise state.failure
        if crawler.stats.get_value("finish_reason") in ("shutdown", None):
            self.exitcode = INTERRUPTED
