"""The start of a run: the folder made sound, and for a refresh a new pass begun."""

import logging
import time

from occam_crawler.corpus.change_lists import list_name, write_changes
from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.upkeep import check_files
from occam_crawler.crawl.state import Crawl
from occam_crawler.store.work import NoteKind

logger = logging.getLogger(__name__)


async def begin_run(crawl: Crawl) -> None:
    """A refresh that finds an earlier one unfinished goes on with that."""
    corpus = crawl.corpus
    if lost := await check_files(corpus):
        logger.warning("%d saved page(s) are missing or damaged, and are fetched again", len(lost))
    last = await corpus.history.latest()
    if crawl.refresh_age is not None and (last.is_finished or last.number == 1):
        if not last.is_finished:
            await mark_duplicates(corpus)
        # The first pass's list is long, and has no diffs that a power cut could have taken.
        listed = corpus.files.stat(list_name(last.number))
        if not (last == (1, True) and listed and listed.st_size):
            await write_changes(corpus, last.number)
        corpus.files.forget_replaced()
        await corpus.history.begin_after(last, time.time() - crawl.refresh_age)
    crawl.is_later_pass = crawl.refresh_age is not None or last.number > 1
    await crawl.frontier.reopen([*lost, *crawl.retry_urls])
    if crawl.retry_urls:
        await crawl.frontier.forget(NoteKind.of_refusals())
    await corpus.rewrite_manifest()
