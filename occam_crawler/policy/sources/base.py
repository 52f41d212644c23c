"""What an adapter is: a generator that yields the URLs it needs, and is sent each answer."""

import json
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any


class SourceError(Exception):
    """The source did not give the page. The message says why."""


@dataclass(frozen=True)
class Answer:
    url: str
    """After any redirects."""
    status: int
    body: bytes

    def text(self) -> str:
        if self.status != 200:
            raise SourceError(f"{self.url} answered with status {self.status}")
        return self.body.decode(errors="replace")

    def json_object(self) -> dict[str, Any]:
        return json_object(self.text(), self.url)


@dataclass(frozen=True)
class Document:
    url: str
    html: str


Steps = Generator[str, Answer, Document]


@dataclass(frozen=True)
class SourceAdapter:
    name_in: Callable[[str], str | None]
    """Return the name that a page's path holds, or None if the source does not cover the page."""
    fetch: Callable[[str, str], Steps]
    """Takes that name, and the source's base URL."""
    public_url: Callable[[], str | None]
    """Return the base URL to use if the playbook names none. It may block."""
    delay: float = 0.0
    """Seconds between the requests to the source."""
    is_judged: bool = True
    """Whether its document can be a wall."""


def json_object(text: str, url: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise SourceError(f"{url} did not answer with a JSON object")
    return data
