"""What the tools answer with. An agent has no shell and no settings, so its remedies name none."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent
from pydantic import AfterValidator, Field

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.urls.scope import MAX_URL_LENGTH
from occam_crawler.verdict.reasons import Outcome, Reason

Url = Annotated[str, Field(max_length=MAX_URL_LENGTH)]
Words = Annotated[str, Field(max_length=1000)]
Extract = Literal["product", "article", "job"] | dict[str, Any] | None

MAX_CHARS, DEFAULT_CHARS = 100_000, 20_000
MaxChars = Annotated[
    int,
    Field(ge=1, description=f"The most text to return in all, up to {MAX_CHARS}"),
    AfterValidator(lambda size: min(size, MAX_CHARS)),
]

_ELSEWHERE = "Do not retry: use another source, or ask the user to open it and paste the text."
_OPERATOR = "Tell the user; only whoever runs this server can change that."
_REMEDIES: dict[str | None, str] = {
    Outcome.THIN_CONTENT: f"Its content did not load. {_ELSEWHERE}",
    Outcome.SOFT_BLOCK: f"It shows a wall in place of the page. {_ELSEWHERE}",
    Outcome.CHALLENGE: f"It asks for a check that only a person can pass. {_ELSEWHERE}",
    Outcome.HARD_BLOCK: f"It refuses this crawler. {_ELSEWHERE}",
    Outcome.NETWORK_ERROR: "It could not be reached. Check the URL, and try once more later.",
    Outcome.TIMEOUT: "It was too slow. Try once more later, or use another source.",
    Outcome.NON_HTML: "It is a file whose text cannot be read here. Look for another form of it.",
    Outcome.ROBOTS_DENIED: f"Its robots.txt does not allow it. {_ELSEWHERE}",
    Outcome.UNKNOWN_FAILURE: "It could not be read. Check the URL, or use another source.",
    Reason.PAYWALL: f"It is for subscribers. {_ELSEWHERE}",
    Reason.PAYMENT_REQUIRED: f"It charges crawlers, and this one does not pay. {_ELSEWHERE}",
    Reason.LOGIN_REQUIRED: f"It needs a sign-in. {_ELSEWHERE}",
    Reason.RATE_LIMITED: "The site asks for fewer requests. Wait some minutes before the next.",
    Reason.OUTAGE: "The site is down or in maintenance. Try once more later.",
    Reason.ROBOTS_UNAVAILABLE: "Its robots.txt could not be read. Try once more later.",
    Reason.NOT_FOUND: "There is no such page. Check the URL, or look for it with `map`.",
    Reason.DNS_FAILURE: "There is no such host. Check the name.",
    Reason.BAD_CERTIFICATE: f"Its certificate is not trusted. {_ELSEWHERE}",
    Reason.ADDRESS_REFUSED: f"Its address is private. {_OPERATOR}",
    Reason.BROWSER_UNAVAILABLE: f"It needs a browser, and none is installed. {_OPERATOR}",
}


def failure(outcome: str, reason: str | None) -> dict[str, Any]:
    remedy = _REMEDIES.get(reason) or _REMEDIES[outcome]
    return {"outcome": str(outcome), "reason": reason, "remedy": remedy}


@contextmanager
def refusing() -> Iterator[None]:
    """Turn our errors into the one exception whose text the SDK shows to a model."""
    try:
        yield
    except (BadInput, StorageError) as error:
        raise ToolError(str(error)) from error


def as_json(data: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return answer(json_text(data), data, is_error=is_error)


def json_text(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False)


def answer(text: str, data: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    content: list[Any] = [TextContent(type="text", text=text)]
    return CallToolResult(content=content, structured_content=data, is_error=is_error)


def with_warning(result: CallToolResult, warning: str) -> CallToolResult:
    """Add a warning to both forms of an answer, since a client may show a model only one."""
    (content,), data = result.content, result.structured_content
    assert isinstance(content, TextContent)
    warned = data | {"warnings": [warning, *data.get("warnings", ())]}
    if content.text == json_text(data):
        return as_json(warned, is_error=result.is_error)
    return answer(f"Warning: {warning}\n{content.text}", warned, is_error=result.is_error)
