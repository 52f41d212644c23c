"""Checking the saved files against the records, after whatever may have stopped the last run."""

from occam_crawler.access.text_hashes import text_hash, text_key
from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import StoredRecord
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import is_captured
from occam_crawler.store.names import files_key
from occam_crawler.store.page_files import named_by, warc_piece
from occam_crawler.store.records import PAGE

_UNSYNCED_NANOSECONDS = 120 * 10**9
"""A power cut can damage what was written this long before it. Linux waits for 30 s."""


async def make_ready(corpus: Corpus) -> None:
    """Do for a reader what the end of a run does, since the last one may not have come to it."""
    await check_files(corpus)
    if await mark_duplicates(corpus):
        await corpus.rewrite_manifest()


async def check_files(corpus: Corpus) -> list[str]:
    """Put back what an unfinished write replaced, and bring an older format's records up to date.

    Return the URLs whose files are lost, which their records now say too.
    """
    recent = await corpus.records.last_stored_at()
    if not (await corpus.history.latest()).is_finished:
        recent -= _UNSYNCED_NANOSECONDS
    lost, amendments = [], []
    async for stored in corpus.records.all():
        record = stored.record
        if record.capture and record.capture.is_lost:
            lost += [record.line["url"]] if is_captured(record.line) else []
        elif record.saved["worker"] == corpus.worker and not await _is_whole(
            corpus, stored, recent
        ):
            lost.append(record.line["url"])
            if record.capture:
                amendments.append(Amendment(stored, record.with_capture(is_lost=True)))
        elif upgrade := _upgrade(corpus, stored):
            amendments.append(upgrade)
        if len(amendments) >= PAGE // 10:
            await corpus.history.amend(amendments)
            amendments = []
    await corpus.history.amend(amendments)
    return lost


async def _is_whole(corpus: Corpus, stored: StoredRecord, recent: int) -> bool:
    """Files are read only if they are recent, newer than their record, or of another size."""
    files, line, capture = corpus.files, stored.record.saved, stored.record.capture
    key = files_key(line)
    if key is None:
        return True
    if (
        capture
        and capture.has_warc
        and not ((piece := files.stat(warc_piece(key))) and piece.st_size)
    ):
        return False
    found = [files.stat(path) for path, _ in named_by(line)]
    if all(each and each.st_size for each in found):
        newest = max(each.st_mtime_ns for each in found if each)
        has_size = capture and capture.size == sum(each.st_size for each in found if each)
        if (has_size and newest <= min(stored.position, recent)) or files.is_intact(line):
            return True
        # Another URL that leads to the same page may have brought a later copy.
        if any(files.is_intact(each.record.saved) for each in await corpus.records.sharing(key)):
            return True
    return files.restore(line)


def _upgrade(corpus: Corpus, stored: StoredRecord) -> Amendment | None:
    record = stored.record
    if record.capture is None or record.capture.text_key:
        is_stale = record.capture is None and record.json != stored.json
        return Amendment(stored, record) if is_stale else None
    markdown = corpus.files.markdown_of(record.saved)
    if markdown is None:  # It is with another worker.
        return None
    key = text_key(markdown, record.saved["final_url"] or record.saved["url"])
    record = record.with_saved(text_hash=text_hash(markdown)).with_capture(
        text_key=key, size=corpus.files.size_of(record.saved)
    )
    return Amendment(stored, record, corpus.worker and markdown)
