"""Making a corpus's records again from its saved pages."""

from contextlib import closing

from occam_crawler.corpus.records import WrittenRecords, write_records
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.keeping import RecordKeeper
from occam_crawler.fetch.ladder.config import LadderConfig


async def rebuild_records(corpus: Corpus, config: LadderConfig) -> WrittenRecords | None:
    """Return what the folder's records now are, or None for a crawl that extracts none."""
    if not config.plans.extract_records:
        return None
    with closing(config.new_workers()) as workers:
        await RecordKeeper(corpus, config.plans, workers).rebuild()
    return await write_records(corpus, config.plans)
