"""Making a corpus's records again from its saved pages."""

from contextlib import closing

from occam_crawler.corpus.records import write_records
from occam_crawler.corpus.stale_records import RecordCuts
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.keeping import RecordKeeper
from occam_crawler.fetch.ladder.config import LadderConfig


async def rebuild_records(corpus: Corpus, config: LadderConfig, cuts: RecordCuts) -> int | None:
    """Return how many records the folder now has, or None for a crawl that extracts none."""
    if not config.plans.extract_records:
        return None
    with closing(config.new_workers()) as workers:
        await RecordKeeper(corpus, config.plans, workers).rebuild()
    return await write_records(corpus, cuts)
