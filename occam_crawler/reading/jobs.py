"""One read, inside the process that has the ladder."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from occam_crawler.analysis.extras import with_currencies
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import parse_seed
from occam_crawler.documents.types import DOCUMENT_TYPES
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.masking import keep_from_logs
from occam_crawler.page.encoding import as_utf8
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.selectors import Selectors
from occam_crawler.policy.attempts import AccessAttempt, timestamp
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.policy.results import result_fields
from occam_crawler.policy.strategies import Strategy
from occam_crawler.reading.mapping import SiteMap
from occam_crawler.reading.narrowing import narrowed, with_unmatched_selectors
from occam_crawler.reading.results import (
    FileJob,
    MapJob,
    MapResult,
    ReadFailure,
    ReadJob,
    ReadResult,
    SavedPageJob,
    timed_out,
)
from occam_crawler.reading.spider import ReadingSpider
from occam_crawler.records.schema import Schema
from occam_crawler.records.stamps import with_fetch_time
from occam_crawler.urls.parsing import Keep, is_app_route
from occam_crawler.verdict.reasons import Outcome, Reason, next_step
from occam_crawler.verdict.shortfalls import failed_actions

_NO_DOCUMENT = "It is neither a page nor a document. Download it with another tool."


def reading_access() -> Playbook:
    # Whoever asked is waiting for the answer.
    return Playbook(max_wait_seconds=30, documents=("all", "code"))


def climb_for(spider: ReadingSpider, job: ReadJob) -> Climb:
    """Return the climb for a read. Raise BadInput."""
    keys = {**job.access, "backend_policy": job.backend_policy, "session": job.session}
    if job.screenshot and job.backend_policy == "http":
        raise BadInput("a screenshot needs a browser, which the policy `http` rules out")
    access = Playbook.parse(
        keys | ({"backend_policy": "browser"} if job.screenshot else {}), "read"
    )
    seed = parse_seed(job.url, "read", Keep.EVERY_PARAMETER)
    extras = replace(
        job.extras,
        fragment=_fragment_of(job),
        is_selected=bool(access.content_selector),
        awaited=access.wait_for,
    )
    if job.schema:
        extras = replace(extras, schemas=(*extras.schemas, job.schema))
    if job.visitor:
        keep_from_logs(job.visitor.secrets, job.visitor)
    return spider.new_climb(
        seed, access, wants_screenshot=job.screenshot, extras=extras, visitor=job.visitor
    )


def _fragment_of(job: ReadJob) -> str:
    is_named = job.wants_section and not is_app_route(job.url)
    return job.url.partition("#")[2].strip() if is_named else ""


async def run(spider: ReadingSpider, job: ReadJob, climb: Climb) -> ReadResult:
    try:
        async with asyncio.timeout(job.deadline and job.deadline - time.time()):
            await spider.fetch(climb)
    except TimeoutError:
        return timed_out(job.url, list(climb.attempts))
    finally:
        if job.visitor:
            job.visitor.leave()
    raw, analysis = climb.current.raw, climb.current.analysis
    result = ReadResult(
        requested_url=job.url,
        attempts=climb.attempts,
        screenshot=climb.current.browser.screenshot,
        captures=climb.current.browser.captures,
        records=[] if job.schema else None,
        **result_fields(climb.attempts, analysis),
    )
    if analysis and analysis.outcome.is_part_of_document:
        result = replace(result, markdown=analysis.markdown, links=analysis.links)
    if not (final_attempt(climb.attempts).outcome.ok and raw and analysis):
        return replace(result, failure=failure_of(climb.url, climb.attempts))
    try:
        analysis = await _with_records(spider, raw, analysis, climb.target.extras.schemas)
    except Fault as fault:
        return _without_records(result, climb.url, fault)
    analysis = replace(analysis, extras=with_currencies(analysis.extras, climb.plan.currency))
    if job.schema:
        fetched_at, records = climb.attempts[-1].started_at, analysis.extras.records[job.schema]
        result = replace(result, records=[with_fetch_time(each, fetched_at) for each in records])
    result = with_unmatched_selectors(_with_content(result, raw, analysis), climb)
    return await narrowed(spider, raw, result, _fragment_of(job), job.query)


async def convert(spider: ReadingSpider, job: FileJob) -> ReadResult:
    """Convert a file as if it had been fetched. Raise BadInput."""
    keys = Playbook.parse(job.access, "options")
    raw = RawResponse(
        f"http://upload.invalid/{quote(job.name, safe='')}",
        job.body,
        headers={"content-type": job.content_type},
    )
    selectors = Selectors(keys.content_selector, keys.all_skip_selectors)
    options = AnalysisOptions(
        selectors=selectors, documents=tuple(DOCUMENT_TYPES), extras=job.extras
    )
    try:
        analysis = await spider.workers.analyse(AnalysisJob(raw, options))
        if spider.workers.can_improve(analysis):
            analysis = await spider.workers.with_ocr(raw, options, analysis)
    except Fault as fault:
        analysis = PageAnalysis(fault.verdict)
    attempt = AccessAttempt(1, Strategy.HTTP, timestamp(time.time()), 0, analysis.outcome)
    result = ReadResult(
        requested_url=job.name, attempts=[attempt], **result_fields([attempt], analysis)
    )
    if not analysis.outcome.ok:
        return replace(result, failure=failure_of(job.name, [attempt]))
    try:
        analysis = await _with_records(spider, raw, analysis, job.extras.schemas)
    except Fault as fault:
        return _without_records(result, job.name, fault)
    return _with_content(result, raw, analysis)


async def analyse_saved(spider: ReadingSpider, job: SavedPageJob) -> PageAnalysis | None:
    """Return None if the page or its records stalled or killed a worker. Raise BadInput."""
    plan = spider.plan_for(job.url, Playbook.parse(job.access, "options"))
    raw = RawResponse(job.url, job.html.encode(), headers=HTML_IN_UTF8)
    options = AnalysisOptions(selectors=plan.selectors, extras=job.extras, is_trusted=True)
    try:
        return await spider.workers.run(AnalysisJob(raw, options))
    except Fault:
        return None


async def map_site(spider: ReadingSpider, job: MapJob) -> MapResult:
    """Return what has been found by the deadline. Raise BadInput."""
    site, urls = SiteMap(spider, job), []
    try:
        async with asyncio.timeout(job.deadline and job.deadline - time.time()):
            async for each in site.urls():
                urls.append(each)
    except TimeoutError:
        return MapResult(urls, timed_out(job.url, []).failure, site.warnings())
    finally:
        if job.visitor:
            job.visitor.leave()
    return MapResult(urls, None if urls else why_empty(site), site.warnings())


def why_empty(site: SiteMap) -> ReadFailure | None:
    attempts = site.first.attempts if site.first else []
    has_failed = attempts and not attempts[-1].outcome.has_content
    return failure_of(site.seed.url, attempts) if has_failed else None


async def _with_records(
    spider: ReadingSpider, raw: RawResponse, analysis: PageAnalysis, schemas: Sequence[Schema]
) -> PageAnalysis:
    """Return an analysis that has the records of each schema. Raise a Fault."""
    records = {each: await spider.workers.records(raw, each, analysis) for each in schemas}
    return replace(analysis, extras=replace(analysis.extras, records=records))


def _without_records(result: ReadResult, url: str, fault: Fault) -> ReadResult:
    message = f"{url} gave no records: {fault}"
    failure = ReadFailure(Reason.ANALYSIS_FAILED.value, Outcome.UNKNOWN_FAILURE, message)
    return replace(result, failure=failure)


def _with_content(result: ReadResult, raw: RawResponse, analysis: PageAnalysis) -> ReadResult:
    encoding = analysis.encoding
    return replace(
        result,
        ok=True,
        markdown=analysis.markdown,
        html=as_utf8(raw.body, encoding).decode("utf-8-sig", "replace") if encoding else None,
        links=analysis.links,
        extras=analysis.extras,
    )


def failure_of(url: str, attempts: Sequence[AccessAttempt]) -> ReadFailure:
    verdict = final_attempt(attempts).outcome
    errors = list(dict.fromkeys(filter(None, (attempt.capture_error for attempt in attempts))))
    errors += failed_actions(verdict.signals)
    cause = f" ({'; '.join(errors)})" if errors else ""
    advice = next_step(url, verdict.outcome, verdict.reason, verdict.detected_markers)
    advice = _NO_DOCUMENT if advice == Outcome.NON_HTML.remedy else advice
    return ReadFailure(
        str(verdict.reason), verdict.outcome, f"{url} is {verdict.label}{cause}. {advice}"
    )
