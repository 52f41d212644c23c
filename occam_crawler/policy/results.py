"""The fields that describe a fetched URL. Manifest lines and read results both have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.page.metadata import Metadata
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.ranking import final_attempt


class PageCapture(NamedTuple):
    """What the action `capture` took of a page: its HTML, or a PNG."""

    url: str
    html: str | None = None
    screenshot: bytes | None = None


@dataclass(kw_only=True)
class PageResult:
    backend: str = "http"
    final_url: str | None = None
    title: str | None = None
    content_type: str | None = None
    metadata: Metadata | None = None
    page_count: int | None = None


def result_fields(
    attempts: Sequence[AccessAttempt], analysis: PageAnalysis | None
) -> dict[str, Any]:
    """Return the values of a PageResult, from a URL's attempts and the last one's analysis."""
    final = final_attempt(attempts)
    result = PageResult(backend=final.backend, final_url=final.outcome.final_url)
    if analysis:
        result.content_type = analysis.content_type
        if final.outcome.ok or final.outcome.is_part_of_document:
            result.title, result.metadata = analysis.title, analysis.metadata
            result.page_count = analysis.page_count
    return vars(result)
