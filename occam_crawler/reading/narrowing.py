"""Cutting a read's result down to the part that was asked for, and saying what was not found."""

from dataclasses import replace

from occam_crawler.analysis.extras import Extras
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.page.queries import is_too_long
from occam_crawler.page.response import RawResponse
from occam_crawler.reading.results import ReadResult
from occam_crawler.reading.spider import ReadingSpider

_NO_SECTION = "The URL's #fragment names no section, so the whole page was read."
_NOT_IN_SELECTION = (
    "The URL's #fragment names no section within what the selector matches, so all that it "
    "matches was read."
)
_NO_PASSAGE = "No passage has any of the query's words."
_LONG_QUERY = "The query is too long, so its last words were ignored."
_NOT_NARROWED = "The part that was asked for could not be picked out, so this is the whole page."


def with_unmatched_selectors(result: ReadResult, climb: Climb) -> ReadResult:
    """Warn of a read's own `content_selector` or `wait_for`, if the page has no such element."""
    wanted, found, said = climb.target.extras, result.extras, []
    if wanted.awaited and not found.has_awaited:
        said.append(f"Nothing matching {wanted.awaited!r} appeared, so the page may be incomplete.")
    if wanted.is_selected and not found.is_selected:
        selector = climb.plan.content_selector
        said.append(f"The selector {selector!r} matches nothing visible, so it was ignored.")
    return _warned(result, said)


async def narrowed(
    spider: ReadingSpider, raw: RawResponse, result: ReadResult, fragment: str, query: str
) -> ReadResult:
    """Cut a result down to the fragment's section, or to the query's passages."""
    if not (fragment or query):
        return result
    from occam_crawler.reading.excerpts import ExcerptJob  # It needs the Markdown parser.

    whole = PageAnalysis(
        result.attempts[-1].outcome,
        markdown=result.markdown,
        page_count=result.page_count,
        extras=Extras(section=result.extras.section),
    )
    try:
        part = await spider.workers.run(ExcerptJob(raw, AnalysisOptions(), whole, fragment, query))
    except Fault:
        return _warned(result, [_NOT_NARROWED])
    result = _warned(result, _warnings_about(part, fragment, query, result.extras.is_selected))
    if query:
        outline = list(part.extras.outline)
        return replace(result, markdown=part.markdown, excerpt="passages", outline=outline)
    if part.extras.section:
        return replace(result, markdown=part.markdown, excerpt="section")
    return result


def _warnings_about(part: PageAnalysis, fragment: str, query: str, is_selected: bool) -> list[str]:
    no_section = _NOT_IN_SELECTION if is_selected else _NO_SECTION
    applies = {
        no_section: fragment and not part.extras.section,
        _LONG_QUERY: is_too_long(query),
        _NO_PASSAGE: query and not part.markdown,
    }
    return [warning for warning, is_so in applies.items() if is_so]


def _warned(result: ReadResult, warnings: list[str]) -> ReadResult:
    return replace(result, warnings=[*result.warnings, *warnings])
