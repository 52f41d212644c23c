"""A server's client, for as long as one of its requests or jobs is being fetched."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from secrets import token_hex
from typing import Any, TypeVar
from urllib.parse import quote

from occam_crawler.credentials import is_unmistakable
from occam_crawler.masking import has_credential, is_secret, mask_values
from occam_crawler.urls.parsing import is_at_origin

T = TypeVar("T")

_UP_TO_PATH = re.compile(r"(?:https?:)?//[^/?#]*")


@dataclass(eq=False, repr=False)
class Visitor:
    """Someone whom a site may answer as it answers nobody else.

    A visitor has a cookie jar and browser contexts of its own, and uses no HTTP cache. What its
    answers teach is kept here, and so reaches neither another request nor the state folder.
    """

    headers: Mapping[str, str] = field(default_factory=dict)
    origins: frozenset[str] = frozenset()
    """Those that are sent the headers."""
    key: str = field(default_factory=lambda: f"visitor-{token_hex(8)}")
    has_left: bool = False
    _memory: dict[Hashable, Any] = field(default_factory=dict)

    def headers_for(self, url: str, cookies: str = "") -> dict[str, str]:
        """Return the headers for a URL. A cookie in `cookies` replaces its own of that name."""
        if not is_at_origin(url, self.origins):
            return {}
        headers = dict(self.headers)
        if cookies and "Cookie" in headers:
            pairs = filter(None, map(str.strip, f"{headers['Cookie']};{cookies}".split(";")))
            headers["Cookie"] = "; ".join({x.partition("=")[0]: x for x in pairs}.values())
        return headers

    @property
    def origins_with_headers(self) -> list[str]:
        """Empty if it has no headers. Unlike the headers, these are no secret."""
        return sorted(self.origins) if self.headers else []

    @cached_property
    def signs_in(self) -> bool:
        return any(is_secret(name, value) for name, value in self.headers.items())

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """The parts of its credentials that can be looked for in a page or a URL."""
        values = " ".join(value for name, value in self.headers.items() if is_secret(name, value))
        parts = filter(is_unmistakable, re.findall(r"""[^\s;,="]+""", values))
        spellings = (each for part in parts for each in (part, quote(part), quote(part, safe="")))
        return tuple(dict.fromkeys(spellings))

    def masked_landing(self, url: str, asked: str) -> str:
        """Mask the secrets that a redirect from `asked` has put into a URL, but for its host."""
        host_end = found.end() if (found := _UP_TO_PATH.match(url)) else 0
        added = (each for each in self.secrets if each not in asked)
        return url[:host_end] + mask_values(url[host_end:], added)

    def own(self, kind: Callable[..., T], server: str, *arguments: object) -> T:
        """Return its own object of a kind that is otherwise shared by all who ask a server."""
        if (kind, server) not in self._memory:
            self._memory[kind, server] = kind(*arguments)
        kept: T = self._memory[kind, server]
        return kept

    def leave(self) -> None:
        self.has_left = True
        self._memory.clear()


def visitor_by_url(urls: Iterable[str]) -> Visitor | None:
    """Return a new visitor if one of the URLs holds a credential, and so may sign it in."""
    return Visitor() if any(map(has_credential, urls)) else None
