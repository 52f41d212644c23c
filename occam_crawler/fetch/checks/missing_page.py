"""Asking for URLs that cannot exist, when a page may be the site's answer to a dead link."""

import asyncio
import random
import re
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from string import ascii_lowercase

from scrapy.crawler import Crawler

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.checks.checker import CheckAnswer, Checker
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.climb import AttemptState, Climb
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.masking import mask_urls
from occam_crawler.policy.checks import missing_page as rules
from occam_crawler.policy.checks.control import is_transient
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.missing_page import MissingAnswer, SeenPages, Suspicion, Visit
from occam_crawler.policy.checks.witnesses import may_repeat
from occam_crawler.policy.checks.wording import Pattern, Wording
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.keys import digest
from occam_crawler.urls.parsing import host_of, is_app_route, origin_of, server_of
from occam_crawler.urls.sections import Section, name_of, naming_parameter, place_of, section_of
from occam_crawler.verdict.outcomes import AccessOutcome

_KIND = CheckKind.MISSING_PAGE
_MADE_UP_NAME = re.compile(r"occam[a-z]{12}")
_RECENT_SECONDS, _MAX_WAITING = 3600, 12
_AN_APP = re.compile(
    rb"""\bid=["']?(root|app|__next|__nuxt|___gatsby)\b(?!-)|<app-root|location\.pathname"""
)


@dataclass
class _Server:
    """What is kept of a server for one visitor."""

    seen: SeenPages = field(default_factory=SeenPages)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    waiting: list[tuple[Climb, Visit]] = field(default_factory=list)
    """The suspects whose check had no other page of the site to compare its answer with."""
    unanswered: deque[Check] = field(default_factory=lambda: deque(maxlen=rules.MAX_REQUESTS))
    """The latest checks that met an error or a wall."""


class MissingPages:
    def __init__(self, crawler: Crawler, hosts: HostRegistry, checker: Checker) -> None:
        self._hosts = hosts
        self._checker = checker
        self._started_at = time.time()
        self._servers: dict[str, dict[tuple[str, str], _Server]] = {}
        """By host, and then by server and visitor."""
        crawler.signals.connect(self._forget, host_evicted)

    def visitor(self, plan: AccessPlan, secrets: Sequence[str]) -> str:
        """Return who asks, as far as a server may answer otherwise for it."""
        if plan.session:
            return f"session {plan.session}"
        return "signed in" if self._checker.sessions.is_signed_in(plan, secrets) else "no session"

    def saw_earlier(self, page: Visit, visitor: str) -> None:
        """Take note of a page that an earlier run of the crawl has saved."""
        self._server(page.url, visitor).seen.add(page)

    async def judged(self, climb: Climb, analysis: PageAnalysis) -> PageAnalysis:
        """Return a page's analysis, or `not_found` if it only stands in for a missing page."""
        if climb.target.check is _KIND and _MADE_UP_NAME.fullmatch(name_of(climb.url)):
            return replace(analysis, short_text=None)  # It is no copy of a repeated text.
        if not (self._checker.may_check(climb) and _can_be_compared(climb, analysis)):
            return analysis
        server = self._server(climb.url, self.visitor(climb.plan, climb.target.secrets))
        if analysis.markdown is None:  # It has not changed since the last pass.
            server.seen.add_other(climb.url, climb.strategy)
            return analysis
        page = _visit(climb, climb.url, analysis)
        if verdict := await self._verdict(climb, page, server):
            return PageAnalysis(
                verdict,
                analysis.title,
                content_type=analysis.content_type,
                encoding=analysis.encoding,
                has_scripts=analysis.has_scripts,
            )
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
        return self._hosts.server(climb.url).checks.requests[_KIND] < rules.MAX_REQUESTS

    def _is_recent(self, check: Check) -> bool:
        return check.checked_at >= max(self._started_at, time.time() - _RECENT_SECONDS)

    def _checks(self, climb: Climb) -> list[Check]:
        """Return the findings that were made with a climb's session, on its kind of rung."""
        checks = self._hosts.server(climb.url).checks.of_kind(_KIND)
        return [check for check in checks if check.subject.startswith(self._way_of_asking(climb))]

    def _way_of_asking(self, climb: Climb) -> str:
        return rules.way_of_asking(self.visitor(climb.plan, climb.target.secrets), climb.strategy)

    def _subject(self, climb: Climb) -> str:
        return self._way_of_asking(climb) + mask_urls(section_of(climb.url).url_for("*"))

    def _own_check(self, climb: Climb) -> Check | None:
        return self._hosts.server(climb.url).checks.of(_KIND, self._subject(climb))

    async def _check(self, climb: Climb, suspect: Visit, server: _Server) -> None:
        if naming_parameter(suspect.url) and not _other_page(server.seen, suspect.wording, suspect):
            _put_off(climb, suspect, server)  # The server may just ignore the parameter.
            return
        inquiry = _Inquiry(self._checker, climb, suspect, server.seen)
        finding, answer = await inquiry.run()
        evidence = {}
        if answer:
            evidence = {"answer": asdict(answer), "template": digest(climb.target.template)}
        url = mask_urls(inquiry.first_url)
        check = Check(_KIND, url, finding, self._subject(climb), time.time(), evidence)
        self._record(climb, check, server)
        if inquiry.lacked_other_page:
            _put_off(climb, suspect, server)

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
            climb, suspect = waiting
            if waiting in server.waiting and _other_page(server.seen, suspect.wording, suspect):
                server.waiting.remove(waiting)
                async with server.lock:
                    if self._may_ask(climb) and not self._by_known_answers(climb, suspect):
                        await self._check(climb, suspect, server)

    def _server(self, url: str, visitor: str) -> _Server:
        servers = self._servers.setdefault(host_of(url), {})
        key = server_of(url), visitor
        if key not in servers:
            servers[key] = _Server()
        return servers[key]

    def _forget(self, host: str) -> None:
        self._servers.pop(host, None)


class _Inquiry:
    """One check: two URLs that cannot exist and, if both give one page, a URL that does."""

    def __init__(self, checker: Checker, climb: Climb, suspect: Visit, seen: SeenPages) -> None:
        self._checker = checker
        self._climb = climb
        self._suspect = suspect
        self._seen = seen
        self._section = section_of(climb.url)
        self.first_url = _made_up_url(self._section)
        self.lacked_other_page = False

    async def run(self) -> tuple[Finding, MissingAnswer | None]:
        if not may_repeat(self.first_url):
            return Finding.INCONCLUSIVE, None
        pages = []
        for url in (self.first_url, _made_up_url(self._section)):
            got = await self._fetch(url)
            if finding := rules.finding_of_refusal(got.verdict):
                return finding, None
            assert got.analysis
            pages.append(_visit(self._climb, url, got.analysis))
            if pages[-1].wording.mentions(name_of(url)):
                return Finding.PAGE_FOR_ANY_URL, None
        first, second = pages
        pattern = Pattern.of(first.wording, second.wording)
        if pattern is None:
            return Finding.PAGE_FOR_ANY_URL, None
        finding = await self._compare_with_site(pattern, first, got)
        if finding not in rules.SOFT:
            return finding, None
        if finding is Finding.SOFT_404 and first.may_be_default_item:
            return Finding.PAGE_FOR_ANY_URL, None
        is_home = finding is Finding.HOME_FOR_MISSING
        return finding, MissingAnswer(
            pattern,
            directory=place_of(self._section.prefix),
            landing=place_of(first.landing) if first.landing else None,
            canonical=place_of(first.canonical) if first.canonical else None,
            is_home=is_home,
            is_by_query=naming_parameter(first.url) is not None,
            is_app=is_home and not first.landing and _is_app(got),
        )

    async def _compare_with_site(
        self, pattern: Pattern, answer: Visit, got: CheckAnswer
    ) -> Finding:
        """Tell an answer to dead links from a wall or an outage, which real pages get too."""
        was_home = self._seen.is_like_home(answer.wording)
        other = _other_page(self._seen, answer.wording, self._suspect)
        home = next((each.url for each in self._seen.homes.values()), origin_of(answer.url) + "/")
        if other or not (was_home or answer.was_led_home):
            url = other or home
            control = await self._fetch(url)
            if not (control.analysis and control.verdict.ok):
                return Finding.INCONCLUSIVE
            if not pattern.fits(_visit(self._climb, url, control.analysis).wording):
                is_home = was_home or answer.was_led_home or answer.claims_to_be_home
                return Finding.HOME_FOR_MISSING if is_home else Finding.SOFT_404
            if other:
                return Finding.ALL_ALIKE
        if self._is_real_home(answer, got, was_home=was_home):
            return Finding.HOME_FOR_MISSING
        self.lacked_other_page = True
        return Finding.ALL_ALIKE

    def _is_real_home(self, answer: Visit, got: CheckAnswer, *, was_home: bool) -> bool:
        """Say whether the one page that a site has shown is its home page, and so no wall."""
        target = self._climb.target
        has_changed = self._seen.homes and not (was_home or target.is_users_own)
        if target.last_capture or has_changed:
            return was_home  # It is what the home page was before.
        if answer.was_led_home:
            return True
        links = got.analysis.links if got.analysis else []
        names = {name_of(link) for link in links}
        return not answer.is_doubtful and (
            answer.claims_to_be_home or name_of(self._suspect.url) in names
        )

    async def _fetch(self, url: str) -> CheckAnswer:
        """Ask for a URL, and once more after an error or a wait."""
        ask = partial(self._checker.fetch, _KIND, self._climb.target, url, self._suspect.rung)
        got = await ask()
        return await ask() if is_transient(got.verdict) else got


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


def _put_off(climb: Climb, suspect: Visit, server: _Server) -> None:
    """Keep one suspect of a section until the site has shown a page to compare it with."""
    sections = [section_of(each.url) for _, each in server.waiting]
    if section_of(suspect.url) not in sections:
        later = Climb(climb.target, climb.url, current=AttemptState(suspect.rung))
        server.waiting = [*server.waiting[-_MAX_WAITING:], (later, suspect)]


def _other_page(seen: SeenPages, answer: Wording, suspect: Visit) -> str | None:
    """Return a URL that gave another page. If a query names the suspect, it differs only there."""
    urls = [x for x in seen.unlike(answer, suspect.rung) if x != suspect.url and may_repeat(x)]
    if naming_parameter(suspect.url):
        urls = [x for x in urls if section_of(x) == section_of(suspect.url)]
    return next(iter(urls), None)


def _visit(climb: Climb, url: str, analysis: PageAnalysis) -> Visit:
    wording = Wording(url, analysis.title or "", analysis.markdown or "")
    is_seed = climb.target.is_seed and url == climb.url
    canonical, language = analysis.metadata["canonical"], analysis.metadata["language"]
    return Visit(wording, analysis.outcome, climb.strategy, canonical, is_seed, language)


def _is_app(answer: CheckAnswer) -> bool:
    raw, analysis = answer.raw, answer.analysis
    if not (raw and analysis and analysis.has_scripts) or raw.rendered:
        return False
    return _AN_APP.search(raw.body) is not None


def _made_up_url(section: Section) -> str:
    return section.url_for("occam" + "".join(random.choices(ascii_lowercase, k=12)))
