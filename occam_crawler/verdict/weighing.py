"""The verdict model: the chance that a page is a wall, from its meaning and its other signals."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import copysign, exp

from occam_crawler.models import load_model, vocabulary
from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.features import features_of, meaning_of
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.meaning import bundled_meaning

_SHOWN, _WORTH_SHOWING = 4, 0.05


@dataclass(frozen=True)
class Weighing:
    chance: float
    wall: Wall
    """The likeliest kind, if it is a wall."""
    signals: tuple[str, ...]
    """The features that weigh most on the likelier side, with their log odds of a wall."""


def weigh(page: Page, evidence: Evidence) -> Weighing:
    meaning = meaning_of(page, bundled_meaning())
    meanings, likeness = meaning.chances, meaning.likeness
    weights, bias = _bundled_weights()
    features = features_of(page, evidence, meaning)
    odds = bias + sum(weights[name] * value for name, value in features.items())
    wall = max(
        Wall,
        key=lambda w: (meanings[w] + max(0, likeness[w])) * 2 ** min(evidence.cases[w].points, 8),
    )
    parts: dict[str, float] = {}
    meant = f"meaning:{max(meanings, key=meanings.__getitem__) or 'content'}"
    for name, value in features.items():
        key = meant if name.startswith("meaning") else name
        parts[key] = parts.get(key, 0.0) + weights[name] * value
    side = copysign(1, odds)
    deciding = [part for part in parts.items() if part[1] * side >= _WORTH_SHOWING]
    deciding.sort(key=lambda part: -abs(part[1]))
    signals = tuple(f"{name} {weight:+.1f}" for name, weight in deciding[:_SHOWN])
    return Weighing(1 / (1 + exp(-odds)), wall, signals)


@cache
def _bundled_weights() -> tuple[Mapping[str, float], float]:
    arrays = load_model("verdict")
    weights = zip(vocabulary(arrays["features"]), arrays["weights"].tolist(), strict=True)
    return dict(weights), float(arrays["bias"])
