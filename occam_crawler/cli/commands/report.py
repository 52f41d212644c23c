"""`scrapy report`: show the access report."""

import argparse
import asyncio
import re
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.config.seeds import parse_seed
from occam_crawler.corpus.report.from_folders import report_of
from occam_crawler.corpus.report.html import render_html
from occam_crawler.corpus.report.metrics import Report
from occam_crawler.corpus.report.text import as_share, percent, show_report, show_story
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask_urls
from occam_crawler.store.crawls import stored_lines
from occam_crawler.store.keys import url_key
from occam_crawler.store.lines import ManifestLine

_BEFORE_A_FIELD = re.compile(r",(?=[^,=]+=)")


class Command(OccamCommand):
    """Show the access report of one or more crawls, or one URL's story.

    Examples:
      scrapy report crawls/20260102-030405-example.org
      scrapy report crawls/* --fail-under 0.95
      scrapy report crawls/shop --fail-under price=0.95 --fail-under name=1
      scrapy report crawls/* --html all.html
      scrapy report crawls/x --url https://example.org/pricing
    """

    usage = "DIR... [--json] [--html FILE] [--fail-under [FIELD=]RATE] [--url URL]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--fail-under",
            action="append",
            default=[],
            metavar="[FIELD=]RATE",
            help="exit with 1 if the effective success rate, or a field's fill rate, is below "
            "this (0.95, 95%% or price=0.95); may be repeated",
        )
        parser.add_argument("--html", metavar="FILE", help="also write the report as a web page")
        parser.add_argument("--url", help="show each attempt, verdict and decision for this URL")

    def execute(self, args: list[str]) -> None:
        if not args:
            raise BadInput("name a crawl's output folder, as in `scrapy report crawls/NAME`")
        floors = _floors(self.opts.fail_under)
        folders = [local_path(arg) for arg in args]
        if self.opts.url and self.opts.html:
            raise BadInput("--html writes the report of whole crawls, so it cannot go with --url")
        if self.opts.url:
            asyncio.run(self._tell_story(stored_lines(folders, self.options)))
            return
        report = asyncio.run(report_of(folders, self.options))
        data = report.to_json()
        if self.opts.html:
            _write_page(local_path(self.opts.html), report, data)
        if self.opts.json:
            self.print_json(data)
        else:
            show_report(self.screen, report, data)
        for name, floor in floors.items():
            if shortfall := _shortfall(data, name, floor):
                print(shortfall, file=sys.stderr)
                self.exitcode = 1

    async def _tell_story(self, lines: AsyncIterator[tuple[ManifestLine, Path]]) -> None:
        seed = parse_seed(self.opts.url, "--url")
        urls = (seed.url, *seed.fallbacks)
        keys = set(map(url_key, map(mask_urls, urls)))
        asked, reached = [], []
        async for line, _ in lines:
            if url_key(mask_urls(line.url)) in keys:
                asked.append(line)
            elif line.final_url and url_key(mask_urls(line.final_url)) in keys:
                reached.append(line)
        if not asked + reached:
            raise BadInput(
                f"{seed.url} is not in this crawl: it was filtered, over a limit or not found"
            )
        for line in asked or reached:
            self.print_json(vars(line)) if self.opts.json else show_story(self.screen, line)


def _write_page(path: Path, report: Report, data: Mapping[str, Any]) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--html takes a file whose name ends in .html, not {str(path)!r}")
    page = mask_urls(render_html(report, data, path.parent))
    try:
        path.write_bytes(page.encode(errors="replace"))
    except OSError as error:
        raise BadInput(f"--html: {path} cannot be written: {error.strerror}") from error


def _shortfall(data: Mapping[str, Any], name: str, floor: float) -> str | None:
    """Say how a field's fill rate, or with no name the success rate, is under its floor."""
    rate = data["fill_rates"].get(name) if name else data["access_effective_success_rate"]
    if (rate or 0) >= floor:
        return None
    if not name:
        return f"The success rate, {percent(rate)}, is under {percent(floor)}."
    if rate is not None:
        return f"The fill rate of {name}, {as_share(rate)}, is under {as_share(floor)}."
    if not data["records"]:
        return f"There are no records, so the fill rate of {name} is under {as_share(floor)}."
    return f"No record has a field {name!r}. They have {', '.join(data['fill_rates'])}."


def _floors(given: Sequence[str]) -> dict[str, float]:
    """Return each field's lowest rate. The success rate's is under the empty name."""
    floors = {}
    for text in (part for each in given for part in _BEFORE_A_FIELD.split(each)):
        name, _, rate = text.rpartition("=")
        floors[name.strip()] = _rate(rate.strip(), text)
    return floors


def _rate(text: str, given: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise BadInput(
            "--fail-under takes a rate from 0 to 1, as in 0.95 or 95%, or a field's, as in "
            f"price=0.95, not {given!r}"
        )
    return rate
