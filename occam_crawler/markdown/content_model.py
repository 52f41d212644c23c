"""The bundled main-content model."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from occam_crawler.markdown.block_features import FEATURES_VERSION, block_features
from occam_crawler.markdown.block_network import inputs_for, scores
from occam_crawler.markdown.page_types import PageType
from occam_crawler.models import Legend, load_model, vocabulary
from occam_crawler.page.blocks import Layout
from occam_crawler.page.metadata import Subject

LEGEND: Legend = {"page types": list(PageType), "features version": [FEATURES_VERSION]}


class ContentModel:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._words, self._names = vocabulary(arrays["words"]), vocabulary(arrays["names"])

    def score(self, layout: Layout, subject: Subject) -> tuple[list[float], PageType]:
        """Return each block's chance of being content, and the likeliest type of page."""
        given = inputs_for(block_features(layout, subject), self._words, self._names)
        odds, types = scores(self._arrays, given)
        return (1 / (1 + np.exp(-odds.clip(-30, 30)))).tolist(), list(PageType)[types.argmax()]


@cache
def bundled_model() -> ContentModel:
    return ContentModel(load_model("content", LEGEND))
