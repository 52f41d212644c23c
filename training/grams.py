"""Logistic regression on runs of characters, each scaled by how well it tells walls from pages.

The scaling is that of Wang and Manning's NBSVM, in "Baselines and Bigrams" (2012).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression

from occam_crawler.verdict.features import Wording
from occam_crawler.verdict.grams import BUCKETS, PARTS, grams_of
from training.saving import SEED

# Chosen by cross-validation.
_FREEDOM, _LEAST_SCALE = 10, 0.25
_STEP = 1 / 32
"""Weights are rounded to this, which makes their file a third of the size."""


def fit(wordings: Sequence[Wording], is_wall: Any, weights: Any) -> dict[str, Any]:
    """Return the arrays of both models. That of the whole wording learns from the pages read."""
    arrays = {}
    for name, parts in PARTS.items():
        known = np.array([bool(each.said) or "said" not in parts for each in wordings])
        grams, walls = _matrix(wordings, parts)[known], is_wall[known]
        on_walls, on_pages = (grams[side].getnnz(0) + 1 for side in (walls, ~walls))
        ratio = (on_walls / on_walls.sum()) / (on_pages / on_pages.sum())
        scale = np.abs(np.log(ratio)) + _LEAST_SCALE
        model = LogisticRegression(
            C=_FREEDOM, solver="liblinear", dual=True, tol=0.01, random_state=SEED
        ).fit(grams @ diags(scale), walls, weights[known])
        arrays[name] = ((model.coef_[0] * scale / _STEP).round() * _STEP).astype(np.float16)
        arrays[f"{name}_bias"] = model.intercept_[0]
    return arrays


def _matrix(wordings: Sequence[Wording], parts: tuple[str, ...]) -> Any:
    buckets, shares = zip(*(grams_of(each, parts) for each in wordings), strict=True)
    starts = np.cumsum([0, *map(len, buckets)])
    rows = (np.concatenate(shares), np.concatenate(buckets), starts)
    return csr_matrix(rows, shape=(len(wordings), BUCKETS))
