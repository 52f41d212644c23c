"""What limits, default rules and failures left out of some crawls, site by site."""

import json
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.store.lines import Cut, SiteSummary
from occam_crawler.urls.scope import Filter
from occam_crawler.verdict.outcomes import Reason

MAX_KEPT = 2000
_SHOWN = 20
_USUAL_SIGN_OUTS = 2
"""A site has a link or two to sign out by. Any more may be pages."""
_OF_DEFAULT_RULES = {
    Filter.TRAP: CutKind.TRAP,
    Filter.NOFOLLOW: CutKind.NOFOLLOW,
    Filter.ACTION: CutKind.ACTION,
    Filter.TOO_LONG: CutKind.URL_TOO_LONG,
}
_OF_REASONS: dict[str, CutKind] = {
    Reason.SITE_BUDGET_EXHAUSTED: CutKind.BUDGET,
    Reason.RATE_LIMITED: CutKind.RATE_LIMIT,
    Reason.OUTAGE: CutKind.OUTAGE,
    Reason.PAYMENT_REQUIRED: CutKind.PAYMENT,
    Reason.TOO_LARGE: CutKind.PAGE_LIMIT,
    Reason.TOO_DEEP: CutKind.PAGE_LIMIT,
    Reason.TOO_MANY_LINKS: CutKind.PAGE_LIMIT,
}


def cuts_of_failures(summary: SiteSummary, price: str | None) -> list[Cut]:
    """Return the cuts of URLs that a budget, a wait, a price or a size kept from being read."""
    counts = Counter[CutKind]()
    for failure, urls in summary["failure_counts"].items():
        if kind := _OF_REASONS.get(failure.partition("/")[2]):
            counts[kind] += urls
    examples = {CutKind.PAYMENT: price}
    return [cut_of(kind, count, examples.get(kind)) for kind, count in counts.items()]


def cuts_of_links(summary: SiteSummary) -> list[Cut]:
    """Return the cuts that a site's counts of URLs show."""
    counts = {CutKind.UNFINISHED: summary["urls_unfinished"]}
    if summary["limit_reached"]:
        counts[CutKind(summary["limit_reached"])] = summary["urls_not_admitted"]
    for why, kind in _OF_DEFAULT_RULES.items():
        counts[kind] = summary["filtered_counts"].get(why, 0)
    sign_outs = summary["filtered_counts"].get(Filter.SIGN_OUT, 0)
    counts[CutKind.SIGN_OUT] = sign_outs if sign_outs > _USUAL_SIGN_OUTS else 0
    return [cut_of(kind, count) for kind, count in counts.items() if count]


def stored_summaries(folder: Path) -> Iterator[SiteSummary]:
    """Yield the sites' summaries that a crawl's last run wrote."""
    for path in sorted(folder.glob("sites/*.json")):
        with suppress(OSError, ValueError):  # A running crawl may be replacing it.
            yield json.loads(path.read_bytes())


class Cuts:
    def __init__(self) -> None:
        self.kept: list[tuple[str, Cut]] = []
        """The first MAX_KEPT, each with its site."""
        self.counts: Counter[str] = Counter()
        """What all of them left out, by kind."""
        self.number = 0
        self.are_known = False
        """Only a run that ends works them out."""

    def add(self, summary: SiteSummary, but: Container[str] = ()) -> None:
        self.are_known = True
        cuts = summary["cuts"] if "cuts" in summary else cuts_of_links(summary)  # 0.2.0 wrote none.
        for cut in cuts:
            if cut["kind"] not in but:
                self.add_cut(summary["site"], cut)

    def add_cut(self, site: str, cut: Cut) -> None:
        self.number += 1
        self.counts[cut["kind"]] += cut["count"]
        if len(self.kept) < MAX_KEPT:
            self.kept.append((site, cut))

    def add_folder(self, folder: Path) -> None:
        for summary in stored_summaries(folder):
            self.add(summary)

    @property
    def urls_past_limits(self) -> int:
        """The URLs that were found, and that a higher limit or more time would have fetched."""
        kinds = (CutKind.MAX_PAGES, CutKind.MAX_DEPTH, CutKind.UNFINISHED)
        return sum(self.counts[kind] for kind in kinds)

    def totals(self) -> list[Cut]:
        """Return one cut of each kind, for all sites together."""
        return [cut_of(kind, self.counts[kind]) for kind in CutKind if self.counts[kind]]

    def sentences(self) -> Iterator[str]:
        for site, cut in self.kept[:_SHOWN]:
            yield f"{site}: {cut['message']} {cut['remedy']}"
        if len(self.kept) > _SHOWN:
            totals = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
            yield f"More was left out on other sites: see their files in sites/. In all: {totals}."

    def to_json(self) -> list[dict[str, Any]]:
        return [{"site": site, **cut} for site, cut in self.kept]
