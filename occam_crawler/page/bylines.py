"""The author that a page shows to its reader."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from turbohtml import Document, Element, Text

from occam_crawler.page.inventory import Inventory
from occam_crawler.page.words import printable

_BYLINES = (
    "[itemprop~=author], [rel~=author], [class*=author i], [class*=byline i], a[href*='/author/'], "
    "a.username"
)
_NOT_THE_PAGES = "[class*=comment i]:not(body, article, main), [class*=related i], nav, footer, li"
_BY = re.compile(r"(?i)^(?:(?:written|posted|words|story) )?(?:by|von|par|por|author)\b:? ?")
_AFTER_NAME = re.compile(r"(?i) ?[|•·–—/(]| - | (?:on|in|updated|published|posted|last)\b|,? \d")
_NO_NAME = re.compile(r"(?i)(about|view|sign|log|topic)\b")
_MAX_NAME_WORDS = 6
_LINES_AFTER_HEADING = 10
_LONGEST_LINE = 80


def shown_author(document: Document, inventory: Inventory) -> str | None:
    """Read what is marked as a byline, or else the lines under the top heading."""
    bylines = chain(_marked(document, inventory), _introduced(document))
    return next(filter(None, map(_name, bylines)), None)


def as_author(declared: str) -> str | None:
    """Return an author's name without a template's "By", number or stray comma."""
    name = _BY.sub("", declared)
    return None if name.isdigit() or name.startswith(",") else name


def own_elements(document: Document, selector: str) -> Iterator[Element]:
    """Yield the first elements that match, but for those of comments, teasers and menus."""
    for each in document.select(selector)[:12]:
        if each.tag != "body" and not each.closest(_NOT_THE_PAGES):
            yield each


def _marked(document: Document, inventory: Inventory) -> Iterator[str]:
    for byline in own_elements(document, inventory.possible(_BYLINES)):
        yield " ".join((byline.select_one("[itemprop=name], a") or byline).strings)


def _introduced(document: Document) -> Iterator[str]:
    """Yield what follows "By" under the top heading, in the same line or in the next."""
    for line, next_line in pairwise(chain(_under_heading(document), [""])):
        if by := _BY.match(line):
            yield line[by.end() :] or next_line


def _under_heading(document: Document) -> Iterator[str]:
    """Yield the first lines, each long one as an empty one."""
    heading = document.select_one("h1")
    nodes = islice(heading.following, 300) if heading else ()
    lines = filter(None, (node.data.strip() for node in nodes if isinstance(node, Text)))
    for line in islice(lines, _LINES_AFTER_HEADING):
        is_short = len(line) < 3 * _LONGEST_LINE and line.count(" ") < 14
        yield " ".join(line.split()) if is_short else ""


def _name(byline: str) -> str | None:
    line = _BY.sub("", " ".join(printable(byline[:200]).split()))
    name = _AFTER_NAME.split(line, 1)[0].strip(" ,:")
    words = name.split()
    is_name = 1 <= len(words) <= _MAX_NAME_WORDS and len(name) > 1 and not _NO_NAME.match(name)
    return name if is_name and name[0].isalpha() and not words[-1][0].islower() else None
