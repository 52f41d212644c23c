"""Watching a page until it has settled, and making a Response of what it then shows."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage
from scrapy.http import HtmlResponse, Response

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.browser.actions import ActionFailed, Performer, locate
from occam_crawler.fetch.browser.frames import copy_frames
from occam_crawler.fetch.browser.probe import Probe
from occam_crawler.fetch.browser.settling import (
    MAX_STREAMING,
    MAX_WAIT,
    QUIET,
    Activity,
    is_at_rest,
    is_long,
    is_settled,
)
from occam_crawler.fetch.browser.streams import StreamMemory, Streams
from occam_crawler.fetch.browser.visit import MAX_LOADS, Visit
from occam_crawler.fetch.ladder.climb import BrowserResult
from occam_crawler.fetch.ladder.judging import RENDERED, options_for, raw_of
from occam_crawler.policy.plan import CaptureKind, EscalationMode
from occam_crawler.policy.results import PageCapture
from occam_crawler.policy.second_tries import second_try_for
from occam_crawler.records.rules.fetched_json import with_fetched
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_web, path_of
from occam_crawler.verdict.browser_evidence import (
    BrowserEvidence,
    Ruling,
    is_guess,
    is_open_to_evidence,
    ruling_on,
)
from occam_crawler.verdict.exchanges import REQUEST, Exchange
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from occam_crawler.verdict.reasons import Move
from occam_crawler.verdict.shortfalls import (
    ACTION_FAILED,
    INCOMPLETE,
    asks_for_its_data,
    shortfall_in,
    with_signal,
)

# Not every change is a mutation that the probe hears of, and some pages are never quiet.
_LOOK_AT_LEAST_EVERY = 1.0
_QUIET_AFTER_ACTION = 5.0
_MAX_HEIGHT = 8000
_WALL_SCREENSHOT_MS = 3000


@dataclass(frozen=True)
class _Look:
    response: Response
    analysis: PageAnalysis
    version: str
    has_awaited_element: bool
    at: float
    since: float
    """When the page first had this verdict."""

    @property
    def verdict(self) -> AccessOutcome:
        return self.analysis.outcome

    def as_incomplete(self, cause: str) -> "_Look":
        return self.with_signal(INCOMPLETE + cause)

    def with_signal(self, signal: str) -> "_Look":
        verdict = with_signal(self.verdict, signal)
        return replace(self, analysis=replace(self.analysis, outcome=verdict))


class PageWatcher:
    def __init__(self, visit: Visit, page: BrowserPage, probe: Probe, memory: StreamMemory) -> None:
        self._visit = visit
        self._climb = visit.climb
        self._page = page
        self._probe = probe
        self._memory = memory
        self._streams = Streams()
        self._has_late_timer = False
        self._asks_for_its_data = False
        self._worked_at = 0.0
        """When a widget was last seen at work."""
        self._last: _Look | None = None
        self._awaits_actions = bool(visit.climb.plan.actions) and not visit.is_watched
        capture = self._capture if visit.climb.target.is_users_own else None
        self._performer = Performer(page, self._until_quiet, capture)
        self._patience = 1 if visit.is_watched else visit.climb.plan.patience(visit.climb.strategy)

    async def until_settled(self, seconds: float) -> Response:
        """Wait for content, or for a check to clear, for as long as the page shows signs of it."""
        try:
            end = time.monotonic() + seconds
            look = await self._settled_look(seconds)
            is_bare = not (look.analysis.title or look.analysis.has_scripts)
            if is_bare and (file := await self._visit.as_file()):
                return file
            if self._has_actions_for(look.verdict):
                look = await self._look_after_actions(end)
            ran_out = time.monotonic() - look.since >= MAX_STREAMING * self._patience
            self._memory.learn(self._streams, ran_out=ran_out)
            look = await self._with_evidence(look)
            for failure in self._performer.failures:
                look = look.with_signal(ACTION_FAILED + failure)
            return await self._response(await self._with_fetched_data(look))
        except PlaywrightError:
            # Closing the window on real content is a person's way to say that they are done.
            last = self._last
            if self._visit.is_watched and self._page.is_closed() and last and last.verdict.ok:
                return await self._response(last)
            raise

    def _has_actions_for(self, verdict: AccessOutcome) -> bool:
        """Say whether to run the actions. They never run on a challenge, sign-in or paywall."""
        is_open = verdict.has_links_to_follow or verdict.reason == Reason.CONSENT_WALL
        return self._awaits_actions and is_open

    async def _with_evidence(self, look: _Look) -> _Look:
        """Judge a page again by what happened to it: a failed request, say."""
        evidence = await self._evidence(look)
        if evidence is None:
            return look
        self._asks_for_its_data = asks_for_its_data(evidence)
        if ruling := ruling_on(look.verdict, evidence):
            return await self._overruled(look, ruling)
        shortfall = shortfall_in(evidence) if look.verdict.ok else None
        if shortfall is None:
            return look
        if ruling := second_try_for(shortfall, self._climb.attempts, self._climb.plan):
            return await self._overruled(look, ruling)
        return look.as_incomplete(shortfall.cause)

    async def _with_fetched_data(self, look: _Look) -> _Look:
        """Put in a page the responses that its schemas read, so that they are saved with it."""
        if not look.verdict.has_links_to_follow:
            return look
        texts, unread = await self._visit.fetched.read()
        if unread and look.verdict.ok:
            look = look.as_incomplete(f"{REQUEST}unread {path_of(unread[0])[:80]}")
        if not texts:
            return look
        body = with_fetched(look.response.body, texts)
        if len(body) > self._visit.max_size > 0:
            raise self._visit.too_large()
        return replace(look, response=look.response.replace(body=body))

    async def _evidence(self, look: _Look) -> BrowserEvidence | None:
        """Ask the page what happened to it, unless nothing has that could change its verdict."""
        visit, page, is_short = self._visit, look.analysis, is_open_to_evidence(look.verdict)
        if visit.is_watched or not (is_short or look.verdict.ok):
            return None
        is_unfinished = visit.log.has_trouble or page.is_loading or self._streams.are_delivering
        is_held_up = is_short and (self._has_late_timer or page.has_consent_dialog)
        if not (is_unfinished or is_held_up or self._climb.target.check):
            return None
        texts, boxes = await self._probe.shown()
        return BrowserEvidence(
            look.response.url,
            texts,
            boxes,
            await visit.log.exchanges(with_texts=is_short),
            visit.log.thrown(),
            has_late_timer=self._has_late_timer,
            has_placeholder=page.is_loading,
            has_consent_dialog=page.has_consent_dialog,
            is_streaming=self._streams.are_delivering,
        )

    async def _overruled(self, look: _Look, ruling: Ruling) -> _Look:
        page = look.analysis
        if ruling.request:
            response = _with_status_of(ruling.request, look.response)
            look = replace(look, response=response, analysis=await self._analyse(response))
        verdict = ruling.applied_to(look.verdict)
        links = page.links if verdict.has_links_to_follow else []
        judged = PageAnalysis(
            verdict, page.title, links=links, content_type=page.content_type, encoding=page.encoding
        )
        return replace(look, analysis=judged)

    async def _look_after_actions(self, end: float) -> _Look:
        await self._show()
        left = end - time.monotonic()
        await self._performer.perform(self._climb.plan.actions, end - left / 4)
        self._awaits_actions = False
        return await self._settled_look(end - time.monotonic())

    async def _capture(self, kind: CaptureKind) -> PageCapture:
        """Take the page as it is now. Together, the captures may be as large as a page."""
        url = self._page.url
        if kind is CaptureKind.HTML:
            taken = PageCapture(url, html=await self._page.content())
        elif picture := await self._screenshot(is_whole=kind is CaptureKind.FULL_SCREENSHOT):
            taken = PageCapture(url, screenshot=picture)
        else:
            raise ActionFailed("the browser gave no picture")
        all_taken = (*self._performer.captures, taken)
        if sum(len(x.html or x.screenshot or "") for x in all_taken) > self._visit.max_size > 0:
            raise ActionFailed("the captures are larger than DOWNLOAD_MAXSIZE")
        return taken

    async def _until_quiet(self) -> None:
        end = time.monotonic() + _QUIET_AFTER_ACTION * self._patience
        while time.monotonic() < end:
            await asyncio.sleep(QUIET)
            state = await self._probe.state_at_rest(QUIET, 2 * QUIET)
            activity = state and self._activity(state, time.monotonic())
            if activity and is_at_rest(activity):
                return

    def _seconds_to_wait(self, seconds: float) -> float:
        """Return how long to wait for the page, out of the seconds that the attempt has left."""
        if self._visit.is_watched:
            return seconds - 5
        # The verdict on a page that keeps busy says more than a timeout would.
        return min(MAX_WAIT * self._patience, 0.8 * seconds)

    async def _settled_look(self, seconds: float) -> _Look:
        """Judge the page whenever it rests or a look is due, until it is done or time is up."""
        started = time.monotonic()
        end = started + self._seconds_to_wait(seconds)
        look: _Look | None = None
        pause = 0.0
        while True:
            await asyncio.sleep(pause)
            pause = _pause_after(look)
            state = await self._probe.state_at_rest(QUIET, 2 * QUIET)
            if not state or not state["parsed"]:
                continue
            now, version = time.monotonic(), state.pop("version")
            await self._note_work(look)
            activity = self._activity(state, now)
            is_due = now >= min(end, (look.at if look else started) + _LOOK_AT_LEAST_EVERY)
            if not is_due:
                if until_rest := _seconds_until_rest(activity, is_inert=state["is_inert"]):
                    pause = until_rest
                    continue
                if self._is_still_waiting(look, version, activity):
                    continue
            look = await self._look(version, look)
            if look and (now >= end or await self._is_last(look, activity)):
                return look
            if not self._visit.is_watched:
                await self._show()

    async def _is_last(self, look: _Look, activity: Activity) -> bool:
        """Say whether a page is done. A wall may have begun to give way while it was judged."""
        if not self._is_done(look, activity):
            return False
        if not (look.verdict.is_wall and look.analysis.has_scripts):
            return True
        await self._note_work(look)
        state = await self._probe.state()
        if not state or state["version"].partition(":")[0] != look.version.partition(":")[0]:
            return False
        return self._is_done(look, self._activity(state, time.monotonic()))

    async def _note_work(self, look: _Look | None) -> None:
        """Take note of a CAPTCHA's widget that is working without having been touched."""
        if look and look.verdict.reason == Reason.CAPTCHA and await self._probe.is_working():
            self._worked_at = time.monotonic()
            self._visit.saw_challenge = True

    def _is_still_waiting(self, look: _Look | None, version: str, activity: Activity) -> bool:
        """Say whether the page is as it was at the last look, and is not done yet."""
        return look is not None and look.version == version and not self._is_done(look, activity)

    async def _show(self) -> None:
        """Bring the tab to the front, as a background tab gets only one frame a second."""
        with suppress(PlaywrightError):  # It is between two documents, or the probe will say why.
            await self._page.bring_to_front()

    def _activity(self, state: dict[str, Any], now: float) -> Activity:
        requests, active_at = self._visit.activity
        self._streams = Streams(**state["streams"])
        self._has_late_timer = state["has_late_timer"]
        return Activity(
            next_timer=state["next_timer"],
            has_interval=state["has_interval"],
            requests=requests,
            idle_for=min(state["quiet_for"], now - max(active_at, self._worked_at)),
            stream_quiet_for=self._streams.quiet_for if self._streams.addresses else None,
            workers=len(self._page.workers),
            has_frames=len(self._page.frames) > 1,
        )

    def _is_done(self, look: _Look, activity: Activity) -> bool:
        """Say whether there is nothing more to wait for."""
        verdict = look.verdict
        if self._visit.is_watched:
            return self._has_person_got_through(look) and self._has_settled(look, activity)
        if self._visit.loads > MAX_LOADS:
            return True
        if self._awaits_actions:
            # The actions are what is to bring an element that is missing.
            return verdict.reason == Reason.EXPECTED_MISSING or self._has_settled(look, activity)
        if (verdict.has_links_to_follow or is_guess(verdict)) and not look.has_awaited_element:
            return False
        return self._has_settled(look, activity)

    def _has_person_got_through(self, look: _Look) -> bool:
        # A sign-in provider's pages have real content too.
        is_home = same_site(look.response.url, self._visit.request.url)
        return look.verdict.ok and is_home and not self._visit.awaits_wall

    def _has_settled(self, look: _Look, activity: Activity) -> bool:
        """Say whether no refresh, script or request is likely to change the page any more."""
        verdict, page = look.verdict, look.analysis
        waited = time.monotonic() - max(look.since, self._worked_at)
        if page.refresh_seconds is not None and (not verdict.ok or page.forwards_to):
            activity = replace(activity, next_timer=max(0.0, page.refresh_seconds - waited))
        elif not (page.has_scripts or activity.requests or activity.next_timer):
            return True
        is_loading = page.is_loading or (verdict.ok and self._shows_no_more(verdict))
        is_whole = is_long(verdict) and not is_loading
        if is_whole and not self._memory.are_worth_waiting_for(self._streams):
            activity = replace(activity, stream_quiet_for=None)
        return is_settled(verdict, activity, waited, self._patience, is_loading=is_loading)

    def _shows_no_more(self, verdict: AccessOutcome) -> bool:
        """Say whether the page is thought to have more than it shows so far."""
        climb, words = self._climb, verdict.word_count_estimate
        if climb.target.check:
            return True
        if climb.attempts and climb.attempts[0].outcome.needs_rendering:
            return words <= climb.attempts[0].outcome.word_count_estimate
        if climb.current.is_filled_by_scripts and not climb.attempts:
            return True
        last = climb.target.last_capture
        return last is not None and words < last.verdict.word_count_estimate

    async def _look(self, version: str, last: _Look | None) -> _Look | None:
        """Judge what the page shows now. Return None if it is between two documents."""
        visit, plan = self._visit, self._climb.plan
        document = visit.document
        has_awaited_element = not plan.wait_for or await _has(self._page, plan.wait_for)
        await copy_frames(self._page.main_frame, visit.max_size)
        url, html = await self._probe.snapshot() or ("", "")
        if not is_web(url) or not document or document is not visit.document:
            return None
        if len(html) > visit.max_size > 0:
            raise visit.too_large()
        visit.redirected |= url != visit.request.url
        body, headers = html.encode(errors="replace"), await visit.headers()
        response = HtmlResponse(
            url, document.status, headers, body, encoding="utf-8", flags=[RENDERED]
        )
        analysis = await self._analyse(response)
        verdict = analysis.outcome
        visit.saw_challenge |= verdict.reason == Reason.JS_CHALLENGE
        if verdict.is_wall and not visit.prompt.is_shown:
            visit.walls_seen.add(verdict.outcome)
        self._visit.awaits_wall &= verdict.has_links_to_follow
        now = time.monotonic()
        since = last.since if last and last.verdict.label == verdict.label else now
        self._last = _Look(response, analysis, version, has_awaited_element, now, since)
        return self._last

    async def _analyse(self, response: Response) -> PageAnalysis:
        climb = self._climb
        return await self._visit.analyse(raw_of(response, climb), options_for(response, climb))

    async def _screenshot(self, *, is_whole: bool = True) -> bytes | None:
        page = self._page
        with suppress(PlaywrightError):  # Then it shows the pictures that have come.
            await page.wait_for_load_state(timeout=2000)
        with suppress(PlaywrightError):
            width = page.viewport_size["width"] if page.viewport_size else _MAX_HEIGHT
            clip: Any = {"x": 0, "y": 0, "width": width, "height": _MAX_HEIGHT}
            return await page.screenshot(full_page=is_whole, clip=clip, timeout=10_000)
        return None

    def _may_end_at(self, verdict: AccessOutcome) -> bool:
        climb = self._climb
        return verdict.is_wall and (
            verdict.row.move is Move.FINAL
            or climb.strategy.height >= climb.plan.rungs[-1].height
            or len(climb.attempts) + 1 >= climb.plan.max_attempts
            or climb.plan.escalation_mode is EscalationMode.STATIC
        )

    async def _response(self, look: _Look) -> Response:
        visit = self._visit
        assert visit.document
        picture = None
        if self._climb.target.wants_screenshot:
            picture = await self._screenshot()
        elif self._climb.target.wants_wall_screenshot and self._may_end_at(look.verdict):
            with suppress(PlaywrightError):
                picture = await self._page.screenshot(timeout=_WALL_SCREENSHOT_MS)
        visit.result = BrowserResult(
            look.analysis,
            screenshot=picture,
            captures=self._performer.captures,
            failed_requests=visit.failed_requests,
            asks_for_its_data=self._asks_for_its_data,
        )
        # Someone else's spider may have come for the form, and has yet to send it.
        is_form = look.verdict.reason == Reason.LOGIN_REQUIRED and self._climb.target.wants_file
        if look.verdict.ok or (is_form and not visit.is_watched):
            agent = visit.document.request.headers["user-agent"]
            await visit.keep_clearance(self._page.context, look.response.url, agent)
        return look.response


def _with_status_of(request: Exchange, page: Response) -> Response:
    """Give a page its failed request's status, so that pacing and retries go by that too."""
    headers = page.headers.copy()
    if request.retry_after is not None:
        headers["Retry-After"] = request.retry_after
    return page.replace(status=request.status, headers=headers)


def _pause_after(look: _Look | None) -> float:
    """Return the seconds between two polls. A page without content is polled half as often."""
    return QUIET if look is None or look.verdict.ok else 2 * QUIET


def _seconds_until_rest(activity: Activity, *, is_inert: bool) -> float:
    """Return how soon a busy page may be worth a look, or 0 if it is at rest."""
    if activity.requests or activity.workers:
        return QUIET
    return 0.0 if is_inert else max(0.0, QUIET - activity.idle_for)


async def _has(page: BrowserPage, selector: str) -> bool:
    try:
        return await locate(page, selector).count() > 0
    except PlaywrightError:
        return False
