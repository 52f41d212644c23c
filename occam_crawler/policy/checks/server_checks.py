"""The checks of one server: what they found, and how many more may be made."""

from collections import Counter
from collections.abc import Iterable

from occam_crawler.policy.checks.findings import Check, CheckKind

MAX_KNOWN = 500
"""The findings of one server that are held in memory."""


class ServerChecks:
    def __init__(self, remembered: Iterable[Check] = ()) -> None:
        self._known: dict[tuple[CheckKind, str], Check] = {}
        self.requests: Counter[CheckKind] = Counter()
        """How many this process has made."""
        for check in remembered:
            self.add(check)

    def add(self, check: Check) -> None:
        self._known.pop((check.kind, check.subject), None)
        self._known[check.kind, check.subject] = check
        if len(self._known) > MAX_KNOWN:
            del self._known[next(iter(self._known))]

    def of(self, kind: CheckKind, subject: str) -> Check | None:
        return self._known.get((kind, subject))

    def of_kind(self, kind: CheckKind) -> list[Check]:
        return [check for check in self._known.values() if check.kind is kind]
