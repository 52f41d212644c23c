"""Splitting Markdown into chunks. None spans two sections, so an edit stays local."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from occam_crawler.corpus.blocks import Block, blocks_of, link_spans, plain_text
from occam_crawler.page.heading_ids import letters_of

# Where a text may be cut, the best first: after a line, a sentence and a word.
_SENTENCE_END = r"(?<=[.!?।॥۔؟։።။។] )|(?<=[。！？])|(?<=[।॥۔؟])(?=[^\s।॥۔؟])"
_BREAKS = tuple(map(re.compile, (r"(?<=\n)", _SENTENCE_END, r"(?<= )")))
_LIST_MARK = re.compile(r"[^>\s]")


class Chunk(NamedTuple):
    text: str
    headings: tuple[str, ...]
    """Those that it stands under, the outermost first."""
    namesakes: int
    """How many earlier headings of the text have the same letters as the last of those."""
    page: int | None = None


class _Heading(NamedTuple):
    level: int
    text: str
    namesakes: int


class _Sections:
    """Follows a text's headings."""

    def __init__(self) -> None:
        self.path: list[_Heading] = []
        """The headings that the latest block stands under, or is."""
        self._seen = Counter[str]()

    def enter(self, block: Block) -> None:
        if block.level:
            above = [each for each in self.path if each.level < block.level]
            self.path = [*above, self._counted(block)]
        else:
            self._count_within(block)

    def _count_within(self, block: Block) -> None:
        """Count the headings in a list or a quotation, which have ids but start no section."""
        for child in block.children:
            if child.level:
                self._counted(child)
            self._count_within(child)

    def _counted(self, block: Block) -> _Heading:
        text = plain_text(block.source)
        letters = letters_of(text)
        self._seen[letters] += 1
        return _Heading(block.level, text, self._seen[letters] - 1)


def chunks_of(
    markdown: str, limit: int, page_count: int | None = None, omitted: Container[int] = ()
) -> Iterator[Chunk]:
    """Return a text's chunks. A block is split only if it alone exceeds `limit` characters.

    With a PDF's `page_count`, the rules between its pages end a chunk too. The `omitted` lines are
    in no chunk, but their headings still stand above what follows.
    """
    blocks = blocks_of(markdown)
    page = 1 if page_count == 1 + sum(block.kind == "hr" for block in blocks) else None
    lines = ["" if n in omitted else f"{line}\n" for n, line in enumerate(markdown.split("\n"))]
    sections, has_body = _Sections(), False
    parts: list[str] = []

    for block, start, end in _spans(blocks, 0, len(lines)):
        path = sections.path
        if page and block.kind == "hr":
            yield from _chunks(parts, limit, path, page)
            parts, has_body, page = [], False, page + 1
            continue
        # A heading with only a lower one after it goes with that one's text.
        is_lower = not path or block.level > path[-1].level
        if block.level and (has_body or not is_lower or block.start in omitted):
            yield from _chunks(parts, limit, path, page)
            parts, has_body = [], False
        sections.enter(block)
        size = limit if has_body else _room_after(parts, limit)
        parts += _split_to_fit(lines, block, start, end, limit, size)
        has_body |= not block.level
    yield from _chunks(parts, limit, sections.path, page)


def _room_after(headings: Sequence[str], limit: int) -> int:
    """Return a size for a long block's pieces that lets the first follow some short headings."""
    lead = sum(map(len, headings))
    return limit - lead if 3 * lead < limit else limit


def _chunks(
    parts: Sequence[str], limit: int, path: Sequence[_Heading], page: int | None
) -> list[Chunk]:
    headings = tuple(each.text for each in path)
    namesakes = path[-1].namesakes if path else 0
    texts = filter(None, map(_trim, _pack(parts, limit)))
    return [Chunk(text, headings, namesakes, page) for text in texts]


def _spans(blocks: Sequence[Block], start: int, end: int) -> Iterator[tuple[Block, int, int]]:
    """Share out some lines, so that those between two blocks are not lost."""
    cuts = [start, *(block.start for block in blocks[1:]), end]
    return zip(blocks or [Block("", start, end)], cuts, cuts[1:], strict=False)


def _split_to_fit(
    lines: Sequence[str], block: Block, start: int, end: int, limit: int, size: int
) -> Iterator[str]:
    """Yield the lines as one piece if they are within the limit, and else as pieces of a size."""
    text = "".join(lines[start:end])
    if len(_trim(text)) <= limit:
        yield text
    elif block.children:
        for span in _spans(block.children, start, end):
            yield from _split_to_fit(lines, *span, limit, size)
    elif block.kind in ("fence", "table"):
        yield from _split("".join(lines[start : block.start]), size)
        yield from _framed(lines[block.start : block.end], block, size)
        yield from _split("".join(lines[block.end : end]), size)
    else:
        yield from _split(text, size)


def _framed(lines: Sequence[str], block: Block, size: int) -> Iterable[str]:
    """Give each piece of code its fences, and of a table its header, if there is room."""
    if block.kind == "table":
        head, rows, foot = "".join(lines[:2]), lines[2:], ""
    else:
        indent = _LIST_MARK.sub(" ", lines[0].partition(block.markup)[0])
        is_closed = len(lines) > 1 and lines[-1].strip("> \t\n").startswith(block.markup)
        head, foot = lines[0], f"{indent}{block.markup}\n"
        rows = lines[1:-1] if is_closed else lines[1:]
    room = size - len(head) - len(foot) - 1
    if room < size / 4 or not rows:
        return _split("".join(lines), size)
    pieces = _pack(_split("".join(rows), room), room, exact=True)
    return (f"{head}{piece.removesuffix(chr(10))}\n{foot}\n" for piece in pieces)


def _split(text: str, size: int, breaks: Sequence[re.Pattern[str]] = _BREAKS) -> Iterator[str]:
    if len(text) <= size:
        yield text
    elif breaks:
        for part in _cut_between_links(text, breaks[0]):
            yield from _split(part, size, breaks[1:])
    elif len(parts := _around_links(text)) > 1:
        for part in parts:
            yield from _split(part, size, ())
    elif " " in text.strip():  # It is one link that is too long.
        for part in _BREAKS[-1].split(text):
            yield from _split(part, size, ())
    else:
        yield from (text[start : start + size] for start in range(0, len(text), size))


def _cut_between_links(text: str, where: re.Pattern[str]) -> Iterator[str]:
    links, start = iter(link_spans(text)), 0
    link = next(links, None)
    for cut in (found.start() for found in where.finditer(text)):
        while link and link[1] <= cut:
            link = next(links, None)
        if not link or cut <= link[0] or where is _BREAKS[0]:
            yield text[start:cut]
            start = cut
    yield text[start:]


def _around_links(text: str) -> list[str]:
    cuts = [0, *(edge for span in link_spans(text) for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


def _pack(parts: Iterable[str], size: int, *, exact: bool = False) -> Iterator[str]:
    """Join parts for as long as they fit. Unless `exact`, white space at the end is free."""
    packed = ""
    for part in parts:
        if packed and len(packed) + len(part if exact else part.rstrip()) > size:
            yield packed
            packed = ""
        packed += part
    yield packed


def _trim(text: str) -> str:
    return text.rstrip().lstrip("\n")
