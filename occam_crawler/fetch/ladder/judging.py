"""From a Scrapy response to its analysis, by the one call that reaches the workers."""

from dataclasses import replace
from hashlib import sha256

from scrapy.http import Response

from occam_crawler.access.documents.gaps import LEFT_OUT
from occam_crawler.access.judging import Detail, plain_headers
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.sites.probes import Probes
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import Climb, LastCapture
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.masking import secrets_in, secrets_in_links
from occam_crawler.store.work import digest
from occam_crawler.urls.parsing import without_credentials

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


def page_of(response: Response, climb: Climb) -> Page:
    plan = climb.plan
    return Page(
        url=without_credentials(response.url),
        body=response.body,
        status=response.status,
        headers=plain_headers(response.headers),
        rendered=RENDERED in response.flags,
        content_selector=plan.content_selector,
        skip_selectors=plan.skip_selectors,
        expect=plan.expect,
        documents=() if STOPPED in response.flags else plan.documents,
        secrets=(
            *climb.target.secrets,
            *(secrets_in(climb.url) if climb.target.is_seed or climb.target.is_users_own else ()),
            *secrets_in_links(climb.url, response.url),
        ),
        query=climb.target.query,
        template=climb.target.template,
    )


def saved_if_unmodified(page: Page, climb: Climb) -> Page:
    """Put the saved bytes in the place of a 304's, if they are to be read by other rules."""
    last = climb.target.last_capture
    if not (page.status == NOT_MODIFIED and last and last.saved):
        return page
    if not last.conditions_for(page.url, climb.strategy):
        return page
    saved = last.saved
    headers = {**saved.headers, **page.headers, "content-type": saved.headers["content-type"]}
    for name in ("content-length", "content-encoding"):
        headers.pop(name, None)
    return replace(page, status=200, body=saved.body, headers=headers)


def is_unmodified(verdict: AccessOutcome) -> bool:
    """Say whether a verdict is that of the URL's last capture, which has not changed."""
    return verdict.signals[:1] in (_BY_STATUS, _BY_BYTES)


def _unmodified(last: LastCapture, status: int, sign: tuple[str]) -> PageAnalysis:
    """Repeat the last verdict. What a document's Markdown left out then, it still does."""
    kept = (each for each in last.verdict.signals if each.startswith(LEFT_OUT))
    return PageAnalysis(replace(last.verdict, http_status=status, signals=(*sign, *kept)))


def header_hash(page: Page) -> str:
    return digest(repr([page.headers.get(name) for name in _TELLING_HEADERS]))[:8]


def _has_same_bytes(page: Page, last: LastCapture) -> bool:
    is_alike = page.status == 200 and not page.rendered and page.url == last.verdict.final_url
    return bool(is_alike and last.hashes) and last.hashes == (
        header_hash(page),
        sha256(page.body).hexdigest(),
    )


class Judge:
    def __init__(self, workers: Workers, sessions: Sessions, detail: Detail) -> None:
        self.workers = workers
        self._sessions = sessions
        self._detail = detail

    async def analyse(
        self,
        climb: Climb,
        page: Page,
        *,
        redirected: bool = False,
        request_refused: bool = False,
        verdict_only: bool = False,
        is_trusted: bool = False,
        probes: Probes | None = None,
    ) -> PageAnalysis:
        """Return a response's analysis. Raise a Fault if the worker dies, hangs or fails."""
        last = climb.target.last_capture
        if page.status == NOT_MODIFIED and last and last.conditions_for(page.url, climb.strategy):
            return _unmodified(last, NOT_MODIFIED, _BY_STATUS)
        if last and _has_same_bytes(page, last):
            return _unmodified(last, 200, _BY_BYTES)
        if page.status == 404 and climb.target.is_sitemap:  # It is not worth starting a worker.
            seen = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.NOT_FOUND, 404, final_url=page.url)
            return PageAnalysis(seen)
        detail = Detail.VERDICT if verdict_only else self._detail
        is_signed_in = self._sessions.is_signed_in(climb.plan, climb.target.secrets)
        if detail is Detail.CONTENT and (is_signed_in or climb.strategy.needs_person):
            detail = Detail.ACTION_LINKS
        job = AnalysisJob(
            page, detail, climb.plan.block_markers, redirected, request_refused, is_trusted
        )
        if probes:
            may_probe = (
                climb.plan.allows_probes
                and detail > Detail.VERDICT
                and not (climb.attempts or last)
            )
            job.idle_signs, job.probes = probes.idle, may_probe and probes.wants_weak_signs
        return await self.workers.run(job)
