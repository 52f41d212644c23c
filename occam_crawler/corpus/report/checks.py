"""The checks that some crawls went by, grouped by what they found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.policy.checks.allowed import AllowedChecks
from occam_crawler.policy.checks.findings import CheckKind, Finding
from occam_crawler.store.lines import CheckSummary

MAX_OF_A_FINDING = 200
"""The checks that are listed for each finding, so that a common one crowds out no rare one."""

_QUESTIONS: dict[str, str] = {
    CheckKind.CONTROL: "Does the site refuse only these pages, or all of them?",
    CheckKind.MISSING_PAGE: "What does the site say of a page that does not exist?",
    CheckKind.RENDER: "Does a browser show more?",
}
_MEANINGS: dict[str, str] = {finding: finding.meaning for finding in Finding}
_UNRECORDED = "unrecorded"
_CAVEATS = {
    AllowedChecks.NONE: "Checks were off for {} (`checks: false`, or `static` mode).",
    AllowedChecks.WITHOUT_BROWSER: "No browser was allowed for {}, so no render check either.",
    _UNRECORDED: "A release without checks crawled {}. `scrapy refresh --full` makes them.",
}


@dataclass
class FindingGroup:
    kind: str
    finding: str
    count: int = 0
    listed: list[tuple[str, str]] = field(default_factory=list)
    """The site and the URL of the first checks."""

    @property
    def question(self) -> str:
        return _QUESTIONS.get(self.kind, "")

    @property
    def meaning(self) -> str:
        """A finding of a later release has only its name."""
        return _MEANINGS.get(self.finding) or self.finding


class Checks:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], FindingGroup] = {}
        self._sites = 0
        self._sites_by_allowance: Counter[str] = Counter()

    def add(self, site: str, checks: Iterable[CheckSummary], allowed: Sequence[str]) -> None:
        """Take in a site of which some URL was fetched."""
        self._sites += 1
        self._sites_by_allowance.update(allowed or [_UNRECORDED])
        for check in checks:
            key = check["kind"], check["finding"]
            group = self._groups.setdefault(key, FindingGroup(*key))
            group.count += 1
            if len(group.listed) < MAX_OF_A_FINDING:
                group.listed.append((site, mask_urls(check["url"])))

    @property
    def groups(self) -> list[FindingGroup]:
        return sorted(self._groups.values(), key=lambda g: (g.kind, -g.count, g.finding))

    @property
    def count(self) -> int:
        return sum(group.count for group in self._groups.values())

    def overview(self) -> str:
        """Say how many checks there were, and where there could be none."""
        if not self._sites:
            return "No check is on record."
        return " ".join([self._headline(), *self._caveats()])

    def _headline(self) -> str:
        failed = sum(each.count for each in self.groups if each.finding == Finding.INCONCLUSIVE)
        if failed:
            return (
                f"The crawl made {plural(self.count, 'check')}, of which {failed:,} showed nothing."
            )
        if self.count:
            return f"The crawl relied on {plural(self.count, 'check')}."
        if self._sites_by_allowance.keys() == {AllowedChecks.ALL}:
            return "No check was needed: no response called for one."
        return "No check was made."

    def _caveats(self) -> Iterator[str]:
        for allowance, caveat in _CAVEATS.items():
            sites = self._sites_by_allowance[allowance]
            if sites and self._sites == 1:
                yield caveat.format("this site")
            elif sites:
                yield caveat.format(f"{sites:,} of {self._sites:,} sites")

    def to_json(self) -> dict[str, Any]:
        counts: dict[str, dict[str, int]] = {}
        for group in self.groups:
            counts.setdefault(group.kind, {})[group.finding] = group.count
        return {
            "check_counts": counts,
            "checks": [
                {
                    "site": site,
                    "kind": g.kind,
                    "url": url,
                    "finding": g.finding,
                    "meaning": g.meaning,
                }
                for g in self.groups
                for site, url in g.listed
            ],
            "sites_by_checks_allowed": dict(sorted(self._sites_by_allowance.items())),
        }
