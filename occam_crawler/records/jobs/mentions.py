"""The short texts of a page that may be its job's title, employer or place."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.texts import clean, line_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.scraped_page import ScrapedPage

LONGEST = 160
"""The most characters in a title, an employer or a place."""
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MOST_PARTS = 7
_MOST_TEXTS = 1200
"""It bounds the work on a page of thousands of links."""
_LOGOS = 8
_BLOCKS = ", ".join((*BLOCK_TAGS, "br"))
_CONTROLS = "select, textarea, title"
_JOINT = re.compile(
    r"((?:^| )[-–—−/»›>@]+(?: |$)| ?[|｜·•] ?|: |： ?| ?\((?=[^()]*\)$)|(?<=\S)\)$"
    r"|(?:^| )(?:[Jj]obs? )?(?:at|in|bei|chez|bij|en|em|à|presso|hos) "
    r"|^(?:Job Application for|Apply for|About|Über|Om|Why|Join|Posted by|by|Logo"
    r"|Careers at|Jobs at) "
    r"| (?:is )?hiring:? (?:an? )?| (?:Jobs?|Careers?|Karriere|[Ll]ogo)(?: Opening)?(?=$| [-–|]))"
)
_COPYRIGHT = re.compile(r"(?:©|Copyright)[\s©\d,–-]*(.{2,60}?)(?:\.? All |\. |,? \d{4}| [-|]|\.?$)")
_SPEAKER = re.compile(
    r"(?:At |Bei |Chez |Die )?((?:[A-Z][\w&.'’-]*+ ?(?:& |of )?){1,5}?)"
    r"(?:, we\b| (?:is|are|has|ist|est|es|sucht|recherche|busca|zoekt) )"
)
_NO_NAMES = frozenset({"We", "You", "This", "It", "There", "Our", "Your", "The", "A", "Applicants"})
_AROUND = " ,;:|·•–—-*📍"


class Origin(StrEnum):
    """Where a text is. Each value is also the evidence for it."""

    SHOWN = "shown"
    TITLE = "the page's title"
    SOCIAL_TITLE = "meta og:title"
    SITE_NAME = "the site's name"
    LOGO = "a logo's text"
    COPYRIGHT = "the copyright line"
    PROSE = "named in the description"


class Mention(NamedTuple):
    text: str
    origin: Origin
    element: Element | None = None
    at: int | None = None
    """Its place among the page's texts."""
    label: str = ""
    """The text before it, in its line or else in the one above."""
    joints: tuple[str, str] = ("^", "$")
    """What parts it from the rest of its line, such as "at" and "|"."""

    @property
    def is_whole(self) -> bool:
        return self.joints == ("^", "$")

    @property
    def evidence(self) -> str:
        if self.origin is not Origin.SHOWN or self.element is None:
            return self.origin.value
        if self.element.closest("h1, h2, h3"):
            return "the heading"
        return f"shown after {self.label[-40:]!r}" if self.label else "shown on the page"


def mentions_on(page: ScrapedPage, own: VisiblePage) -> list[Mention]:
    """Return each line and its parts, but none from a form's field or from another job's card."""
    lines = [*_said_in_the_head(page), *_logos(own), *_shown(own)]
    parts = [part for line in lines for part in parts_of(line)]
    return [*parts, *(each for each in _copyrights(own) if _may_be_a_name(each.text))]


def _said_in_the_head(page: ScrapedPage) -> Iterator[Mention]:
    yield Mention(clean(page.title), Origin.TITLE)
    yield Mention(clean(page.declared.meta.get("og:title", "")), Origin.SOCIAL_TITLE)
    yield Mention(page.metadata["site_name"] or "", Origin.SITE_NAME)


def _logos(own: VisiblePage) -> Iterator[Mention]:
    for picture in own.body.select("img[alt]")[:_LOGOS]:
        if not own.is_elsewhere(picture):
            yield Mention(clean(picture.attr("alt") or "")[:LONGEST], Origin.LOGO, picture)


def _copyrights(own: VisiblePage) -> Iterator[Mention]:
    for found in filter(None, map(_COPYRIGHT.search, own.strings[-30:])):
        yield Mention(clean(found[1]), Origin.COPYRIGHT)


def _shown(own: VisiblePage) -> Iterator[Mention]:
    """Yield each short text, each short element of several texts, and each paragraph's subject."""
    in_controls = {node for each in own.body.select(_CONTROLS) for node in each.descendants}
    nodes = [node for node in own.texts if node not in in_controls]
    nodes = [node for node in nodes if not own.is_elsewhere(parent_of(node))]
    first = sum(own.places[node] < own.start for node in nodes) - _MOST_TEXTS // 2
    label, seen = "", set()
    for node in nodes[max(0, first) :][:_MOST_TEXTS]:
        text, parent, at = clean(node.data), parent_of(node), own.places[node]
        if len(text) <= LONGEST:
            yield Mention(text, Origin.SHOWN, parent, at, label)
        subject = _SPEAKER.match(text)
        if subject and subject[1].split()[0] not in _NO_NAMES:
            yield Mention(subject[1].strip(), Origin.PROSE, parent, at)
        for element in _lines_around(node):
            if element not in seen and (line := line_of(element)) != text:
                yield Mention(line, Origin.SHOWN, element, at, label)
            seen.add(element)
        label = text if text.strip(_AROUND) else label


def _lines_around(node: Text) -> Iterator[Element]:
    """Yield the short elements around a text that are one line, or are a heading."""
    element = parent_of(node)
    for _ in range(3):
        if not short_text(element, LONGEST):
            return
        if element.tag not in HEADINGS and element.select_one(f"{_BLOCKS}, button"):
            return
        yield element
        element = parent_of(element)


def parts_of(line: Mention) -> Iterator[Mention]:
    """Yield each run of a line's parts: "Cook at Tay Inn" also gives "Cook" and "Tay Inn"."""
    pieces = ["^", *_JOINT.split(line.text), "$"]  # Each text has a joint on either side.
    ends = range(0, len(pieces), 2)
    runs = combinations(ends, 2) if len(ends) <= _MOST_PARTS + 1 else [(0, ends[-1])]
    for start, end in runs:
        text = "".join(pieces[start + 1 : end]).strip(_AROUND)
        is_closed = text.count("(") == text.count(")")
        has_loose_joint = not (pieces[start + 1] and (pieces[end - 1] or text.endswith(")")))
        if is_closed and not has_loose_joint and _may_be_a_name(text):
            label = pieces[start - 1] if start else line.label
            joints = pieces[start].strip().lower(), pieces[end].strip().lower()
            yield line._replace(text=text, label=label, joints=joints)


def _may_be_a_name(text: str) -> bool:
    return 1 < len(text) <= LONGEST and any(map(str.isalpha, text))
