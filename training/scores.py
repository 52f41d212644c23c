"""Scoring verdicts and metadata on pages that were held out."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import trafilatura

from occam_crawler.verdict.classifier import classify
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from training.labelled import LabelledPage
from training.saving import SEED
from training.texts import WrittenText
from training.verdict import shows_its_content
from training.wcxb import Sample, score, words_of
from training.written_pages import page_of

_BANDS = (0.5, 0.7, 0.9, 0.98, 1.001)


def report_verdicts(
    labelled: Sequence[LabelledPage], samples: Sequence[Sample], written: Sequence[WrittenText]
) -> None:
    chance = random.Random(SEED)
    honest = (page for each in samples if shows_its_content(each, page := each.page()))
    groups: dict[str, list[tuple[bool, AccessOutcome]]] = {
        "labelled pages": [(each.kind is None, classify(each.page())) for each in labelled],
        "WCXB": [(True, classify(page)) for page in honest],
        "written texts": [(t.kind is None, classify(page_of(t, chance))) for t in written],
    }
    for name, judged in groups.items():
        walls = [verdict.ok for is_real, verdict in judged if not is_real]
        real = [verdict for is_real, verdict in judged if is_real]
        partial = sum(verdict.reason == Reason.PARTIAL for verdict in real)
        refused = sum(not verdict.ok for verdict in real) - partial
        print(
            f"Verdicts on {name}: {sum(walls)} of {len(walls)} walls called a success, "
            f"{refused} of {len(real)} honest pages refused, and {partial} called partial"
        )
    pairs = [(v.confidence or 0, v.ok == real) for real, v in groups["labelled pages"]]
    for low, high in pairwise(_BANDS):
        if band := [pair for pair in pairs if low <= pair[0] < high]:
            said, right = np.mean(band, 0)
            print(
                f"  {len(band):4} verdicts with a mean confidence of {said:.2f}: {right:.2f} right"
            )


def report_metadata(samples: Sequence[Sample]) -> None:
    """A title or an author is right if one's words hold the other's, and a date if the day is."""

    def has_words(found: str, true: str) -> bool:
        return bool(words_of(found)) and 1.0 in score(words_of(found), words_of(true))[:2]

    tests: dict[str, Callable[[str, str], bool]] = {
        "title": has_words,
        "headline": lambda found, true: words_of(found) == words_of(true),
        "author": has_words,
        "date": lambda found, true: found[:10] == true[:10],
        "date, published or modified": lambda found, true: true[:10] in found,
    }
    results: dict[str, list[Any]] = defaultdict(list)
    for sample in samples:
        page = sample.page()
        peer = trafilatura.extract_metadata(page.response.body, sample.url)
        metadata = page.metadata
        either = f"{metadata['published']} {metadata['modified']}"
        found = {
            "title": (sample.title, page.title, peer.title),
            "headline": (sample.title, metadata["headline"], peer.title),
            "date, published or modified": (sample.published, either, peer.date),
            "author": (sample.author, metadata["author"], peer.author),
            "date": (sample.published, metadata["published"], peer.date),
        }
        for name, is_right in tests.items():
            true, *answers = found[name]
            if true:
                results[name].append([is_right(answer or "", true) for answer in answers])
    for name, rows in results.items():
        ours, theirs = np.mean(rows, 0)
        print(f"The {name}, on {len(rows)} pages: {ours:.1%} right; Trafilatura {theirs:.1%}")
