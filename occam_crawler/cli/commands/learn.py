"""`scrapy learn`: write a schema from example values."""

import argparse
import asyncio
from collections import Counter
from contextlib import closing

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.examples import ExampleRow, read_examples
from occam_crawler.config.files import local_path
from occam_crawler.corpus.stored import Corpus, open_corpus
from occam_crawler.corpus.upkeep import make_ready
from occam_crawler.crawl.records.saved import SavedPages
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.messages import plural
from occam_crawler.records.schema import Schema


class Command(OccamCommand):
    """Learn a schema from the values that you want of one to three of a crawl's pages.

    Examples:
      scrapy learn crawls/shop --examples examples.csv --to schema.yaml
    """

    usage = "DIR --examples FILE --to FILE"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--examples", metavar="FILE", help="CSV or JSON Lines, with a url in each row"
        )
        parser.add_argument("--to", metavar="FILE", help="the schema file to write")

    def execute(self, args: list[str]) -> None:
        from occam_crawler.config.schemas import dump_schema

        if len(args) != 1 or not (self.opts.examples and self.opts.to):
            raise BadInput("expected `learn DIR --examples FILE --to schema.yaml`; see --help")
        path = local_path(self.opts.to)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise BadInput(f"--to takes a file that ends in .yaml, not {str(path)!r}")
        examples = read_examples(local_path(self.opts.examples))
        with open_corpus(local_path(args[0]), self.options) as corpus:
            schema, warnings, found, total = asyncio.run(self._learn(corpus, examples))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(dump_schema(schema), "utf-8")
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}") from error
        counts = {field.name: found[field.name] for field in schema.fields}
        pages = plural(total, "page")
        lines = [f"{name}: found on {count:,} of {pages}" for name, count in counts.items()]
        result = {"file": str(path), "pages": total, "fields": counts}
        self.tell(result, "\n".join((*lines, f"Wrote {path}.")))
        for warning in warnings:
            self.warn(warning)
        most, taught = max(counts.values()), len({example.url for example in examples})
        for name, count in counts.items():
            if 2 * count < most or count <= taught < total - 1:
                self.warn(f"{name} was found on few pages; add an example from one that it misses.")

    async def _learn(
        self, corpus: Corpus, examples: list[ExampleRow]
    ) -> tuple[Schema, list[str], Counter[str], int]:
        from occam_crawler.crawl.records.from_examples import learn

        assert self.settings
        await make_ready(corpus)
        schema, warnings = await learn(corpus, examples)
        counts, found = Counter[str](), Counter[str]()
        page, names = None, set[str]()
        with closing(LadderConfig.read(self.settings).new_workers()) as workers:
            async for record in SavedPages(corpus, workers).all(schema, counts):
                if record["url"] != page:
                    page, names = record["url"], set()
                found.update(record["evidence"].keys() - names)
                names |= record["evidence"].keys()
        return schema, warnings, found, counts["pages"]
