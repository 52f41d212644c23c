"""Where a client wants to be told of a job's progress, and of what."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from occam_crawler.config.seeds import INVISIBLE, SCHEME, parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.client_headers import ClientHeaders
from occam_crawler.servers.firecrawl.options import Options
from occam_crawler.urls.parsing import origin_of

EVENTS = ("started", "page", "completed", "failed")

_AUTHORITY = re.compile(r"^/*[^/?#]*")
_OF_THE_CONNECTION = {"host", "connection", "content-length", "transfer-encoding", "upgrade"}


def _web_url(url: str) -> str:
    """Return a URL with its path and query as they were given, since they may be signed.

    No error quotes the URL, whose path is often a secret.
    """
    url = INVISIBLE.sub("", url).strip()
    try:
        origin = origin_of(parse_seed(url, "webhook").url)
    except BadInput:
        raise ValueError("expected an http or https URL with no user name") from None
    if not url.isprintable():
        raise ValueError("expected a URL on one line")
    scheme = SCHEME.match(url)
    return origin + _AUTHORITY.sub("", url[scheme.end() :] if scheme else url)


def _sendable(headers: dict[str, str]) -> dict[str, str]:
    return {n: value for n, value in headers.items() if n.lower() not in _OF_THE_CONNECTION}


class WebhookOptions(Options):
    url: Annotated[str, Field(max_length=8192), AfterValidator(_web_url)]
    headers: Annotated[ClientHeaders, AfterValidator(_sendable)] = Field({}, repr=False)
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
