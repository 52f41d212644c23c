"""Changing one word of a block's Markdown, which is known by its place on the page."""

import re
from typing import NamedTuple

from liteparse.types import AnnotationRect, WordBox

from occam_crawler.documents.markup import escaped
from occam_crawler.documents.pdf.geometry import Words, lines_of

_LINK_TARGET = r"\]\([^()\s]*\)"


class Edit(NamedTuple):
    word: WordBox | None
    old: str
    """The word's text, or a part of it."""
    new: str


def with_edits(markdown: str, block: AnnotationRect, words: Words, edits: list[Edit]) -> str:
    """Make the edits that belong to a block, and take those out of the list."""
    near = [each for each in edits if each.word and _is_level(each.word, block)]
    own = [word for line in lines_of(words.within(block)) for word in line] if near else []
    places = {id(word): place for place, word in enumerate(own)}
    changes: dict[int, tuple[int, str]] = {}
    for edit in near:
        if id(edit.word) not in places:
            continue
        span = _span_of(edit.old, own[: places[id(edit.word)]], markdown)
        if span and span[0] not in changes:
            changes[span[0]] = span[1], escaped(edit.new)
            edits.remove(edit)
    for start, (end, new) in sorted(changes.items(), reverse=True):
        markdown = markdown[:start] + new + markdown[end:]
    return markdown


def _is_level(word: WordBox, block: AnnotationRect) -> bool:
    return block.y <= word.y + word.height / 2 <= block.y + block.height


def _span_of(text: str, earlier: list[WordBox], markdown: str) -> tuple[int, int] | None:
    """Find a text in the Markdown, past as many copies of it as the earlier words have."""
    pattern = re.compile(rf"{_LINK_TARGET}|(?<![^\W_])({re.escape(escaped(text))})(?![^\W_])")
    copies = sum(map(bool, pattern.findall(escaped(" ".join(word.text for word in earlier)))))
    spans = [found.span() for found in pattern.finditer(markdown) if found[1]]
    return spans[copies] if copies < len(spans) else None
