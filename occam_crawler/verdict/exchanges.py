"""The requests that a page makes in a browser: which have failed, and which it needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import parse_qsl, urlsplit

from occam_crawler.urls.parsing import path_of

REQUEST = "request:"
"""It starts the signal of a verdict that rests on a request."""

# Words in the name of a request, a script or a box that a page can do without.
_EXTRAS = frozenset(
    """
    ad ads adserver adsbygoogle advert adverts advertising sponsor promo promos banner banners
    analytics beacon collect gtag gtm matomo metrics pageview pixel rum sentry telemetry track
    tracker tracking views visit hit counter ping heartbeat health favicon manifest consent cookie
    cookies flags experiments config settings i18n locale locales translations geo geoip version
    cart basket wishlist notifications comments likes recommendations related newsletter chat
    widget share social modal portal popup overlay toast tooltip announcer spacer divider icon map
    """.split()  # noqa: SIM905
)
_REPORTS = frozenset({"event", "events", "log", "logs", "stats", "errors", "report"})
"""These are extras when something is posted to them."""
_WHO_AM_I = re.compile(
    r"/(me|self|who-?am-?i|(current[-_]?)?(user|session|customer)|current|user-?info|viewer|profile"
    r"|account|identity|csrf|token|refresh|login|auth(/.*)?)(\.\w+)?/?$"
)
_NAME_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class Exchange:
    """A request of the page's for data or a script, and how it has ended."""

    url: str
    at: float
    """When it was answered, or else sent."""
    status: int | None = None
    is_own: bool = True
    """It went to the page's own site."""
    method: str = "GET"
    is_script: bool = False
    is_pending: bool = False
    is_aborted: bool = False
    """The page cancelled it, or the crawler did not allow it."""
    is_forbidden: bool = False
    """robots.txt or the scope is why."""
    retry_after: str | None = None
    strings: Sequence[str] = ()
    """The texts in its body."""

    @property
    def has_succeeded(self) -> bool:
        return self.status is not None and self.status < 400

    @property
    def signal(self) -> str:
        """How it ended, and its path: `request:500 /api/items/7`."""
        ending = "pending" if self.is_pending else "forbidden" if self.is_forbidden else "failed"
        return f"{REQUEST}{self.status or ending} {path_of(self.url)[:80]}"


class Role(Enum):
    """What a request is to its page, as far as its URL tells."""

    NAMESAKE = auto()
    """It names the page, as /api/items/7 does /items/7."""
    DATA = auto()
    OPTIONAL = auto()
    """An advert, analytics, "who am I", or anything else from another site."""


def failures_in(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Return the requests that failed, less those that were made again and then succeeded."""
    mended = {_resource(each): each.at for each in exchanges if each.has_succeeded}
    failed = (each for each in exchanges if not (each.has_succeeded or each.is_pending))
    return [each for each in failed if mended.get(_resource(each), 0) < each.at]


def _resource(request: Exchange) -> str:
    return request.url.partition("?")[0]


def is_name_of_extra(name: str) -> bool:
    """Say whether a path, an id or a class names something that a page can do without."""
    return not _words_in(name).isdisjoint(_EXTRAS)


def role_of(request: Exchange, page_url: str) -> Role:
    path = path_of(request.url).lower()
    words = _words_in(path) - _words_in(path_of(page_url))
    is_report = request.method != "GET" and not words.isdisjoint(_REPORTS)
    if is_report or not words.isdisjoint(_EXTRAS):
        return Role.OPTIONAL
    if not _subjects(request.url).isdisjoint(_subjects(page_url)):
        # Another site's analytics are told the page's name too, but in their query.
        is_named = request.is_own or _last_part(path) in _subjects(page_url)
        return Role.NAMESAKE if is_named else Role.OPTIONAL
    return Role.DATA if request.is_own and not _WHO_AM_I.search(path) else Role.OPTIONAL


def _subjects(url: str) -> set[str]:
    """Return what a URL may be about: the last part of its path or route, and its `id`."""
    parts = urlsplit(url.lower())
    ids = (value for name, value in parse_qsl(parts.query) if name.endswith(("id", "slug")))
    return {_last_part(parts.path), _last_part(parts.fragment), *ids} - {"", "index"}


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].partition(".")[0]


def _words_in(name: str) -> set[str]:
    return set(_NAME_WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
