"""A Scrapy crawler whose success can be believed."""

from typing import TYPE_CHECKING, Any

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import AccessOutcome, Outcome
from occam_crawler.addon import Addon
from occam_crawler.errors import BadInput
from occam_crawler.moved import keep_importable
from occam_crawler.reading.read import ReadFailure, ReadResult, read

if TYPE_CHECKING:
    from occam_crawler.ladder.exceptions import AccessFailed

__all__ = [
    "AccessAttempt",
    "AccessFailed",
    "AccessOutcome",
    "Addon",
    "BadInput",
    "Outcome",
    "ReadFailure",
    "ReadResult",
    "read",
]

keep_importable()


def __getattr__(name: str) -> Any:
    # It derives from a class of Scrapy's, which the pure packages can be used without.
    if name == "AccessFailed":
        from occam_crawler.ladder.exceptions import AccessFailed

        return AccessFailed
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
