"""Where a client wants to be told of a job's progress, and of what."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.options import Options

EVENTS = ("started", "page", "completed", "failed")

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OF_THE_CONNECTION = {"host", "connection", "content-length", "transfer-encoding", "upgrade"}


def _web_url(url: str) -> str:
    """No error quotes the URL, whose path is often a secret."""
    try:
        return parse_seed(url, "webhook").url
    except BadInput:
        raise ValueError("expected an http or https URL with no user name") from None


def _sendable(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            raise ValueError("a header's name or value has a character that cannot be sent")
    return {n: value.strip() for n, value in headers.items() if n.lower() not in _OF_THE_CONNECTION}


class WebhookOptions(Options):
    url: Annotated[str, Field(max_length=8192), AfterValidator(_web_url)]
    headers: Annotated[dict[str, str], AfterValidator(_sendable)] = Field({}, repr=False)
    metadata: dict[str, Any] = {}
    events: list[str] = Field([], max_length=20)

    def wants(self, event: str) -> bool:
        return event in (self.events or EVENTS)

    def own_warnings(self) -> Iterator[str]:
        yield from super().own_warnings()
        for event in self.events:
            if event not in EVENTS:
                yield f"There is no webhook event {event[:100]}; use {', '.join(EVENTS)}."


def _as_webhook(value: Any) -> Any:
    """A URL will do. A form that was left blank sends an object with none."""
    if isinstance(value, str):
        return {"url": value}
    return None if isinstance(value, dict) and not value.get("url") else value


Webhook = Annotated[WebhookOptions | None, BeforeValidator(_as_webhook)]
