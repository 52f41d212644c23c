"""The `missing_page` check: which pages call for it, and what its answer makes of a page."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from occam_crawler.page.words import split_words
from occam_crawler.policy.checks.findings import Check, Finding
from occam_crawler.policy.checks.witnesses import may_repeat
from occam_crawler.policy.checks.wording import Pattern, Wording
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.parsing import host_of, is_app_route, query_of
from occam_crawler.urls.sections import (
    has_home_path,
    is_home,
    name_of,
    naming_parameter,
    place_of,
    route_of,
    section_of,
)
from occam_crawler.verdict.outcomes import AccessOutcome, Reason

K = TypeVar("K")
V = TypeVar("V")

# On saved real pages, 6% of the successes were so short and unsure, and 8 of the 9 false ones.
_FEW_WORDS, _SURE = 150, 0.98
_MAX_OPENINGS, _MAX_HOMES, _MAX_OTHERS = 2000, 4, 8

_NAMES_AN_ERROR = re.compile(r"\b404\b|not.?found", re.IGNORECASE)
_INDEX_NAME = re.compile(r"/(index|default)(\.\w+)?$")
_LEADS_BACK = re.compile(r"(^|&)\w*(next|return|redirect|continue|back|dest)\w*=", re.IGNORECASE)
_AS_MISSING, _LED_HOME = MARKERS = "site:same_as_missing_page", "site:led_to_home_page"
_AS_EVERY_URL = "site:same_as_every_url"

SOFT = (Finding.SOFT_404, Finding.HOME_FOR_MISSING)
"""The findings whose `MissingAnswer` is a dead link's. That of ALL_ALIKE is a wall's."""
UNANSWERED = (Finding.INCONCLUSIVE, Finding.WALL_FOR_MISSING)
UNSETTLED = (*UNANSWERED, Finding.ALL_ALIKE)
"""Those that may be otherwise in an hour."""
MAX_UNANSWERED = 2
"""For one section, in an hour."""


class Suspicion(Enum):
    WEAK = auto()
    """The page is short and its verdict unsure, or it has shrunk."""
    COPY = auto()
    """It starts as another page does, or its URL led to the home page or to an error's."""
    COPY_NEARBY = auto()
    """It starts as another page of its directory does."""
    COPY_OF_HOME = auto()
    """It has the home page's text, at a URL of its own."""


class Comparand(Enum):
    """A page that shows that a site does not answer every URL alike."""

    ANY_PAGE = auto()
    SIBLING = auto()
    """One of the suspect's own section."""


class Limit(NamedTuple):
    sections: int
    refusing_sections: int


LIMITS = {
    Suspicion.WEAK: Limit(6, 2),
    Suspicion.COPY: Limit(12, 3),
    Suspicion.COPY_NEARBY: Limit(12, 5),
    Suspicion.COPY_OF_HOME: Limit(12, 5),
}
"""No further section of a server is asked about after so many, or so many that refused."""
MAX_REQUESTS = 60
"""For one server, in one process and one day."""


@dataclass(frozen=True)
class Visit:
    """A page that was accepted, and how it was asked for."""

    wording: Wording
    verdict: AccessOutcome
    rung: Strategy
    canonical: str | None = None
    is_seed: bool = False
    language: str | None = None

    @property
    def url(self) -> str:
        return self.wording.url

    @cached_property
    def landing(self) -> str | None:
        """The other page that its URL led to. Gaining a slash or a language leads to none."""
        final = self.verdict.final_url or self.url
        is_same = place_of(final) == place_of(self.url) or name_of(final) == name_of(self.url)
        return None if is_same else final

    @property
    def is_doubtful(self) -> bool:
        verdict = self.verdict
        return verdict.word_count_estimate <= _FEW_WORDS and (verdict.confidence or 0) < _SURE

    @property
    def was_led_home(self) -> bool:
        """Whether a deep URL led to its own host's home page, and not to a part such as `/#map`."""
        if not self.landing or has_home_path(self.url):
            return False
        if len({host_of(url).removeprefix("www.") for url in (self.url, self.landing)}) > 1:
            return False
        names_a_part = self.landing.partition("#")[2].strip("!/") != ""
        return is_home(self.landing) and (is_app_route(self.landing) or not names_a_part)

    @property
    def claims_to_be_home(self) -> bool:
        return bool(self.canonical and is_home(self.canonical)) and not is_home(self.url)

    @property
    def may_be_default_item(self) -> bool:
        """Whether it is too long for a notice, at a script that may show a real item for any id."""
        is_long = self.verdict.word_count_estimate > _FEW_WORDS
        return is_long and naming_parameter(self.url) is not None

    @property
    def is_named_by_its_url(self) -> bool:
        """Whether its title or first line has all the words of its URL's last segment."""
        name = set(split_words(name_of(self.url)))
        title = self.wording.title.replace(route_of(self.url), "")
        heading = "".join(each.text for each in self.wording.opening[:1])
        return bool(name) and name <= set(split_words(f"{title} {heading}"))


class SeenPages:
    """What one visitor has been shown by a server, as far as it bears on a suspicion."""

    def __init__(self) -> None:
        self._first_with_title: dict[tuple[str, bool], Wording | None] = {}
        """The start of each title's first page, until a second has that title."""
        self._places: dict[tuple[int, bool], str] = {}
        """Where each title and opening was first seen."""
        self.homes: dict[str, Visit] = {}
        """By place, each as it was first seen. A seed that is a directory counts as one."""
        self._others: deque[tuple[str, Strategy, Wording | None]] = deque(maxlen=_MAX_OTHERS)

    def suspicion(self, page: Visit, last: AccessOutcome | None) -> Suspicion | None:
        """Say how much reason there is to think that a page stands in for a missing one."""
        if is_home(page.url) or (page.is_seed and page.was_led_home):
            return None
        place, twin = place_of(page.url), self._first_place_of(page)
        if place in self.homes:
            return None
        if not page.landing and self.is_like_home(page.wording):
            return Suspicion.COPY_OF_HOME
        if twin != place:
            is_nearby = twin.rpartition("/")[0] == place.rpartition("/")[0]
            return Suspicion.COPY_NEARBY if is_nearby and not page.landing else Suspicion.COPY
        if self._may_be_elsewhere(page):
            return Suspicion.COPY
        has_shrunk = last and 2 * page.verdict.word_count_estimate < last.word_count_estimate
        return Suspicion.WEAK if page.is_doubtful or has_shrunk else None

    def _first_place_of(self, page: Visit) -> str:
        """Return where a page's opening was first seen. One old URL may lead to a page as well."""
        was_led = page.landing is not None
        titled = page.wording.title_key, was_led
        if titled not in self._first_with_title:  # Most titles are new, and spare the comparison.
            _add_bounded(self._first_with_title, titled, page.wording.start())
            return place_of(page.url)
        for wording in filter(None, (self._first_with_title[titled], page.wording)):
            place = _add_bounded(
                self._places, (_opening_key(wording), was_led), place_of(wording.url)
            )
        self._first_with_title[titled] = None
        return place

    def _may_be_elsewhere(self, page: Visit) -> bool:
        """Say whether a redirect or a canonical link points to the home page or to an error."""
        if page.landing is None:
            return page.claims_to_be_home and not self.homes
        is_error = _NAMES_AN_ERROR.search(route_of(page.landing)) is not None
        return is_error or page.was_led_home or self.is_like_home(page.wording)

    def is_front_page(self, page: Visit) -> bool:
        """Say whether a redirect's end is really a home page. `/start` and `/tv/` may not be."""
        route = route_of(page.landing or page.url).lower()
        directory = _INDEX_NAME.sub("", route).strip("/")
        is_in_its_language = _language_in(directory) == _language_in(page.language or "")
        root = self.homes.get("")
        is_like_root = root is not None and page.wording.is_mostly(root.wording)
        return not directory or is_like_root or is_in_its_language

    def is_like_home(self, wording: Wording) -> bool:
        return any(wording.is_mostly(home.wording) for home in self.homes.values())

    def starts_as_home(self, wording: Wording) -> bool:
        """Say whether a page has the home page's title and opening, whatever has changed below."""
        key = _opening_key(wording)
        return any(key == _opening_key(home.wording) for home in self.homes.values())

    def add(self, page: Visit, *, renews_home: bool = False) -> None:
        """Take note of a page that stands. A crawl keeps the first home page, to tell an outage."""
        route = route_of(page.url)
        is_index = route.endswith("/") or place_of(page.url) != route.lower()
        is_directory = is_index and not naming_parameter(page.url)
        if not (is_home(page.url) or (page.is_seed and is_directory)):
            self.add_other(page.url, page.rung, page.wording)
        elif renews_home and place_of(page.url) in self.homes:
            self.homes[place_of(page.url)] = page
        elif len(self.homes) < _MAX_HOMES:
            for url in (page.url, page.landing or page.url):
                self.homes.setdefault(place_of(url), page)

    def add_other(self, url: str, rung: Strategy, wording: Wording | None = None) -> None:
        if not is_home(url):
            start = wording.start() if wording else None
            self._others.append((url, rung, start))

    def other_page(self, kind: Comparand, answer: Wording, suspect: Visit) -> str | None:
        """Return the latest URL that gave something else than an answer, and may be asked again."""
        key, section = _opening_key(answer), section_of(suspect.url)
        for url, needed, start in reversed(self._others):
            is_unlike = url != suspect.url and not (start and _opening_key(start) == key)
            is_near = kind is Comparand.ANY_PAGE or section_of(url).prefix == section.prefix
            if is_unlike and is_near and needed.height <= suspect.rung.height and may_repeat(url):
                return url
        return None


def _add_bounded(held: dict[K, V], key: K, value: V) -> V:
    """Return the first value that a key was given. The oldest key makes room."""
    first = held.setdefault(key, value)
    if len(held) > _MAX_OPENINGS:
        del held[next(iter(held))]
    return first


def _opening_key(wording: Wording) -> int:
    return hash((wording.title_key, *(each.without_numbers for each in wording.opening)))


def _language_in(tag: str) -> str:
    return tag.lower().replace("_", "-").partition("-")[0]


def finding_of_refusal(verdict: AccessOutcome) -> Finding | None:
    """Return what the verdict on a URL that cannot exist shows, or None if it is a page."""
    if verdict.reason == Reason.NOT_FOUND:
        return Finding.HONEST_404
    if verdict.is_wall or (verdict.final_url and _is_sign_in(verdict.final_url)):
        return Finding.WALL_FOR_MISSING
    return None if verdict.ok else Finding.INCONCLUSIVE


def _is_sign_in(url: str) -> bool:
    return looks_like_sign_in(url) or _LEADS_BACK.search(query_of(url)) is not None


@dataclass(frozen=True)
class MissingAnswer:
    """The page that a section gives for URLs that cannot exist."""

    pattern: Pattern
    directory: str
    """The place of the section's own index."""
    landing: str | None = None
    """The place that such URLs are redirected to."""
    canonical: str | None = None
    """The place of the page that it says it is."""
    is_home: bool = False
    is_app: bool = False
    """It came over http, and its scripts may draw another page for each URL."""
    is_by_query: bool = False
    """It was asked for by a made-up value of a parameter, and not by a made-up path."""

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"pattern": Pattern(**data["pattern"])}
        return cls(**fields)

    def stands_in_for(self, page: Visit) -> bool:
        """Say whether a page is this answer, at a URL that is not the answer's own."""
        if self.landing is not None and (
            not page.landing or place_of(page.landing) != self.landing
        ):
            return False
        return self.pattern.fits(page.wording) and not self._belongs_at(page)

    def _belongs_at(self, page: Visit) -> bool:
        place = place_of(page.url)
        if is_home(page.url) or place in (self.landing, self.canonical):
            return True
        if not self.is_home:
            return page.is_named_by_its_url or (self._is_index(place) and not query_of(page.url))
        if self.is_by_query and page.is_named_by_its_url:
            return True  # It is the page that the script shows by default.
        url = page.url if self.is_by_query else page.url.partition("?")[0]
        return page.is_seed or has_home_path(url) or self._is_index(place_of(url))

    def _is_index(self, place: str) -> bool:
        return f"{self.directory}/".startswith(f"{place}/")


def verdict_by_answers(page: Visit, checks: Iterable[Check]) -> tuple[AccessOutcome, Check] | None:
    """Return a page's verdict if it is some section's answer, and the check that shows so."""
    for check in checks:
        if "answer" not in check.evidence:
            continue
        answer = MissingAnswer.from_json(check.evidence["answer"])
        if answer.stands_in_for(page):
            if check.finding is Finding.ALL_ALIKE:
                return _overruled(page.verdict, Reason.REPEATED_TEXT, _AS_EVERY_URL), check
            reason = Reason.JS_SHELL if answer.is_app else Reason.NOT_FOUND
            return _overruled(page.verdict, reason, _AS_MISSING), check
    return None


def has_title_of(page: Wording, check: Check) -> bool:
    """Say whether a page may be a check's answer, by what is known without reading its text."""
    return MissingAnswer.from_json(check.evidence["answer"]).pattern.has_title_of(page)


def verdict_if_led_home(page: Visit, check: Check | None, seen: SeenPages) -> AccessOutcome | None:
    """Return `not_found` for a deep link that led home, unless a wall may have sent it there."""
    is_dead = page.was_led_home and not page.is_seed and seen.is_front_page(page)
    if is_dead and not (check and check.finding in UNSETTLED):
        return _overruled(page.verdict, Reason.NOT_FOUND, _LED_HOME)
    return None


def is_stand_in(verdict: AccessOutcome) -> bool:
    """Say whether a page with status 200 has been found to stand in for a missing one."""
    return verdict.reason == Reason.NOT_FOUND and not set(MARKERS).isdisjoint(verdict.signals)


def _overruled(verdict: AccessOutcome, reason: Reason, marker: str) -> AccessOutcome:
    return replace(
        verdict,
        outcome=reason.outcome,
        reason=reason,
        detected_markers=(marker,),
        signals=(marker,),
        confidence=None,
    )


def has_room(suspicion: Suspicion, checks: Sequence[Check]) -> bool:
    """Say whether a suspicion is worth asking about one more section, after some checks."""
    limit = LIMITS[suspicion]
    refusals = sum(x.finding in (Finding.HONEST_404, Finding.WALL_FOR_MISSING) for x in checks)
    return len(checks) < limit.sections and refusals < limit.refusing_sections


def is_outdated(check: Check, suspicion: Suspicion, *, is_recent: bool, template: str) -> bool:
    """Say whether to ask about a section again, for a suspect that its finding does not explain."""
    if check.finding in SOFT and suspicion is not Suspicion.WEAK:
        # A home page changes, and so does its Markdown once the site's template is learnt.
        return not is_recent or check.evidence["template"] != template
    return not is_recent and (check.finding in UNSETTLED or suspicion is Suspicion.COPY_OF_HOME)


def way_of_asking(sign_in_state: str, rung: Strategy) -> str:
    """Return what a finding depends on, apart from the section. It starts the check's subject."""
    return f"{'browser' if rung.uses_browser else 'http'}, {sign_in_state}: "
