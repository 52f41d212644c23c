"""The figures of the access report. docs/output.md defines each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import nsmallest
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from occam_crawler.corpus.fill_rates import FillRates
from occam_crawler.corpus.report.advice import Advice
from occam_crawler.corpus.report.changes import Changes
from occam_crawler.corpus.report.checks import Checks
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.corpus.report.held_back import HeldBack
from occam_crawler.corpus.report.line_cuts import LineCuts
from occam_crawler.corpus.report.origins import Origins
from occam_crawler.corpus.report.pages import Pages
from occam_crawler.corpus.report.remedies import Remedies
from occam_crawler.policy.attempts import OutcomeJson
from occam_crawler.policy.strategies import Strategy, climbs
from occam_crawler.store.formats import REPORT
from occam_crawler.store.lines import CheckSummary, ManifestLine, QueueItem, SiteSummary
from occam_crawler.verdict.outcomes import Outcome, Reason
from occam_crawler.verdict.payment import price_in
from occam_crawler.verdict.reasons import Row, row_of

MAX_FAILURES = 2000
"""The most failures that a report keeps whole, for its table."""
_PAGES_IN_JSON = 2000
_REPEATED = 2
_TOP_MARKERS = 10
_MAX_MARKERS = 20_000

K = TypeVar("K", str, int)


class Ending(NamedTuple):
    """The fields of a manifest line that the figures need. Most of a site's URLs share them."""

    outcome: str
    reason: str | None
    backend: str
    rungs: tuple[str, ...]
    """Of each attempt."""
    met_challenge: bool
    row: Row


_shared = lru_cache(maxsize=1024)(Ending)


def ending_of(line: ManifestLine) -> Ending:
    verdict, attempts = line.final_access_outcome, line.attempts
    return _shared(
        verdict["outcome"],
        verdict["reason"],
        line.backend,
        tuple(attempt["strategy"] for attempt in attempts),
        any(attempt["outcome"]["outcome"] == Outcome.CHALLENGE for attempt in attempts),
        row_of(verdict["outcome"], verdict["reason"], verdict["detected_markers"]),
    )


@dataclass
class Tally:
    """Counts of URLs, but for `attempts`, `escalations` and `success_attempts`."""

    urls: int = 0
    counted: int = 0
    """Those that could have been a page: no dead link, file, robots denial or 451."""
    queued: int = 0
    challenged: int = 0
    cleared: int = 0
    attempts: int = 0
    success_attempts: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    counted_outcomes: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """By outcome and reason."""
    given_up: Counter[str] = field(default_factory=Counter)
    backends: Counter[str] = field(default_factory=Counter)
    """Of the captured."""
    rungs: Counter[str] = field(default_factory=Counter)
    """URLs that had an attempt on each."""
    climbs: Counter[int] = field(default_factory=Counter)
    """By their number of escalations."""

    @property
    def captured(self) -> int:
        return self.outcomes[Outcome.SUCCESS]

    @property
    def files_left_out(self) -> int:
        return sum(urls for failure, urls in self.failures.items() if is_left_out(failure))

    @property
    def escalations(self) -> int:
        return sum(steps * urls for steps, urls in self.climbs.items())

    @classmethod
    def of(cls, endings: Mapping[Ending, int]) -> Self:
        tally = cls()
        for ending, urls in endings.items():
            tally._add(ending, urls)
        return tally

    def _add(self, ending: Ending, urls: int) -> None:
        outcome, reason, backend, rungs, met_challenge, row = ending
        ok = outcome == Outcome.SUCCESS
        failure = "/".join(filter(None, (outcome, reason)))
        self.urls += urls
        self.attempts += len(rungs) * urls
        self.outcomes[outcome] += urls
        self.challenged += met_challenge * urls
        self.cleared += (met_challenge and ok) * urls
        self.climbs[climbs(map(Strategy, rungs))] += urls
        self.rungs.update(dict.fromkeys(rungs, urls))
        if row.counts:
            self.counted += urls
            self.counted_outcomes[outcome] += urls
        if ok:
            self.success_attempts += len(rungs) * urls
            self.backends[backend] += urls
        else:
            self.failures[failure] += urls
        if row.queues:
            self.queued += urls
            self.given_up[failure] += urls

    def figures(self) -> dict[str, Any]:
        return {
            "urls": self.urls,
            "counted_urls": self.counted,
            "captured": self.captured,
            "access_effective_success_rate": ratio(self.captured, self.counted),
            "soft_block_rate": ratio(self.counted_outcomes[Outcome.SOFT_BLOCK], self.counted),
            "hard_block_rate": ratio(self.counted_outcomes[Outcome.HARD_BLOCK], self.counted),
            "challenge_clear_rate": ratio(self.cleared, self.challenged),
            "average_attempts_per_success": ratio(self.success_attempts, self.captured),
            "manual_queue_rate": ratio(self.queued, self.counted),
            "escalation_distribution": {str(n): self.climbs[n] for n in sorted(self.climbs)},
            "backend_counts": dict(self.backends),
            "outcome_counts": dict(self.outcomes.most_common()),
        }


class Tallies(Mapping[K, Tally]):
    """The tallies by site, each made on demand, since a crawl can have very many sites."""

    def __init__(self) -> None:
        self._endings: dict[K, dict[Ending, int]] = {}

    def add(self, key: K, ending: Ending) -> None:
        counts = self._endings.setdefault(key, {})
        counts[ending] = counts.get(ending, 0) + 1

    def __getitem__(self, key: K) -> Tally:
        return Tally.of(self._endings[key])

    def __contains__(self, key: object) -> bool:
        return key in self._endings

    def __iter__(self) -> Iterator[K]:
        return iter(sorted(self._endings))

    def __len__(self) -> int:
        return len(self._endings)


class Report:
    def __init__(self) -> None:
        self._endings: Counter[Ending] = Counter()
        self.sites: Tallies[str] = Tallies()
        self.tiers: Tallies[int] = Tallies()
        self.markers: Counter[str] = Counter()
        self.workers: Counter[str] = Counter()
        self.advice = Advice()
        self.changes = Changes()
        self.held_back = HeldBack()
        self.cuts = Cuts()
        self.checks = Checks()
        self.origins = Origins()
        self.pages = Pages()
        self.remedies = Remedies()
        self.fill_rates = FillRates()
        self.filtered: Counter[str] = Counter()
        """The links that were not followed, by rule."""
        self.line_cuts = LineCuts()
        self.prices: dict[str, str] = {}
        """The first price that each site asked for a page."""
        self.dead_links: list[dict[str, str | None]] = []
        self._failures: dict[bool, list[tuple[ManifestLine, Path]]] = {True: [], False: []}

    @property
    def total(self) -> Tally:
        return Tally.of(self._endings)

    def add(self, line: ManifestLine, folder: Path) -> None:
        ending = ending_of(line)
        self._endings[ending] += 1
        self.sites.add(line.site, ending)
        self.tiers.add(line.tier, ending)
        self.advice.add(line)
        self.line_cuts.add(line)
        self.held_back.add(line, folder)
        if line.worker and line.html_path:
            self.workers[line.worker] += 1
        self.origins.add(line)
        self._count_markers(line)
        if line.is_captured:
            self.pages.add(line, folder)
        else:
            self._add_failure(line, folder, needs_person=ending.row.queues)

    def add_summary(self, summary: SiteSummary) -> None:
        """Take in a site's checks and filtered links. Earlier releases wrote no checks."""
        checks, allowed = summary.get("checks", []), summary.get("checks_allowed", [])
        self.add_site(summary["site"], checks, allowed, summary["filtered_counts"])

    def add_site(
        self,
        site: str,
        checks: Iterable[CheckSummary],
        allowed: Sequence[str],
        filtered: Mapping[str, int],
    ) -> None:
        self.filtered.update(filtered)
        if site in self.sites:
            self.checks.add(site, checks, allowed)

    def _count_markers(self, line: ManifestLine) -> None:
        verdicts = [attempt["outcome"] for attempt in line.attempts]
        walls = (v for v in verdicts if row_of(v["outcome"], v["reason"]).wall)
        self.markers.update(dict.fromkeys((m for v in walls for m in v["detected_markers"]), 1))
        if len(self.markers) > _MAX_MARKERS:  # Nearly all are then reference numbers, seen once.
            self.markers = Counter(dict(self.markers.most_common(_MAX_MARKERS // 2)))

    def _add_failure(self, line: ManifestLine, folder: Path, *, needs_person: bool) -> None:
        verdict = line.final_access_outcome
        if is_left_out(label(verdict)):
            return
        if price := price_in(verdict["detected_markers"]):
            self.prices.setdefault(line.site, price)
        if verdict["reason"] == Reason.NOT_FOUND and len(self.dead_links) < MAX_FAILURES:
            self.dead_links.append({"url": line.url, "referrer": line.referrer})
        self.remedies.add(line, label(verdict), needs_person=needs_person)
        if len(self._failures[needs_person]) < MAX_FAILURES:
            self._failures[needs_person].append((line, folder))

    def worst_sites(self, number: int) -> list[tuple[str, Tally]]:
        """Return the sites with most URLs that need a person, and then the largest."""
        return nsmallest(
            number, self.sites.items(), key=lambda item: (-item[1].queued, -item[1].urls, item[0])
        )

    @property
    def failures(self) -> list[tuple[ManifestLine, Path]]:
        """Failed lines with their folders, those that need a person first."""
        return (self._failures[True] + self._failures[False])[:MAX_FAILURES]

    def to_json(self) -> dict[str, Any]:
        by_domain, failing, tiers = {}, [], self.tiers
        for site, tally in self.sites.items():
            by_domain[site] = dict(tally.outcomes)
            if tally.queued >= _REPEATED:
                failing.append((site, tally.queued, dict(tally.given_up)))
        return {
            "version": REPORT.version,
            **self.origins.to_json(),
            **self.total.figures(),
            "outcome_counts_by_tier": {str(n): dict(t.outcomes) for n, t in tiers.items()},
            "outcome_counts_by_domain": by_domain,
            "access_effective_success_rate_by_tier": {
                str(n): ratio(t.captured, t.counted) for n, t in tiers.items()
            },
            "top_block_markers": [
                {"marker": marker, "urls": urls}
                for marker, urls in self.markers.most_common(_TOP_MARKERS)
            ],
            "domains_with_repeated_terminal_failures": [
                {"domain": site, "failures": queued, "outcomes": outcomes}
                for site, queued, outcomes in sorted(failing, key=lambda each: -each[1])
            ],
            "pages_by_worker": dict(sorted(self.workers.items())),
            "suggested_playbooks": self.advice.to_yaml(),
            "files_left_out": self.total.files_left_out,
            "cuts": self.cuts.to_json(),
            "cut_counts": dict(self.cuts.counts),
            "records": self.fill_rates.records,
            "fill_rates": self.fill_rates.to_json(),
            "dead_links": self.dead_links,
            "change_counts": self.changes.counts,
            "held_back": {site: dict(counts) for site, counts in self.held_back.counts.items()},
            "filtered_counts": dict(sorted(self.filtered.items())),
            **self.checks.to_json(),
            "remedies": [vars(each) for each in self.remedies.in_order()],
            "least_certain": [page.to_json() for page, _ in self.pages.least_certain()],
            "pages": [page.to_json() for page in self.pages.listed[:_PAGES_IN_JSON]],
        }


def label(verdict: OutcomeJson | QueueItem) -> str:
    return "/".join(filter(None, (verdict["outcome"], verdict["reason"])))


def is_left_out(failure: str) -> bool:
    """Say whether a label is of a file that was not wanted, whose reason is its media type."""
    return failure.startswith(f"{Outcome.NON_HTML}/") and failure.count("/") > 1


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
