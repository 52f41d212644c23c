"""Scoring metadata on pages that were held out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import trafilatura

from training.wcxb import Sample, score, words_of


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
