"""Fitting a `Chooser` whose candidates compete, as `occam_crawler.records.rivals` reads it.

The trees raise the right value's share of a page's odds. On prices, that gives fewer wrong values
than trees that judge each candidate alone.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from occam_crawler.records import models
from occam_crawler.records.choosing import DEPTH, ChoiceModel, Chooser, Features
from occam_crawler.records.rivals import pooled
from training.records.words import fit_words
from training.saving import SEED, save_model
from training.trees import as_arrays
from training.wcxb import FOLDS, fold_of

# Chosen by cross-validation.
_TREES, _WORD_FREEDOM = 400, 1
_SETTINGS = {
    "learning_rate": 0.1,
    "max_depth": DEPTH,
    "extra_trees": True,
    "min_data_in_leaf": 8,
    "feature_fraction": 0.4,
    "lambda_l2": 6,
    "seed": SEED,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


class Choice(NamedTuple):
    """A page's candidates for one field."""

    site: str
    page: str
    candidates: Sequence[Features]
    values: Sequence[Hashable]
    right: Collection[Hashable]
    is_scored: bool = True
    weight: float = 1


class Trainer:
    def __init__(self, chooser: Chooser, more: str, less: str) -> None:
        """A candidate can only gain by `more` of some numbers, and by `less` of others."""
        self._chooser = chooser
        sides = dict.fromkeys(more.split(), 1) | dict.fromkeys(less.split(), -1)
        self._sides = [sides.pop(name, 0) for name in chooser.legend["numbers"]]
        assert not sides, sides

    def rebuild(self, choices: Sequence[Choice], least: float) -> None:
        """Replace the model, and print how values with a chance of `least` do on unseen sites."""
        choices = [each for each in choices if each.candidates]
        scored = [each for each in self.cross_validated(choices) if each[0].is_scored]
        due = sum(any(value in each.right for value in each.values) for each, _, _ in scored)
        given = Counter(value in each.right for each, value, chance in scored if chance >= least)
        print(
            f"{self._chooser.name}: {given[True]} right and {given[False]} wrong, on "
            f"{len(scored)} pages of which {due} have the right value among their candidates"
        )
        save_model(self._chooser.name, self._fit(choices), self._chooser.legend, models)

    def cross_validated(self, choices: Sequence[Choice]) -> list[tuple[Choice, Hashable, float]]:
        """Return each choice's best value and its chance, by a model that has not seen its site."""
        results = []
        for fold in range(FOLDS):
            model = ChoiceModel(self._fit([e for e in choices if fold_of(e.site) != fold]))
            for choice in (each for each in choices if fold_of(each.site) == fold):
                number, chance = pooled(model.chances(choice.candidates), choice.values)[0]
                results.append((choice, choice.values[number], chance))
        return results

    def _fit(self, choices: Sequence[Choice]) -> Mapping[str, Any]:
        table = _Table(choices)
        words = fit_words(
            table.candidates, table.sites, table.is_right, table.weights, _WORD_FREEDOM
        )
        settings = {"objective": table.slopes, "monotone_constraints": [*self._sides, 1]}
        trees = lightgbm.train(
            _SETTINGS | settings, lightgbm.Dataset(words.rows, table.is_right), _TREES
        )
        return as_arrays(trees) | words.arrays


class _Table:
    """The candidates of some choices, one to a row."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.candidates = [each for choice in choices for each in choice.candidates]
        self.is_right = np.array([value in each.right for each in choices for value in each.values])
        self._choices = np.repeat(np.arange(len(choices)), [len(each.values) for each in choices])
        self.sites = [choices[number].site for number in self._choices]
        of_site = Counter(each.site for each in choices)
        weights = np.array([each.weight * of_site[each.site] ** -0.5 for each in choices])
        self.weights = weights[self._choices]

    def slopes(self, scores: Any, _: lightgbm.Dataset) -> tuple[Any, Any]:
        """Return the two derivatives of the loss: minus the log of the right value's share."""
        odds = np.exp(scores)
        share = odds / (1 + np.bincount(self._choices, odds))[self._choices]
        of_right = np.bincount(self._choices, odds * self.is_right)[self._choices]
        due = np.divide(odds, of_right, out=np.zeros_like(odds), where=self.is_right)
        return self.weights * (share - due), self.weights * np.maximum(share * (1 - share), 1e-4)
