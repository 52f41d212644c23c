"""How likely each of a page's links is to lead to the answer to a query."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log
from urllib.parse import unquote

from occam_crawler.page.page import Page
from occam_crawler.page.queries import stems, stems_of
from occam_crawler.urls.parsing import normalise, origin_of

_HUB = re.compile(r"(?i)\b(contents|reference|documentation|docs|guides?|manual|help|site ?map)\b")
_OF_A_HUB, _OF_CONTENTS = 0.2, 0.6
_LONGEST_HUB_LABEL = 40
_OF_ITS_OTHER_LABELS = 0.5


def url_score(url: str, wanted: Sequence[str], label: str = "") -> float:
    """Return the share of a query's stems that a URL's path and its label have."""
    text = stems(f"{_path_of(url)} {label}")
    return len([stem for stem in wanted if stem in text]) / max(len(wanted), 1)


def link_scores(page: Page, query: str) -> dict[str, float]:
    """Score each link from 0 to about 1.5. A word counts for less the more links have it."""
    wanted, labels = stems_of(query), _labels_by_url(page)
    hits = {url: _stems_found(url, own, wanted) for url, own in labels.items()}
    links_with = Counter(stem for found in hits.values() for stem in set().union(*found))
    weights = {stem: 1 / log(3 + links_with[stem]) for stem in wanted}
    perfect = max(len(wanted), 1) / log(4)  # Of the only link that has every word.
    scores = {}
    for url, found in hits.items():
        best = max(sum(weights[stem] for stem in each) for each in found)
        in_all = sum(weights[stem] for stem in set().union(*found))
        by_words = (best + _OF_ITS_OTHER_LABELS * in_all) / perfect
        scores[url] = max(by_words, _score_as_hub(labels[url][0]))
    return {url: score for url, score in scores.items() if score}


def _labels_by_url(page: Page) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for link in page.document.select("a[href]"):
        if url := normalise(link.attr("href"), page.markup.base_url):
            labels.setdefault(url, []).append(" ".join(link.text[:200].split()))
    return labels


def _stems_found(url: str, labels: Sequence[str], wanted: Sequence[str]) -> list[set[str]]:
    """Return, for each distinct label, the wanted stems that it or the URL's path has."""
    path = stems(_path_of(url))
    texts = (path + stems(label) for label in dict.fromkeys(labels))
    return [{stem for stem in wanted if stem in text} for text in texts]


def _score_as_hub(label: str) -> float:
    """A table of contents or a manual may lead to the answer with none of the query's words."""
    hub = _HUB.search(label) if len(label) < _LONGEST_HUB_LABEL else None
    if not hub:
        return 0
    return _OF_CONTENTS if hub[0].lower() == "contents" else _OF_A_HUB


def _path_of(url: str) -> str:
    return unquote(url.removeprefix(origin_of(url)))
