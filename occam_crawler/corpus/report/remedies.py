"""Failures, grouped by what a person can do about them."""

from dataclasses import dataclass

from occam_crawler.masking import mask_urls
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.reasons import next_step

_MAX_GROUPS = 100
"""A remedy can quote the site, as with a price, so there is no natural bound."""


@dataclass
class Remedy:
    failure: str
    """Its outcome and reason."""
    example: str
    """The first URL, for which the remedy is worded."""
    remedy: str
    needs_person: bool
    urls: int = 0


class Remedies:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], Remedy] = {}

    def add(self, line: ManifestLine, failure: str, *, needs_person: bool) -> None:
        key = failure, remedy_for(line, "URL")
        if key not in self._groups and len(self._groups) < _MAX_GROUPS:
            url = mask_urls(line.url)
            self._groups[key] = Remedy(failure, url, remedy_for(line, url), needs_person)
        if key in self._groups:
            self._groups[key].urls += 1

    def in_order(self) -> list[Remedy]:
        """Return those that need a person first, and then the most common."""
        return sorted(self._groups.values(), key=lambda each: (not each.needs_person, -each.urls))


def remedy_for(line: ManifestLine, url: str) -> str:
    verdict = line.final_access_outcome
    return next_step(url, verdict["outcome"], verdict["reason"], verdict["detected_markers"])
