"""What a read asks for, and what it gives."""

from dataclasses import dataclass, field
from typing import Literal

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import Outcome, Reason
from occam_crawler.access.records.schema import Record, Schema
from occam_crawler.access.results import PageResult
from occam_crawler.masking import mask

Policy = Literal["http_then_browser", "http", "browser"]


@dataclass(frozen=True)
class ReadJob:
    url: str
    backend_policy: str | None = None
    session: str | None = None
    screenshot: bool = False
    deadline: float | None = None
    """In seconds since the epoch."""
    schema: Schema | None = None


@dataclass(frozen=True)
class ReadFailure:
    code: str
    """The outcome's reason."""
    outcome: Outcome
    message: str
    """What happened, and what to do next."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "message", mask(self.message))


@dataclass(kw_only=True)
class ReadResult(PageResult):
    """The result of a read: `markdown` if it is `ok`, and otherwise a `failure`.

    A document that was read in part has both.
    """

    ok: bool = False
    requested_url: str
    markdown: str | None = None
    failure: ReadFailure | None = None
    attempts: list[AccessAttempt] = field(default_factory=list)
    html: str | None = field(default=None, repr=False)
    """None for a document."""
    links: list[str] = field(default_factory=list, repr=False)
    records: list[Record] | None = field(default=None, repr=False)
    """If a schema was given. A wall has none."""
    screenshot: bytes | None = field(default=None, repr=False)
    """A PNG."""


def timed_out(url: str, attempts: list[AccessAttempt]) -> ReadResult:
    last = attempts[-1] if attempts else None
    so_far = f", when it had been {last.outcome.label}" if last else ""
    message = f"{url} was not read before the timeout{so_far}. Try again, or allow more time."
    failure = ReadFailure(Reason.DEADLINE.value, Outcome.TIMEOUT, message)
    return ReadResult(
        requested_url=url,
        backend=last.backend if last else "http",
        attempts=attempts,
        failure=failure,
    )
