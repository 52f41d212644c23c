"""Removing running headers, footers and page numbers.

liteparse takes any lines that differ only in their digits for such, and so deletes the first rows
of a table that runs over several pages, and the number and the total of each invoice in a batch.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from liteparse.types import LayoutBlock, ParsedPage, TextItem

from occam_crawler.documents.completeness import words_in
from occam_crawler.documents.pdf.geometry import is_in_body

_NUMBER = re.compile(r"(?<![\w.,])\d{1,4}(?![.,]?\w)")
_A_SENTENCE = 8
_NEARLY_ALL, _MOST = 0.9, 2 / 3
"""The share of pages on which a header stands: a cover or a chapter's first page often has none.
One with the page's number in it is surer, and the front matter is numbered apart."""
_A_SERIES = 3
_TWO_LINES, _TALLEST = 20, 100
"""In points. A still taller block that starts and ends in the margins spans the page."""


class _Line(NamedTuple):
    """What the copies of a header have in common. "Page 7" on page 9 is "Page " and 2."""

    is_at_top: bool
    text: str
    unnumbered_pages: int | None = None
    may_be_content: bool = False
    """Its number may be an invoice's: 1001 and 1002 count up as the pages do."""


class _Copy(NamedTuple):
    page: ParsedPage
    block: LayoutBlock
    text: str
    """The block's text, or its first line where the layout has joined a header to the body."""
    top: float
    bottom: float


def remove_running_headers(pages: Sequence[ParsedPage]) -> bool:
    """Remove the lines in the margins that tell no page from another. Say if any had words."""
    typed = [page for page in pages if page.blocks]
    copies: dict[_Line, list[_Copy]] = defaultdict(list)
    for page in typed:
        for copy in _in_margins(page):
            for line in _readings(copy):
                copies[line].append(copy)
    has_lost_words = False
    for line, own in copies.items():
        spare = _spare(line, own, len(typed))
        has_lost_words |= len(spare) == len(own) and _is_worded(line)
        for copy in spare:
            _remove(copy)
        if len(own) >= max(_A_SERIES, len(typed) / 3):  # As on every second page.
            for copy in own:
                copy.block.kind = "paragraph"
    return has_lost_words


def _in_margins(page: ParsedPage) -> Iterator[_Copy]:
    for block in page.blocks or ():
        box = block.bbox
        if not (box and block.text):
            continue
        top, bottom = box.y, box.y + box.height
        if not is_in_body(page, top) and not is_in_body(page, bottom) and bottom < top + _TALLEST:
            yield _Copy(page, block, f"{block.marker or ''}{block.text}", top, bottom)
        if top < page.height / 2 and not is_in_body(page, top):
            yield from _joined_header(page, block, top)


def _joined_header(page: ParsedPage, block: LayoutBlock, top: float) -> Iterator[_Copy]:
    """Yield a block's first line, if a gap sets that apart from the rest."""
    if block.marker or (block.bbox and block.bbox.height < _TWO_LINES):
        return
    items = [item for item in page.text_items if abs(item.y - top) < item.height / 2]
    text = " ".join(" ".join(item.text for item in sorted(items, key=lambda i: i.x)).split())
    if not items or not (block.text or "").startswith(f"{text} "):
        return
    bottom = max(item.y + item.height for item in items)
    if not any(_is_between(item, bottom, 2 * bottom - top) for item in page.text_items):
        yield _Copy(page, block, text, top, bottom)


def _readings(copy: _Copy) -> Iterator[_Line]:
    """Yield a line as it is, and with each number that may be the page's."""
    text, page = copy.text, copy.page
    is_at_top = copy.top < page.height / 2
    yield _Line(is_at_top, text)
    for number in _NUMBER.finditer(text):
        rest = text[: number.start()] + text[number.end() :]
        line = _Line(is_at_top, rest, page.page_num - int(number[0]))
        if not _is_worded(line):
            yield line
        elif int(number[0]) > page.page_num:
            yield _Line(is_at_top, rest, line.unnumbered_pages, may_be_content=True)
        elif copy.block.kind != "heading":  # A slide's title, "Step 2", is no header.
            yield line


def _spare(line: _Line, copies: list[_Copy], page_count: int) -> list[_Copy]:
    """Return the copies that can go. A sentence stays once, as does what a few pages lack."""
    pages = len({copy.page.page_num for copy in copies})
    if pages < 2 or line.may_be_content:
        return []
    if line.unnumbered_pages is not None and not _is_worded(line):
        return copies
    if pages == page_count and len(words_in(line.text)) < _A_SENTENCE:
        is_all_there_is = all(map(_is_all_of_its_page, copies))
        return [] if is_all_there_is else copies
    share = _NEARLY_ALL if line.unnumbered_pages is None else _MOST
    has_cover = copies[0].page.page_num > 1 and pages >= _A_SERIES
    return copies[1:] if pages >= share * (page_count - has_cover) else []


def _is_all_of_its_page(copy: _Copy) -> bool:
    return all(_is_between(item, copy.top, copy.bottom) for item in copy.page.text_items)


def _is_worded(line: _Line) -> bool:
    return any(map(str.isalpha, line.text))


def _is_between(item: TextItem, top: float, bottom: float) -> bool:
    return top <= item.y + item.height / 2 <= bottom


def _remove(copy: _Copy) -> None:
    page, block = copy.page, copy.block
    rest = f"{block.marker or ''}{block.text}".removeprefix(copy.text).strip()
    if rest:
        block.text = rest
    else:
        page.blocks = [each for each in page.blocks or () if each is not block]
    page.text_items = [
        item
        for item in page.text_items
        if not (_is_between(item, copy.top, copy.bottom) and _is_within(item, block))
    ]


def _is_within(item: TextItem, block: LayoutBlock) -> bool:
    box = block.bbox
    return box is not None and box.x <= item.x + item.width / 2 <= box.x + box.width
