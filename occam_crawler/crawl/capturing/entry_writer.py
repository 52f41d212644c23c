"""Building a URL's entry from its last attempt and its last capture."""

from dataclasses import replace
from typing import Any

from occam_crawler.crawl.capturing.comparing import compare
from occam_crawler.crawl.capturing.failures import Failures, undecided_entry
from occam_crawler.crawl.capturing.saving import Fetched
from occam_crawler.crawl.capturing.successes import OF_THE_BODY, Successes
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.judging import is_unmodified
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Earlier, Entry, Result
from occam_crawler.store.lines import ManifestLine


class EntryWriter:
    def __init__(
        self, crawl: Crawl, hosts: HostRegistry, workers: Workers, sessions: Sessions
    ) -> None:
        self._crawl, self._workers = crawl, workers
        self._failures = Failures(crawl, sessions)
        self._successes = Successes(crawl, hosts, sessions)

    async def write(self, leased: LeasedUrl, line: ManifestLine) -> None:
        """Fill in the URL's unit of work, unless its lease lapses. Raise StorageError."""
        unit, raw, analysis = leased.unit, leased.climb.current.raw, leased.climb.current.analysis
        if not (raw and analysis and analysis.outcome.ok):
            result, suspect = await self._failures.result(leased, line)
        elif is_unmodified(analysis.outcome):
            result, suspect = self._successes.unmodified(leased, line, raw), None
        else:
            fetched = Fetched(self._crawl, leased, raw, analysis)
            rules = self._crawl.revalidation.rules_for(leased.climb.plan)
            comparison = await compare(
                self._crawl.corpus, self._workers, leased, fetched, rules.extracted_with
            )
            if not self._crawl.leased_urls.is_current(leased):
                return
            suspect = self._successes.suspect(leased, line, fetched, comparison)
            result = self._successes.result(leased, line, fetched, comparison, rules, suspect)
        unit.result = _with_earlier(leased, result)
        if suspect:
            unit.suspect, unit.proposal = suspect, unit.result
            unit.result = Result(undecided_entry(leased, line))


def _with_earlier(leased: LeasedUrl, result: Result) -> Result:
    previous = leased.previous
    if result.earlier or _as_indexed(previous) == _as_indexed(result.entry):
        return result
    return replace(result, earlier=Earlier(previous))


def _as_indexed(entry: Entry | None) -> dict[str, Any] | None:
    capture = entry.standing if entry else None
    if capture is None or capture.line.duplicate_of:
        return None
    return {name: getattr(capture.line, name) for name in ("text_hash", "usage", *OF_THE_BODY)}
