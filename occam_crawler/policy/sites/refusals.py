"""An error status that a site gives for every page, which is then a wall and no mistake of ours.

One 400 or 405 is usually a link to a form's target. So the status counts as a wall only once
several paths have had it, and only on a site that has shown no real page but one, its index.
"""

import re
from collections import defaultdict
from dataclasses import replace

from occam_crawler.urls.parsing import path_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

PATHS = 3
_MARKER = "site:same_status_at_many_urls"
_UNEXPLAINED = re.compile(r"http_[46-9]\d\d")


class Refusals:
    """The unexplained error statuses of one site, and where each was seen."""

    def __init__(self) -> None:
        self._paths: dict[str, set[str]] = defaultdict(set)
        self._real_pages = 0

    def judged(self, url: str, verdict: AccessOutcome) -> AccessOutcome:
        """Count a response, and return its verdict in the light of the others."""
        self._real_pages += verdict.ok
        if self._real_pages > 1 or not _UNEXPLAINED.fullmatch(verdict.reason or ""):
            return verdict
        paths = self._paths[str(verdict.reason)]
        if len(paths) < PATHS:
            paths.add(path_of(url))
        if len(paths) < PATHS:
            return verdict
        return replace(
            verdict,
            outcome=Outcome.HARD_BLOCK,
            reason=Reason.FORBIDDEN,
            detected_markers=(_MARKER,),
            signals=(*verdict.signals, _MARKER),
        )
