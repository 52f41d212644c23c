"""Comparing Markdown with what a second, simple reading of the file finds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from occam_crawler.page.words import split_words

_TARGET = re.compile(r"\]\([^()\s]*\)")
_WITHIN_WORDS = re.compile(r"[*~^_\\\[\]()\xad\ufdd0-\ufdef]")
_A_SENTENCE = 5
_MOST_LOST = 0.05


class Part(NamedTuple):
    """A sheet, a slide or a chapter, by the simple reading."""

    name: str
    texts: Sequence[str] | None
    """Its paragraphs or cells. None if it is damaged."""


def lacking(parts: Iterable[Part], markdown: str) -> list[str]:
    """Return the names of the parts that are damaged, or of which the Markdown lacks text."""
    unused = Counter(words_in(_TARGET.sub("]", markdown).replace("<br>", " ")))
    return [name for name, texts in parts if texts is None or _lacks(texts, unused)]


def words_in(text: str) -> list[str]:
    return split_words(unicodedata.normalize("NFKC", _WITHIN_WORDS.sub("", text)))


def _lacks(texts: Iterable[str], unused: Counter[str]) -> bool:
    """Two readings may cut a few words differently. A sentence, or a twentieth, is more."""
    lost = total = 0
    for words in map(words_in, texts):
        own = 0
        for word in words:
            unused[word] -= 1
            own += unused[word] < 0
        if own >= max(_A_SENTENCE, 0.8 * len(words)):
            return True
        lost, total = lost + own, total + len(words)
    return lost > max(2, _MOST_LOST * total) or lost == total > 0
