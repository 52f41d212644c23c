"""Only the section, or the passages, that a read asks for. This runs in an analysis worker."""

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from occam_crawler.analysis.extras import Extras, Heading
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.corpus.blocks import blocks_of, plain_text
from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.corpus.passages import matching_passages
from occam_crawler.fetch.workers.held_pages import HeldPages
from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.response import RawResponse
from occam_crawler.reading.outlines import headings_of, line_starts, outline_of
from occam_crawler.verdict.markers import Markers

PASSAGES_CHARS = 6000
_OUTLINE_CHARS = 4000


@dataclass
class ExcerptJob:
    raw: RawResponse
    options: AnalysisOptions
    whole: PageAnalysis
    fragment: str
    query: str

    def run(self, markers: Markers, held: HeldPages) -> PageAnalysis:
        """Return the analysis with less Markdown, and the section if the fragment names one."""
        section = self._section() if self.fragment else None
        text = section or self.whole.markdown or ""
        part = text
        if self.query:
            part = matching_passages(text, self.whole.page_count, self.query, PASSAGES_CHARS)
        extras = Extras(section=section, outline=[] if part else _outline(text))
        return replace(self.whole, markdown=part, extras=extras)

    def _section(self) -> str | None:
        name, text = unquote(self.fragment), self.whole.markdown or ""
        if number := self.whole.page_count and re.match(r"page=(\d{1,6})", name):
            chunks = chunks_of(text, len(text), self.whole.page_count)
            return "".join(f"{c.text}\n\n" for c in chunks if c.page == int(number[1]))[:-1] or None
        return self.whole.extras.section or _under_heading(text, name.removeprefix(":~:text="))


def _outline(markdown: str) -> list[Heading]:
    return outline_of(headings_of(blocks_of(markdown), line_starts(markdown)), _OUTLINE_CHARS)


def _under_heading(markdown: str, name: str) -> str | None:
    """Find a section by its heading's words, as generators and browsers make fragments of them."""
    headings = [block for block in blocks_of(markdown) if block.level]
    for place, heading in enumerate(headings):
        if letters_of(plain_text(heading.source)) == letters_of(name) != "":
            end = next((h.start for h in headings[place + 1 :] if h.level <= heading.level), None)
            return "\n".join(markdown.split("\n")[heading.start : end]).rstrip() + "\n"
    return None
