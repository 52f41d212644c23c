"""In someone else's project: what the ladder acts on, and what it leaves to Scrapy."""

import re
from pathlib import PurePosixPath

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.ladder.climb import ATTEMPTS, OUTCOME, Climb
from occam_crawler.fetch.ladder.exceptions import AccessFailed
from occam_crawler.fetch.ladder.judging import STOPPED
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.parsing import path_of
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason

LEFT_TO_SCRAPY = "it is left to Scrapy"
FIRST_RESPONSE = "access_first_response"
"""The meta key of what the project gets if no rung does better: a `response` and its `meta`."""

_A_FEW_WORDS = 5
_PAGE_SUFFIXES = ("", ".htm", ".html", ".xhtml")
_NAMES_A_SIGN_IN = re.compile(
    r"(log|sign)[-_]?(in|on|up)|/(auth|sessions?|register)(\.\w+)?/?$", re.IGNORECASE
)
_NAMES_AN_ACCOUNT = re.compile(
    r"/((wp-)?admin\w*|(my|your)?[-_]?(accounts?|profile)|members?\w*|users?|customers?|clients?"
    r"|dashboard|portal|backend|manage\w*|console|c?panel|secure|my|(mein-?)?konto|(mon-)?compte"
    r"|(mi-)?cuenta)([-_](area|portal|only))?(/(index|home))?(\.\w+)?/?$",
    re.IGNORECASE,
)


def is_for_the_ladder(request: Request, climb: Climb, response: Response) -> bool:
    """Say whether a response is a wall or a shell."""
    raw, analysis, verdict = climb.current.raw, climb.current.analysis, request.meta[OUTCOME]
    if not (raw and analysis) or STOPPED in response.flags:
        return False
    if not raw.is_html or Flag.EMPTY in verdict.detected_markers:
        return bool(verdict.outcome is Outcome.CHALLENGE)
    if verdict.is_wall:
        is_wanted = _was_asked_for(climb, verdict) or _is_a_box(climb, analysis)
        return not (is_wanted or _is_a_guess(analysis) or _is_refused_file(request, climb, verdict))
    return verdict.outcome is Outcome.THIN_CONTENT and _may_fill(request, climb, analysis)


def _may_fill(request: Request, climb: Climb, analysis: PageAnalysis) -> bool:
    """Say whether a browser may add to a thin page, and whoever asked for it would want that."""
    verdict: AccessOutcome = request.meta[OUTCOME]
    if verdict.reason == Reason.EXPECTED_MISSING:
        return True
    if request.callback is NO_CALLBACK and not is_for_a_file(request, climb):
        return False
    return climb.original.method == "GET" and (analysis.has_scripts or verdict.is_unfilled)


def is_for_a_file(request: Request, climb: Climb) -> bool:
    """Say whether a media pipeline asks for what its name shows to be no page."""
    suffix = PurePosixPath(path_of(climb.url)).suffix.lower()
    return request.callback is NO_CALLBACK and suffix not in _PAGE_SUFFIXES


def reads_refusals(crawler: Crawler, request: Request) -> bool:
    """Say whether the spider has named 403 as a status that its callback is to get."""
    allowed = crawler.settings.getlist("HTTPERROR_ALLOWED_CODES")
    allowed = getattr(crawler.spider, "handle_httpstatus_list", allowed)
    named = request.meta.get("handle_httpstatus_list", allowed)
    return request.callback is not NO_CALLBACK and 403 in named


def failure_of(request: Request) -> AccessFailed | None:
    """Return the attempts of a request whose climb has ended, as an exception."""
    attempts, url = request.meta.get(ATTEMPTS), request.meta.get("redirect_urls", [request.url])[0]
    return AccessFailed(url, attempts) if attempts else None


def _is_a_box(climb: Climb, analysis: PageAnalysis) -> bool:
    """Say whether a sign-in only stands for a part of a page, such as a product's price."""
    is_sign_in = analysis.outcome.reason in (Reason.LOGIN_REQUIRED, Reason.PAYWALL)
    is_in_place = analysis.outcome.http_status == 200 and not climb.current.redirected
    return is_sign_in and is_in_place and analysis.has_sign_in_box


def _is_refused_file(request: Request, climb: Climb, verdict: AccessOutcome) -> bool:
    """Say whether a picture met a plain 403, as one does that is private or was removed."""
    meta = request.meta
    is_pipelines = request.callback is NO_CALLBACK and (
        "handle_httpstatus_list" in meta or "handle_httpstatus_all" in meta
    )
    is_unnamed = is_pipelines and not is_for_a_file(request, climb)
    is_picture = is_unnamed or Flag.DATA in verdict.detected_markers
    return verdict.reason == Reason.FORBIDDEN and is_picture


def _is_a_guess(analysis: PageAnalysis) -> bool:
    """Say whether only the model calls it a wall, which is too weak to drop a response."""
    verdict = analysis.outcome
    markers = verdict.detected_markers
    is_by_meaning = bool(markers) and all(marker.startswith("meaning:") for marker in markers)
    return (
        is_by_meaning and verdict.word_count_estimate <= _A_FEW_WORDS and not analysis.has_scripts
    )


def _was_asked_for(climb: Climb, verdict: AccessOutcome) -> bool:
    """Say whether the spider asked for a sign-in page, or is reading a form's result."""
    is_sign_in = looks_like_sign_in(climb.url) or bool(_NAMES_A_SIGN_IN.search(path_of(climb.url)))
    is_answer = climb.original.method != "GET"
    if verdict.reason == Reason.LOGIN_REQUIRED:
        return is_sign_in or is_answer or bool(_NAMES_AN_ACCOUNT.search(path_of(climb.url)))
    return is_sign_in and is_answer and verdict.reason == Reason.REFUSAL and not verdict.waf_hint
