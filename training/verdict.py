"""Training the models of text, and the trees that turn a page's features into its verdict.

The models of text are trained four times, each without a quarter of the sites and texts. The trees
are fitted to what they say of that quarter, and so trust them only as far as new pages allow.
"""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from occam_crawler.verdict.features import VERDICT_LEGEND
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.meaning import KNOWN_TEXTS_LEGEND, MEANING_LEGEND, MeaningModel
from occam_crawler.verdict.trees import tree_odds
from occam_crawler.verdict.weighing import features_of
from training import grams, known_texts, trees
from training.judged import LINES_FOR_PAGES, QUARTERS, Judged, Source, quarter_of, written_pages
from training.meaning import Trainer
from training.saving import SEED
from training.texts import WrittenText

LEGENDS = {"meaning": MEANING_LEGEND, "known_texts": KNOWN_TEXTS_LEGEND, "verdict": VERDICT_LEGEND}

Arrays = Mapping[str, Any]

_WEIGHTS = {Source.SAVED: 1.0, Source.WRITTEN: 0.5, Source.SMALL: 0.35, Source.MIXED: 0.5}
"""More weight on written pages costs accuracy on saved ones, in cross-validation."""


def train(
    words: Arrays, texts: Sequence[WrittenText], saved: Sequence[Judged], lines: Sequence[str]
) -> dict[str, Arrays]:
    """Return the models by name."""
    lines = random.Random(SEED).sample(lines, len(lines))
    networks = _networks(Trainer(words, lines[LINES_FOR_PAGES:]), texts, saved)
    pages = [*saved, *written_pages(texts, lines[:LINES_FOR_PAGES])]
    rows = _unseen_features(words, networks, pages)
    return {
        "meaning": _stacked(networks),
        "known_texts": _known_texts(words, pages),
        "verdict": _grams(pages) | _calibrated_trees(rows, pages),
    }


def _calibrated_trees(rows: Any, pages: Sequence[Judged]) -> dict[str, Any]:
    """Fit the trees, and scale their odds to what those of unseen saved pages turn out to be."""
    is_wall, weights = _targets(pages)
    quarters, odds = np.array([page.quarter for page in pages]), np.zeros(len(pages))
    for quarter in range(QUARTERS):
        rest = quarters != quarter
        fitted = trees.fit(rows[rest], is_wall[rest], weights[rest])
        odds[~rest] = [tree_odds(fitted, row)[0] for row in rows[~rest]]
    is_saved = np.array([page.source is Source.SAVED for page in pages])
    scale = LogisticRegression(fit_intercept=False).fit(odds[is_saved, None], is_wall[is_saved])
    fitted = trees.fit(rows, is_wall, weights)
    return fitted | {"odds": fitted["odds"] * np.float32(scale.coef_.item())}


def _networks(
    trainer: Trainer, texts: Sequence[WrittenText], saved: Sequence[Judged]
) -> list[Arrays]:
    """Return, for each quarter, a network that has not seen it."""
    # A shell's few words say nothing of what it is.
    telling = [page for page in saved if page.kind is not Wall.SHELL]
    return [
        trainer.train(
            [text for text in texts if quarter_of(text.text) != quarter],
            [(page.text, page.kind) for page in telling if page.quarter != quarter],
            SEED + quarter,
        )
        for quarter in range(QUARTERS)
    ]


def _unseen_features(words: Arrays, networks: Sequence[Arrays], pages: Sequence[Judged]) -> Any:
    """Return each page's features, by models of text that have not seen its quarter."""
    models = []
    for quarter, network in enumerate(networks):
        rest = [page for page in pages if page.quarter != quarter]
        meaning = MeaningModel(words, _stacked([network]), _known_texts(words, rest))
        models.append((_grams(rest), meaning))
    return np.array([features_of(page.described, *models[page.quarter]) for page in pages], float)


def _known_texts(words: Arrays, pages: Sequence[Judged]) -> Arrays:
    whole = (page for page in pages if page.source in (Source.SAVED, Source.WRITTEN))
    known = [page for page in whole if page.described.shape.doubtful]
    vectors = np.array([*map(MeaningModel(words, {}).mean_vector, (page.text for page in known))])
    return known_texts.fit(vectors, [page.kind for page in known])


def _grams(pages: Sequence[Judged]) -> dict[str, Any]:
    telling = [page for page in pages if page.source is not Source.MIXED]
    return grams.fit([page.described.wording for page in telling], *_targets(telling))


def _targets(pages: Sequence[Judged]) -> tuple[Any, Any]:
    """Return whether each page is a wall, and how much it counts."""
    is_wall = np.array([page.kind is not None for page in pages])
    return is_wall, np.array([_WEIGHTS[page.source] for page in pages])


def _stacked(networks: Sequence[Arrays]) -> dict[str, Any]:
    return {name: np.stack([each[name] for each in networks]) for name in networks[0]}
