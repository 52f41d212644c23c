"""The verdict model: the chance that a page is a wall, from its meaning and its other signals."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import copysign, exp

from occam_crawler.models import load_model
from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.features import (
    FEATURE_NAMES,
    VERDICT_LEGEND,
    Meaning,
    features_of,
    meaning_of,
)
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
    weights, bias = _bundled_weights()
    features = vars(features_of(page, evidence, meaning))
    terms = {name: weights[name] * value for name, value in features.items()}
    odds = bias + sum(terms.values())
    chance = 1 / (1 + exp(-odds))
    return Weighing(chance, _likeliest_wall(meaning, evidence), _deciding(terms, odds, meaning))


def _likeliest_wall(meaning: Meaning, evidence: Evidence) -> Wall:
    """Add the two opinions on a text's meaning, and double that for each point of evidence."""

    def score(wall: Wall) -> float:
        opinions = meaning.chances[wall] + max(0, meaning.likeness[wall])
        return opinions * 2.0 ** min(evidence.cases[wall].points, 8)

    return max(Wall, key=score)


def _deciding(terms: Mapping[str, float], odds: float, meaning: Meaning) -> tuple[str, ...]:
    """Name the largest terms on the winning side. Those of the meaning are shown as one."""
    meant = max(meaning.chances, key=meaning.chances.__getitem__) or "content"
    shown: defaultdict[str, float] = defaultdict(float)
    for name, term in terms.items():
        shown[f"meaning:{meant}" if name.startswith("meaning") else name] += term
    side = copysign(1, odds)
    deciding = [name for name, term in shown.items() if term * side >= _WORTH_SHOWING]
    deciding.sort(key=lambda name: -abs(shown[name]))
    return tuple(f"{name} {shown[name]:+.1f}" for name in deciding[:_SHOWN])


@cache
def _bundled_weights() -> tuple[Mapping[str, float], float]:
    arrays = load_model("verdict", VERDICT_LEGEND)
    weights = zip(FEATURE_NAMES, arrays["weights"].tolist(), strict=True)
    return dict(weights), float(arrays["bias"])
