"""Telling a saved file that a person has edited from a damaged one, and keeping the edit."""

import logging
import re
import time

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.corpus.stored import Corpus
from occam_crawler.markdown.text_hashes import text_key
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.store.captures import Earlier, Entry, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.page_files import named_by

logger = logging.getLogger(__name__)

_END_OF_PAGE = re.compile(rb"(?i)</(html|body)>")


def adopt_edits(corpus: Corpus, stored: StoredEntry) -> Amendment | None:
    """Make edited files the URL's copy, until the site's page changes. Return None if none is.

    Whatever is found in a file's place, edit or damage, is first copied to `edited/`.
    """
    files, entry, text = corpus.files, stored.entry, None
    for path, digest in named_by(entry.saved):
        found, data = files.hash_at(path), files.read(path, None)
        if not (found and data and digest) or found == digest or files.is_own_write(found):
            continue
        is_edit = _is_edit(corpus, stored, entry, path, digest, data)
        copy = files.keep_edit(path, data)
        if not is_edit:
            continue
        logger.warning("%s was edited by hand. The edit is kept, with a copy in %s", path, copy)
        if path == entry.saved.markdown_path:
            text = data.decode(errors="replace")
            entry = _with_edited_markdown(entry, text, found)
        else:
            entry = entry.with_saved(content_hash=found).with_capture(is_behind=True)
    if entry is stored.entry:
        return None
    entry = entry.with_capture(is_edited=True, size=files.size_of(entry.saved))
    return Amendment(stored, entry, text if corpus.worker else None, Earlier(stored.entry))


def _is_edit(
    corpus: Corpus, stored: StoredEntry, entry: Entry, path: str, digest: str, data: bytes
) -> bool:
    """Say whether a person wrote a file's `data`. The entry has another hash for it, `digest`."""
    if entry.capture is None:
        return False
    # An earlier release left no mark on its own writes, but did set the old copy aside.
    if not entry.capture.judged_with and corpus.files.read(path, digest):
        return False
    status = corpus.files.stat(path)
    if status is None or not _is_after(status.st_mtime_ns, stored.position):
        return False
    return not _is_damaged(corpus, entry, path, data)


def _with_edited_markdown(entry: Entry, text: str, text_hash: str) -> Entry:
    """Return the entry with a person's text, remembering the hash of the site's own."""
    assert entry.capture
    line = entry.saved
    return entry.with_saved(text_hash=text_hash).with_capture(
        text_key=text_key(text, line.final_url or line.url),
        equal_hash=entry.capture.equal_hash or line.text_hash,
    )


def _is_after(written_at: int, stored_at: int) -> bool:
    """Say whether a file was written after its entry, also if the clock was set back between."""
    now = time.time_ns()
    return written_at > stored_at or (stored_at > now and written_at <= now)


def _is_damaged(corpus: Corpus, entry: Entry, path: str, data: bytes) -> bool:
    """Say whether a file is filled with zeros or cut short, as a power cut leaves it."""
    line, files = entry.saved, corpus.files
    is_shorter = entry.capture is not None and files.size_of(line) < entry.capture.size
    if path == line.document_path:
        return is_shorter
    if b"\0" in data:
        return True
    if path == line.html_path:
        return is_shorter and not _END_OF_PAGE.search(data)
    html = files.source_of(line) if line.html_path else None
    if data.endswith(b"\n") or not (html and is_shorter):
        return False
    saved = RawResponse(line.final_url or line.url, html, headers=HTML_IN_UTF8)
    whole = analyse(saved, AnalysisOptions(is_trusted=True)).markdown or ""
    return whole.encode(errors="replace").startswith(data)
