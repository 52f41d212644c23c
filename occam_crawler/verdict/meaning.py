"""Classifying a short text by its meaning: real content, or some kind of wall.

Each word has a vector, distilled from a multilingual sentence encoder, so that a word and its
translations lie close together. A few small networks read those, three words at a time, and vote.
A second opinion comes from how near the text's mean vector lies to those of known texts.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from occam_crawler.models import load_model, vocabulary
from occam_crawler.page.words import fold
from occam_crawler.verdict.markers import Wall

KINDS: tuple[Wall | None, ...] = (None, *Wall)
"""None is a real page."""
MAX_TOKENS = 96
TEXT_VERSION = "1"
"""Raise it when `token_ids`, `mean_vector` or a page's `text_of` changes, and train again."""
MEANING_LEGEND = {
    "classes": [kind or "content" for kind in KINDS],
    "features version": [TEXT_VERSION],
}
KNOWN_TEXTS_LEGEND = {"classes": list(map(str, Wall)), "features version": [TEXT_VERSION]}

_TOKEN = re.compile(r"[\w\u0900-\u0dff\u0e00-\u0eff]+(?:'[a-z]{1,2}\b)?|[.?!\":|=(%$€£]")
_MARKS = str.maketrans("。“”„«»「」؟", '.""""""' + '"?')
_LONGEST_WORD = 18
_WORDS_IN_MEAN = 48
_SHARPNESS = 3


def words_in(text: str) -> list[str]:
    return _TOKEN.findall(fold(text[: 12 * MAX_TOKENS]).translate(_MARKS))


def token_ids(text: str, ids: Mapping[str, int]) -> list[int]:
    found: list[int] = []
    for word in words_in(text):
        found += [ids[word]] if word in ids else dict.fromkeys(_known_parts(word, ids))
    return found[:MAX_TOKENS]


def _known_parts(word: str, ids: Mapping[str, int]) -> Iterator[int]:
    """Yield the longest known words in one that is inflected, compound or unspaced."""
    start = 0
    while start < len(word):
        shortest = 1 if word[start] >= "\u2e80" else 2 if word[start] >= "\u0e00" else 4
        ends = range(min(len(word), start + _LONGEST_WORD), start + shortest - 1, -1)
        end = next((end for end in ends if word[start:end] in ids), None)
        if end:
            yield ids[word[start:end]]
        start = end or start + 1


def log_odds(
    head: Mapping[str, Any],
    vectors: Any,
    present: Any,
    join: Callable[..., Any],
    largest: Callable[..., Any],
) -> Any:
    """Score a batch of texts by one network, or one text by a stack of networks.

    A text is padded at both ends. `join` and `largest` are NumPy's or PyTorch's `cat` and `amax`.
    """
    narrow = vectors @ head["narrow"]
    threes = join([narrow[:, :-2], narrow[:, 1:-1], narrow[:, 2:]], 2)
    phrases = (threes @ head["phrases"] + head["phrases_bias"][..., None, :]).clip(min=0) * present
    count = present.sum(1).clip(min=1)
    summary = join([largest(phrases, 1), phrases.sum(1) / count, narrow.sum(1) / count], 1)
    return (summary[:, None] @ head["kinds"])[:, 0] + head["kinds_bias"]


def nearness(vectors: Any, known: Any) -> Any:
    """Return the Gaussian kernel of vectors of length 1."""
    return np.exp(_SHARPNESS * (vectors @ known.T - 1))


class MeaningModel:
    def __init__(
        self,
        words: Mapping[str, Any],
        heads: Mapping[str, Any],
        known: Mapping[str, Any] | None = None,
    ) -> None:
        self._ids = vocabulary(words["words"])
        self._vectors, self._scale = words["vectors"], words["scale"]
        self._heads = heads
        if known:
            self._known = known["vectors"] * known["scale"]
            self._known_weights = known["weights"]

    def mean_vector(self, text: str) -> Any:
        """Return the direction of a text's first distinct words."""
        ids = list(dict.fromkeys(token_ids(text, self._ids)))[:_WORDS_IN_MEAN]
        total = self._vectors[ids].sum(0, np.float32)
        return total / max(1.0, float(np.linalg.norm(total)))

    def likeness(self, text: str) -> dict[Wall, float]:
        """Return about 1 for the kind of wall that a text is like, and about 0 for the others."""
        found = nearness(self.mean_vector(text), self._known) @ self._known_weights
        return dict(zip(Wall, found.tolist(), strict=True))

    def chances(self, text: str) -> dict[Wall | None, float]:
        ids = token_ids(text, self._ids) or [0]
        vectors = self._vectors[[0, *ids, 0]][None] * self._scale
        present = np.ones((1, len(ids), 1), np.float32)
        votes = log_odds(self._heads, vectors, present, np.concatenate, np.amax)
        odds = np.exp(votes.astype(np.float64).mean(0))
        return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))


@cache
def bundled_meaning() -> MeaningModel:
    return MeaningModel(
        load_model("words"),
        load_model("meaning", MEANING_LEGEND),
        load_model("known_texts", KNOWN_TEXTS_LEGEND),
    )
