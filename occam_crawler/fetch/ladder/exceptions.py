"""The exceptions of the ladder. Each is an IgnoreRequest, so Scrapy logs no error for it."""

import copyreg
from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from scrapy.exceptions import IgnoreRequest

from occam_crawler.masking import mask
from occam_crawler.messages import plural
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.verdict.outcomes import AccessOutcome, Reason


class _LadderError(IgnoreRequest):
    def __reduce__(self) -> tuple[Any, ...]:
        """Let it be pickled and copied, though its constructor does not take its `args`."""
        new = vars(copyreg)["__newobj__"]  # Pickle writes it as an opcode, and not by its name.
        return new, (type(self),), vars(self) | {"args": self.args}


# JOBDIRs of earlier releases name this function and `_with_access_failed`, in this module.
def _restored(kind: type[Exception], args: tuple[Any, ...]) -> Exception:
    error = kind.__new__(kind)
    error.args = args
    return error


class Fault(_LadderError):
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
        super().__init__(mask(message))
        self.reason = reason
        self.verdict = AccessOutcome(reason.outcome, reason, status, markers, final_url=url)


class NotYet(_LadderError):
    """The request has to wait, which costs it no attempt."""

    def __init__(self, not_before: float, cause: str) -> None:
        super().__init__(cause)
        self.not_before = not_before


class Cancelled(IgnoreRequest):
    """The caller no longer wants the URL."""


class GivenUp(IgnoreRequest):
    """Another URL in the directory showed that the next attempt would fail."""


class AccessFailed(_LadderError):
    """The ladder ended without real content. This is what reaches a request's errback."""

    __module__ = "occam_crawler"  # Its public name, which is what a pickle then stores.

    def __init__(self, url: str, attempts: Sequence[AccessAttempt]) -> None:
        self.url = url
        self.attempts = list(attempts)
        self.outcome = final_attempt(attempts).outcome
        error = final_attempt(attempts).capture_error
        message = f"{url}: {self.outcome.label} after {plural(len(attempts), 'attempt')}"
        super().__init__(mask(f"{message} ({error})" if error else message))

    def joined_with(self, error: Exception) -> Exception:
        """Return Scrapy's exception as one that an errback can also match as an AccessFailed."""
        both = _restored(self.joined_class(type(error)), error.args)
        both.__cause__ = error.__cause__
        vars(both).update(vars(self) | vars(error))
        return both.with_traceback(error.__traceback__)

    @classmethod
    def joined_class(cls, kind: type[Exception]) -> type[Exception]:
        """Return a subclass of one of Scrapy's exceptions that is an AccessFailed too."""
        return _with_access_failed(kind)  # type: ignore[arg-type]


class _Joined(type):
    """The type of a class that is both one of Scrapy's exceptions and an AccessFailed."""

    def mro(cls) -> list[type]:
        """Leave IgnoreRequest out if Scrapy's class is none, so that Scrapy still logs an error."""
        is_ignored = issubclass(cls.__bases__[0], IgnoreRequest)
        return [each for each in super().mro() if is_ignored or each is not IgnoreRequest]


@cache
def _with_access_failed(kind: type[Exception]) -> type[Exception]:
    if issubclass(AccessFailed, kind) or type(kind) is not type:
        return kind
    members = {"__module__": kind.__module__, "__reduce__": _LadderError.__reduce__}
    return cast("type[Exception]", _Joined(kind.__name__, (kind, AccessFailed), members))


# Such a class cannot be found by its name, so a pickle says how to make it again.
copyreg.pickle(_Joined, lambda joined: (AccessFailed.joined_class, joined.__bases__[:1]))  # type: ignore[arg-type, return-value]
