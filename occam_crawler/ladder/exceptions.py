"""The exceptions of the ladder. Each is an IgnoreRequest, so Scrapy logs no error for it."""

from collections.abc import Sequence
from functools import cache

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


class GivenUp(IgnoreRequest):
    """While the URL waited for its next attempt, a sibling showed that it would be in vain."""


class AccessFailed(IgnoreRequest):
    """The ladder ended without real content. This is what reaches a request's errback."""

    def __init__(self, url: str, attempts: Sequence[AccessAttempt]) -> None:
        self.url = url
        self.attempts = list(attempts)
        self.outcome = final_attempt(attempts).outcome
        error = final_attempt(attempts).capture_error
        message = f"{url}: {self.outcome.label} after {len(attempts)} attempt(s)"
        super().__init__(f"{message} ({error})" if error else message)

    def joined_with(self, error: Exception) -> Exception:
        """Return Scrapy's exception as one that an errback can also match as an AccessFailed."""
        kind = _with_access_failed(type(error))  # type: ignore[arg-type]
        both: Exception = kind.__new__(kind)
        both.args, both.__cause__ = error.args, error.__cause__
        vars(both).update(vars(self) | vars(error))
        return both.with_traceback(error.__traceback__)


class _NotIgnored(type):
    """Keeps IgnoreRequest out of a class's ancestors, so that Scrapy still logs it as an error."""

    def mro(cls) -> list[type]:
        return [each for each in super().mro() if each is not IgnoreRequest]


@cache
def _with_access_failed(kind: type[Exception]) -> type[Exception]:
    if issubclass(AccessFailed, kind) or type(kind) is not type:
        return kind
    make = type if issubclass(kind, IgnoreRequest) else _NotIgnored
    return make(kind.__name__, (kind, AccessFailed), {"__module__": kind.__module__})
