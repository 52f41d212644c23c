"""Checking the saved files against the entries, after whatever may have stopped the last run."""

import time
from dataclasses import replace

from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.hand_edits import adopt_edits
from occam_crawler.corpus.settling import put_released_in_place, settle_suspects
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.warc_file import import_warc_pieces
from occam_crawler.markdown.text_hashes import text_hash, text_key
from occam_crawler.store.captures import Earlier, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.names import files_key
from occam_crawler.store.page_files import named_by
from occam_crawler.store.sql.reading import BATCH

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
    """Settle suspect results and duplicates, which need the whole pass."""
    await settle_suspects(corpus)
    async for stored in corpus.file_owners.sharing():
        is_stale = stored.entry.saved.worker == corpus.worker and not corpus.files.is_intact(
            stored.entry.saved
        )
        if is_stale and (amendment := await _later_copy(corpus, stored)):
            await corpus.history.amend([amendment])
    await mark_duplicates(corpus)


async def check_files(corpus: Corpus) -> list[str]:
    """Put back what an unfinished write replaced, and bring an older format's entries up to date.

    Return the URLs whose files are lost, which their entries now say too.
    """
    await put_released_in_place(corpus)
    await import_warc_pieces(corpus)
    recent = await corpus.entries.last_stored_at()
    if not (await corpus.history.latest()).is_finished:
        recent -= _UNSYNCED_NANOSECONDS
    lost, amendments = [], list[Amendment]()
    async for stored in corpus.entries.all():
        entry = stored.entry
        if entry.capture and entry.capture.is_lost:
            lost += [entry.line.url] if entry.line.is_captured else []
        elif entry.saved.worker != corpus.worker or _is_whole(corpus, stored, recent):
            amendments += filter(None, [_upgrade(corpus, stored)])
        else:
            mended = await _later_copy(corpus, stored) or adopt_edits(corpus, stored)
            entry = mended.entry if mended else entry
            if not corpus.files.restore(entry.saved):
                lost.append(entry.line.url)
                entry = entry.with_capture(is_lost=True) if entry.capture else entry
            amendments.append(replace(mended or Amendment(stored, entry), entry=entry))
        if len(amendments) >= BATCH // 10:
            await corpus.history.amend(amendments)
            amendments = []
    await corpus.history.amend(amendments)
    return lost


def _is_whole(corpus: Corpus, stored: StoredEntry, recent: int) -> bool:
    """Check a file. It is read only if it is recent or resized, or may be newer than its entry."""
    files, line, capture = corpus.files, stored.entry.saved, stored.entry.capture
    found = [files.stat(path) for path, _ in named_by(line)]
    if not all(each and each.st_size for each in found):
        return False
    newest = max((each.st_mtime_ns for each in found if each), default=0)
    has_size = capture and capture.size == sum(each.st_size for each in found if each)
    is_untouched = newest <= min(stored.position, recent) and stored.position <= time.time_ns()
    return bool(has_size and is_untouched) or files.is_intact(line)


async def _later_copy(corpus: Corpus, stored: StoredEntry) -> Amendment | None:
    """Take over the copy that another URL, which leads to the same page, has saved since."""
    entry = stored.entry
    for other in await corpus.file_owners.of(files_key(entry.saved) or ""):
        later = other.entry.capture
        if entry.capture and later and corpus.files.is_intact(later.line):
            before = await corpus.markdown(stored)
            entry = entry.with_saved(**{name: getattr(later.line, name) for name in _OF_ONE_COPY})
            entry = entry.with_capture(
                text_key=later.text_key, size=later.size, is_behind=True, is_unsent=True
            )
            text = corpus.worker and corpus.files.markdown_of(later.line)
            return Amendment(stored, entry, text, Earlier(stored.entry, before))
    return None


def _upgrade(corpus: Corpus, stored: StoredEntry) -> Amendment | None:
    entry = stored.entry
    if entry.capture is None or entry.capture.text_key:
        is_stale = entry.capture is None and entry.json != stored.json
        return Amendment(stored, entry) if is_stale else None
    markdown = corpus.files.markdown_of(entry.saved)
    if markdown is None:  # It is with another worker.
        return None
    key = text_key(markdown, entry.saved.final_url or entry.saved.url)
    entry = entry.with_saved(text_hash=text_hash(markdown)).with_capture(
        text_key=key, size=corpus.files.size_of(entry.saved)
    )
    return Amendment(stored, entry, corpus.worker and markdown)
