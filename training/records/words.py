"""The logistic model of a candidate's words, whose odds are one more number for the trees."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from occam_crawler.records.choosing import Features
from training.saving import SEED, as_lines
from training.wcxb import FOLDS, fold_of

_LEAST_SITES = 3
"""A word that fewer sites use is one shop's own, and gets no weight."""


class WordModel(NamedTuple):
    arrays: dict[str, Any]
    """The words and their weights, as a `ChoiceModel` reads them."""
    rows: Any
    """Each candidate's numbers, and last its words' odds by a model of other sites."""


def fit_words(
    candidates: Sequence[Features],
    sites: Sequence[str],
    is_right: Any,
    weights: Any,
    freedom: float,
) -> WordModel:
    """Fit the words that sites share. With less `freedom`, their weights stay nearer to 0."""
    words = _shared_words(candidates, sites)
    counter = CountVectorizer(analyzer=set, vocabulary=words, binary=True)
    has_word = counter.transform(each.words for each in candidates)

    def word_weights(own: Any) -> Any:
        model = LogisticRegression(C=freedom, solver="liblinear", random_state=SEED)
        return model.fit(has_word[own], is_right[own], weights[own]).coef_[0]

    folds = np.array([fold_of(f"words {site}") for site in sites])
    odds = np.zeros(len(folds))
    for fold in range(FOLDS):
        odds[folds == fold] = has_word[folds == fold] @ word_weights(folds != fold)
    arrays = {
        "words": as_lines(words),
        "word_weights": word_weights(slice(None)).astype(np.float32),
    }
    return WordModel(arrays, np.column_stack([[each.numbers for each in candidates], odds]))


def _shared_words(candidates: Sequence[Features], sites: Sequence[str]) -> list[str]:
    pairs = zip(sites, candidates, strict=True)
    uses = Counter(word for _, word in {(site, w) for site, each in pairs for w in each.words})
    return sorted(
        word for word, count in uses.items() if count >= _LEAST_SITES and "\n" not in word
    )
