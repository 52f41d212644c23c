"""The verdict model: the chance that a page is not content, from its wording and other signs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, log
from typing import Any

from occam_crawler.models import load_model
from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.features import (
    FEATURE_NAMES,
    OPINION_NAMES,
    VERDICT_LEGEND,
    Description,
    Opinions,
    describe,
    text_of,
)
from occam_crawler.verdict.grams import gram_odds
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.meaning import MeaningModel, bundled_meaning
from occam_crawler.verdict.thin import Thinness
from occam_crawler.verdict.trees import tree_odds

_SHOWN, _WORTH_SHOWING = 4, 0.05
_OF_THE_TEXT = [name for name in OPINION_NAMES if name != "headline"]


@dataclass(frozen=True)
class Weighing:
    chance: float
    wall: Wall | None
    """The likeliest kind, or None if it is more likely content."""
    signals: tuple[str, ...]
    """The features that weigh most on the likelier side, with their log odds of a wall."""


def weigh(page: Page, evidence: Evidence, thin: Thinness | None) -> Weighing:
    described, model = describe(page, evidence, thin), bundled_verdict()
    meaning = bundled_meaning() if described.shape.doubtful else None
    odds, moved = tree_odds(model, features_of(described, model, meaning))
    wall = _likeliest_wall(page, evidence) if odds > 0 else None
    return Weighing(1 / (1 + exp(-odds)), wall, _deciding(moved, wall))


def features_of(
    described: Description, grams: Mapping[str, Any], meaning: MeaningModel | None
) -> tuple[float, ...]:
    """Return the values of `FEATURE_NAMES`. Only a doubtful page needs a model of `meaning`."""
    wording = described.wording
    opinions = Opinions(gram_odds(wording, "headline", grams))
    if meaning and described.shape.doubtful:
        likeness = meaning.likeness(wording.said).values()
        opinions = opinions._replace(
            wording=gram_odds(wording, "wording", grams),
            meaning=_odds_against(meaning.chances(wording.said)[None]),
            meaning_of_start=_odds_against(meaning.chances(wording.start)[None]),
            like_known_walls=sum(likeness),
            like_one_kind=max(likeness),
        )
    return (*described.glance, *described.shape, *opinions)


def _likeliest_wall(page: Page, evidence: Evidence) -> Wall:
    """Name a page that is not content, by its meaning. Each point of evidence doubles a score."""
    meaning, text = bundled_meaning(), text_of(page)
    chances, likeness = meaning.chances(text), meaning.likeness(text)
    if page.markup.scripts:
        # If its words are a real page's, what is wrong with it is that the rest has yet to come.
        chances[Wall.SHELL] += chances[None] / 2

    def score(wall: Wall) -> float:
        return (chances[wall] + max(0, likeness[wall])) * 2.0 ** min(evidence.cases[wall].points, 8)

    return max(Wall, key=score)


def _odds_against(chance: float) -> float:
    return log((1 - chance + 1e-9) / (chance + 1e-9))


def _deciding(moved: Sequence[float], wall: Wall | None) -> tuple[str, ...]:
    """Name the largest terms on the winning side. The opinions on its text are shown as one."""
    terms = dict(zip(FEATURE_NAMES, moved, strict=True))
    terms[f"meaning:{wall or 'content'}"] = sum(map(terms.pop, _OF_THE_TEXT))
    side = 1 if wall else -1
    deciding = [name for name, term in terms.items() if term * side >= _WORTH_SHOWING]
    deciding.sort(key=lambda name: -abs(terms[name]))
    return tuple(f"{name} {terms[name]:+.1f}" for name in deciding[:_SHOWN])


@cache
def bundled_verdict() -> Mapping[str, Any]:
    return load_model("verdict", VERDICT_LEGEND)
