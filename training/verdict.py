"""Training the meaning networks, and the weights that turn a page's features into its verdict.

Each network leaves a quarter of the sites and texts out. The weights are fitted to what it says of
that quarter, so that they trust it no more than it deserves on new pages.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.features import (
    VERDICT_LEGEND,
    WALLS,
    Features,
    features_of,
    is_doubtful,
    is_settled,
    meaning_of,
    text_of,
)
from occam_crawler.verdict.markers import Wall, bundled_markers
from occam_crawler.verdict.meaning import KNOWN_TEXTS_LEGEND, MEANING_LEGEND, MeaningModel
from occam_crawler.verdict.thin import thin_reason
from training import known_texts
from training.labelled import LabelledPage
from training.meaning import Trainer
from training.saving import SEED
from training.texts import WrittenText
from training.wcxb import Sample, fold_of, score, words_of
from training.written_pages import padded, page_of, quoting

LEGENDS = {"meaning": MEANING_LEGEND, "known_texts": KNOWN_TEXTS_LEGEND, "verdict": VERDICT_LEGEND}

_NETWORKS = 4
_REAL_WEIGHT = 3.0
_PLAIN_PAGES, _PLAIN_WEIGHT = 1000, 1.8
"""Short pages of ordinary prose. Without them, to be short would count as a sign of a wall."""
_QUOTING_SHARE = 0.15
_PENALTY = 1.5


@dataclass
class Judged:
    """A page with a known kind. It keeps its tree only if the model would be asked about it."""

    group: str
    kind: Wall | None
    text: str
    weight: float
    doubtful: tuple[Page, Evidence] | None

    @property
    def quarter(self) -> int:
        return fold_of(f"quarter {self.group}", _NETWORKS)


def judged(page: Page, group: str, kind: Wall | None, weight: float) -> Judged:
    evidence = Evidence(page, bundled_markers())
    case = evidence.strongest(WALLS)
    by_rule = (case and is_settled(page, case, evidence)) or thin_reason(
        page, evidence.cases[Wall.SHELL]
    )
    is_asked = not by_rule and is_doubtful(page, evidence)
    if case and kind:
        weight = _REAL_WEIGHT  # Look-alikes that good are far rarer than among the written texts.
    return Judged(group, kind, text_of(page), weight, (page, evidence) if is_asked else None)


def shows_its_content(sample: Sample, page: Page) -> bool:
    """Some of WCXB's pages are walls or shells, though their annotations are of the real page."""
    return bool(sample.text) and score(words_of(page.content.text), words_of(sample.text))[1] > 0.5


def real_pages(labelled: Sequence[LabelledPage], samples: Sequence[Sample]) -> Iterator[Judged]:
    for each in labelled:
        yield judged(each.page(), each.site, each.kind, _REAL_WEIGHT)
    for sample in samples:
        if shows_its_content(sample, page := sample.page()):
            yield judged(page, sample.site, None, _REAL_WEIGHT)


def train(
    words: Mapping[str, Any],
    written: Sequence[WrittenText],
    real: Sequence[Judged],
    lines: Sequence[str],
) -> tuple[dict[str, dict[str, Any]], list[tuple[Judged, float]]]:
    """Return the models by name, and each doubtful page's chance of being a wall."""
    chance = random.Random(SEED)
    lines = chance.sample(lines, len(lines))
    trainer = Trainer(words, lines[2 * _PLAIN_PAGES :])
    made = [judged(page_of(each, chance), each.text, each.kind, 1.0) for each in written]
    plain = [
        WrittenText("", None, " ".join(title.split()[:4]), text)
        for title, text in zip(lines[:_PLAIN_PAGES], lines[_PLAIN_PAGES:], strict=False)
    ]
    others = [judged(page_of(each, chance), each.text, None, _PLAIN_WEIGHT) for each in plain]
    mixed = [*_mixed_pages(written, lines, chance), *_longer_pages(written, made, chance)]
    # A shell's few words say nothing of what it is.
    telling = [page for page in real if page.kind is not Wall.SHELL]
    known = [*telling, *made, *others]
    vectors = np.array([*map(MeaningModel(words, {}).mean_vector, (page.text for page in known))])
    kinds = np.array([page.kind for page in known], object)
    heads, asked, rows = [], [], []
    for quarter in range(_NETWORKS):
        texts = [text for text, page in zip(written, made, strict=True) if page.quarter != quarter]
        pages = [(page.text, page.kind) for page in telling if page.quarter != quarter]
        heads.append(trainer.train(texts, pages, SEED + quarter))
        rest = np.array([page.quarter != quarter for page in known])
        second = known_texts.fit(vectors[rest], kinds[rest])
        model = MeaningModel(words, _stacked(heads[-1:]), second)
        for page in (*real, *made, *others, *mixed):
            if page.quarter == quarter and page.doubtful:
                asked.append(page)
                parsed, evidence = page.doubtful
                rows.append(features_of(parsed, evidence, meaning_of(parsed, model)))
    verdict, chances = _fit(rows, asked)
    models = {
        "meaning": _stacked(heads),
        "known_texts": known_texts.fit(vectors, kinds),
        "verdict": verdict,
    }
    return models, list(zip(asked, chances, strict=True))


def _stacked(heads: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: np.stack([head[name] for head in heads]) for name in heads[0]}


def _mixed_pages(
    written: Sequence[WrittenText], lines: Sequence[str], chance: random.Random
) -> Iterator[Judged]:
    """Yield pages that are part wall and part prose. They teach only the final weights."""
    for wall in (each for each in written if each.kind not in (None, Wall.SHELL)):
        if chance.random() < _QUOTING_SHARE:
            yield judged(quoting(wall, chance.choice(lines), chance), wall.text, None, 1.0)
        page = padded(wall, chance.sample(lines, 3), chance)
        if Evidence(page, bundled_markers()).strongest(WALLS):
            yield judged(page, wall.text, wall.kind, 1.0)


def _longer_pages(
    written: Sequence[WrittenText], made: Sequence[Judged], chance: random.Random
) -> Iterator[Judged]:
    """Yield pages of several texts of one kind, all from the same quarter."""
    alike = defaultdict(list)
    for text, page in zip(written, made, strict=True):
        alike[text.kind, text.language, page.quarter].append(text)
    for texts in alike.values():
        for first in texts[::3] if len(texts) > 4 else ():
            more = " ".join(each.text for each in chance.sample(texts, chance.randint(2, 4)))
            page = page_of(replace(first, text=f"{first.text} {more}"), chance)
            yield judged(page, first.text, first.kind, 1.0)


def _fit(rows: list[Features], pages: list[Judged]) -> tuple[dict[str, Any], list[float]]:
    """Logistic regression, with no weight below zero: each feature has a known side."""
    features = torch.tensor([list(map(float, astuple(row))) for row in rows])
    is_wall = torch.tensor([float(page.kind is not None) for page in pages])
    importance = torch.tensor([page.weight for page in pages])
    roots = torch.full(features.shape[1:], 0.5, requires_grad=True)
    bias = torch.zeros((), requires_grad=True)
    optimiser = torch.optim.LBFGS([roots, bias], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimiser.zero_grad()
        weights = roots**2
        odds = features @ weights + bias
        total = binary_cross_entropy_with_logits(odds, is_wall, importance, reduction="sum")
        total = total + _PENALTY * weights @ weights
        total.backward()
        return total

    optimiser.step(loss)
    weights = roots**2
    arrays = {"weights": weights.detach().numpy(), "bias": bias.detach().numpy()}
    return arrays, (features @ weights + bias).sigmoid().tolist()
