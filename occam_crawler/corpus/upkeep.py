"""Checking the saved files against the records, after whatever may have stopped the last run."""

import time
from dataclasses import replace

from occam_crawler.access.text_hashes import text_hash, text_key
from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.hand_edits import adopt_edits
from occam_crawler.corpus.settling import put_released_in_place, settle_doubts
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.warc_file import import_warc_pieces
from occam_crawler.store.captures import Earlier, StoredRecord
from occam_crawler.store.history import Amendment
from occam_crawler.store.names import files_key
from occam_crawler.store.page_files import named_by
from occam_crawler.store.records import PAGE

_UNSYNCED_NANOSECONDS = 120 * 10**9
"""A power cut can damage what was written this long before it. Linux waits for 30 s."""


_OF_ONE_COPY = ("content_hash", "text_hash", "title", "metadata", "page_count")


async def make_ready(corpus: Corpus) -> None:
    """Finish the end-of-run work before a read, in case the last run was cut short."""
    await check_files(corpus)
    await conclude(corpus)
    if corpus.history.has_amended or not (await corpus.history.latest()).is_finished:
        await corpus.rewrite_manifest()


async def conclude(corpus: Corpus) -> None:
    """Settle doubts and duplicates, which need the whole pass."""
    await settle_doubts(corpus)
    async for stored in corpus.records.with_shared_files():
        is_stale = stored.record.saved.worker == corpus.worker and not corpus.files.is_intact(
            stored.record.saved
        )
        if is_stale and (amendment := await _later_copy(corpus, stored)):
            await corpus.history.amend([amendment])
    await mark_duplicates(corpus)


async def check_files(corpus: Corpus) -> list[str]:
    """Put back what an unfinished write replaced, and bring an older format's records up to date.

    Return the URLs whose files are lost, which their records now say too.
    """
    await put_released_in_place(corpus)
    await import_warc_pieces(corpus)
    recent = await corpus.records.last_stored_at()
    if not (await corpus.history.latest()).is_finished:
        recent -= _UNSYNCED_NANOSECONDS
    lost, amendments = [], list[Amendment]()
    async for stored in corpus.records.all():
        record = stored.record
        if record.capture and record.capture.is_lost:
            lost += [record.line.url] if record.line.is_captured else []
        elif record.saved.worker != corpus.worker or _is_whole(corpus, stored, recent):
            amendments += filter(None, [_upgrade(corpus, stored)])
        else:
            mended = await _later_copy(corpus, stored) or adopt_edits(corpus, stored)
            record = mended.record if mended else record
            if not corpus.files.restore(record.saved):
                lost.append(record.line.url)
                record = record.with_capture(is_lost=True) if record.capture else record
            amendments.append(replace(mended or Amendment(stored, record), record=record))
        if len(amendments) >= PAGE // 10:
            await corpus.history.amend(amendments)
            amendments = []
    await corpus.history.amend(amendments)
    return lost


def _is_whole(corpus: Corpus, stored: StoredRecord, recent: int) -> bool:
    """Check a file. It is read only if it is recent or resized, or may be newer than its record."""
    files, line, capture = corpus.files, stored.record.saved, stored.record.capture
    found = [files.stat(path) for path, _ in named_by(line)]
    if not all(each and each.st_size for each in found):
        return False
    newest = max((each.st_mtime_ns for each in found if each), default=0)
    has_size = capture and capture.size == sum(each.st_size for each in found if each)
    is_untouched = newest <= min(stored.position, recent) and stored.position <= time.time_ns()
    return bool(has_size and is_untouched) or files.is_intact(line)


async def _later_copy(corpus: Corpus, stored: StoredRecord) -> Amendment | None:
    """Take over the copy that another URL, which leads to the same page, has saved since."""
    record = stored.record
    for other in await corpus.records.sharing(files_key(record.saved) or ""):
        later = other.record.capture
        if record.capture and later and corpus.files.is_intact(later.line):
            before = await corpus.markdown(stored)
            record = record.with_saved(**{name: getattr(later.line, name) for name in _OF_ONE_COPY})
            record = record.with_capture(
                text_key=later.text_key, size=later.size, is_behind=True, is_unsent=True
            )
            text = corpus.worker and corpus.files.markdown_of(later.line)
            return Amendment(stored, record, text, Earlier(stored.record, before))
    return None


def _upgrade(corpus: Corpus, stored: StoredRecord) -> Amendment | None:
    record = stored.record
    if record.capture is None or record.capture.text_key:
        is_stale = record.capture is None and record.json != stored.json
        return Amendment(stored, record) if is_stale else None
    markdown = corpus.files.markdown_of(record.saved)
    if markdown is None:  # It is with another worker.
        return None
    key = text_key(markdown, record.saved.final_url or record.saved.url)
    record = record.with_saved(text_hash=text_hash(markdown)).with_capture(
        text_key=key, size=corpus.files.size_of(record.saved)
    )
    return Amendment(stored, record, corpus.worker and markdown)
