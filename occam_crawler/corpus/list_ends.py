"""The paged lists that ended before their last page, or may have.

A next page that a limit or the scope left out has no entry, and is counted by a cut of its own.
"""

from collections.abc import Iterator
from typing import NamedTuple

from occam_crawler.corpus.stale_records import RecordCuts
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.cuts import CutKind
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.keys import url_key
from occam_crawler.store.lines import ManifestLine


class _Step(NamedTuple):
    """From a page that has records to the one that it names as its next."""

    site: str
    url: str
    next_key: str


class ListEnds:
    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}
        self._without_items: dict[str, str] = {}
        """The keys of each response that lacks the path of `each`. Both are by the page's key."""
        self._matched: set[tuple[str, str]] = set()
        self._unmatched: dict[tuple[str, str], list[tuple[str, str]]] = {}
        """By site and schema: the URL and the keys of each response that lacks that of `next`."""

    def see(self, page: StoredEntry, extraction: Extraction) -> None:
        line, said = page.entry.line, extraction.list_page
        if said.get("has_next_path"):
            self._matched.add((line.site, extraction.schema))
        if said.get("lacks_items_path") and not extraction.records:
            self._without_items[page.key] = said["keys"]
        if not extraction.records:
            return
        if "next" in said:
            self._steps[page.key] = _Step(line.site, line.url, url_key(said["next"]))
        elif said.get("has_next_path") is False:
            responses = self._unmatched.setdefault((line.site, extraction.schema), [])
            responses.append((line.url, said["keys"]))

    async def report(self, corpus: Corpus, cuts: RecordCuts) -> None:
        """A last page may leave `next` out, so the path is only wrong if no response has it."""
        for (site, schema), responses in self._unmatched.items():
            for url, keys in responses if (site, schema) not in self._matched else ():
                cuts.add(site, CutKind.NEXT_UNMATCHED, url, f"its keys are: {keys}")
        for step in self._closing_a_circle():
            cuts.add(step.site, CutKind.LIST_ENDED, step.url, "its next page was read before")
        for step in self._steps.values():
            last = None if step.next_key in self._steps else await corpus.entries.get(step.next_key)
            if last and (cause := self._why_no_part(last)):
                cuts.add(step.site, CutKind.LIST_ENDED, last.entry.line.url, cause)

    def _closing_a_circle(self) -> Iterator[_Step]:
        """Yield each step that leads back to its own page, or to an earlier one of its list."""
        walks: dict[str, str] = {}
        for start in self._steps:
            key = start
            while key in self._steps and key not in walks:
                walks[key], step = start, self._steps[key]
                key = step.next_key
                if walks.get(key) == start:
                    yield step

    def _why_no_part(self, page: StoredEntry) -> str | None:
        """Return why the page at which a list stops is not its last one, if it is not."""
        line = page.entry.line
        if page.entry.standing is None:
            return f"it could not be fetched: {_failure(line)}"
        if line.duplicate_of and url_key(line.duplicate_of) in self._steps:
            return "it repeats another page"
        if page.key in self._without_items:
            return f"it lacks the path of `each`, and its keys are: {self._without_items[page.key]}"
        return None


def _failure(line: ManifestLine) -> str:
    verdict = line.final_access_outcome
    return str(verdict["reason"] or verdict["outcome"])
