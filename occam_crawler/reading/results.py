"""What a read asks for, and what it gives."""

import sys
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypedDict

from occam_crawler.analysis.extras import NO_EXTRAS, NOTHING_WANTED, Extras, Heading, WantedExtras
from occam_crawler.masking import mask, mask_data
from occam_crawler.policy.attempts import AccessAttempt, attempt_to_json
from occam_crawler.policy.results import PageCapture, PageResult
from occam_crawler.policy.visitor import Visitor
from occam_crawler.records.schema import Record, Schema
from occam_crawler.verdict.outcomes import Outcome, Reason
from occam_crawler.verdict.shortfalls import failed_actions

Policy = Literal["http_then_browser", "http", "browser"]

_NOT_IN_JSON = ("extras", "captures")


@dataclass(frozen=True)
class ReadJob:
    url: str
    backend_policy: str | None = None
    session: str | None = None
    screenshot: bool = False
    deadline: float | None = None
    """In seconds since the epoch."""
    schema: Schema | None = None
    query: str = ""
    access: Mapping[str, Any] = field(default_factory=dict)
    """More of a playbook's keys."""
    wants_section: bool = True
    """The URL's fragment picks the part to give."""
    extras: WantedExtras = NOTHING_WANTED
    visitor: Visitor | None = None


@dataclass(frozen=True)
class FileJob:
    """A file to convert, which nothing has to fetch."""

    name: str
    body: bytes
    content_type: str
    access: Mapping[str, Any]
    extras: WantedExtras = NOTHING_WANTED


@dataclass(frozen=True)
class SavedPageJob:
    """A web page that was accepted earlier, to analyse under today's rules."""

    url: str
    html: str
    access: Mapping[str, Any]
    extras: WantedExtras = NOTHING_WANTED


@dataclass(frozen=True)
class MapJob:
    url: str
    search: str = ""
    limit: int = sys.maxsize
    session: str | None = None
    sitemap: str = "include"
    """Or `skip`, or `only`."""
    subdomains: bool = False
    keeps_queries: bool = True
    stays_below: bool = False
    """Keep to the folder of the URL, and of the page that it redirects to."""
    deadline: float | None = None
    visitor: Visitor | None = None


Job = ReadJob | FileJob | SavedPageJob | MapJob


class MappedUrl(TypedDict):
    url: str
    title: str | None
    source: str


@dataclass(frozen=True)
class MapResult:
    urls: list[MappedUrl]
    failure: "ReadFailure | None" = None
    """Why there are none, or why there may be more."""
    warnings: Sequence[str] = ()
    """What else they leave out."""


@dataclass(frozen=True)
class ReadFailure:
    code: str
    """The outcome's reason."""
    outcome: Outcome
    message: str
    """What happened, and what to do next."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", mask(self.message))


@dataclass(kw_only=True, repr=False)
class ReadResult(PageResult):
    """The result of a read: `markdown` if it is `ok`, and otherwise a `failure`.

    A document that was read in part has both.
    """

    ok: bool = False
    requested_url: str
    markdown: str | None = None
    excerpt: Literal["section", "passages"] | None = None
    """What `markdown` is, if it is not the whole page."""
    warnings: list[str] = field(default_factory=list)
    """What was asked for and not found, such as a fragment's section."""
    outline: list[Heading] = field(default_factory=list)
    """If a query matched nothing: the headings of the text that the read gives without it."""
    failure: ReadFailure | None = None
    attempts: list[AccessAttempt] = field(default_factory=list)
    html: str | None = field(default=None, repr=False)
    """None for a document."""
    links: list[str] = field(default_factory=list, repr=False)
    records: list[Record] | None = field(default=None, repr=False)
    """If a schema was given. A wall has none."""
    screenshot: bytes | None = field(default=None, repr=False)
    """A PNG."""
    extras: Extras = NO_EXTRAS
    """What a server asked for beside these."""
    captures: Sequence[PageCapture] = ()
    """What the actions `capture` took."""

    @property
    def failed_actions(self) -> list[str]:
        """The browser's steps that could not be taken, each with the cause."""
        return failed_actions(self.attempts[-1].outcome.signals) if self.attempts else []

    def __repr__(self) -> str:
        said = f"{self.failure.outcome}/{self.failure.code}" if self.failure else "ok"
        size = len(self.markdown or "")
        return f"<ReadResult {said} {mask(self.requested_url)[:200]!r}, {size:,} characters>"

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain data for JSON, with the screenshot in base64."""
        failure = self.failure
        plain = {
            "failure": failure and asdict(failure) | {"outcome": failure.outcome.value},
            "attempts": list(map(attempt_to_json, self.attempts)),
            "screenshot": self.screenshot and b64encode(self.screenshot).decode(),
        }
        own = {name: value for name, value in vars(self).items() if name not in _NOT_IN_JSON}
        data: dict[str, Any] = mask_data(own | plain)
        return data


def timed_out(url: str, attempts: list[AccessAttempt]) -> ReadResult:
    last = attempts[-1] if attempts else None
    so_far = f", and its last attempt gave {last.outcome.label}" if last else ""
    message = f"{url} was not read before the timeout{so_far}. Try again, or allow more time."
    failure = ReadFailure(Reason.DEADLINE.value, Outcome.TIMEOUT, message)
    return ReadResult(
        requested_url=url,
        backend=last.backend if last else "http",
        attempts=attempts,
        failure=failure,
    )
