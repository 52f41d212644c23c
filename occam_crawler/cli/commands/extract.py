"""`scrapy extract`: write the typed records of a stored crawl."""

import argparse
import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.config.layers import Plans
from occam_crawler.config.options import Options
from occam_crawler.config.playbooks import load_playbooks
from occam_crawler.config.run import load_run
from occam_crawler.corpus.record_files import is_rounded_in_parquet, record_writer
from occam_crawler.corpus.stored import Corpus, open_corpus, require_about
from occam_crawler.corpus.upkeep import make_ready
from occam_crawler.corpus.writers import write_rows
from occam_crawler.crawl.records.saved import SavedPages
from occam_crawler.crawl.remembered import recall
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.messages import plural
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.folder import is_own_file

# Each count of a loss: what it counts, and its warning.
_LOSSES = {
    "unread": (
        "page",
        "{} could not be read here. In a fleet, another worker may have the file. If "
        "extraction timed out, simplify the schema's `pattern` or raise OCCAM_FETCH_TIMEOUT.",
    ),
    "stale": ("page", "The last refresh missed {}, whose records are stale."),
    "shared_key": ("record", "The schema's `key` is not unique, so {} were not joined."),
    "rounded": (
        "record",
        "In {}, Parquet's types dropped a time of day or rounded a number. "
        "A .jsonl or .csv file keeps them.",
    ),
}


class Command(OccamCommand):
    """Write the records that a schema finds in a crawl's saved pages, with no request.

    Examples:
      scrapy extract crawls/shop --schema product --to products.csv
      scrapy extract crawls/shop --schema schema.yaml --to books.parquet
    """

    usage = "DIR --schema SCHEMA --to FILE"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--schema", help="product, article, job, or a schema file")
        parser.add_argument("--to", metavar="FILE", help="a .jsonl, .csv or .parquet file")

    def execute(self, args: list[str]) -> None:
        from occam_crawler.config.schemas import load_schema

        if len(args) != 1 or not (self.opts.schema and self.opts.to):
            raise BadInput("expected `extract DIR --schema SCHEMA --to FILE`; see --help")
        folder, path = local_path(args[0]), local_path(self.opts.to)
        schema = load_schema(self.opts.schema)
        record_writer(path, schema.columns)
        if is_own_file(folder, path):
            raise BadInput(f"{path} is one of the crawl's own files; choose another name")
        with open_corpus(folder, self.options) as corpus:
            counts = asyncio.run(self._write(corpus, schema, path, self._plans_of(folder)))
        result = {"file": str(path), **{n: counts[n] for n in ("records", "pages", *_LOSSES)}}
        records, pages = plural(counts["records"], "record"), plural(counts["pages"], "page")
        self.tell(result, f"Wrote {records} from {pages} to {path}.")
        if counts["pages"] and not counts["records"]:
            self.warn("The schema matched nothing. To learn one from examples, use `scrapy learn`.")
        for name, (noun, warning) in _LOSSES.items():
            if counts[name]:
                self.warn(warning.format(plural(counts[name], noun)))
        if counts["unread"]:
            self.exitcode = 1

    def _plans_of(self, folder: Path) -> Plans | None:
        """Return the plans that the crawl goes by, unless their files cannot be read any more."""
        assert self.settings
        about, settings = require_about(folder), self.settings.copy()
        try:
            recall(settings, about)
            access = load_run({"config": about["arguments"].get("config")}, has_seeds=True).access
            return Plans(load_playbooks(Options.read(settings, os.environ).playbooks), access)
        except BadInput as error:
            self.warn(
                f"Going on without the crawl's playbooks, and any `currency` in them: {error}"
            )
            return None

    async def _write(
        self, corpus: Corpus, schema: Schema, path: Path, plans: Plans | None
    ) -> Counter[str]:
        assert self.settings
        await make_ready(corpus)
        counts = Counter[str]()
        with closing(LadderConfig.read(self.settings).new_workers()) as workers:

            async def counted() -> AsyncIterator[Record]:
                async for record in SavedPages(corpus, workers).all(schema, counts, plans):
                    counts["records"] += 1
                    if path.suffix.lower() == ".parquet":
                        counts["rounded"] += is_rounded_in_parquet(record, schema.columns)
                    yield record

            writer = record_writer(path, schema.columns)
            columns = list(dict.fromkeys((*schema.columns, "evidence", FETCHED_AT)))
            await write_rows(counted(), path, columns, writer)
        return counts
