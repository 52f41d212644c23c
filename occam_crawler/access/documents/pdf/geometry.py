"""Which words lie where on a page."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from liteparse.types import ParsedPage, WordBox


class Box(Protocol):
    x: float
    y: float
    width: float
    height: float


B = TypeVar("B", bound=Box)


def words_on(page: ParsedPage) -> list[WordBox]:
    """What OCR has read has no words of its own, so each of its phrases counts as one."""
    return [
        word
        for item in page.text_items
        for word in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
        if word.text.strip()
    ]


def within(box: Box, others: Iterable[B]) -> list[B]:
    """Return those whose middle is in a box."""
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    return [
        each
        for each in others
        if top <= each.y + each.height / 2 <= bottom and left <= each.x + each.width / 2 <= right
    ]


def lines_of(words: Iterable[WordBox]) -> list[list[WordBox]]:
    lines: list[list[WordBox]] = []
    for word in sorted(words, key=lambda word: word.y + word.height / 2):
        if not lines or word.y + word.height / 2 > lines[-1][0].y + lines[-1][0].height:
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.x) for line in lines]
