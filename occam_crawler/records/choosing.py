"""Choosing a field's value among a page's candidates, by a model that was trained on many sites.

A candidate is described by numbers, such as its distance from the heading, and by words, such as
those of its class. The words' weights add up to one more number, and boosted trees weigh them all.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from occam_crawler.models import Legend, load_model, vocabulary
from occam_crawler.records import models

DEPTH = 4


class Features(NamedTuple):
    numbers: Sequence[float]
    words: Collection[str]
    """Each starts with where it was seen, as in `class:price` and `before:from`."""


class Chooser:
    """One field's model. It is loaded on first use."""

    def __init__(self, name: str, number_names: Sequence[str]) -> None:
        self.name = name
        self.legend: Legend = {"numbers": number_names}

    def chances(self, candidates: Sequence[Features]) -> list[float]:
        """Return for each candidate the chance that it is the right value."""
        return self._model.chances(candidates) if candidates else []

    @cached_property
    def _model(self) -> "ChoiceModel":
        return ChoiceModel(load_model(self.name, self.legend, models.__name__))


class ChoiceModel:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        weights = arrays["word_weights"].tolist()
        self._weights = dict(zip(vocabulary(arrays["words"]), weights, strict=False))

    def chances(self, candidates: Sequence[Features]) -> list[float]:
        """Take every candidate down every tree at once."""
        trees = self._arrays
        rows = np.array([(*each.numbers, self._word_odds(each.words)) for each in candidates])
        nodes = np.tile(trees["roots"], (len(rows), 1))
        for _ in range(DEPTH):
            values = np.take_along_axis(rows, trees["features"][nodes], axis=1)
            nodes = trees["children"][2 * nodes + (values > trees["thresholds"][nodes])]
        chances: list[float] = (1 / (1 + np.exp(-trees["odds"][nodes].sum(axis=1)))).tolist()
        return chances

    def _word_odds(self, words: Collection[str]) -> float:
        return float(sum(self._weights.get(word, 0.0) for word in sorted(set(words))))
