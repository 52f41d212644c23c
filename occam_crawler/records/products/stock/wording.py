"""What a short text says about stock, in any of some forty languages, by a linear model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise
from math import exp
from typing import Any, NamedTuple

from occam_crawler.models import Legend, load_model, vocabulary
from occam_crawler.page.words import fold, split_words
from occam_crawler.records import models

MODEL = "stock_wording"
A_LINE = 90
"""A longer text is prose, and no statement of stock."""

_NUMBER = re.compile(r"[1-9]\d*(?:[.,]\d+)*|0[.,]?\d+")
_PIECE = 5
_A_WORD = 24
_LEAST_PULL = 1.0
"""Most texts' words add less than this to the odds of any meaning, and are not weighed further."""


class Meaning(IntEnum):
    OTHER = 0
    IN_STOCK = 1
    OUT_OF_STOCK = 2
    BUY = 3
    WAIT = 4
    """As in "Notify me when it is back"."""
    LABEL = 5
    """As in "Availability", which a statement follows."""


LEGEND: Legend = {"meanings": [each.name for each in Meaning]}


class Wording(NamedTuple):
    meaning: Meaning
    chance: float


_NOTHING = Wording(Meaning.OTHER, 1.0)


def wording_of(text: str) -> Wording:
    line = " ".join(text[: 20 * A_LINE].split())
    return _wording_of(line) if 0 < len(line) < A_LINE else _NOTHING


# A shop's pages share most of their short texts.
@lru_cache(maxsize=16384)
def _wording_of(line: str) -> Wording:
    return _model().read(line)


def terms_of(text: str) -> Iterator[str]:
    """Yield what the model weighs: the words, their pieces, and each pair of neighbours."""
    words = words_of(text)
    yield from _pairs_in(words)
    for word in words:
        yield from _pieces_of(word)


def words_of(text: str) -> list[str]:
    """Every number but zero becomes 9: "3 left" means what "12 left" does, and "0 left" not."""
    return split_words(_NUMBER.sub("9", fold(text)))


def _pairs_in(words: Sequence[str]) -> Iterator[str]:
    return map(" ".join, pairwise(["^", *words, "$"]))


def _pieces_of(word: str) -> list[str]:
    """Return a word and its runs of letters, which its other forms share."""
    marked = f"<{word[:_A_WORD]}>"
    starts = range(len(marked) - _PIECE + 1) if len(marked) > _PIECE else ()
    return [marked, *(marked[start : start + _PIECE] for start in starts)]


class WordingModel:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._weights = dict(
            zip(vocabulary(arrays["terms"]), arrays["weights"].tolist(), strict=True)
        )
        self._bias: list[float] = arrays["bias"].tolist()
        self._of_word = lru_cache(maxsize=32768)(self._weigh_word)
        self._pull_of = lru_cache(maxsize=32768)(lambda word: max([0.0, *self._of_word(word)]))

    def read(self, text: str) -> Wording:
        words = words_of(text)
        if sum(map(self._pull_of, words)) < _LEAST_PULL:
            return _NOTHING
        of_pairs = filter(None, map(self._weights.get, _pairs_in(words)))
        odds = _summed([self._bias, *of_pairs, *filter(None, map(self._of_word, words))])
        best = max(odds)
        return Wording(Meaning(odds.index(best)), 1 / sum(exp(each - best) for each in odds))

    def _weigh_word(self, word: str) -> list[float]:
        return _summed(list(filter(None, map(self._weights.get, _pieces_of(word)))))


def _summed(rows: Sequence[Sequence[float]]) -> list[float]:
    return list(map(sum, zip(*rows, strict=True)))


@cache
def _model() -> WordingModel:
    return WordingModel(load_model(MODEL, LEGEND, models.__name__))
