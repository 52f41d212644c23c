"""`scrapy rebuild`: make a crawl's Markdown again."""

import argparse
import asyncio

from scrapy.utils.conf import arglist_to_dict

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.config.run import load_run
from occam_crawler.corpus.stored import open_corpus, require_about
from occam_crawler.crawl.rebuilding import rebuild
from occam_crawler.crawl.records.rebuilding import rebuild_records
from occam_crawler.crawl.remembered import recall
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.messages import plural


class Command(OccamCommand):
    """Make a crawl's Markdown and records again, with today's playbooks and no request.

    Examples:
      scrapy rebuild crawls/docs
      scrapy rebuild crawls/docs -s OCCAM_PLAYBOOKS=trial.yaml
    """

    usage = "DIR [-a config=FILE] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="config=FILE",
            help="a run config in place of the crawl's own",
        )

    def execute(self, args: list[str]) -> None:
        if len(args) != 1 or not all("=" in each for each in self.opts.arguments):
            raise BadInput("expected `rebuild DIR`, with any -a as NAME=VALUE; see --help")
        assert self.settings
        folder = local_path(args[0])
        about = require_about(folder)
        recall(self.settings, about)
        run = load_run(about["arguments"] | arglist_to_dict(self.opts.arguments), has_seeds=True)
        config = LadderConfig.read(self.settings, run.access)
        with open_corpus(folder, config.options) as corpus:
            counts = asyncio.run(rebuild(corpus, config))
            records = asyncio.run(rebuild_records(corpus, config))
        result = {name: counts[name] for name in ("different", "same", "failed", "elsewhere")}
        if records is not None:
            result["records"] = records.in_all.records
        self.tell(result, _summary(result))
        for sentence in records.cuts.sentences() if records else ():
            self.warn(sentence)


def _summary(result: dict[str, int]) -> str:
    different = plural(result["different"], "page")
    text = f"{different} came out different, and {result['same']:,} the same."
    if failed := result["failed"]:
        text += f" {failed:,} kept the old Markdown, since the saved file is lost or has no text."
    if elsewhere := result["elsewhere"]:
        text += f" Other workers have {elsewhere:,} more; run this in their folders too."
    if "records" in result:
        text += f" records.jsonl has {plural(result['records'], 'record')}."
    return text
