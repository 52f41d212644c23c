"""A Scrapy crawler whose success can be believed."""

import os
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from occam_crawler.analysis.judge_page import judge_page as judge_page
    from occam_crawler.analysis.result import PageAnalysis as PageAnalysis
    from occam_crawler.errors import BadInput as BadInput
    from occam_crawler.fetch.addon import Addon as Addon
    from occam_crawler.fetch.ladder.exceptions import AccessFailed as AccessFailed
    from occam_crawler.policy.attempts import AccessAttempt as AccessAttempt
    from occam_crawler.reading.extract import extract as extract
    from occam_crawler.reading.read import read as read
    from occam_crawler.reading.reader import Reader as Reader
    from occam_crawler.reading.results import ReadFailure as ReadFailure
    from occam_crawler.reading.results import ReadResult as ReadResult
    from occam_crawler.verdict.outcomes import AccessOutcome as AccessOutcome
    from occam_crawler.verdict.outcomes import Outcome as Outcome

# Each is imported on first use, so that judging a page needs no Scrapy and a worker starts fast.
_MODULES = {
    "AccessAttempt": "policy.attempts",
    "AccessFailed": "fetch.ladder.exceptions",
    "AccessOutcome": "verdict.outcomes",
    "Addon": "fetch.addon",
    "BadInput": "errors",
    "Outcome": "verdict.outcomes",
    "PageAnalysis": "analysis.result",
    "ReadFailure": "reading.results",
    "ReadResult": "reading.results",
    "Reader": "reading.reader",
    "extract": "reading.extract",
    "judge_page": "analysis.judge_page",
    "read": "reading.read",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]


def _unpickle(stored: Any) -> Any:
    """Restore one of our objects. Users' JOBDIRs name this function, so it must stay here."""
    return import_module(f"{__name__}.store.jobdir").restore(stored)


def _give_way_to_egg() -> None:
    """Under Scrapyd, import a deployed egg of this project in place of the installed copy.

    Scrapyd puts an egg last on sys.path, where the installed copy would hide it.
    """
    eggs = [path for path in sys.path if path.endswith(".egg")]
    spec = PathFinder.find_spec(__name__, eggs) if "SCRAPY_PROJECT" in os.environ else None
    if spec and spec.loader and spec.origin and spec.origin != __file__:
        # The analysis workers go by sys.path.
        sys.path.insert(0, next(path for path in eggs if spec.origin.startswith(path)))
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


_give_way_to_egg()
