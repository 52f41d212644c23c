"""The verdict's models are refused when the code no longer means what their arrays mean."""

import pytest

from occam_crawler.models import StaleModelError
from occam_crawler.verdict import features, meaning, weighing

LOADERS = {"meaning": meaning.bundled_meaning, "verdict": weighing.bundled_verdict}
CHANGES = {
    "added": lambda names: [*names, "age_gate"],
    "renamed": lambda names: ["age_gate", *names[1:]],
    "reordered": lambda names: [*names[1:], names[0]],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("loader", "model", "legend", "part"),
    [
        ("meaning", "meaning", meaning.MEANING_LEGEND, "classes"),
        ("meaning", "known_texts", meaning.KNOWN_TEXTS_LEGEND, "classes"),
        ("verdict", "verdict", features.VERDICT_LEGEND, "features"),
    ],
)
def test_a_change_to_the_walls_or_features_is_refused(
    monkeypatch, loader, model, legend, part, change
):
    monkeypatch.setitem(legend, part, CHANGES[change](legend[part]))
    with pytest.raises(StaleModelError, match=rf"{model}\.npz was trained with the {part} \["):
        LOADERS[loader].__wrapped__()


def test_a_new_version_of_the_features_is_refused(monkeypatch):
    monkeypatch.setitem(features.VERDICT_LEGEND, "features version", ["next"])
    with pytest.raises(StaleModelError, match="python -m training"):
        LOADERS["verdict"].__wrapped__()
