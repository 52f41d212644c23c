"""Running a public source adapter, with every request under the guards."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.classifier import classify
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.policy.plan import EscalationMode
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import TRUSTED_HOST, Climb
from occam_crawler.ladder.faults import describe
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import host_of, normalise, path_of, query_of
from occam_crawler.sources.adapters import ADAPTERS
from occam_crawler.sources.base import Answer, Document, SourceError, Steps

_NOT_THE_SITES_DOING = (
    Reason.ADDRESS_REFUSED,
    Reason.LEASE_EXPIRED,
    Reason.OUT_OF_SCOPE,
    Reason.LEGAL,
    Reason.MANUAL,
)


class Sources(Component):
    def applies(self, climb: Climb, attempt: AccessAttempt) -> bool:
        """Say whether an attempt is the failed http attempt after which a source is tried."""
        source, verdict = climb.plan.source, attempt.outcome
        return (
            source is not None
            and attempt.strategy is Strategy.HTTP
            and not any(
                earlier.outcome.reason != Reason.LEASE_EXPIRED for earlier in climb.attempts[:-1]
            )
            and climb.plan.escalation_mode is EscalationMode.ADAPTIVE
            and climb.method == "GET"
            and verdict.outcome not in (Outcome.SUCCESS, Outcome.ROBOTS_DENIED)
            and verdict.reason not in _NOT_THE_SITES_DOING
            and not query_of(climb.url)
            and ADAPTERS[source.adapter].name_in(path_of(climb.url)) is not None
        )

    async def fetch(self, climb: Climb) -> tuple[Page, AccessOutcome]:
        """Return the source's version of the page, and its verdict. Raise SourceError."""
        source = climb.plan.source
        assert source
        name = ADAPTERS[source.adapter].name_in(path_of(climb.url))
        assert name
        adapter, own_url = ADAPTERS[source.adapter], source.base_url
        if not own_url and adapter.configured_url:
            own_url = normalise(await asyncio.to_thread(adapter.configured_url, name) or "")
        base_url = own_url or adapter.public_url
        if not base_url:
            raise SourceError("no registry is known; set source.base_url in the playbook")
        meta: dict[str, Any] = {"allow_offsite": True, "dont_cache": True}
        if own_url:
            meta[TRUSTED_HOST] = host_of(own_url)
        if adapter.delay:
            slot = f"{source.adapter} source"
            slots = self.crawler.engine.downloader.per_slot_settings
            slots[slot] = {"delay": adapter.delay, "jitter": 0.0, "concurrency": 1}
            meta |= {"download_slot": slot, "autothrottle_dont_adjust_delay": True}
        document = await self._run(adapter.fetch(name, base_url), meta)
        headers = {"content-type": "text/html; charset=utf-8"}
        page = Page(document.url, document.html.encode(errors="replace"), headers=headers)
        verdict = classify(page)
        if not adapter.is_judged:
            return page, AccessOutcome(
                Outcome.SUCCESS,
                None,
                200,
                word_count_estimate=verdict.word_count_estimate,
                final_url=page.url,
            )
        if not verdict.ok:
            raise SourceError(f"{document.url} is {verdict.label}")
        return page, verdict

    async def _run(self, steps: Steps, meta: dict[str, Any]) -> Document:
        url = next(steps)
        while True:
            try:
                response = await self.crawler.engine.download_async(
                    Request(url, NO_CALLBACK, meta=meta)
                )
            except Exception as error:
                raise SourceError(f"{url}: {describe(error)}") from error
            try:
                url = steps.send(Answer(response.url, response.status, response.body))
            except StopIteration as finished:
                document: Document = finished.value
                return document
