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
_OF_ITS_OTHER_LABELS = 0.5


def url_score(url: str, wanted: Sequence[str], label: str = "") -> float:
    """Return the share of a query's stems that a URL's path and its label have."""
    text = stems(f"{unquote(url.removeprefix(origin_of(url)))} {label}")
    return sum(stem in text for stem in wanted) / (len(wanted) or 1)


def link_scores(page: Page, query: str) -> dict[str, float]:
    """Score each link from 0 to about 1.5. A word counts for less the more links have it."""
    wanted, labels = stems_of(query), dict[str, list[str]]()
    for link in page.document.select("a[href]"):
        if url := normalise(link.attr("href"), page.markup.base_url):
            labels.setdefault(url, []).append(" ".join(link.text[:200].split()))
    found = {}
    for url, own in labels.items():
        path = stems(unquote(url.removeprefix(origin_of(url))))
        texts = (path + stems(label) for label in dict.fromkeys(own))
        found[url] = [{stem for stem in wanted if stem in text} for text in texts]
    links = Counter(stem for hits in found.values() for stem in set().union(*hits))
    weights = {stem: 1 / log(3 + links[stem]) for stem in wanted}
    whole = len(wanted) / log(4) or 1

    def score(url: str) -> float:
        best = max(sum(map(weights.__getitem__, hit)) for hit in found[url])
        in_all = sum(map(weights.__getitem__, set().union(*found[url])))
        hub = _HUB.search(labels[url][0]) if len(labels[url][0]) < 40 else None
        as_hub = 0 if not hub else _OF_CONTENTS if hub[0].lower() == "contents" else _OF_A_HUB
        return max(as_hub, (best + _OF_ITS_OTHER_LABELS * in_all) / whole)

    return {url: value for url in labels if (value := score(url))}
