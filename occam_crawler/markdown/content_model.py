"""The bundled main-content model."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from occam_crawler.markdown.block_features import FEATURES_VERSION, block_features
from occam_crawler.markdown.block_network import inputs_for, scores
from occam_crawler.markdown.page_types import PageType
from occam_crawler.models import Legend, load_model
from occam_crawler.page.blocks import BlockTree
from occam_crawler.page.metadata import Subject

_TYPES = list(PageType)
LEGEND: Legend = {"page types": _TYPES, "features version": [FEATURES_VERSION]}


class ContentModel:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays

    def score(self, tree: BlockTree, subject: Subject) -> tuple[list[float], dict[PageType, float]]:
        """Return each block's chance of being content, and the log odds of each type of page."""
        features = block_features(tree, subject)
        given = inputs_for(features, self._arrays["words"], self._arrays["names"])
        odds, types = scores(self._arrays, given)
        chances = (
            1 + np.tanh(odds / 2)
        ) / 2  # The logistic function, in a form that never overflows.
        return chances.tolist(), dict(zip(_TYPES, types[0].tolist(), strict=True))


@cache
def bundled_model() -> ContentModel:
    return ContentModel(load_model("content", LEGEND))
