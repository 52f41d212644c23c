"""Making a corpus's Markdown again from its saved files."""

import asyncio
from collections import Counter
from contextlib import closing

from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.upkeep import check_files, conclude
from occam_crawler.crawl.recording.reanalysis import reanalyse
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.workers.pool import AnalysisWorkers
from occam_crawler.store.captures import Earlier, StoredRecord
from occam_crawler.store.history import Amendment

_AT_ONCE = 32


async def rebuild(corpus: Corpus, config: LadderConfig) -> Counter[str]:
    """Return how many pages came out `different` and the `same`, `failed`, or are `elsewhere`."""
    await check_files(corpus)
    await conclude(corpus)
    counts = Counter[str]()
    running: set[asyncio.Task[str]] = set()

    async def wait(most: int) -> None:
        while len(running) > most:
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            running.difference_update(done)
            counts.update(await asyncio.gather(*done))

    with closing(config.new_workers()) as workers:
        try:
            async for stored in corpus.records.all():
                if stored.record.capture:
                    running.add(asyncio.create_task(_rebuild_one(corpus, config, workers, stored)))
                    await wait(_AT_ONCE)
            await wait(0)
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
    await mark_duplicates(corpus)
    await corpus.rewrite_manifest()
    if (await corpus.history.latest()).is_finished:
        corpus.files.forget_replaced()
    return counts


async def _rebuild_one(
    corpus: Corpus, config: LadderConfig, workers: AnalysisWorkers, stored: StoredRecord
) -> str:
    old, capture = stored.record, stored.record.capture
    assert capture
    line = capture.line
    if line.worker != corpus.worker and not corpus.files.is_intact(line):
        return "elsewhere"
    source = corpus.files.source_of(line)
    new = source and await reanalyse(workers, capture, source, config.plans.for_url(line.url))
    if not (new and new.markdown and line.markdown_path):
        return "failed"
    is_same = new.text_hash == line.text_hash
    before = None if is_same else await corpus.markdown(stored)
    if not is_same or capture.is_lost:
        corpus.files.replace_markdown(line.markdown_path, new.markdown)
    record = old.with_saved(text_hash=new.text_hash, title=new.title, metadata=new.metadata)
    record = record.with_capture(
        text_key=new.text_key,
        size=corpus.files.size_of(line),
        equal_hash=None,
        is_lost=False,
        is_edited=False,
    )
    if record != old:
        is_news = not is_same or (new.title, new.metadata) != (line.title, line.metadata)
        earlier = Earlier(old, before) if is_news else None
        await corpus.history.amend(
            [Amendment(stored, record, corpus.worker and new.markdown, earlier)]
        )
    return "same" if is_same else "different"
