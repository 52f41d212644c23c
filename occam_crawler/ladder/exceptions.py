"""The exceptions of the ladder. Each is an IgnoreRequest, so Scrapy logs no error for it."""

from collections.abc import Sequence

from scrapy.exceptions import IgnoreRequest

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import AccessOutcome, Reason
from occam_crawler.access.policy.ranking import final_attempt


class Fault(IgnoreRequest):
    """Ends an attempt with a verdict that needs no page."""

    def __init__(
        self,
        reason: Reason,
        message: str,
        *,
        url: str | None = None,
        status: int | None = None,
        markers: tuple[str, ...] = (),
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.verdict = AccessOutcome(reason.outcome, reason, status, markers, final_url=url)


class NotYet(IgnoreRequest):
    """The request has to wait, which costs it no attempt."""

    def __init__(self, not_before: float, cause: str) -> None:
        super().__init__(cause)
        self.not_before = not_before


class Cancelled(IgnoreRequest):
    """Nobody waits for the URL any more."""


class AccessFailed(IgnoreRequest):
    """The ladder ended without real content. This is what reaches a request's errback."""

    def __init__(self, url: str, attempts: Sequence[AccessAttempt]) -> None:
        self.url = url
        self.attempts = list(attempts)
        self.outcome = final_attempt(attempts).outcome
        super().__init__(f"{url}: {self.outcome.label} after {len(attempts)} attempt(s)")
