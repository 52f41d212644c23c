"""What is shown of a crawl at its end."""

from collections import Counter
from dataclasses import dataclass, field

from occam_crawler.corpus.fill_rates import FillRates
from occam_crawler.corpus.report.changes import Changes
from occam_crawler.corpus.report.checks import Checks
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.corpus.report.held_back import HeldBack
from occam_crawler.store.lines import SiteSummary

_SITES_SHOWN = 200


@dataclass
class Totals:
    first_sites: list[SiteSummary] = field(default_factory=list)
    sites: int = 0
    captured: int = 0
    queued: int = 0
    unfinished: int = 0
    files_left_out: int = 0
    fill_rates: FillRates | None = None
    """None if the crawl extracts no records."""
    filtered: Counter[str] = field(default_factory=Counter)
    pass_number: int = 1
    unchanged: int = 0
    changes: Changes = field(default_factory=Changes)
    held_back: HeldBack = field(default_factory=HeldBack)
    cuts: Cuts = field(default_factory=Cuts)
    checks: Checks = field(default_factory=Checks)

    def add(self, summary: SiteSummary) -> None:
        if len(self.first_sites) < _SITES_SHOWN:
            self.first_sites.append(summary)
        self.sites += 1
        self.captured += summary["captured"]
        self.queued += summary["queued"]
        self.unfinished += summary["urls_unfinished"]
        self.files_left_out += summary["files_left_out"]
