"""Which links are alike, so that some of them can be fetched to learn what the rest lead to.

A link on a page that had something new is direct. A page that had nothing new is barren, and its
links to more of its own kind make a run. A site has only so many direct links. A run may have no
end.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, Self
from urllib.parse import unquote

from occam_crawler.urls.calendars import NAMES_IN_DATES, is_dated, steps_by_days
from occam_crawler.urls.parsing import is_app_route, path_of, query_of, server_of

RUN = "run"
"""How the stored shape of a link in a run begins."""

_PAGING = re.compile(
    r"p|pg|pn|paged?|\w*page[_-]?(no|num|number|index|\d+)?|start|offset|from|skip|after|before|cursor"
    r"|seite|pagina|strona|sayfa|limitstart",
    re.IGNORECASE,
)
_SIZE = re.compile(r"per.?page|page.?size", re.IGNORECASE)
_VERBS = frozenset({"action", "do", "act", "op", "task", "cmd", "mode", "view", "route", "tab"})
"""Their value says what kind of page it is."""
_VARIABLE = re.compile(r"\b(?=[a-z]*\d)[a-z\d]{12,}\b|\d+")
_LETTERS = re.compile(r"[a-z]{3,}")
_MAX_NAMES, _MAX_NAME, _MAX_PLACE = 8, 40, 200


class Kind(StrEnum):
    ADDED = "direct_added"
    """Parameters that a page adds to its own URL, as in /post?replytocom=5 on /post."""
    FIRST_ADDED = "direct_add_first"
    """The first such link at a path, which tests whether that path is like the others."""
    QUERY = "direct_query"
    """Any other link with parameters."""
    TOOL = "direct_tool"
    """A wiki's tool."""
    COMBINATION = f"{RUN}_combination"
    """Another choice of filters, or a later page of one."""
    DATED = f"{RUN}_dated"
    DAILY = f"{RUN}_daily"
    """A calendar's next day or week."""
    PAGER = f"{RUN}_pager"
    SERIES = f"{RUN}_series"
    """The next page of any other sequence."""

    @property
    def is_run(self) -> bool:
        return self.startswith(RUN)


class Shape(NamedTuple):
    """What links that are expected to lead to the same kind of page have in common."""

    kind: Kind
    place: str = ""
    names: str = ""
    """Those of the parameters, with a verb's value."""

    def __str__(self) -> str:
        return f"{self.kind} {self.place} {self.names}"

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, place, names = text.split(" ", 2)
        return cls(Kind(kind), place, names)

    @property
    def has_verb(self) -> bool:
        return "=" in self.names


class Barren(NamedTuple):
    """A page that had nothing new, as far as the shapes of its links depend on it."""

    url: str
    is_list: bool
    names_a_date: bool
    """In its URL, its title or its first heading."""
    has_facets: bool
    is_disowned: bool
    """Its site says that it is a view of another page, or is not to be indexed."""
    kind: Kind | None
    """That of the link to it."""


def direct_shape(url: str, referrer: str) -> Shape | None:
    """Return a direct link's shape, or None if it has only a path and a page's number."""
    choices = choices_of(url)
    if not choices:
        return None
    is_added = is_variant(url, referrer) and not choices_of(referrer)
    if is_added and _turns_to_same_page(url, referrer):
        return Shape(Kind.COMBINATION, family_of(url))
    if is_added or "replytocom" in choices:
        return Shape(Kind.ADDED, "", _names(choices))
    return Shape(Kind.QUERY, family_of(url), _names(choices))


def run_shape(url: str, page: Barren) -> Shape | None:
    """Return the shape of a barren page's link, if that leads on to more of the same."""
    family, own = family_of(url), choices_of(page.url)
    is_like = family == family_of(page.url)
    if page.names_a_date and (is_like or (is_dated(url) and not _has_slug(url))):
        kind = Kind.DAILY if steps_by_days(url, page.url) else Kind.DATED
        return Shape(kind, family, _names(parameters_of(url)))
    if is_like and (shape := _shape_in_family(url, page)):
        return shape
    if _carries_a_choice(url, own):
        return Shape(Kind.COMBINATION, family)
    if page.is_list and _keeps_a_segment(url, page.url):
        return Shape(Kind.COMBINATION, section_of(url))
    return None


@lru_cache(maxsize=4096)
def family_of(url: str) -> str:
    """Return a URL without its query, numbers, months and repeats: /log/#/# for /log/2027/may."""
    path = path_of(url) + (url.partition("#")[2] if is_app_route(url) else "")
    masked = _LETTERS.sub(_mask_month, _VARIABLE.sub("#", path.partition("?")[0].lower()))
    segments = masked.replace(" ", "+").split("/")
    names = list(dict.fromkeys(segments))
    is_looping = any(segments.count(name) > 1 for name in names if _LETTERS.search(name))
    kept = sorted(names) if is_looping else segments
    return (server_of(url) + "/".join(kept))[:_MAX_PLACE]


def section_of(url: str) -> str:
    """Return a URL's server and its first segment, without numbers."""
    return f"{server_of(url)}/{_VARIABLE.sub('#', path_of(url).split('/')[1].lower())}"


def is_paging(name: str) -> bool:
    return bool(_PAGING.fullmatch(name)) and not _SIZE.search(name)


def parameters_of(url: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in query_of(url).split("&") if pair)
    found: dict[str, str] = {}
    for name, _, value in pairs:
        found[name] = f"{found[name]},{value}" if name in found else value
    return found


def choices_of(url: str) -> dict[str, str]:
    """Return those of a URL's parameters that do more than turn a page."""
    if "?" not in url:
        return {}
    return {name: value for name, value in parameters_of(url).items() if not is_paging(name)}


def is_variant(url: str, other: str) -> bool:
    """Say whether two URLs differ only in their query."""
    return url.partition("?")[0] == other.partition("?")[0]


def has_facets(url: str, links: Iterable[str]) -> bool:
    """Say whether a page offers itself with each of several parameters set another way."""
    own, facets = choices_of(url), set()
    for link in (link for link in links if "?" in link and is_variant(link, url)):
        other = choices_of(link)
        changed = [name for name, value in other.items() if own.get(name) != value]
        if len(changed) == 1 and own.keys() <= other.keys():
            facets.add(changed[0])
    return len(facets) > 1


def _shape_in_family(url: str, page: Barren) -> Shape | None:
    """Return the shape of a link to a page's own family, unless they share no parameter."""
    own, other = choices_of(page.url), choices_of(url)
    if own == other and is_variant(url, page.url):
        return _pager_shape(url, page)
    if own.keys() == other.keys() and not _is_another_choice(own, other, page):
        return Shape(Kind.SERIES, family_of(url), _names(own))
    return Shape(Kind.COMBINATION, family_of(url)) if own.keys() & other.keys() else None


def _pager_shape(url: str, page: Barren) -> Shape:
    """Each list's pages are a run of their own, unless it is another list with a filter set."""
    choices = choices_of(url)
    is_added = page.kind in (Kind.ADDED, Kind.FIRST_ADDED, Kind.COMBINATION)
    if page.is_list and choices and (page.is_disowned or (is_added and page.has_facets)):
        return Shape(Kind.COMBINATION, family_of(url))
    return Shape(Kind.PAGER, family_of(url), _values(choices))


def _turns_to_same_page(url: str, referrer: str) -> bool:
    """Say whether a link keeps its page's number, as ?page=3&size=m does on ?page=3."""
    own = parameters_of(referrer).items()
    return bool(own) and own <= parameters_of(url).items()


def _is_another_choice(own: dict[str, str], other: dict[str, str], page: Barren) -> bool:
    """Say whether a link with the same parameters sets a filter, and does not count on."""
    if page.is_list:
        return bool(own)
    return page.has_facets and not all(v.isdigit() for n, v in other.items() if own[n] != v)


def _carries_a_choice(url: str, choices: dict[str, str]) -> bool:
    """Say whether a link has one of a page's choices, if only in a URL to come back to."""
    pairs = re.split(r"[?&]", unquote(unquote(query_of(url))))
    return any(unquote(f"{name}={value}") in pairs for name, value in choices.items())


def _keeps_a_segment(url: str, other: str) -> bool:
    """Say whether two paths share a filter, as /shop/red/m and /shop/red/l do."""
    own, theirs = (set(filter(None, path_of(each).split("/")[2:])) for each in (url, other))
    return section_of(url) == section_of(other) and bool(own & theirs)


def _has_slug(url: str) -> bool:
    """Say whether a dated path goes on to name an article, as /2027/03/spring-tides does."""
    return bool(_LETTERS.search(family_of(url).partition("#")[2]))


def _mask_month(word: re.Match[str]) -> str:
    return "#" if word[0] in NAMES_IN_DATES else word[0]


def _names(parameters: dict[str, str]) -> str:
    names = sorted(_name(name, value) for name, value in parameters.items())
    return "&".join([name for name, _ in groupby(names)][:_MAX_NAMES])


def _name(name: str, value: str) -> str:
    if name in _VERBS and not value.isdigit():
        return f"{name}={value[:_MAX_NAME]}"
    return re.sub(r"(%5B|\[)\d*(%5D|\])$", "", name)[:_MAX_NAME]


def _values(parameters: dict[str, str]) -> str:
    return "&".join(f"{name}:{value}" for name, value in sorted(parameters.items()))[:_MAX_PLACE]
