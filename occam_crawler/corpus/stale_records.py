"""Saying which values of a crawl's records were carried over from an earlier pass."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from occam_crawler.masking import mask_urls
from occam_crawler.records.schema import Record
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.lines import Cut

KEPT = "kept from an earlier pass, as the field is broken"
"""The stored evidence of a broken field's old value."""

_STALE = "stale: "
_ORIGINAL = ". It was: "


def why_stale(page: StoredEntry, extraction: Extraction | None = None) -> str | None:
    """Return why all of a page's values are old: an extraction's, or else its saved HTML's."""
    if page.entry.line.held_back:
        return "the page's new copy is held back"
    if not page.entry.line.is_captured:
        return "the page could not be fetched"
    if extraction and extraction.failure:
        return f"the page's records could not be extracted ({extraction.failure})"
    if extraction and extraction.source != page.entry.saved.content_hash:
        return "the page's new copy has not been extracted"
    return None


def marked(records: list[Record], cause: str | None) -> list[Record]:
    """Start the evidence of each old value with "stale: ". With a `cause`, all of them are old."""

    def said(evidence: str) -> str:
        if evidence == KEPT:
            return _STALE + KEPT
        if cause:
            return f"{_STALE}kept from an earlier pass, as {cause}{_ORIGINAL}{evidence}"
        return evidence

    if not (cause or broken_fields(records)):
        return records
    return [
        record | {"evidence": {name: said(each) for name, each in record["evidence"].items()}}
        for record in records
    ]


def last_seen(record: Record, page: StoredEntry, extraction: Extraction) -> str | None:
    """Return when all of a stored record's values were last seen on its page.

    A 304 renews the time of a page's saved copy, and a failure or a held-back result does not.
    """
    saved = page.entry.saved
    if broken_fields([record]) or extraction.source != saved.content_hash:
        return extraction.confirmed_at
    if extraction.failure:
        return extraction.confirmed_at or saved.fetched_at
    return saved.fetched_at


def is_confirmed(page: StoredEntry, extraction: Extraction) -> bool:
    """Say whether all of an extraction's values were read from the page's saved copy."""
    is_of_copy = extraction.source == page.entry.saved.content_hash and not extraction.failure
    return is_of_copy and not broken_fields(extraction.records)


def is_of_stale_value(evidence: str) -> bool:
    return evidence.startswith(_STALE)


def broken_fields(records: list[Record]) -> list[str]:
    """Return the fields in which some stored records have kept an old value."""
    return sorted({name for r in records for name, each in r["evidence"].items() if each == KEPT})


def is_stale(record: Record) -> bool:
    return any(map(is_of_stale_value, record["evidence"].values()))


def original_evidence(evidence: str) -> str:
    return evidence.partition(_ORIGINAL)[2] if is_of_stale_value(evidence) else evidence


class RecordCuts:
    """The pages of each site whose records are stale or missing."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[CutKind]] = defaultdict(Counter)
        self._examples: dict[tuple[str, CutKind], str] = {}
        self._matched: set[tuple[str, str]] = set()
        """Each site with the key of each schema that gave it a record."""
        self._empty_pages: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)
        """By site and schema: how many pages gave no record, and the first of them."""

    def see(self, page: StoredEntry, extraction: Extraction) -> None:
        if extraction.failure:
            self._add(page, CutKind.RECORDS_UNREAD, extraction.failure)
        self._count_match(page, extraction)
        cause, broken = why_stale(page, extraction), broken_fields(extraction.records)
        if cause and extraction.records:
            self._add(page, CutKind.RECORDS_STALE, cause.partition(" (")[0])
        elif broken:
            self._add(page, CutKind.RECORDS_STALE, f"broken: {', '.join(broken)}")

    def sentences(self) -> Iterator[str]:
        for site in dict.fromkeys((*self._counts, *self._empty_pages)):
            yield from (f"{site}: {cut['message']} {cut['remedy']}" for cut in self.of(site))

    def of(self, site: str) -> list[Cut]:
        counts = self._counts.get(site, Counter())
        cuts = [cut_of(kind, count, self._examples[site, kind]) for kind, count in counts.items()]
        for schema, (pages, example) in self._empty_pages.get(site, {}).items():
            if (site, schema) not in self._matched:
                cuts.append(cut_of(CutKind.RECORDS_UNMATCHED, pages, mask_urls(example)))
        return cuts

    def _count_match(self, page: StoredEntry, extraction: Extraction) -> None:
        line, schema = page.entry.line, extraction.schema
        if extraction.records:
            self._matched.add((line.site, schema))
        elif not extraction.failure:
            pages, example = self._empty_pages[line.site].get(schema, (0, line.url))
            self._empty_pages[line.site][schema] = pages + 1, example

    def add(self, site: str, kind: CutKind, url: str, cause: str) -> None:
        self._counts[site][kind] += 1
        self._examples.setdefault((site, kind), mask_urls(f"{url} ({cause})"))

    def _add(self, page: StoredEntry, kind: CutKind, cause: str) -> None:
        self.add(page.entry.line.site, kind, page.entry.line.url, cause)
