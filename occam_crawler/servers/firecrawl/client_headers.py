"""The headers that a client wants sent with its requests, and those that it may not set."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from occam_crawler.config.playbooks import HeaderName, HeaderValue
from occam_crawler.config.seeds import parse_seed
from occam_crawler.urls.parsing import origin_of

_MAX_HEADERS, _MAX_CHARS = 50, 32_000

_NOT_FOR_CLIENTS = {
    "the crawler does not pass for anyone else, and robots.txt is read for its own name": (
        "user-agent|from|sec-.*|signature(-.*)?|via|forwarded(-for)?|x-forwarded(-.*)?"
        "|(x-real|x-client|x-originating|true-client|cf-connecting)-ip"
    ),
    "the URL alone says what is asked for": (
        "host|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?|x-http-host-override"
    ),
    "it belongs to the connection": (
        "connection|keep-alive|proxy-.*|te|trailers?|transfer-encoding|upgrade(-.*)?|expect"
        "|http2-settings|content-(length|encoding)|accept-encoding"
    ),
    "the whole page is always fetched": "range|if-.*",
}
"""Patterns of names, by the reason why they are not sent."""


def _with_values(given: Any) -> Any:
    """Leave out a form's blank rows, and take a number for its text."""
    if not isinstance(given, Mapping):
        return given or {}
    filled = {name: value for name, value in given.items() if name and value is not None}
    return {name: str(v) if isinstance(v, int | float) else v for name, v in filled.items()}


def _within_limits(headers: dict[str, str]) -> dict[str, str]:
    size = sum(len(name) + len(value) for name, value in headers.items())
    if len(headers) > _MAX_HEADERS or size > _MAX_CHARS:
        raise ValueError(f"at most {_MAX_HEADERS} are allowed, of {_MAX_CHARS:,} characters in all")
    return headers


ClientHeaders = Annotated[
    dict[HeaderName, HeaderValue], BeforeValidator(_with_values), AfterValidator(_within_limits)
]


def _why_not_sent(name: str) -> str | None:
    spelling = name.lower().replace("_", "-")  # Many servers read the two alike.
    reasons = (why for why, names in _NOT_FOR_CLIENTS.items() if re.fullmatch(names, spelling))
    return next(reasons, None)


def sendable(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not _why_not_sent(name)}


def warnings_about_headers(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if why := _why_not_sent(name):
            yield f"The header {name[:100]} was not sent: {why}."


def origins_of(urls: Iterable[str]) -> frozenset[str]:
    """Return the origins of URLs as a client wrote them. Raise BadInput."""
    return frozenset(origin_of(parse_seed(url, "url").url) for url in urls)
