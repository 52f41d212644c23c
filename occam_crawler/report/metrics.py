"""The figures of the access report. docs/output.md defines each."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from occam_crawler.access.outcomes import Outcome
from occam_crawler.access.policy import row_of
from occam_crawler.access.strategies import Strategy, climbs
from occam_crawler.report.advice import Advice

VERSION = 1
MAX_FAILURES = 2000
"""The most failures that a report keeps whole, for its table."""
_REPEATED = 2
_TOP_MARKERS = 10

Line = Mapping[str, Any]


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
    def escalations(self) -> int:
        return sum(steps * urls for steps, urls in self.climbs.items())

    def add(self, line: Line) -> None:
        verdict, attempts = line["final_access_outcome"], line["attempts"]
        outcome, row = verdict["outcome"], row_of(verdict["outcome"], verdict["reason"])
        ok = outcome == Outcome.SUCCESS
        rungs = [attempt["strategy"] for attempt in attempts]
        met_challenge = any(a["outcome"]["outcome"] == Outcome.CHALLENGE for a in attempts)
        self.urls += 1
        self.attempts += len(attempts)
        self.outcomes[outcome] += 1
        self.challenged += met_challenge
        self.cleared += met_challenge and ok
        self.climbs[climbs(map(Strategy, rungs))] += 1
        for rung in set(rungs):
            self.rungs[rung] += 1
        if row.counts:
            self.counted += 1
            self.counted_outcomes[outcome] += 1
        if ok:
            self.success_attempts += len(attempts)
            self.backends[line["backend"]] += 1
        else:
            self.failures[label(verdict)] += 1
        if row.queues:
            self.queued += 1
            self.given_up[label(verdict)] += 1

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


class Report:
    def __init__(self) -> None:
        self.total = Tally()
        self.sites: dict[str, Tally] = defaultdict(Tally)
        self.tiers: dict[int, Tally] = defaultdict(Tally)
        self.markers: Counter[str] = Counter()
        self.workers: Counter[str] = Counter()
        self.advice = Advice()
        self._failures: dict[bool, list[tuple[Line, Path]]] = {True: [], False: []}

    def add(self, line: Line, folder: Path) -> None:
        for tally in (self.total, self.sites[line["site"]], self.tiers[line["tier"]]):
            tally.add(line)
        self.advice.add(line)
        if line["worker"] and line["html_path"]:
            self.workers[line["worker"]] += 1
        verdicts = [attempt["outcome"] for attempt in line["attempts"]]
        walls = (v for v in verdicts if row_of(v["outcome"], v["reason"]).wall)
        self.markers.update(dict.fromkeys((m for v in walls for m in v["detected_markers"]), 1))
        verdict = line["final_access_outcome"]
        if verdict["outcome"] != Outcome.SUCCESS:
            kept = self._failures[row_of(verdict["outcome"], verdict["reason"]).queues]
            if len(kept) < MAX_FAILURES:
                kept.append((line, folder))

    @property
    def failures(self) -> list[tuple[Line, Path]]:
        """Failed lines with their folders, those that need a person first."""
        return (self._failures[True] + self._failures[False])[:MAX_FAILURES]

    def to_json(self) -> dict[str, Any]:
        sites, tiers = dict(sorted(self.sites.items())), dict(sorted(self.tiers.items()))
        failing = sorted(sites.items(), key=lambda item: -item[1].queued)
        return {
            "version": VERSION,
            **self.total.figures(),
            "outcome_counts_by_tier": {str(n): dict(t.outcomes) for n, t in tiers.items()},
            "outcome_counts_by_domain": {site: dict(t.outcomes) for site, t in sites.items()},
            "access_effective_success_rate_by_tier": {
                str(n): ratio(t.captured, t.counted) for n, t in tiers.items()
            },
            "top_block_markers": [
                {"marker": marker, "urls": urls}
                for marker, urls in self.markers.most_common(_TOP_MARKERS)
            ],
            "domains_with_repeated_terminal_failures": [
                {"domain": site, "failures": tally.queued, "outcomes": dict(tally.given_up)}
                for site, tally in failing
                if tally.queued >= _REPEATED
            ],
            "pages_by_worker": dict(sorted(self.workers.items())),
            "suggested_playbooks": self.advice.to_yaml(),
        }


def label(verdict: Mapping[str, Any]) -> str:
    return "/".join(filter(None, (verdict["outcome"], verdict["reason"])))


def ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
