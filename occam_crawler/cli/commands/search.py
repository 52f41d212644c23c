"""`scrapy search`: find passages in a stored crawl."""

import argparse

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.errors import BadInput
from occam_crawler.messages import plural
from occam_crawler.page.queries import MAX_CHARS, MAX_TERMS, is_too_long
from occam_crawler.page.words import printable


class Command(OccamCommand):
    """Print the passages of a crawl's pages that best match some words.

    Examples:
      scrapy search crawls/docs "how do I rotate log files"
      scrapy search crawls/docs 'backup "point in time"' --limit 3 --json
    """

    usage = "DIR QUERY [--limit N] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--limit", type=int, default=10, metavar="N", help="10 unless given")

    def execute(self, args: list[str]) -> None:
        from occam_crawler.corpus.search import search, unsearched_pages

        if len(args) < 2 or not 0 < self.opts.limit < 2**31:
            raise BadInput("expected `search DIR QUERY`, with a --limit of at least 1; see --help")
        folder, query = local_path(args[0]), " ".join(args[1:])
        passages = search(folder, query, self.opts.limit)
        for each in passages:
            if self.opts.json:
                self.print_json(each)
            else:
                address = "#".join(filter(None, (each["url"], each["anchor"])))
                place = " > ".join(each["headings"]) or each["title"] or ""
                print(printable(f"{address}\n{place}\n\n{each['markdown']}\n"))
        if not passages:
            self.warn("No passage has any of those words.")
        if is_too_long(query):
            self.warn(f"Only the query's first {MAX_TERMS} terms and {MAX_CHARS} characters count.")
        if unsearched := unsearched_pages(folder):
            self.warn(
                f"The search missed {plural(unsearched, 'page')}, whose Markdown is with another "
                "worker, or is lost until the next refresh."
            )
