"""The `missing_page` check: when a page may be the site's answer to a dead link, finding out."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from scrapy.crawler import Crawler

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.checks.checker import Checker
from occam_crawler.fetch.checks.made_up_urls import Inquiry, is_made_up, visit_of
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.climb import AttemptState, Climb
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.masking import mask_urls
from occam_crawler.policy.checks import missing_page as rules
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.missing_page import (
    Comparand,
    SeenPages,
    Suspicion,
    Visit,
)
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.keys import digest
from occam_crawler.urls.parsing import host_of, is_app_route, server_of
from occam_crawler.urls.sections import naming_parameter, section_of
from occam_crawler.verdict.outcomes import AccessOutcome

_KIND = CheckKind.MISSING_PAGE
_RECENT_SECONDS, _MAX_WAITING = 3600, 12


class _Waiting(NamedTuple):
    climb: Climb
    suspect: Visit
    lacked: Comparand


@dataclass
class _Server:
    """What is kept of a server for one sign-in state, or one visitor."""

    seen: SeenPages = field(default_factory=SeenPages)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    waiting: list[_Waiting] = field(default_factory=list)
    """The suspects whose check had no other page of the site to compare its answer with."""
    unanswered: deque[Check] = field(default_factory=lambda: deque(maxlen=rules.MAX_REQUESTS))
    """The latest checks that met an error or a wall."""


class MissingPages:
    def __init__(self, crawler: Crawler, hosts: HostRegistry, checker: Checker) -> None:
        self._hosts = hosts
        self._checker = checker
        self._started_at = time.time()
        self._servers: dict[str, dict[tuple[str, str], _Server]] = {}
        """By host, and then by server and sign-in state."""
        crawler.signals.connect(self._forget, host_evicted)

    def sign_in_state(self, plan: AccessPlan, secrets: Sequence[str]) -> str:
        """Return who asks, as far as a server may answer otherwise for it."""
        if plan.session:
            return f"session {plan.session}"
        return "signed in" if self._checker.sessions.is_signed_in(plan, secrets) else "no session"

    def saw_earlier(self, page: Visit, sign_in_state: str) -> None:
        """Take note of a page that an earlier run of the crawl has saved."""
        self._server(page.url, sign_in_state).seen.add(page)

    async def judged(self, climb: Climb, analysis: PageAnalysis) -> PageAnalysis:
        """Return a page's analysis, or `not_found` if it only stands in for a missing page."""
        if climb.target.check is _KIND and is_made_up(climb.url):
            return replace(analysis, short_text=None)  # It is no copy of a repeated text.
        is_control = climb.target.check is CheckKind.CONTROL
        if not (
            (is_control or self._checker.may_check(climb)) and _can_be_compared(climb, analysis)
        ):
            return analysis
        server = self._server_for(climb)
        if analysis.markdown is None:  # It has not changed since the last pass.
            server.seen.add_other(climb.url, climb.strategy)
            return analysis
        page = visit_of(climb, climb.url, analysis)
        if is_control:  # It starts no check of its own.
            verdict = self._by_known_answers(climb, page)
            verdict = verdict or rules.verdict_if_led_home(page, None, server.seen)
            return _without_text(analysis, verdict) if verdict else analysis
        if verdict := await self._verdict(climb, page, server):
            return _without_text(analysis, verdict)
        server.seen.add(page, renews_home=climb.target.is_users_own)
        await self._check_waiting(server)
        return analysis

    async def _verdict(self, climb: Climb, page: Visit, server: _Server) -> AccessOutcome | None:
        last = climb.target.last_capture
        suspicion = server.seen.suspicion(page, last.verdict if last else None)
        verdict = self._by_known_answers(climb, page)
        if verdict or not suspicion:
            return verdict
        async with server.lock:
            is_known = self._by_known_answers(climb, page) is not None
            if not is_known and self._is_due(climb, suspicion, server):
                await self._check(climb, page, server)
        if verdict := self._by_known_answers(climb, page):
            return verdict
        checks = self._checks(climb)
        # Past the limit of sections, another one's finding has to do.
        check = self._own_check(climb) or next(iter(checks), None)
        if check is None:
            return None
        self._checker.announce(climb, check)
        return rules.verdict_if_led_home(page, check, server.seen)

    def _by_known_answers(self, climb: Climb, page: Visit) -> AccessOutcome | None:
        found = rules.verdict_by_answers(page, self._checks(climb))
        if found is None:
            return None
        verdict, check = found
        self._checker.announce(climb, check)
        return verdict

    def _is_due(self, climb: Climb, suspicion: Suspicion, server: _Server) -> bool:
        """Say whether to ask about a suspect's section, for the first time or again."""
        if not self._may_ask(climb):
            return False
        check, subject = self._own_check(climb), self._subject(climb)
        if tries := sum(x.subject == subject and self._is_recent(x) for x in server.unanswered):
            return tries < rules.MAX_UNANSWERED
        if check is None:
            checks = self._checks(climb)
            counted = [x for x in checks if x.finding is Finding.HONEST_404 or self._is_recent(x)]
            return rules.has_room(suspicion, counted)
        is_recent, template = self._is_recent(check), digest(climb.target.template)
        return rules.is_outdated(check, suspicion, is_recent=is_recent, template=template)

    def _may_ask(self, climb: Climb) -> bool:
        return self._hosts.known_to(climb.target).checks.requests[_KIND] < rules.MAX_REQUESTS

    def _is_recent(self, check: Check) -> bool:
        return check.checked_at >= max(self._started_at, time.time() - _RECENT_SECONDS)

    def _checks(self, climb: Climb) -> list[Check]:
        """Return the findings that were made with a climb's session, on its kind of rung."""
        checks = self._hosts.known_to(climb.target).checks.of_kind(_KIND)
        return [check for check in checks if check.subject.startswith(self._way_of_asking(climb))]

    def _way_of_asking(self, climb: Climb) -> str:
        return rules.way_of_asking(
            self.sign_in_state(climb.plan, climb.target.secrets), climb.strategy
        )

    def _subject(self, climb: Climb) -> str:
        return self._way_of_asking(climb) + mask_urls(section_of(climb.url).url_for("*"))

    def _own_check(self, climb: Climb) -> Check | None:
        return self._hosts.known_to(climb.target).checks.of(_KIND, self._subject(climb))

    async def _check(self, climb: Climb, suspect: Visit, server: _Server) -> None:
        sibling = server.seen.other_page(Comparand.SIBLING, suspect.wording, suspect)
        if naming_parameter(suspect.url) and not sibling:  # The server may ignore the parameter.
            _put_off(climb, suspect, Comparand.SIBLING, server)
            return
        inquiry = Inquiry(self._checker, climb, suspect, server.seen)
        finding, answer = await inquiry.run()
        evidence = {}
        if answer:
            evidence = {"answer": asdict(answer), "template": digest(climb.target.template)}
        url = mask_urls(inquiry.first_url)
        check = Check(_KIND, url, finding, self._subject(climb), time.time(), evidence)
        self._record(climb, check, server)
        if inquiry.lacked:
            _put_off(climb, suspect, inquiry.lacked, server)

    def _record(self, climb: Climb, check: Check, server: _Server) -> None:
        """Record a finding, unless it shows nothing and would replace a known answer."""
        known = self._own_check(climb)
        if check.finding in rules.UNANSWERED:
            server.unanswered.append(check)
            if known and known.finding in rules.SOFT:
                return
        else:
            for earlier in [x for x in server.unanswered if x.subject == check.subject]:
                server.unanswered.remove(earlier)
        self._checker.record(climb, check)

    async def _check_waiting(self, server: _Server) -> None:
        """Check again, once the site has shown that it does not answer every URL alike."""
        for waiting in list(server.waiting):
            climb, suspect, lacked = waiting
            if waiting in server.waiting and server.seen.other_page(
                lacked, suspect.wording, suspect
            ):
                server.waiting.remove(waiting)
                async with server.lock:
                    if self._may_ask(climb) and not self._by_known_answers(climb, suspect):
                        await self._check(climb, suspect, server)

    def _server_for(self, climb: Climb) -> _Server:
        if climb.plan.visitor:
            return climb.plan.visitor.own(_Server, server_of(climb.url))
        return self._server(climb.url, self.sign_in_state(climb.plan, climb.target.secrets))

    def _server(self, url: str, sign_in_state: str) -> _Server:
        servers = self._servers.setdefault(host_of(url), {})
        key = server_of(url), sign_in_state
        if key not in servers:
            servers[key] = _Server()
        return servers[key]

    def _forget(self, host: str) -> None:
        self._servers.pop(host, None)


def _without_text(analysis: PageAnalysis, verdict: AccessOutcome) -> PageAnalysis:
    return PageAnalysis(
        verdict,
        analysis.title,
        content_type=analysis.content_type,
        encoding=analysis.encoding,
        has_scripts=analysis.has_scripts,
    )


def _can_be_compared(climb: Climb, analysis: PageAnalysis) -> bool:
    """Say whether it is a finished web page, got in a way in which a check can ask too."""
    rung = climb.strategy
    if rung.needs_person or (is_app_route(climb.url) and not rung.uses_browser):
        return False
    is_other = analysis.document_type or analysis.forwards_to or analysis.is_loading
    return analysis.outcome.ok and not (is_other or _was_led_to_a_part(climb))


def _was_led_to_a_part(climb: Climb) -> bool:
    """Say whether a redirect named a part of a page, as in `/#prices` on a site of one page."""
    locations = (hop.headers.get("location", "") for hop in climb.current.hops)
    return any(location.partition("#")[2][:1].isalnum() for location in locations)


def _put_off(climb: Climb, suspect: Visit, lacked: Comparand, server: _Server) -> None:
    """Keep one suspect of a section until the site has shown a page to compare it with."""
    sections = [section_of(each.suspect.url) for each in server.waiting]
    if section_of(suspect.url) not in sections:
        later = Climb(climb.target, climb.url, current=AttemptState(suspect.rung))
        server.waiting = [*server.waiting[-_MAX_WAITING:], _Waiting(later, suspect, lacked)]
