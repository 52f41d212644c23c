"""The cuts within single pages and documents, as their manifest lines show them."""

from collections.abc import Iterator

from occam_crawler.corpus.report.long_lists import LongLists
from occam_crawler.masking import mask_urls
from occam_crawler.policy.attempts import OutcomeJson
from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.store.lines import Cut, ManifestLine
from occam_crawler.verdict.document_gaps import (
    LEFT_OUT,
    MISSING,
    NEEDS_OCR,
    READ_BY_OCR,
    Extra,
    named_after,
)
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.shortfalls import INCOMPLETE, UNCHECKED

_OF_SIGNALS = {INCOMPLETE: CutKind.PAGE_INCOMPLETE, UNCHECKED: CutKind.PAGE_UNCHECKED}
_OF_DOCUMENTS = [kind for kind in CutKind if kind.startswith("document_")]
LINE_CUTS = frozenset((*_OF_SIGNALS.values(), *_OF_DOCUMENTS, CutKind.MORE_ITEMS))
_LIMITS = (Reason.DOCUMENT_TOO_LARGE, Reason.CONVERSION_FAILED)
_NO_LOSS = LEFT_OUT + Extra.RUNNING_HEADERS


class LineCuts:
    def __init__(self) -> None:
        self._sites: dict[str, dict[CutKind, tuple[int, str]]] = {}
        """How many lines have each kind of cut, and the first of them."""
        self._long_lists = LongLists()

    def add(self, line: ManifestLine) -> None:
        self._long_lists.add(line)
        verdict = line.final_access_outcome
        is_document = line.document_path or line.last_good or verdict["reason"] in _LIMITS
        for kind, cause in (_cuts_of_document if is_document else _cuts_of_page)(verdict):
            own = self._sites.setdefault(line.site, {})
            count, example = own.get(kind) or (0, mask_urls(f"{line.url} ({cause})"))
            own[kind] = count + 1, example

    def of(self, site: str) -> list[Cut]:
        cuts = [cut_of(kind, *found) for kind, found in self._sites.get(site, {}).items()]
        return cuts + self._long_lists.of(site)

    def __iter__(self) -> Iterator[tuple[str, Cut]]:
        sites = dict.fromkeys((*self._sites, *self._long_lists.sites))
        return ((site, cut) for site in sites for cut in self.of(site))


def _cuts_of_page(verdict: OutcomeJson) -> Iterator[tuple[CutKind, str]]:
    for prefix, kind in _OF_SIGNALS.items():
        if cause := named_after(prefix, verdict.get("signals", ())):
            yield kind, cause


def _cuts_of_document(verdict: OutcomeJson) -> Iterator[tuple[CutKind, str]]:
    markers = verdict["detected_markers"]
    if verdict["reason"] in _LIMITS:
        yield CutKind.DOCUMENT_LIMIT, verdict["reason"]
    elif missing := named_after(MISSING, markers):
        yield _kind_of_gap(markers), missing
    signals = [each for each in verdict.get("signals", ()) if each != _NO_LOSS]
    if extras := named_after(LEFT_OUT, signals):
        yield CutKind.DOCUMENT_EXTRAS, extras


def _kind_of_gap(markers: list[str]) -> CutKind:
    if named_after(NEEDS_OCR, markers):
        return CutKind.DOCUMENT_NEEDS_OCR
    return CutKind.DOCUMENT_OCR if named_after(READ_BY_OCR, markers) else CutKind.DOCUMENT_PARTIAL
