"""A response as plain data, which can pass between processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from occam_crawler.page.media_types import is_html, is_json, is_labelled_json, media_type

HTML_IN_UTF8 = {"content-type": "text/html; charset=utf-8"}
"""The headers of a page that we saved or made."""


@dataclass(frozen=True, eq=False)
class RawResponse:
    url: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """Under lower-case names."""
    rendered: bool = False
    """The body is a browser's DOM."""
    secrets: Sequence[str] = ()
    """Those of the URLs that led to it, which its text is not to repeat."""

    @cached_property
    def media_type(self) -> str:
        return media_type(self.headers.get("content-type"), self.body)

    @property
    def is_html(self) -> bool:
        return is_html(self.media_type)

    @property
    def is_json(self) -> bool:
        """Whether it is labelled as JSON, or is JSON under another label."""
        return is_labelled_json(self.media_type) or (not self.is_html and is_json(self.body))

    @cached_property
    def header_lines(self) -> str:
        lines = "".join(f"{name}: {value}\n" for name, value in self.headers.items())
        # Each proxy on the way may have added a Server header of its own.
        servers = self.headers.get("server", "").split(", ")[1:]
        return (lines + "".join(f"server: {server}\n" for server in servers)).lower()

    def labelled_as(self, media: str) -> Self:
        """Return it with another media type in its Content-Type, and the same charset."""
        _, semicolon, parameters = self.headers.get("content-type", "").partition(";")
        label = media + semicolon + parameters
        return replace(self, headers={**self.headers, "content-type": label})


def plain_headers(headers: Mapping[Any, Any]) -> dict[str, str]:
    """Return any client's headers as text under lower-case names, a repeated one joined."""
    # An X-Robots-Tag can be addressed to one crawler, and that ends where the header does.
    names = ((_header_text(name).lower(), value) for name, value in headers.items())
    return {n: _header_text(value, "\n" if n == "x-robots-tag" else ", ") for n, value in names}


def _header_text(value: Any, joiner: str = ", ") -> str:
    if isinstance(value, list | tuple):
        return joiner.join(map(_header_text, value))
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
