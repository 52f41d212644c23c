"""Writing a page's files, and its WARC records."""

from dataclasses import replace
from hashlib import sha256

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.crawl.capturing.reanalysis import extraction_fields
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import Crawl
from occam_crawler.markdown.text_hashes import text_key
from occam_crawler.page.encoding import as_utf8, known_charset
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.store.captures import Capture, Entry, Result
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.names import files_key, page_stem
from occam_crawler.store.saved_extras import save_extras
from occam_crawler.urls.parsing import normalise_landing


class Fetched:
    """What a URL's last attempt brought."""

    def __init__(
        self, crawl: Crawl, leased: LeasedUrl, raw: RawResponse, analysis: PageAnalysis
    ) -> None:
        self._crawl = crawl
        self._leased = leased
        self._files = crawl.corpus.files
        self.raw = raw
        self.analysis = analysis
        self._served = as_utf8(raw.body, analysis.encoding) if analysis.encoding else raw.body
        self._url = normalise_landing(leased.climb.as_stored(raw.url), leased.climb.url)

    def has_bytes_of(self, line: ManifestLine) -> bool:
        return sha256(self._served).hexdigest() == line.content_hash

    def fits_files_of(self, old: Capture) -> bool:
        """Say whether a capture's files are all there, and where this page's would go."""
        is_in_place = files_key(old.line) == f"pages/{page_stem(self._url)}.html"
        is_complete = (
            old.text_key
            and not old.is_lost
            and (old.has_warc or not self._crawl.services.options.warc)
        )
        return bool(is_complete and is_in_place) and self._files.has_files_of(old.line)

    def save(self, line: ManifestLine, *, is_staged: bool = False) -> Result:
        """Write a page's files. With `is_staged` they are set aside, and replace nothing yet."""
        crawl, files, analysis = self._crawl, self._files, self.analysis
        markdown, key, kind = analysis.markdown, analysis.text_key, analysis.document_type
        source = self._served if kind else Page(self.raw).masked_source(self._served)
        if is_staged:
            fields, is_first = files.stage(self._url, source, markdown, document_type=kind), True
        else:
            may_replace = crawl.current_pass.is_later or self._leased.lease.previous is not None
            fields, is_first = files.save(
                self._url, source, markdown, document_type=kind, may_replace=may_replace
            )
        line = replace(line, **fields)
        self.save_extras(line)
        size = len(source) + len((markdown or "").encode(errors="replace"))
        if not is_first:
            size = files.size_of(line)
            if markdown and line.text_hash != analysis.text_hash:
                markdown = files.markdown_of(line) or markdown
                key = text_key(markdown, self.raw.url)
        charset = kind and known_charset(self.raw.headers.get("content-type", ""))
        is_behind = not (is_first and source is self._served) and not self.has_bytes_of(line)
        extracted = extraction_fields(analysis) if line.text_hash == analysis.text_hash else {}
        capture = Capture(
            line,
            key,
            {},
            charset,
            size,
            crawl.services.options.warc,
            is_behind=is_behind,
            **extracted,
        )
        warc = self._warc(line, has_page=is_first) if crawl.services.options.warc else None
        return Result(Entry(line, capture=capture), None, crawl.corpus.worker and markdown, warc)

    def save_extras(self, line: ManifestLine) -> None:
        save_extras(self._crawl.corpus.folder, line, self.analysis, self._leased.climb.plan)

    def _warc(self, line: ManifestLine, *, has_page: bool) -> bytes:
        from occam_crawler.store.warc import warc_records  # warcio is slow to import.

        hops = map(self._as_stored, self._leased.climb.current.hops)
        return warc_records(hops, self._as_stored(self.raw) if has_page else None, line)

    def _as_stored(self, raw: RawResponse) -> RawResponse:
        as_stored = self._leased.climb.as_stored
        headers = {name: as_stored(value) for name, value in raw.headers.items()}
        return replace(raw, url=as_stored(raw.url), headers=headers)
