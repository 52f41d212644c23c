"""The requests of one `missing_page` check, and what their answers show together."""

import random
import re
from functools import partial
from string import ascii_lowercase

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.checks.checker import CheckAnswer, Checker
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.policy.checks import missing_page as rules
from occam_crawler.policy.checks.control import is_transient
from occam_crawler.policy.checks.findings import CheckKind, Finding
from occam_crawler.policy.checks.missing_page import (
    Comparand,
    MissingAnswer,
    SeenPages,
    Visit,
)
from occam_crawler.policy.checks.witnesses import may_repeat
from occam_crawler.policy.checks.wording import Pattern, Wording
from occam_crawler.urls.parsing import origin_of
from occam_crawler.urls.sections import Section, name_of, naming_parameter, place_of, section_of

_MADE_UP_NAME = re.compile(r"occam[a-z]{12}")
_AN_APP = re.compile(
    rb"""\bid=["']?(root|app|__next|__nuxt|___gatsby)\b(?!-)|<app-root|location\.pathname"""
)


class Inquiry:
    """One check: two URLs that cannot exist and, if both give one page, a URL that does."""

    def __init__(self, checker: Checker, climb: Climb, suspect: Visit, seen: SeenPages) -> None:
        self._checker = checker
        self._climb = climb
        self._suspect = suspect
        self._seen = seen
        self._section = section_of(climb.url)
        self.first_url = _made_up_url(self._section)
        self.lacked: Comparand | None = None
        """The kind of page that the site has yet to show, if the finding waits for one."""
        self._has_met_wall = False
        """A page that had worked got the same answer."""

    async def run(self) -> tuple[Finding, MissingAnswer | None]:
        if not may_repeat(self.first_url):
            return Finding.INCONCLUSIVE, None
        pages = []
        for url in (self.first_url, _made_up_url(self._section)):
            got = await self._fetch(url)
            if finding := rules.finding_of_refusal(got.verdict):
                return finding, None
            assert got.analysis
            pages.append(visit_of(self._climb, url, got.analysis))
            if pages[-1].wording.mentions(name_of(url)):
                return Finding.PAGE_FOR_ANY_URL, None
        first, second = pages
        start_as_home = all(self._seen.starts_as_home(each.wording) for each in pages)
        pattern = Pattern.of(first.wording, second.wording, is_one_page=start_as_home)
        if pattern is None:
            return Finding.PAGE_FOR_ANY_URL, None
        finding = await self._compare_with_site(pattern, first, got)
        if finding not in rules.SOFT and not self._has_met_wall:
            return finding, None
        if finding is Finding.SOFT_404 and await self._may_be_a_real_page(pattern, first):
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

    async def _may_be_a_real_page(self, pattern: Pattern, answer: Visit) -> bool:
        """Say whether the server may ignore the made-up name, as it does in `/people/ann/any-slug`.

        It does not if another name there gives another page, or a made-up directory the same one.
        """
        if answer.may_be_default_item:
            return True
        parent = self._section.parent
        if parent is None or self._seen.other_page(
            Comparand.SIBLING, answer.wording, self._suspect
        ):
            return False
        url = _made_up_url(Section(_made_up_url(parent), self._section.ending))
        got = await self._fetch(url)
        page = visit_of(self._climb, url, got.analysis) if got.analysis and got.verdict.ok else None
        if page and pattern.fits(page.wording):
            return False
        self.lacked = Comparand.SIBLING
        return True

    async def _compare_with_site(
        self, pattern: Pattern, answer: Visit, got: CheckAnswer
    ) -> Finding:
        """Tell an answer to dead links from a wall or an outage, which real pages get too."""
        was_home = self._seen.is_like_home(answer.wording) or self._seen.starts_as_home(
            answer.wording
        )
        other = self._seen.other_page(Comparand.ANY_PAGE, answer.wording, self._suspect)
        home = next((each.url for each in self._seen.homes.values()), origin_of(answer.url) + "/")
        if other or not (was_home or answer.was_led_home):
            url = other or home
            control = await self._fetch(url)
            if not (control.analysis and control.verdict.ok):
                return Finding.INCONCLUSIVE
            if not pattern.fits(visit_of(self._climb, url, control.analysis).wording):
                is_home = was_home or answer.was_led_home or answer.claims_to_be_home
                return Finding.HOME_FOR_MISSING if is_home else Finding.SOFT_404
            if other:
                self._has_met_wall = True
                return Finding.ALL_ALIKE
        if self._is_real_home(answer, got, was_home=was_home):
            return Finding.HOME_FOR_MISSING
        self.lacked = Comparand.ANY_PAGE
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
        ask = partial(
            self._checker.fetch, CheckKind.MISSING_PAGE, self._climb.target, url, self._suspect.rung
        )
        got = await ask()
        return await ask() if is_transient(got.verdict) else got


def visit_of(climb: Climb, url: str, analysis: PageAnalysis) -> Visit:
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


def is_made_up(url: str) -> bool:
    return _MADE_UP_NAME.fullmatch(name_of(url)) is not None
