"""From a Scrapy response to its analysis, by the one call that reaches the workers."""

from dataclasses import replace
from hashlib import sha256

from scrapy.http import Response

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import Climb, LastCapture
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.masking import secrets_in, secrets_in_links
from occam_crawler.page.media_types import is_json, is_labelled_json
from occam_crawler.page.response import RawResponse, plain_headers
from occam_crawler.store.keys import digest
from occam_crawler.urls.parsing import server_of, without_credentials
from occam_crawler.verdict.document_gaps import LEFT_OUT
from occam_crawler.verdict.long_lists import MORE_ITEMS
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

NOT_MODIFIED = 304
_BY_STATUS, _BY_BYTES = ("status:304",), ("body:unchanged",)
_TELLING_HEADERS = "content-type", "content-language", "link", "refresh", "x-robots-tag"
RENDERED = "playwright"
"""The flag on a response that a browser got, as scrapy-playwright has it."""
CLIMBED = "access_climbed"
"""The flag on a response that the ladder tried to get past, and could not."""
WITHHELD = "access_withheld"
"""The flag on a response that middlewares may see, and that must not reach a callback."""
STOPPED = "download_stopped"
"""Scrapy's flag on a response whose body was not read to its end."""


def raw_of(response: Response, climb: Climb) -> RawResponse:
    target, visitor = climb.target, climb.plan.visitor
    is_saved = not target.is_users_own
    return RawResponse(
        url=without_credentials(response.url),
        body=response.body,
        status=response.status,
        headers=plain_headers(response.headers),
        rendered=RENDERED in response.flags,
        secrets=(
            *target.secrets,
            *(visitor.secrets if visitor and is_saved else ()),
            *(secrets_in(climb.url) if target.is_seed or target.is_users_own else ()),
            *secrets_in_links(climb.url, response.url),
        ),
    )


def options_for(response: Response, climb: Climb) -> AnalysisOptions:
    """Return what a URL's plan asks of its response. A body that was cut off is no document."""
    label = (response.headers.get("Content-Type") or b"").decode("latin-1")
    is_json_seed = climb.target.is_seed and (is_labelled_json(label) or is_json(response.body))
    return AnalysisOptions(
        selectors=climb.plan.selectors,
        documents=() if STOPPED in response.flags else climb.target.documents(is_json=is_json_seed),
        query=climb.target.query,
        template=climb.target.template,
        more_kinds=() if climb.target.is_users_own else climb.plan.unfetched_kinds,
        extras=climb.target.extras,
    )


def saved_if_unmodified(raw: RawResponse, climb: Climb) -> RawResponse:
    """Put the saved bytes in the place of a 304's, if they are to be read by other rules."""
    last = climb.target.last_capture
    if not (raw.status == NOT_MODIFIED and last and last.saved):
        return raw
    if not last.conditions_for(raw.url, climb.strategy):
        return raw
    saved = last.saved
    headers = {**saved.headers, **raw.headers, "content-type": saved.headers["content-type"]}
    for name in ("content-length", "content-encoding"):
        headers.pop(name, None)
    return replace(raw, status=200, body=saved.body, headers=headers)


def is_unmodified(verdict: AccessOutcome) -> bool:
    """Say whether a verdict is that of the URL's last capture, which has not changed."""
    return verdict.signals[:1] in (_BY_STATUS, _BY_BYTES)


def _unmodified(last: LastCapture, status: int, signal: tuple[str]) -> PageAnalysis:
    """Repeat the last verdict. What a document or a list left out then, it still does."""
    kept = (each for each in last.verdict.signals if each.startswith((LEFT_OUT, MORE_ITEMS)))
    return PageAnalysis(replace(last.verdict, http_status=status, signals=(*signal, *kept)))


def header_hash(raw: RawResponse) -> str:
    return digest(repr([raw.headers.get(name) for name in _TELLING_HEADERS]))[:8]


def _has_same_bytes(raw: RawResponse, last: LastCapture) -> bool:
    is_alike = raw.status == 200 and not raw.rendered and raw.url == last.verdict.final_url
    return bool(is_alike and last.hashes) and last.hashes == (
        header_hash(raw),
        sha256(raw.body).hexdigest(),
    )


class Judge:
    def __init__(self, workers: Workers, sessions: Sessions, detail: Detail) -> None:
        self.workers = workers
        self._sessions = sessions
        self._detail = detail

    async def analyse(
        self,
        climb: Climb,
        raw: RawResponse,
        options: AnalysisOptions,
        *,
        redirected: bool = False,
        request_refused: bool = False,
    ) -> PageAnalysis:
        """Return a response's analysis. Raise a Fault if the worker dies, hangs or fails."""
        last = climb.target.last_capture
        if raw.status == NOT_MODIFIED and last and last.conditions_for(raw.url, climb.strategy):
            return _unmodified(last, NOT_MODIFIED, _BY_STATUS)
        if last and _has_same_bytes(raw, last):
            return _unmodified(last, 200, _BY_BYTES)
        if raw.status == 404 and climb.target.is_sitemap:  # It is not worth starting a worker.
            seen = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.NOT_FOUND, 404, final_url=raw.url)
            return PageAnalysis(seen)
        detail = self._detail_for(climb, options.detail)
        if detail is not options.detail:
            options = replace(options, detail=detail)
        job = AnalysisJob(raw, options, climb.plan.block_markers, redirected, request_refused)
        job.defers_records = raw.rendered and bool(options.extras.schemas)
        return await self.workers.analyse(job)

    async def as_shown(self, raw: RawResponse, options: AnalysisOptions) -> PageAnalysis:
        """Analyse a page for a render check, whatever its verdict. Raise a Fault."""
        extras = WantedExtras(options.extras.schemas, shown=True)
        wanted = AnalysisOptions(selectors=options.selectors, extras=extras, is_trusted=True)
        return await self.workers.analyse(AnalysisJob(raw, wanted))

    def layout_scope(self, climb: Climb) -> str:
        """Return a hash of what, beside its structure, decides what a browser adds to a page."""
        plan = climb.plan
        is_signed_in = self._sessions.is_signed_in(plan, climb.target.secrets)
        reading = plan.content_selector, plan.skip_selectors, plan.wait_for, plan.extract
        return digest(repr((server_of(climb.url), plan.session, is_signed_in, reading)))

    async def with_deferred_records(
        self, climb: Climb, raw: RawResponse, analysis: PageAnalysis
    ) -> PageAnalysis:
        """Add the records of a browser's page, which wait until its visit is over."""
        if not (raw.rendered and analysis.outcome.ok):
            return analysis
        return await self.workers.with_records(raw, climb.target.extras.schemas, analysis)

    def _detail_for(self, climb: Climb, wanted: Detail) -> Detail:
        """Ask for no more than the mode uses, and for the links that act if they may be used."""
        detail = min(wanted, self._detail)
        if detail is not Detail.CONTENT:
            return detail
        is_signed_in = self._sessions.is_signed_in(climb.plan, climb.target.secrets)
        return Detail.ACTION_LINKS if is_signed_in or climb.strategy.needs_person else detail
