"""The manifest: saved pages, the evidence for failed verdicts, and each URL's record."""

from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any, cast

from scrapy import Request
from scrapy.exceptions import DropItem

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.page.encoding import as_utf8
from occam_crawler.crawl.state import LEASED_URL, Crawl
from occam_crawler.ladder.signals import attempt_finished
from occam_crawler.pipelines.base import Pipeline, fields_of, late
from occam_crawler.scope.urls import normalise
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.work import Record


class ManifestPipeline(Pipeline):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        crawl.crawler.signals.connect(self._keep_evidence, attempt_finished)

    async def process_item(self, item: Any) -> Any:
        leased, line = self.leased_url(item), fields_of(item)
        page, analysis, short_text = leased.climb.current.page, leased.climb.current.analysis, None
        if page and analysis and analysis.outcome.ok:
            with self.storing():
                self._save(page, analysis, line)
            short_text = analysis.short_text
        leased.unit.record = Record(_as_line(line), leased.monkey, *short_text or ())
        if not await self.crawl.commit(leased.unit):
            raise late()
        return item

    def _save(self, page: Page, analysis: PageAnalysis, line: MutableMapping[str, Any]) -> None:
        assert analysis.encoding and analysis.markdown is not None
        html = as_utf8(page.body, analysis.encoding)
        folder, url = self.crawl.folder, normalise(page.url) or page.url
        html_path, markdown_path, sha256 = folder.save_page(url, html, analysis.markdown)
        line.update(html_path=html_path, markdown_path=markdown_path, content_hash=sha256)
        if self.crawl.options.warc:
            from occam_crawler.store.warc import warc_records

            folder.save_warc_piece(html_path, warc_records(page, _as_line(line)))

    def _keep_evidence(self, request: Request, attempt: AccessAttempt, page: Page | None) -> None:
        leased = request.meta.get(LEASED_URL)
        if attempt.outcome.ok or page is None or not (leased and self.crawl.is_current(leased)):
            return
        encoding = leased.climb.current.analysis.encoding
        is_readable = encoding is not None
        if page.body and (is_readable or page.status >= 400) and not leased.climb.target.is_sitemap:
            html = as_utf8(page.body, encoding) if encoding else page.body
            with suppress(DropItem), self.storing():
                name = leased.climb.url, attempt.attempt_index, is_readable
                attempt.evidence_path = self.crawl.folder.save_evidence(*name, html)


def _as_line(item: MutableMapping[str, Any]) -> ManifestLine:
    return cast("ManifestLine", dict(item))
