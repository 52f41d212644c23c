"""The routes of crawls and batches, which run as jobs."""

from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.policy.attempts import timestamp
from occam_crawler.servers.firecrawl.bodies import good, json_body
from occam_crawler.servers.firecrawl.crawl_options import BatchRequest, CrawlRequest
from occam_crawler.servers.firecrawl.documents import document_of
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import captured_in
from occam_crawler.servers.job_manifest import JobManifest
from occam_crawler.servers.jobs import CrawlJob, CrawlJobs
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.reasons import next_step

_DOCUMENTS_IN_A_PAGE, _CHARS_IN_A_PAGE = 100, 8 * 10**6
_STATUSES = {"running": "scraping", "finished": "completed"}


class Crawls:
    """Starlette runs the methods that are not async in threads."""

    def __init__(self, jobs: CrawlJobs) -> None:
        self._jobs = jobs

    async def crawl(self, request: Request) -> Response:
        asked = CrawlRequest.parse(await json_body(request))
        url, most = parse_seed(asked.url, "url").url, self._jobs.limits.pages
        pages = min(asked.limit or most, most)
        kept = _kept(asked.scrape_options, {url: asked.url}, asked.warnings)
        visitor = asked.scrape_options.visitor([asked.url])
        job = self._jobs.start([url], pages, asked.arguments(url), asked.config(url), kept, visitor)
        return _started(request, job)

    async def batch(self, request: Request) -> Response:
        asked = BatchRequest.parse(await json_body(request))
        urls, invalid = {}, []
        for given in asked.urls:
            try:
                urls[parse_seed(given, "urls").url] = given
            except BadInput:
                invalid.append(given)
                if not asked.ignore_invalid_urls or len(invalid) == len(asked.urls):
                    raise
        job = self._jobs.start(
            list(urls),
            self._jobs.limits.pages,
            {"max_depth": 0, "sitemaps": False},
            {"access": asked.job_access()},
            _kept(asked, urls, asked.warnings),
            asked.visitor(urls),
        )
        return _started(request, job, invalidURLs=invalid)

    def status(self, request: Request) -> Response:
        job = self._jobs.get(request.path_params["id"])
        skip = _number(request, "skip")
        most = min(_number(request, "limit") or _DOCUMENTS_IN_A_PAGE, _DOCUMENTS_IN_A_PAGE)
        state = job.info.state  # Before the lines, so that a completed job lacks none.
        manifest, asked = JobManifest(job.out), _asked_for(job)
        pages = [page for page in manifest.captured if page.url in asked or not page.is_copy]
        options, documents, size = PageOptions.parse(job.info.request["options"]), [], 0
        for line in map(manifest.line, pages[skip : skip + most]):
            with suppress(FileNotFoundError):  # A running crawl has found it to be a wall.
                captured = captured_in(job.out, line, asked.get(line.url, line.url), options)
                documents.append(document_of(options, captured))
                size += sum(len(text) for text in documents[-1].values() if isinstance(text, str))
            skip += 1
            if size > _CHARS_IN_A_PAGE:
                break
        return good(
            status=_STATUSES.get(state, state),
            completed=len(pages),
            total=max(len(pages), len(asked)) if state == "running" else len(pages),
            creditsUsed=0,
            expiresAt=timestamp(job.expires_at),
            next=str(request.url.include_query_params(skip=skip)) if skip < len(pages) else None,
            data=documents,
            **_warning(job, len(manifest.failed)),
        )

    def errors(self, request: Request) -> Response:
        manifest = JobManifest(self._jobs.get(request.path_params["id"]).out)
        failed = list(map(manifest.line, manifest.failed))
        blocked = {e.url for e in failed if e.final_access_outcome["reason"] == Reason.DISALLOWED}
        errors = [_error(line) for line in failed if line.url not in blocked]
        return good(errors=errors, robotsBlocked=sorted(blocked))

    def cancel(self, request: Request) -> Response:
        job = self._jobs.get(request.path_params["id"])
        job.end("cancelled")
        if job.info.state != "cancelled":
            raise HTTPException(409, f"The job has already {job.info.state}")
        job.wait()
        return good(status="cancelled")


def _started(request: Request, job: CrawlJob, **fields: object) -> Response:
    url = f"{request.url.replace(query='')}/{job.id}"
    return good(id=job.id, url=url, **fields, **warning_field(job.info.request["warnings"]))


def _kept(options: PageOptions, urls: dict[str, str], warnings: list[str]) -> dict[str, Any]:
    own = options.model_dump(by_alias=True, include=set(PageOptions.model_fields))
    return {"options": own, "urls": urls, "warnings": warnings}


def _asked_for(job: CrawlJob) -> dict[str, str]:
    """Return the URLs as the client gave them, by their spelling in the manifest."""
    return {mask_urls(url): given for url, given in job.info.request["urls"].items()}


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "0")
    if not (text.isdecimal() and len(text) < 12):
        raise BadInput(f"{name}: expected a whole number")
    return int(text)


def _warning(job: CrawlJob, failures: int) -> dict[str, str]:
    if error := job.info.error:
        return {"error": error, "warning": error}
    notes = [*job.warnings(), *job.info.request.get("warnings", [])]
    if failures:
        notes.insert(
            0, f"{plural(failures, 'URL')} could not be captured. The job's errors say why."
        )
    return warning_field(notes)


def _error(line: ManifestLine) -> dict[str, Any]:
    verdict = line.final_access_outcome
    outcome, reason = verdict["outcome"], verdict["reason"]
    remedy = next_step(line.url, outcome, reason, verdict["detected_markers"])
    return {
        "id": digest(line.url),
        "timestamp": line.fetched_at,
        "url": line.url,
        "code": f"{outcome}/{reason}",
        "error": f"{outcome}/{reason}: {remedy}",
    }
