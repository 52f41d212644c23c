"""The routes of crawls and batches, which run as jobs."""

from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask_urls
from occam_crawler.policy.attempts import timestamp
from occam_crawler.policy.visitor import Visitor
from occam_crawler.servers.firecrawl.bodies import good, json_body
from occam_crawler.servers.firecrawl.crawl_options import BatchRequest, CrawlRequest
from occam_crawler.servers.firecrawl.follow_ups import FollowUps
from occam_crawler.servers.firecrawl.job_results import JobResults
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.jobs import CrawlJob, CrawlJobs
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine
from occam_crawler.urls.parsing import Keep
from occam_crawler.urls.scope import Filter
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.reasons import next_step

_DOCUMENTS_IN_A_PAGE = 100
_LEAST_SPARE_PAGES = 50
"""`limit` counts documents. As many URLs again may fail or be copies, and at least this many."""
_STATUSES = {"running": "scraping", "finished": "completed"}
_PASSED_OVER = "The batch did not read it as a page. Scrape it by itself."


class Crawls:
    """Starlette runs the methods that are not async in threads."""

    def __init__(self, jobs: CrawlJobs, follow_ups: FollowUps) -> None:
        self._jobs, self._follow_ups = jobs, follow_ups

    async def crawl(self, request: Request) -> Response:
        return await run_in_threadpool(self._start_crawl, request, await json_body(request))

    async def batch(self, request: Request) -> Response:
        return await run_in_threadpool(self._start_batch, request, await json_body(request))

    def status(self, request: Request) -> Response:
        job = self._jobs.get(request.path_params["id"])
        results = JobResults(job, as_fetched=request.query_params.get("order") == "fetched")
        start = _number(request, "skip")
        if "after" in request.query_params:
            start = results.place_after(request.query_params["after"], start)
        most = min(_number(request, "limit") or _DOCUMENTS_IN_A_PAGE, _DOCUMENTS_IN_A_PAGE)
        documents, end = results.documents(start, most)
        # Older clients follow `next` without a pause, so it never leads to pages that are to come.
        following = None
        if end < len(results.pages):
            cursor = results.cursor_before(end)
            # A batch may end between two answers, and the second must go on in the same order.
            order = {"order": "fetched"} if results.is_as_fetched else {}
            following = str(request.url.include_query_params(skip=end, after=cursor, **order))
        return good(
            status=_STATUSES.get(results.state, results.state),
            completed=len(results.pages),
            total=results.total,
            creditsUsed=0,
            expiresAt=timestamp(job.expires_at),
            next=following,
            data=documents,
            **results.remarks(),
        )

    def active(self, request: Request) -> Response:
        """List the running crawls. A batch is not one."""
        listed = (job for job in self._jobs.all() if job.info.request.get("is_listed"))
        return good(crawls=[_summary(job) for job in listed if job.is_running])

    def errors(self, request: Request) -> Response:
        job = self._jobs.get(request.path_params["id"])
        results, errors, blocked = JobResults(job), [], []
        for url, line in results.failures():
            if line.final_access_outcome["reason"] == Reason.DISALLOWED:
                blocked.append(mask_urls(url))
            else:
                errors.append(_error_of_line(url, line))
        ended_at = timestamp(job.info.ended_at or 0)
        errors += [
            _error(url, ended_at, "not_fetched", _PASSED_OVER) for url in results.passed_over()
        ]
        return good(errors=errors, robotsBlocked=sorted(blocked))

    def cancel_or_delete(self, request: Request) -> Response:
        """Stop a running job, which keeps its pages. Delete one if asked to, or to make room.

        A client's cancel may come twice or just too late, and must not then cost it a whole crawl.
        """
        job = self._jobs.get(request.path_params["id"])
        is_in_the_way = self._jobs.is_full and not job.is_running
        if request.query_params.get("delete") == "true" or is_in_the_way:
            self._jobs.delete(job)
            return good(
                status="cancelled", deleted=True, message="The job and its pages were deleted."
            )
        job.end("cancelled")
        if job.info.state != "cancelled":
            advice = "To delete it, add ?delete=true"
            raise HTTPException(409, f"The job has already {job.info.state}. {advice}")
        job.wait()
        return good(status="cancelled")

    def _start_crawl(self, request: Request, body: object) -> Response:
        asked = CrawlRequest.parse(body)
        self._follow_ups.check(asked.webhook)
        url, most = parse_seed(asked.url, "url").url, self._jobs.limits.pages
        pages = min(asked.limit or most, most)
        spare = min(max(pages, _LEAST_SPARE_PAGES), most - pages)
        visitor = asked.scrape_options.visitor([asked.url])
        kept = _kept(asked.scrape_options, asked.warnings, visitor) | {"urls": {url: asked.url}}
        # A job's id gives its pages away, so one that may be signed in is not shown to others.
        kept["is_listed"] = visitor is None
        arguments, config = asked.arguments() | {"spare_pages": spare}, asked.config()
        kept["path_rules"] = [rule.value for rule in (Filter.ALLOW, Filter.DENY) if config[rule]]
        job = self._jobs.start([url], pages, arguments, config, kept, visitor)
        self._follow_ups.begin(job, "crawl", asked.webhook)
        return _started(request, job)

    def _start_batch(self, request: Request, body: object) -> Response:
        asked = BatchRequest.parse(body)
        self._follow_ups.check(asked.webhook)
        listed, invalid = {}, []
        for given in asked.urls:
            try:
                listed[given] = parse_seed(given, "urls", Keep.EVERY_PARAMETER).url
            except BadInput:
                invalid.append(given)
                if not asked.ignore_invalid_urls or len(invalid) == len(asked.urls):
                    raise
        urls = list(listed.values())
        visitor = asked.visitor(urls)
        job = self._jobs.start(
            urls,
            self._jobs.limits.pages,
            asked.arguments(),
            {"access": asked.job_access()},
            _kept(asked, asked.warnings, visitor) | {"listed": listed},
            visitor,
        )
        self._follow_ups.begin(job, "batch_scrape", asked.webhook)
        return _started(request, job, invalidURLs=invalid)


def _started(request: Request, job: CrawlJob, **fields: object) -> Response:
    url = f"{request.url.replace(query='')}/{job.id}"
    return good(id=job.id, url=url, **fields, **warning_field(job.info.request["warnings"]))


def _kept(options: PageOptions, warnings: list[str], visitor: Visitor | None) -> dict[str, Any]:
    own = options.model_dump(by_alias=True, include=set(PageOptions.model_fields))
    return {
        "options": own,
        "warnings": [*warnings, *options.warnings_about_visitor(visitor)],
        "tracks_changes": options.change_tracking is not None and visitor is None,
        "origins_with_headers": visitor.origins_with_headers if visitor else [],
    }


def _summary(job: CrawlJob) -> dict[str, Any]:
    (url,) = job.info.request["urls"].values()
    options = {"limit": job.info.arguments["max_pages"]}
    return {"id": job.id, "teamId": "local", "url": url, "options": options}


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "0")
    if not (text.isdecimal() and len(text) < 12):
        raise BadInput(f"{name}: expected a whole number")
    return int(text)


def _error_of_line(url: str, line: ManifestLine) -> dict[str, Any]:
    verdict = line.final_access_outcome
    outcome, reason = verdict["outcome"], verdict["reason"]
    remedy = next_step(line.url, outcome, reason, verdict["detected_markers"])
    return _error(url, line.fetched_at, f"{outcome}/{reason}", remedy)


def _error(given: str, when: str, code: str, remedy: str) -> dict[str, Any]:
    url = mask_urls(given)
    return {
        "id": digest(url),
        "timestamp": when,
        "url": url,
        "code": code,
        "error": f"{code}: {remedy}",
    }
