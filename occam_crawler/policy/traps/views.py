"""Pages that are only views of others: a sorted or filtered list, or a copy under a parameter.

Such a page is left out of exports. That takes two things: its site disowns it, and every line of
it has been seen on another page.
"""

from collections.abc import Collection

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.page.usage import says_noindex
from occam_crawler.policy.traps.page_lines import PageLines
from occam_crawler.urls.parsing import identity


def lines_of(url: str, page: PageAnalysis) -> PageLines:
    is_listing = page.metadata["page_type"] == "listing"
    return PageLines(url, page.title, page.markdown or "", page.links, is_listing)


def disowned_by(url: str, page: PageAnalysis, directives: Collection[str]) -> str | None:
    """Return how a site says that a page does not stand in its own right, if it does."""
    if says_noindex(directives):
        return "noindex"
    canonical = page.metadata["canonical"]
    return "canonical" if canonical and identity(canonical) != identity(url) else None
