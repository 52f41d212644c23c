"""The shapes of URLs that may be crawl traps: a wiki's actions, or a shop's filters."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self
from urllib.parse import unquote_plus

from occam_crawler.urls.parsing import path_of, query_of, server_of

ANY_PATH = "*"

_PAGING = re.compile(
    r"p|pg|pn|paged?|\w*page[_-]?(no|num|number|index|\d+)?|start|offset|from|skip|after|before|cursor"
    r"|seite|pagina|strona|sayfa|limitstart",
    re.IGNORECASE,
)
_SIZE = re.compile(r"per.?page|page.?size", re.IGNORECASE)
_VERBS = frozenset({"action", "do", "act", "op", "task", "cmd", "mode", "view", "route", "tab"})
"""Their value says what kind of page it is."""
_VIEWS = frozenset({"oldid", "diff", "rev", "revision", "printable", "replytocom", "returnto"})
_WIKI_TOOLS = frozenset(
    {"oldid", "diff", "printable", "veaction", "mobileaction"}
    | {f"action={name}" for name in ("edit", "history", "info", "raw", "purge", "watch")}
)
_SPECIAL = tuple(
    f":{name}" for name in ("Special", "Spezial", "Spécial", "Especial", "Speciale", "Служебная")
)
_NAMESPACE = re.compile(r"(?:^|/)([A-Z%][\w%]*?)(?::|%3A)[^/]")
_MAX_NAMES, _MAX_NAME = 8, 40


class Shape(NamedTuple):
    """What URLs that lead to the same kind of page have in common."""

    path: str
    """ANY_PATH for parameters that a page adds to its own URL."""
    names: frozenset[str]
    """Those of the parameters, with a verb's value and a wiki's namespace."""

    def __str__(self) -> str:
        return f"{self.path}?{'&'.join(sorted(self.names))}"

    @classmethod
    def parse(cls, text: str) -> Self:
        path, _, names = text.partition("?")
        return cls(path, frozenset(names.split("&")))

    @property
    def choices(self) -> frozenset[str]:
        """The names of those parameters that do more than turn a page."""
        return frozenset(name for name in self.names if not is_paging(name))

    @property
    def is_wiki_tool(self) -> bool:
        """Whether it is a wiki's well-known way to edit, compare or list pages."""
        if any(name.endswith(_SPECIAL) for name in self.names):
            return True
        if self.path.endswith("/doku.php"):
            return any(name.startswith("do=") or name == "rev" for name in self.names)
        titles = {name for name in self.names if name.partition(":")[0] == "title"}
        # A link to a missing page leads to the page, if that has been written since.
        is_missing = titles == {"title"} and "redlink" in self.names
        return bool(titles and self.names & _WIKI_TOOLS) and not is_missing

    @property
    def has_verb(self) -> bool:
        """Whether it reads as something that is done with a page, and not as the name of one."""
        return any("=" in name or ":" in name or name in _VIEWS for name in self.names)


def is_paging(name: str) -> bool:
    return bool(_PAGING.fullmatch(name)) and not _SIZE.search(name)


def parameters_of(url: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in query_of(url).split("&") if pair)
    found: dict[str, str] = {}
    for name, _, value in pairs:
        found[name] = f"{found[name]},{value}" if name in found else value
    return found


def shape_of(url: str, referrer: str) -> Shape | None:
    """Return the shape of a link, or None if it has only a path and a page's number."""
    if "?" not in url and ":" not in url[7:].partition("/")[2] and "%3A" not in url:
        return None
    path, parameters = path_of(url), parameters_of(url)
    names = {_name(name, value) for name, value in parameters.items()}
    if namespace := _NAMESPACE.search(path):
        path, names = (
            path[: namespace.start(1)],
            names | {f":{unquote_plus(namespace[1])[:_MAX_NAME].replace('&', '')}"},
        )
    if all(map(is_paging, names)):
        return None
    is_added = is_variant(url, referrer) and "?" not in referrer and not namespace
    place = ANY_PATH if is_added or "replytocom" in names else server_of(url) + path
    return Shape(place, frozenset(sorted(names)[:_MAX_NAMES]))


def is_variant(url: str, other: str) -> bool:
    """Say whether two URLs differ only in their query."""
    return url.partition("?")[0] == other.partition("?")[0]


def has_facets(url: str, links: Iterable[str]) -> bool:
    """Say whether a page offers itself with each of several parameters set another way."""
    own = {name: value for name, value in parameters_of(url).items() if not is_paging(name)}
    facets = set()
    for link in (link for link in links if "?" in link and is_variant(link, url)):
        other = {name: value for name, value in parameters_of(link).items() if not is_paging(name)}
        changed = [name for name, value in other.items() if own.get(name) != value]
        if len(changed) == 1 and own.keys() <= other.keys():
            facets.add(changed[0])
    return len(facets) > 1


def _name(name: str, value: str) -> str:
    if name in _VERBS and not value.isdigit():
        return f"{name}={value[:_MAX_NAME]}"
    namespace = _NAMESPACE.match(value)
    name = re.sub(r"(%5B|\[)\d*(%5D|\])$", "", name)[:_MAX_NAME]
    return (
        f"{name}:{unquote_plus(namespace[1])[:_MAX_NAME].replace('&', '')}" if namespace else name
    )
