"""Fitting the model that reads what a short text says about stock."""

import random
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from occam_crawler.records.products.stock.wording import Meaning, terms_of, words_of
from training.saving import SEED, as_lines

_MEANINGS = {
    "other": Meaning.OTHER,
    "in": Meaning.IN_STOCK,
    "out": Meaning.OUT_OF_STOCK,
    "buy": Meaning.BUY,
    "wait": Meaning.WAIT,
    "label": Meaning.LABEL,
}
_OWN_WEIGHT, _COMPOSED_WEIGHT = 8.0, 1.0
_PAIRINGS = 20
"""How many statements each subject is put before."""
_LEAST_WEIGHT = 0.05


@cache
def phrases() -> dict[str, dict[str, list[str]]]:
    """Return the phrases of each kind, by language."""
    text = Path(__file__).with_name("stock_phrases.yaml").read_text(encoding="utf-8")
    return {
        language: {kind: line.split("|") for kind, line in kinds.items()}
        for language, kinds in yaml.safe_load(text).items()
    }


def fit(page_texts: Iterable[str]) -> dict[str, Any]:
    """Return a model's arrays. A text of a real page that is none of the phrases means nothing."""
    examples = {_key(text): (Meaning.OTHER, 1.0) for text in page_texts}
    for kinds in phrases().values():
        examples |= {_key(text): (meaning, _COMPOSED_WEIGHT) for text, meaning in _composed(kinds)}
    for kinds in phrases().values():
        for kind, meaning in _MEANINGS.items():
            examples |= dict.fromkeys(map(_key, kinds[kind]), (meaning, _OWN_WEIGHT))
    texts = sorted(examples)
    meanings, weights = zip(*map(examples.__getitem__, texts), strict=True)
    counter = CountVectorizer(analyzer=terms_of)
    counts = counter.fit_transform(texts)
    is_used = _terms_to_keep(counts, np.array(weights))
    model = LogisticRegression(C=3, max_iter=300).fit(counts[:, is_used], meanings, weights)
    by_term = (model.coef_ - model.coef_[Meaning.OTHER]).T
    matters = np.abs(by_term).max(axis=1) >= _LEAST_WEIGHT
    return {
        "terms": as_lines(counter.get_feature_names_out()[is_used][matters]),
        "weights": by_term[matters].astype(np.float16),
        "bias": model.intercept_ - model.intercept_[Meaning.OTHER],
    }


def _terms_to_keep(counts: Any, weights: Any) -> Any:
    """Keep those of the phrases, and those that three other texts have."""
    return (counts > 0).T @ weights >= 3


def _key(text: str) -> str:
    return " ".join(words_of(text))


def _composed(kinds: Mapping[str, list[str]]) -> Iterator[tuple[str, Meaning]]:
    """Add subjects: "Item sold out" is about the product, "Size sold out" not."""
    chance = random.Random(SEED)
    for kind in ("in", "out"):
        short = [each for each in kinds[kind] if len(each.split()) <= 4]
        own = dict.fromkeys([*kinds["product"], *kinds["label"]], _MEANINGS[kind])
        for subject, meaning in (own | dict.fromkeys(kinds["not_product"], Meaning.OTHER)).items():
            for statement in chance.sample(short, min(_PAIRINGS, len(short))):
                yield f"{subject} {statement}", meaning
