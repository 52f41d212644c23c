"""From a URL's last attempt to its files and its record, in the light of its last capture."""

import asyncio
from collections.abc import Mapping, MutableMapping
from dataclasses import replace
from typing import Any, cast

from occam_crawler.access.outcomes import Reason
from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.page.encoding import as_utf8, known_charset
from occam_crawler.access.text_hashes import text_key
from occam_crawler.access.usage import Usage, directives_in_headers, usage_of
from occam_crawler.corpus.diffs import diff_of
from occam_crawler.crawl.reanalysis import reanalyse
from occam_crawler.crawl.state import Crawl, LeasedUrl
from occam_crawler.ladder import wiring
from occam_crawler.ladder.judging import NOT_MODIFIED
from occam_crawler.scope.urls import host_of, normalise, origin_of, path_of
from occam_crawler.store.captures import Capture, Earlier, Record
from occam_crawler.store.lines import Change, LastGood, ManifestLine
from occam_crawler.store.names import files_key, page_stem
from occam_crawler.store.page_files import warc_piece

Fields = MutableMapping[str, Any]

_OF_THE_FILES = (
    "html_path",
    "document_path",
    "markdown_path",
    "content_hash",
    "text_hash",
    "worker",
    "duplicate_of",
)
_OF_THE_BODY = ("title", "metadata", "content_type")
_GONE = (Reason.NOT_FOUND, Reason.DISALLOWED)


class Recorder:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._corpus = crawl.corpus
        self._hosts = wiring.hosts_of(crawl.crawler)
        self._workers = wiring.workers_of(crawl.crawler)

    async def record(self, leased: LeasedUrl, line: Fields) -> None:
        """Fill in the item and its unit of work, unless the lease lapses. Raise StorageError."""
        page, analysis = leased.climb.current.page, leased.climb.current.analysis
        previous = leased.lease.previous.record if leased.lease.previous else None
        if not (page and analysis and analysis.outcome.ok):
            record = self._without_content(leased, line)
        elif page.status == NOT_MODIFIED:
            record = self._unmodified(leased, line, page)
        elif found := await self._with_content(leased, line, page, analysis):
            record = found
        else:
            return
        leased.unit.record = record
        if not leased.unit.earlier and _as_indexed(previous) != _as_indexed(record):
            leased.unit.earlier = Earlier(previous)

    def _without_content(self, leased: LeasedUrl, line: Fields) -> Record:
        page, analysis, old = (
            leased.climb.current.page,
            leased.climb.current.analysis,
            leased.lease.capture,
        )
        if old is None:
            if page and analysis and analysis.document_type:
                self._save(leased, line, page, analysis)
            return Record(_as_line(line), leased.monkey)
        is_gone = line["final_access_outcome"]["reason"] in _GONE
        assert leased.lease.previous
        changed_at = leased.lease.previous.record.line["changed_at"]
        line["change"] = (Change.GONE if is_gone else Change.UNREACHABLE).value
        line["changed_at"] = line["fetched_at"] if is_gone and not old.is_gone else changed_at
        line["last_good"] = None if old.is_lost else _last_good(old.line)
        capture = replace(old, is_gone=old.is_gone or is_gone)
        return Record(_as_line(line), leased.monkey, capture=capture)

    def _unmodified(self, leased: LeasedUrl, line: Fields, page: Page) -> Record:
        old, previous = leased.lease.capture, leased.lease.previous
        assert old and previous
        _take(line, old.line, *_OF_THE_FILES, *_OF_THE_BODY)
        line["usage"] = self._usage(page, (old.line["usage"] or {}).get("directives", ()))
        _note_change(leased, line, is_same=True)
        capture = replace(old, line=_as_line(line), is_gone=False)
        return Record(
            capture.line, None, previous.record.fingerprint, previous.record.alias, capture
        )

    async def _with_content(
        self, leased: LeasedUrl, line: Fields, page: Page, analysis: PageAnalysis
    ) -> Record | None:
        old, previous, markdown = leased.lease.capture, leased.lease.previous, analysis.markdown
        assert markdown is not None
        is_same = bool(old and analysis.text_hash in (old.line["text_hash"], old.equal_hash))
        before = diff = None
        if old and previous and analysis.text_hash != old.line["text_hash"]:
            before = await self._corpus.markdown(previous)
            if not is_same:
                is_same, diff = await self._compare(leased, old, before, markdown)
        if not self._crawl.is_current(leased):
            return None
        line["metadata"], line["usage"] = analysis.metadata, self._usage(page, analysis.directives)
        if old and is_same and self._has_files(old, page):
            _take(line, old.line, *_OF_THE_FILES)
            equal_hash = analysis.text_hash if analysis.text_hash != line["text_hash"] else None
            capture = replace(old, equal_hash=equal_hash, is_gone=False)
        else:
            capture = self._save(leased, line, page, analysis)
            if old:  # Copies tend to change together, and the end of the run sets it right.
                _take(line, old.line, "duplicate_of")
            if previous and old and (diff or old.line["text_hash"] != line["text_hash"]):
                leased.unit.earlier = Earlier(previous.record, before, diff)
        _note_change(leased, line, is_same=is_same)
        is_shell = page.rendered and not analysis.document_type
        has_conditions = not (is_shell or leased.climb.attempts[-1].source)
        conditions = _conditions(page.headers) if has_conditions else {}
        capture = replace(capture, line=_as_line(line), conditions=conditions)
        fingerprint, alias = analysis.short_text or (None, None)
        return Record(capture.line, None, fingerprint, alias, capture)

    async def _compare(
        self, leased: LeasedUrl, old: Capture, before: str | None, markdown: str
    ) -> tuple[bool, str | None]:
        """Set today's reading of the saved page beside the new text, lest we see our own change."""
        if source := self._corpus.files.source_of(old.line):
            again = await reanalyse(self._workers, old, source, leased.climb.plan)
            before = again.markdown if again else before
        if before is None or before == markdown:
            return before is not None, None
        return False, await asyncio.to_thread(diff_of, before, markdown, leased.climb.url)

    def _has_files(self, old: Capture, page: Page) -> bool:
        is_in_place = files_key(old.line) == f"pages/{page_stem(_final_url(page))}.html"
        is_complete = (
            old.text_key and not old.is_lost and (old.has_warc or not self._crawl.options.warc)
        )
        return bool(is_complete and is_in_place) and self._corpus.files.has_files_of(old.line)

    def _save(self, leased: LeasedUrl, line: Fields, page: Page, analysis: PageAnalysis) -> Capture:
        files, markdown, key = self._corpus.files, analysis.markdown, analysis.text_key
        fields, is_first = files.save(
            _final_url(page),
            as_utf8(page.body, analysis.encoding) if analysis.encoding else page.body,
            markdown,
            document_type=analysis.document_type,
            may_replace=self._crawl.is_later_pass or leased.lease.previous is not None,
        )
        line.update(fields)
        saved = _as_line(line)
        if markdown and line["text_hash"] != analysis.text_hash:
            markdown = files.markdown_of(saved) or markdown
            key = text_key(markdown, page.url)
        piece = warc_piece(files_key(saved) or "")
        if self._crawl.options.warc and (is_first or not files.stat(piece)):
            from occam_crawler.store.warc import warc_records

            self._corpus.folder.write(piece, warc_records(page, saved))
        leased.unit.markdown = self._corpus.worker and markdown
        charset = analysis.document_type and known_charset(page.headers.get("content-type", ""))
        return Capture(saved, key, {}, charset, files.size_of(saved), self._crawl.options.warc)

    def _usage(self, page: Page, directives: Any) -> Usage | None:
        signals = self._hosts.content_signals(host_of(page.url)).get(origin_of(page.url), ())
        all_directives = (*directives, *directives_in_headers(page.headers))
        return usage_of(signals, path_of(page.url), all_directives)


def _note_change(leased: LeasedUrl, line: Fields, *, is_same: bool) -> None:
    old, previous = leased.lease.capture, leased.lease.previous
    change, changed_at = Change.NEW.value, line["fetched_at"]
    if old and previous and not old.is_gone:
        change = (Change.UNCHANGED if is_same else Change.CHANGED).value
        changed_at = old.line["changed_at"] if is_same else changed_at
        # A URL that is fetched twice in a pass keeps what the first time found.
        first = previous.record.line["change"] if previous.is_of_latest_pass else None
        change = first if first in (Change.NEW, Change.CHANGED) and first else change
    elif old:
        line["duplicate_of"] = None
    line["change"], line["changed_at"] = change, changed_at


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    """A date proves nothing if the page could still change within that second."""
    tag, date = headers.get("etag", ""), headers.get("last-modified", "")
    both = {"If-None-Match": tag, "If-Modified-Since": "" if date == headers.get("date") else date}
    return {name: v for name, v in both.items() if v and v.isascii() and v.isprintable()}


def _as_indexed(record: Record | None) -> tuple[Any, ...] | None:
    capture = record.standing if record else None
    if capture is None or capture.line["duplicate_of"]:
        return None
    return capture.line["text_hash"], capture.line["title"], capture.line["usage"]


def _last_good(line: ManifestLine) -> LastGood:
    good = LastGood(
        html_path=line["html_path"],
        markdown_path=line["markdown_path"],
        fetched_at=line["fetched_at"],
    )
    if line["document_path"]:
        good["document_path"] = line["document_path"]
    return good


def _take(line: Fields, source: Mapping[str, Any], *names: str) -> None:
    line.update({name: source[name] for name in names})


def _final_url(page: Page) -> str:
    return normalise(page.url) or page.url


def _as_line(item: Fields) -> ManifestLine:
    return cast("ManifestLine", dict(item))
