"""Splitting Markdown into chunks. None spans two sections, so an edit stays local."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from occam_crawler.corpus.blocks import Block, blocks_of, link_spans, plain_text

# Where a text may be cut, the best first: after a line, a sentence and a word.
_SENTENCE_END = r"(?<=[.!?।॥۔؟։።။។] )|(?<=[。！？])|(?<=[।॥۔؟])(?=[^\s।॥۔؟])"
_BREAKS = tuple(map(re.compile, (r"(?<=\n)", _SENTENCE_END, r"(?<= )")))
_LIST_MARK = re.compile(r"[^>\s]")


class Chunk(NamedTuple):
    text: str
    headings: tuple[str, ...]
    """Those that it stands under, the outermost first."""
    section: int
    """How many headings the text has up to the last of those."""
    page: int | None = None


def chunks_of(markdown: str, limit: int, page_count: int | None = None) -> Iterator[Chunk]:
    """Return a text's chunks. A block is split only if it alone exceeds `limit` characters.

    With a PDF's `page_count`, the rules between its pages end a chunk too.
    """
    blocks = blocks_of(markdown)
    page = 1 if page_count == 1 + sum(block.kind == "hr" for block in blocks) else None
    lines = [f"{line}\n" for line in markdown.split("\n")]
    path: list[tuple[int, str]] = []
    parts: list[str] = []
    has_body, section = False, 0

    def finished() -> Iterator[Chunk]:
        headings = tuple(text for _, text in path)
        texts = filter(None, map(_trim, _pack(parts, limit)))
        return (Chunk(text, headings, section, page) for text in texts)

    for block, start, end in _spans(blocks, 0, len(lines)):
        if page and block.kind == "hr":
            yield from finished()
            parts, has_body, page = [], False, page + 1
            continue
        if block.level:
            # A heading with only a lower one after it goes with that one's text.
            if has_body or (path and block.level <= path[-1][0]):
                yield from finished()
                parts, has_body = [], False
            path = [
                *(h for h in path if h[0] < block.level),
                (block.level, plain_text(block.source)),
            ]
            section += 1
        # The pieces of a long block leave room for the headings that the first is to follow.
        lead = 0 if has_body else sum(map(len, parts))
        parts += _pieces(lines, block, start, end, limit, limit - lead * (3 * lead < limit))
        has_body |= not block.level
    yield from finished()


def _spans(blocks: Sequence[Block], start: int, end: int) -> Iterator[tuple[Block, int, int]]:
    """Share out some lines, so that those between two blocks are not lost."""
    cuts = [start, *(block.start for block in blocks[1:]), end]
    return zip(blocks or [Block("", start, end)], cuts, cuts[1:], strict=False)


def _pieces(
    lines: Sequence[str], block: Block, start: int, end: int, limit: int, size: int
) -> Iterator[str]:
    """Yield the lines as one piece if they are within the limit, and else as pieces of a size."""
    text = "".join(lines[start:end])
    if len(_trim(text)) <= limit:
        yield text
    elif block.children:
        for span in _spans(block.children, start, end):
            yield from _pieces(lines, *span, limit, size)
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
        head, rows, foot = lines[0], lines[1 : len(lines) - is_closed], f"{indent}{block.markup}\n"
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
