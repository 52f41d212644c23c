"""Scoring a page's wording by its runs of two to five characters.

That needs no vocabulary, so it reads any language, and names such as `coming-soon` or `error404`.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from occam_crawler.page.words import fold
from occam_crawler.verdict.features import Wording

_BITS = 17
BUCKETS = 1 << _BITS
_LONGEST_RUN = 5
_PRIME, _GOLDEN_RATIO = np.uint64(1_000_003), np.uint64(0x9E3779B97F4A7C15)
# These two were chosen by cross-validation.
_SHARES = {"title": 0.6, "heading": 0.6, "names": 0.4, "said": 1.0, "start": 0.7}
_DAMPING = 20
"""Added to a part's number of runs, so that one short word does not count as a whole text."""

_SALTS = {part: number for number, part in enumerate(_SHARES)}

HEADLINE = ("title", "heading", "names")
PARTS = {"headline": HEADLINE, "wording": tuple(_SHARES)}
"""The parts of a `Wording` that each of the two models reads."""


def grams_of(wording: Wording, parts: tuple[str, ...]) -> tuple[Any, Any]:
    """Return the buckets of the runs in some parts of a wording, and how much each counts."""
    buckets = [_buckets(getattr(wording, part)[:600], _SALTS[part]) for part in parts]
    sizes = np.array([len(each) for each in buckets])
    shares = np.array([_SHARES[part] for part in parts]) / np.sqrt(sizes + _DAMPING)
    return np.concatenate(buckets), shares.repeat(sizes)


def gram_odds(wording: Wording, name: str, model: Mapping[str, Any]) -> float:
    """Return the log odds of a wall, by one of the models in `PARTS`."""
    buckets, shares = grams_of(wording, PARTS[name])
    return float(model[name][buckets] @ shares + model[f"{name}_bias"])


@lru_cache(maxsize=32)  # Both models read the headline, and a site's pages share their names.
def _buckets(text: str, salt: int) -> Any:
    """Hash each distinct run. The salt keeps a title's runs apart from the same ones in a text."""
    spelling = f" {fold(text)} ".encode("utf-32-le", "replace")
    characters = np.frombuffer(spelling, np.uint32).astype(np.uint64)
    runs = [characters + np.uint64(salt << 21)]
    for more in range(1, _LONGEST_RUN):
        runs.append(runs[-1][:-1] * _PRIME + characters[more:])
    hashes = np.concatenate(runs[1:]) * _GOLDEN_RATIO >> np.uint64(64 - _BITS)
    hashes.sort()
    return np.concatenate((hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]])).astype(np.intp)
