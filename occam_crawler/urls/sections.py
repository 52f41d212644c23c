"""Where a URL lies in its site: at a home page, or in a section with URLs that cannot exist."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from occam_crawler.urls.parsing import is_app_route, normalise, origin_of, path_of, query_of

_LANGUAGE = r"[a-z]{2}(?:[-_](?:[a-z]{2}|hans|hant|419))?"
_INDEX = (
    r"(?:index|default|home|home-?page|main|start|welcome|front(?:-?page)?|landing|startseite"
    rf"|accueil|inicio|hem|etusivu|forside)(?:[._-]{_LANGUAGE})?(?:\.\w{{2,5}})?"
)
_HOME = re.compile(rf"(?:/{_LANGUAGE}){{0,2}}(?:/{_INDEX}){{0,2}}/*", re.IGNORECASE)
_INDEX_FILE = re.compile(rf"/{_INDEX}/*$", re.IGNORECASE)
_CHOOSES_NO_PAGE = re.compile(r"lang(uage)?|locale|hl|l|ref|from|source", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|do)$", re.IGNORECASE)
_AN_ID = re.compile(r"(?!v\d+(?:\.\d+)*$).*\d")
_THING = r"(?:page|post|product|item|article|news|doc|topic|thread)"
_NAMING_PARAMETER = re.compile(
    rf"[?&](?P<name>(?:{_THING}[_-]?)?id|{_THING}|p|title|name|slug|sku)=(?P<value>[^&]+)",
    re.IGNORECASE,
)
_A_PAGE_NUMBER = re.compile(r"page=\d+|p=[01]", re.IGNORECASE)

_of_recent_urls = lru_cache(maxsize=64)
"""Each page's URL is asked about many times in a row."""


class NamingParameter(NamedTuple):
    """A query parameter whose value says which page a script shows, cut out of its URL."""

    before: str
    value: str
    after: str


def naming_parameter(url: str) -> NamingParameter | None:
    """Return the last parameter that names a page: `id` in `/item.php?cat=2&id=9&lang=de`.

    A list's page number names none, and neither does a home page's name, as in `?page=home`.
    """
    if "?" not in url or is_app_route(url):
        return None
    url = url.partition("#")[0]
    for found in reversed(list(_NAMING_PARAMETER.finditer(url, url.find("?")))):
        if not (_A_PAGE_NUMBER.fullmatch(found[0][1:]) or _INDEX_FILE.match("/" + found["value"])):
            return NamingParameter(url[: found.start("value")], found["value"], url[found.end() :])
    return None


@_of_recent_urls
def route_of(url: str) -> str:
    """Return a URL's path, or the one in its fragment: `/a` for `/app#/a?tab=2`."""
    if not is_app_route(url):
        return path_of(url).partition(";")[0]
    return "/" + url.partition("#")[2].partition("?")[0].lstrip("!/")


def has_home_path(url: str) -> bool:
    """Say whether the route is a home page's, as `/`, `/index.php` and `/en-gb/home` are."""
    return _HOME.fullmatch(route_of(url)) is not None and not naming_parameter(url)


@_of_recent_urls
def is_home(url: str) -> bool:
    """Say whether a URL is a home page's: `/en/?utm_source=x` is, and `/?page=about` is not."""
    if not has_home_path(url):
        return False
    parameters = parse_qsl(query_of(normalise(url) or url), keep_blank_values=True)
    return all(_CHOOSES_NO_PAGE.fullmatch(name) for name, _ in parameters)


@_of_recent_urls
def place_of(url: str) -> str:
    """Return the route that a page's aliases share: `/docs` for `/Docs/index.html?sort=1`."""
    place, parameter = _INDEX_FILE.sub("", route_of(url)).rstrip("/"), naming_parameter(url)
    return (f"{place}/?{parameter.value}" if parameter else place).lower()


def name_of(url: str) -> str:
    """Return the last segment of a URL's route, without its extension, or what its query names."""
    if parameter := naming_parameter(url):
        return parameter.value
    return _EXTENSION.sub("", route_of(url).rstrip("/").rpartition("/")[2])


class Section(NamedTuple):
    """The URLs that a server probably answers by one rule: those of one directory and ending."""

    prefix: str
    ending: str

    def url_for(self, name: str) -> str:
        return self.prefix + name + self.ending

    @property
    def parent(self) -> "Section | None":
        """The directories that lie beside its own. None at the root, or for a parameter."""
        if not self.prefix.endswith("/") or route_of(self.prefix) == "/":
            return None
        return Section(self.prefix[:-1].rpartition("/")[0] + "/", "/")


def section_of(url: str) -> Section:
    """Return a URL's section. It starts above any id, since a server may ignore what follows one.

    So `/docs/a.html` lies in `/docs/*.html`, and `/questions/123/a-slug` in `/questions/*`. Where
    a query names the page, `/item.php?id=9` lies in `/item.php?id=*`.
    """
    if parameter := naming_parameter(url):
        return Section(parameter.before, parameter.after)
    route = route_of(url)
    *directories, name = route.rstrip("/").split("/")[1:] or [""]
    prefix = origin_of(url) + "/"
    if is_app_route(url):
        prefix = url.partition("#")[0].partition("?")[0] + ("#!/" if "#!" in url else "#/")
    for directory in directories:
        if _AN_ID.match(directory) or _EXTENSION.search(directory):
            break
        prefix += directory + "/"
    if extension := _EXTENSION.search(name):
        return Section(prefix, extension[0])
    return Section(prefix, "/" if name and route.endswith("/") else "")
