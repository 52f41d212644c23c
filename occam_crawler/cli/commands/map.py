"""`scrapy map`: list a site's URLs."""

import argparse
import sys

from occam_crawler.cli.base import OccamCommand
from occam_crawler.errors import BadInput
from occam_crawler.reading import jobs
from occam_crawler.reading.mapping import SiteMap
from occam_crawler.reading.results import MapJob
from occam_crawler.reading.spider import ReadingSpider


class Command(OccamCommand):
    """List a site's URLs from its sitemaps, its llms.txt and a few pages, without crawling it.

    Examples:
      scrapy map example.org > urls.txt
      scrapy map example.org --search "release notes" --limit 20 --json
    """

    usage = "URL [--search WORDS] [--limit N] [--session NAME] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--search", metavar="WORDS", default="", help="only URLs that match, best first"
        )
        parser.add_argument(
            "--limit", type=int, default=sys.maxsize, metavar="N", help="the most URLs"
        )
        parser.add_argument("--session", metavar="NAME", help="a saved session to read with")

    def execute(self, args: list[str]) -> None:
        opts = self.opts
        if len(args) != 1 or opts.limit < 1:
            raise BadInput("expected `map URL`, with a --limit of at least 1; see --help")
        job = MapJob(args[0], opts.search.strip(), opts.limit, opts.session)

        async def list_all(spider: ReadingSpider) -> None:
            site, count = SiteMap(spider, job), 0
            if self.options.trust_seeds:
                spider.addresses.trust_seed(site.seed.url)
            async for each in site.urls():
                self.print_json(each) if opts.json else print(each["url"])
                sys.stdout.flush()
                count += 1
            for warning in site.warnings():
                self.warn(warning)
            if failure := not count and jobs.why_empty(site):
                self.exitcode = 1
                self.warn(failure.message)

        self.with_reactor(self.with_ladder(jobs.reading_access(), list_all))
