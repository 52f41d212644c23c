"""The routes that answer while the client waits: scrape, map and parse."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import Any

from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import Response

from occam_crawler.errors import BadInput
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.policy.visitor import Visitor, visitor_by_url
from occam_crawler.reading.engine import Engine
from occam_crawler.reading.reader import new_job, read_through, seconds_for
from occam_crawler.reading.results import FileJob, MapJob, MapResult, ReadFailure, ReadResult
from occam_crawler.servers.busy import AtOnce
from occam_crawler.servers.firecrawl.actions import as_data_url
from occam_crawler.servers.firecrawl.bodies import good, json_body, parsed, within
from occam_crawler.servers.firecrawl.change_tracking import ChangeTracker
from occam_crawler.servers.firecrawl.crawl_options import MapRequest
from occam_crawler.servers.firecrawl.documents import Captured, document_of
from occam_crawler.servers.firecrawl.formats import Format
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions, ScrapeRequest
from occam_crawler.servers.guards import error_response
from occam_crawler.verdict.outcomes import Outcome, Reason

MAX_READS = 128
MAX_FILE_BYTES = 50 * 10**6
_FILES_AT_ONCE = 4
_SMALL_FILE_BYTES = 2 * 10**6
_MILLISECONDS = 60_000
_REFUSALS = Outcome.SOFT_BLOCK, Outcome.CHALLENGE, Outcome.HARD_BLOCK, Outcome.ROBOTS_DENIED


class Reads:
    def __init__(self, engine: Engine, session: str | None, tracker: ChangeTracker) -> None:
        self._engine, self._session, self._tracker = engine, session, tracker
        self._one_more = AtOnce(MAX_READS, "requests")
        self._files = asyncio.Semaphore(_FILES_AT_ONCE)

    async def scrape(self, request: Request) -> Response:
        asked = ScrapeRequest.parse(await json_body(request))
        return _answer(asked, await self.document(asked.url, asked))

    async def document(self, url: str, asked: PageOptions) -> dict[str, Any] | ReadFailure:
        """Scrape a URL, and return its document or why there is none. Raise BadInput or Busy."""
        seconds = (asked.timeout or _MILLISECONDS) / 1000
        job = new_job(url, None, self._session, asked.wants(Format.SCREENSHOT), seconds)
        # A client gets the whole page, whatever the URL's fragment is.
        job = replace(
            job,
            access=asked.access,
            wants_section=False,
            extras=asked.extras,
            visitor=asked.visitor([url]),
        )
        with self._one_more:
            result = await read_through(self._engine, job)
            found = await _document_or_failure(asked, result, job.visitor)
            if asked.change_tracking and not job.visitor:
                return await self._tracker.track_scrape(asked, result, found, seconds_for(job))
            return found

    async def map(self, request: Request) -> Response:
        asked = MapRequest.parse(await json_body(request))
        job = MapJob(
            asked.url,
            asked.search,
            asked.limit,
            self._session,
            asked.sitemap,
            asked.include_subdomains,
            keeps_queries=not asked.ignore_query_parameters,
            stays_below=True,
            deadline=time.time() + (asked.timeout or _MILLISECONDS) / 1000,
            visitor=visitor_by_url([asked.url]),
        )
        with self._one_more:
            found: MapResult = await asyncio.wrap_future(self._engine.submit(job))
        if found.failure and not found.urls:
            return _failed(found.failure)
        links = [{k: v for k, v in each.items() if v and k != "source"} for each in found.urls]
        said = [*([found.failure.message] if found.failure else []), *found.warnings]
        return good(links=links, **warning_field([*said, *asked.warnings]))

    async def parse(self, request: Request) -> Response:
        with self._one_more:
            upload = within(request, MAX_FILE_BYTES)
            async with (
                self._turn_for_upload(request),
                upload.form(max_files=2, max_fields=10) as form,
            ):
                file, text = form.get("file"), form.get("options") or "{}"
                if not isinstance(file, UploadFile):
                    raise BadInput("expected multipart form data with a file named `file`")
                asked = PageOptions.parse(
                    parsed(text if isinstance(text, str) else await text.read())
                )
                asked.refuse_screenshot()
                if asked.wants(Format.CHANGE_TRACKING):
                    raise BadInput("the format changeTracking needs a URL, and a file has none")
                name, kind = file.filename or "file", file.content_type or ""
                job = FileJob(name, await file.read(), kind, asked.access, asked.extras)
                async with asyncio.timeout(asked.timeout and asked.timeout / 1000):
                    result = await asyncio.wrap_future(self._engine.submit(job))
                return _answer(asked, await _document_or_failure(asked, result))

    def _turn_for_upload(self, request: Request) -> AbstractAsyncContextManager[None]:
        """Have large files take turns, to bound memory. A small one waits for none of them."""
        size = int(request.headers.get("content-length", MAX_FILE_BYTES))
        is_small = size <= _SMALL_FILE_BYTES and "transfer-encoding" not in request.headers
        return nullcontext() if is_small else self._files


async def _document_or_failure(
    asked: PageOptions, result: ReadResult, visitor: Visitor | None = None
) -> dict[str, Any] | ReadFailure:
    if result.failure:
        return result.failure
    captured = Captured(
        result,
        result.requested_url,
        final_attempt(result.attempts).outcome.http_status,
        result.markdown or "",
        is_web_page=result.html is not None,
        raw_html=result.html,
        links=result.links,
        extras=result.extras,
        failed_actions=result.failed_actions,
        captures=result.captures,
        origins_with_headers=visitor.origins_with_headers if visitor else (),
    )
    document = await asyncio.to_thread(document_of, asked, captured)
    if untracked := asked.warnings_about_visitor(visitor):
        document |= warning_field([document.get("warning"), *untracked])
    if result.screenshot:
        document["screenshot"] = as_data_url(result.screenshot)
    return document


def _answer(asked: PageOptions, found: dict[str, Any] | ReadFailure) -> Response:
    if isinstance(found, ReadFailure):
        said = [found.message, *asked.warnings_about(found.code)]
        return _failed(replace(found, message=" ".join(said)))
    return good(data=found | warning_field([found.get("warning"), *asked.warnings]))


def _failed(failure: ReadFailure) -> Response:
    """Never 502, which the clients take for a fault of the server's, and send again."""
    is_refused = failure.outcome in _REFUSALS or failure.code == Reason.ADDRESS_REFUSED
    status = 403 if is_refused else 408 if failure.outcome == Outcome.TIMEOUT else 422
    verdict = {"outcome": failure.outcome.value, "reason": failure.code}
    code = f"{failure.outcome}/{failure.code}"
    return error_response(status, failure.message, code=code, details=verdict)
