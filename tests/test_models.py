"""A model is refused when the code no longer means what its arrays mean."""

import numpy as np
import pytest

from occam_crawler import models
from occam_crawler.markdown.content_model import LEGEND
from occam_crawler.models import StaleModelError, load_model
from training.saving import save_model

TYPES = list(LEGEND["page types"])


@pytest.mark.parametrize(
    "types",
    [[*TYPES, "recipe"], ["recipe", *TYPES[1:]], TYPES[::-1], TYPES[:-1]],
    ids=["added", "renamed", "reordered", "removed"],
)
def test_a_change_to_the_page_types_is_refused(types):
    with pytest.raises(StaleModelError, match=r"content\.npz was trained with the page types \['"):
        load_model("content", {**LEGEND, "page types": types})


def test_a_change_to_the_features_is_refused():
    with pytest.raises(StaleModelError, match=r"features version .* `python -m training`"):
        load_model("content", {**LEGEND, "features version": ["next"]})


def test_a_legend_cannot_be_left_unchecked():
    with pytest.raises(StaleModelError):
        load_model("content")


def test_a_saved_model_loads_with_its_own_legend_only(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(models, "files", lambda package: tmp_path)
    save_model("tides", {"weights": np.arange(2)}, {"classes": ("ebb", "flood")})
    assert load_model("tides", {"classes": ["ebb", "flood"]})["weights"].tolist() == [0, 1]
    with pytest.raises(StaleModelError):
        load_model("tides", {"classes": ["flood", "ebb"]})
