"""One read, inside the process that has the ladder."""

import asyncio
import time
from dataclasses import replace

from occam_crawler.access.encoding import as_utf8
from occam_crawler.access.policy.ranking import final_attempt
from occam_crawler.access.reasons import Outcome, Reason, next_step
from occam_crawler.access.results import result_fields
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.reading.results import ReadFailure, ReadJob, ReadResult, timed_out
from occam_crawler.reading.spider import ReadingSpider
from occam_crawler.urls.parsing import Keep

_NO_DOCUMENT = "It is neither a page nor a document. Download it with another tool."


def reading_access() -> Playbook:
    # Whoever asked is waiting for the answer.
    return Playbook(max_wait_seconds=30, documents=("all",))


def climb_for(spider: ReadingSpider, job: ReadJob) -> Climb:
    """Return the climb for a read. Raise BadInput."""
    keys = {"backend_policy": job.backend_policy, "session": job.session}
    if job.screenshot and job.backend_policy == "http":
        raise BadInput("a screenshot needs a browser, which the policy `http` rules out")
    access = Playbook.parse(
        keys | ({"backend_policy": "browser"} if job.screenshot else {}), "read"
    )
    seed = parse_seed(job.url, "read", Keep.EVERY_PARAMETER)
    return spider.new_climb(seed, access, wants_screenshot=job.screenshot)


async def run(spider: ReadingSpider, job: ReadJob, climb: Climb) -> ReadResult:
    try:
        async with asyncio.timeout(job.deadline and job.deadline - time.time()):
            await spider.fetch(climb)
    except TimeoutError:
        return timed_out(job.url, list(climb.attempts))
    page, analysis = climb.current.page, climb.current.analysis
    result = ReadResult(
        requested_url=job.url,
        attempts=climb.attempts,
        screenshot=climb.current.browser.screenshot,
        records=[] if job.schema else None,
        **result_fields(climb.attempts, analysis),
    )
    if analysis and analysis.outcome.is_part_of_document:
        result = replace(result, markdown=analysis.markdown, links=analysis.links)
    if not (final_attempt(climb.attempts).outcome.ok and page and analysis):
        return replace(result, failure=_failure(climb))
    if job.schema:
        try:
            found = await spider.workers.records(
                page, job.schema, analysis.metadata, analysis.markdown
            )
        except Fault as fault:
            message = f"{climb.url} gave no records: {fault}"
            failure = ReadFailure(Reason.ANALYSIS_FAILED.value, Outcome.UNKNOWN_FAILURE, message)
            return replace(result, failure=failure)
        result = replace(result, records=found)
    encoding = analysis.encoding
    html = as_utf8(page.body, encoding).decode("utf-8-sig", "replace") if encoding else None
    return replace(result, ok=True, markdown=analysis.markdown, html=html, links=analysis.links)


def _failure(climb: Climb) -> ReadFailure:
    verdict = final_attempt(climb.attempts).outcome
    errors = dict.fromkeys(filter(None, (attempt.capture_error for attempt in climb.attempts)))
    cause = f" ({'; '.join(errors)})" if errors else ""
    advice = next_step(climb.url, verdict.outcome, verdict.reason, verdict.detected_markers)
    advice = _NO_DOCUMENT if advice == Outcome.NON_HTML.remedy else advice
    message = f"{climb.url} is {verdict.label}{cause}. {advice}"
    return ReadFailure(str(verdict.reason), verdict.outcome, message)
