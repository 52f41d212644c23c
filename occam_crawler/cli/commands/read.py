"""`scrapy read`: print pages as Markdown."""

import argparse
import asyncio
import sys
from dataclasses import asdict
from typing import Any

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import mask_urls
from occam_crawler.policy.attempts import attempt_to_json
from occam_crawler.reading import jobs
from occam_crawler.reading.reader import schema_of
from occam_crawler.reading.results import ReadJob, ReadResult
from occam_crawler.reading.spider import ReadingSpider

_FULL_FIELDS = ("title", "links", "metadata", "content_type")


class Command(OccamCommand):
    """Print pages or documents as Markdown, or say why they could not be read.

    Examples:
      scrapy read https://example.org/ https://example.org/terms.pdf
      scrapy read 'https://example.org/guide#install' --query proxy
      scrapy read https://example.org/account --session example --json --full
      scrapy read https://example.org/ --screenshot page.png
    """

    usage = (
        "URL[#FRAGMENT]... [--query WORDS] [--extract"
        " SCHEMA] [--backend-policy P] [--session NAME] "
        "[--screenshot FILE] [--json] [--full]"
    )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--backend-policy", metavar="P", help="http_then_browser, http or browser"
        )
        parser.add_argument("--session", metavar="NAME", help="a saved session to read with")
        parser.add_argument(
            "--screenshot", metavar="FILE", help="save a PNG of the page (one URL only)"
        )
        parser.add_argument(
            "--query", metavar="WORDS", default="", help="only the passages that match"
        )
        parser.add_argument("--extract", metavar="SCHEMA", help="print records, as JSON Lines")
        parser.add_argument(
            "--full", action="store_true", help="JSON with the title, links, metadata and type"
        )

    def execute(self, args: list[str]) -> None:
        opts = self.opts
        if not args or (opts.screenshot and len(args) > 1):
            raise BadInput(
                "give URLs, as in `scrapy read https://example.org/`; --screenshot takes one"
            )
        if opts.screenshot:
            local_path(opts.screenshot)
        options = opts.backend_policy, opts.session, bool(opts.screenshot)
        asked = [
            ReadJob(url, *options, schema=schema_of(opts.extract), query=opts.query.strip())
            for url in args
        ]

        async def read_all(spider: ReadingSpider) -> None:
            climbs = [(job, jobs.climb_for(spider, job)) for job in asked]
            reads = [asyncio.create_task(jobs.run(spider, *each)) for each in climbs]
            climbs.clear()
            try:
                while reads:
                    self._show(await reads.pop(0), is_one_of_many=len(args) > 1)
            finally:
                for read in reads:
                    read.cancel()

        self.with_reactor(self.with_ladder(jobs.reading_access(), read_all))

    def _show(self, result: ReadResult, *, is_one_of_many: bool) -> None:
        if not result.ok:
            self.exitcode = 1
        as_json = self.opts.json or self.opts.full
        if as_json:
            self.print_json(_as_json(result, is_full=self.opts.full))
        elif result.failure:
            self.warn(result.failure.message)
        self._print_warnings(result)
        if not as_json:
            self._print_content(result, with_url=is_one_of_many)
        sys.stdout.flush()
        if self.opts.screenshot:
            self._save_screenshot(result.screenshot)

    def _print_warnings(self, result: ReadResult) -> None:
        """Say what was not found in the page, with its outline if a query matched nothing."""
        for warning in result.warnings:
            self.warn(f"{result.requested_url}: {warning}")
        for heading in result.outline:
            print("#" * heading["level"], heading["text"], file=sys.stderr)

    def _print_content(self, result: ReadResult, *, with_url: bool) -> None:
        """Print the records if a schema was given, and otherwise the Markdown."""
        if result.records is not None:
            for record in result.records:
                self.print_json(record)
        elif result.markdown:
            text = result.markdown
            if with_url:
                text = f"<!-- {mask_urls(str(result.final_url))} -->\n\n{text}\n"
            sys.stdout.buffer.write(text.encode(errors="replace"))

    def _save_screenshot(self, png: bytes | None) -> None:
        if not png:
            print(
                "There is no screenshot, since the page was not opened in a browser.",
                file=sys.stderr,
            )
            return
        try:
            local_path(self.opts.screenshot).write_bytes(png)
        except OSError as error:
            raise StorageError(f"{self.opts.screenshot}: {error.strerror}") from error


def _as_json(result: ReadResult, *, is_full: bool) -> dict[str, Any]:
    data: dict[str, Any] = {"ok": result.ok}
    if result.markdown is not None:
        data["markdown"] = result.markdown
    if is_full:
        data |= {name: getattr(result, name) for name in _FULL_FIELDS}
    if result.records is not None:
        data["records"] = result.records
    if result.warnings:
        data |= {"warnings": result.warnings, "outline": result.outline}
    data["backend"] = result.backend
    data["url"] = {"requested": result.requested_url, "finalUrl": result.final_url}
    data["attempts"] = list(map(attempt_to_json, result.attempts))
    if result.failure:
        data["failure"] = asdict(result.failure)
    return data
