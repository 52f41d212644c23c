"""The second opinion on a text's meaning: kernel ridge regression on known texts' mean vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.meaning import nearness

_RIDGE = 0.15
_SCALE = np.float32(1 / 100)


def fit(vectors: Any, kinds: Sequence[Wall | None]) -> dict[str, Any]:
    whole = (vectors / _SCALE).round().astype(np.int8)
    kernel = nearness(whole * _SCALE, whole * _SCALE)
    kernel[np.diag_indices(len(kernel))] += _RIDGE
    targets = np.array([[kind is wall for wall in Wall] for kind in kinds], np.float32)
    return {"vectors": whole, "scale": _SCALE, "weights": np.linalg.solve(kernel, targets)}
