"""Running a public source adapter, with every request under the guards."""

import asyncio
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.fetch.ladder.climb import SKIP, TRUSTED_HOST, Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import describe
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.policy.plan import EscalationMode, PublicSource
from occam_crawler.policy.sources.adapters import ADAPTERS
from occam_crawler.policy.sources.base import Answer, Document, SourceError, Steps
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import path_of, query_of, server_of
from occam_crawler.verdict.outcomes import Outcome, Reason
from occam_crawler.verdict.reasons import Move

_NOT_THE_SITES_DOING = (Reason.ADDRESS_REFUSED, Reason.OUT_OF_SCOPE, Reason.LEGAL, Reason.MANUAL)


def applies(climb: Climb) -> bool:
    """Say whether the last attempt is the failed http attempt after which a source is tried."""
    source, attempt = climb.plan.source, climb.attempts[-1]
    return (
        source is not None
        and attempt.strategy is Strategy.HTTP
        and [a for a in climb.attempts if a.outcome.row.move is not Move.REPEAT] == [attempt]
        and climb.plan.escalation_mode is EscalationMode.ADAPTIVE
        and climb.original.method == "GET"
        and attempt.outcome.outcome not in (Outcome.SUCCESS, Outcome.ROBOTS_DENIED)
        and attempt.outcome.reason not in _NOT_THE_SITES_DOING
        and not query_of(climb.url)
        and ADAPTERS[source.adapter].name_in(path_of(climb.url)) is not None
    )


async def fetch(crawler: Crawler, judge: Judge, climb: Climb) -> tuple[RawResponse, PageAnalysis]:
    """Return the source's version of the page, and its analysis. Raise SourceError."""
    source = climb.plan.source
    assert source
    document = await _download(crawler, source, path_of(climb.url))
    raw = RawResponse(document.url, document.html.encode(errors="replace"), headers=HTML_IN_UTF8)
    options = AnalysisOptions(
        extras=climb.target.extras, is_trusted=not ADAPTERS[source.adapter].is_judged
    )
    try:
        analysis = await judge.analyse(climb, raw, options)
    except Fault as fault:
        raise SourceError(f"{document.url}: {fault}") from fault
    if not analysis.outcome.ok:
        raise SourceError(f"{document.url} is {analysis.outcome.label}")
    return raw, replace(analysis, short_text=None)


async def _download(crawler: Crawler, source: PublicSource, path: str) -> Document:
    adapter, own_url = ADAPTERS[source.adapter], source.base_url
    name = adapter.name_in(path)
    assert name
    base_url = own_url or await asyncio.to_thread(adapter.public_url)
    if not base_url:
        raise SourceError("no registry is known; set source.base_url in the playbook")
    meta: dict[str, Any] = {SKIP: True, "allow_offsite": True, "dont_cache": True}
    if own_url:
        meta[TRUSTED_HOST] = server_of(own_url)
    if adapter.delay:
        slot = f"{source.adapter} source"
        pace = {"delay": adapter.delay, "jitter": 0.0, "concurrency": 1}
        DownloadSlots(crawler).configure(slot, pace)
        meta |= {"download_slot": slot, "autothrottle_dont_adjust_delay": True}
    return await _run(crawler, adapter.fetch(name, base_url), meta)


async def _run(crawler: Crawler, steps: Steps, meta: dict[str, Any]) -> Document:
    url = next(steps)
    while True:
        try:
            response = await crawler.engine.download_async(Request(url, NO_CALLBACK, meta=meta))
        except Exception as error:
            raise SourceError(f"{url}: {describe(error)}") from error
        try:
            url = steps.send(Answer(response.url, response.status, response.body))
        except StopIteration as finished:
            document: Document = finished.value
            return document
