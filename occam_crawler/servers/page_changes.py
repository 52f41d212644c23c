"""Whether two copies of a page say the same, by the rules of a refresh."""

import re
from collections.abc import Iterator

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.markdown.comparison import without_noise
from occam_crawler.page.ticking import steady_line, steady_lines, ticks

_FENCE = re.compile(r"\s*(```|~~~)")
_DATUM = re.compile(r"\s*(?:[-+*|#]|\d+[.)]) |[\da-fA-F-]{20,}$")
"""A list's item, a table's row, a heading or a checksum, where a time or a count is content."""


def is_same_text(before: str, after: str) -> bool:
    """Say whether two Markdown texts differ only in what changes by itself."""
    return before == after or list(_steady(before)) == list(_steady(after))


def is_same_page(before: PageAnalysis, after: PageAnalysis) -> bool:
    """Compare two analyses under the same rules, with the text that their Markdown leaves out."""
    if before.markdown is None or after.markdown is None:
        return False
    is_rest_same = steady_lines(before.left_out) == steady_lines(after.left_out)
    return is_rest_same and is_same_text(before.markdown, after.markdown)


def _steady(markdown: str) -> Iterator[str]:
    """Yield the lines, less clocks and counters. Code and data are left as they are."""
    is_code = False
    for line in without_noise(markdown).split("\n"):
        is_code ^= bool(_FENCE.match(line))
        is_literal = is_code or _DATUM.match(line) or markdown.startswith("```json\n")
        yield steady_line(line) if ticks(line) and not is_literal else line
