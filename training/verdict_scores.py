"""Scoring verdicts on the pages that were held out, each alone and as if its status were 200."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from occam_crawler.page.words import letter_runs_and_numbers
from occam_crawler.verdict.classifier import classify
from occam_crawler.verdict.features import text_of
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from training.judged import Judged
from training.saving import SEED
from training.texts import WrittenText
from training.verdict_data import Part
from training.written_pages import page_of

_BANDS = (0.5, 0.7, 0.9, 0.98, 0.995, 1.001)
_ALIKE = 0.7
"""Two pages are twins if they share so much of their distinct words, as one hoster's pages do."""


class Scored(NamedTuple):
    kind: Wall | None
    verdict: AccessOutcome


def report(held: Part, texts: Sequence[WrittenText], seen: Sequence[Judged]) -> None:
    """Print the bundled models' error rates. `seen` are the pages that they were trained on."""
    known = {_words(each.text) for each in seen}
    labelled, untwinned = [], []
    for each in held.labelled:
        page = each.masked_page()
        labelled.append(Scored(each.kind, classify(page)))
        if not _has_twin(_words(text_of(page)), known):
            untwinned.append(labelled[-1])
    samples = [Scored(None, classify(page)) for _, page in held.real_samples()]
    chance = random.Random(SEED)
    _print_errors("labelled pages", labelled)
    _print_errors("those with no twin in training", untwinned)
    for labels in sorted({each.labels for each in held.labelled}):
        pairs = zip(held.labelled, labelled, strict=True)
        _print_errors(labels, [scored for each, scored in pairs if each.labels == labels])
    _print_errors("WCXB", samples)
    _print_errors("written texts", [Scored(t.kind, classify(page_of(t, chance))) for t in texts])
    for wall in Wall:
        accepted = [each.verdict.ok for each in labelled if each.kind is wall]
        print(f"  {wall}: {sum(accepted)} of {len(accepted)} accepted")
    _print_reliability([*labelled, *samples])


def _words(text: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, letter_runs_and_numbers(text[:2000].lower())))


def _has_twin(words: frozenset[str], known: set[frozenset[str]]) -> bool:
    as_long = (each for each in known if _ALIKE * len(words) <= len(each) <= len(words) / _ALIKE)
    return any(len(words & each) >= _ALIKE * len(words | each) for each in as_long)


def _print_errors(name: str, scored: Sequence[Scored]) -> None:
    walls = [verdict.ok for kind, verdict in scored if kind]
    real = [verdict for kind, verdict in scored if not kind]
    partial = sum(verdict.reason == Reason.PARTIAL for verdict in real)
    refused = sum(not verdict.ok for verdict in real) - partial
    print(
        f"Verdicts on {name}: {sum(walls)} of {len(walls)} walls called a success, "
        f"{refused} of {len(real)} honest pages refused, and {partial} called partial"
    )


def _print_reliability(scored: Sequence[Scored]) -> None:
    """A `partial` is left out, because a label does not say whether a script would add more."""
    pairs = [
        (verdict.confidence or 0, verdict.ok == (kind is None))
        for kind, verdict in scored
        if verdict.reason != Reason.PARTIAL
    ]
    for low, high in pairwise(_BANDS):
        if band := [pair for pair in pairs if low <= pair[0] < high]:
            said, right = np.mean(band, 0)
            print(f"  {len(band):4} verdicts, of mean confidence {said:.3f}: {right:.3f} right")
