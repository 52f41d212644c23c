"""What an adapter is: a generator that yields the URLs it needs, and is sent each answer."""

import json
from collections.abc import Generator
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


def json_object(text: str, url: str) -> dict[str, Any]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise SourceError(f"{url} did not answer with a JSON object")
    return data
