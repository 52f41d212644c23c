"""The manifest: saved pages, the evidence for failed verdicts, and each URL's entry."""

from contextlib import suppress
from dataclasses import replace

from scrapy import Request
from scrapy.exceptions import DropItem

from occam_crawler.analysis.extras import NO_EXTRAS
from occam_crawler.corpus.records import has_records, plan_for_records
from occam_crawler.crawl.capturing.entry_writer import EntryWriter
from occam_crawler.crawl.leased_urls import LEASED_URL, LeasedUrl
from occam_crawler.crawl.pipelines.base import Pipeline, late
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.internals.engine import yield_item
from occam_crawler.fetch.ladder.judging import is_unmodified
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.masking import mask_data, mask_urls
from occam_crawler.page.encoding import as_utf8
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import Outcome


class ManifestPipeline(Pipeline):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._writer = EntryWriter(
            crawl, crawl.services.hosts, crawl.services.workers, crawl.services.sessions
        )
        crawl.services.crawler.signals.connect(self._keep_evidence, attempt_finished)

    async def process(self, leased: LeasedUrl, line: ManifestLine) -> None:
        unit = leased.unit
        with self.storing():
            await self._writer.write(leased, replace(line))
        if not (unit.entry and await self.crawl.commits.add(unit)):
            raise late()
        if unit.suspect:
            raise DropItem("its result waits for the end of the pass", log_level="DEBUG")
        if plan_for_records(self.crawl.services.plans, unit.entry.line).extract:
            await self._yield_records(leased)
            raise DropItem("its records are the items", log_level="DEBUG")
        has_secrets = mask_urls(unit.entry.json) != unit.entry.json
        stored = vars(unit.entry.line)
        vars(line).update(mask_data(stored) if has_secrets else stored)

    async def _yield_records(self, leased: LeasedUrl) -> None:
        entry, analysis, crawl = leased.unit.entry, leased.climb.current.analysis, self.crawl
        if not (entry and analysis and entry.line.is_captured):
            return
        capture = entry.capture
        if not (capture and has_records(capture)) or is_unmodified(analysis.outcome):
            return
        # Records are those of the saved HTML, which may be that of another URL of the page.
        extras = NO_EXTRAS if capture.is_behind else analysis.extras
        is_first_visit = not (crawl.current_pass.is_later or leased.lease.previous)
        with self.storing():
            records = await crawl.keeper.add(
                leased.lease.key, capture, extras, is_first_visit=is_first_visit
            )
        for each in records:
            await yield_item(crawl.services.crawler, each)

    def _keep_evidence(
        self, request: Request, attempt: AccessAttempt, raw: RawResponse | None
    ) -> None:
        leased = request.meta.get(LEASED_URL)
        if (
            attempt.outcome.ok
            or raw is None
            or not (leased and self.crawl.leased_urls.is_current(leased))
        ):
            return
        encoding = leased.climb.current.analysis.encoding
        is_readable = encoding is not None
        is_refusal = attempt.outcome.outcome is not Outcome.NON_HTML
        if raw.body and (is_readable or is_refusal) and not leased.climb.target.is_sitemap:
            html = as_utf8(raw.body, encoding) if encoding else raw.body
            with suppress(DropItem), self.storing():
                name = leased.climb.url, attempt.attempt_index, is_readable
                attempt.evidence_path = self.crawl.corpus.folder.save_evidence(*name, html)
