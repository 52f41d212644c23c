"""A Scrapy crawler whose success can be believed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from occam_crawler.scrapyd_egg import give_way_to_egg

if TYPE_CHECKING:
    from occam_crawler.access.attempts import AccessAttempt as AccessAttempt
    from occam_crawler.access.judging import judge_page as judge_page
    from occam_crawler.access.outcomes import AccessOutcome as AccessOutcome
    from occam_crawler.access.outcomes import Outcome as Outcome
    from occam_crawler.access.page.analysis import PageAnalysis as PageAnalysis
    from occam_crawler.addon import Addon as Addon
    from occam_crawler.errors import BadInput as BadInput
    from occam_crawler.ladder.exceptions import AccessFailed as AccessFailed
    from occam_crawler.reading.read import read as read
    from occam_crawler.reading.reader import Reader as Reader
    from occam_crawler.reading.results import ReadFailure as ReadFailure
    from occam_crawler.reading.results import ReadResult as ReadResult

# Each is imported on first use, so that judging a page needs no Scrapy and a worker starts fast.
_MODULES = {
    "AccessAttempt": "access.attempts",
    "AccessFailed": "ladder.exceptions",
    "AccessOutcome": "access.outcomes",
    "Addon": "addon",
    "BadInput": "errors",
    "Outcome": "access.outcomes",
    "PageAnalysis": "access.page.analysis",
    "ReadFailure": "reading.results",
    "ReadResult": "reading.results",
    "Reader": "reading.reader",
    "judge_page": "access.judging",
    "read": "reading.read",
}
__all__ = list(_MODULES)

if not give_way_to_egg(__name__, __file__):
    import_module(f"{__name__}.moved").keep_importable()


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    if name in ("access", "addon", "errors", "reader"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
