"""A job's results as its client sees them: documents, counts and warnings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from occam_crawler.corpus.report.cuts import stored_summaries
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.servers.firecrawl.change_tracking import removed_document, with_changes
from occam_crawler.servers.firecrawl.documents import Document, document_of
from occam_crawler.servers.firecrawl.job_changes import JobChanges
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import captured_in
from occam_crawler.servers.firecrawl.webhook_records import delivery_failures
from occam_crawler.servers.job_backlog import pages_to_do
from occam_crawler.servers.job_manifest import JobManifest, LineSpan
from occam_crawler.servers.jobs import CrawlJob
from occam_crawler.store.keys import digest
from occam_crawler.urls.scope import Filter

_CHARS_IN_A_PAGE = 8 * 10**6


class JobResults:
    def __init__(self, job: CrawlJob) -> None:
        """Read them as they now are, which waits for the disk. Raise StorageError."""
        self._job = job
        # These come before the lines, so that a completed job lacks none and `total` misses none.
        self._info = info = job.info
        self._changes = JobChanges(job)
        self.state = "running" if self._changes.are_due else info.state
        is_running = info.state == "running"
        self._to_do = pages_to_do(job.out, info.arguments.get("max_depth")) if is_running else 0
        self._manifest = JobManifest(job.out)
        self._asked = {mask_urls(url): given for url, given in info.request.get("urls", {}).items()}
        """The URLs as the client gave them, by their spelling in the manifest."""
        removed = self._changes.removed_urls()
        self.pages = self._distinct_pages() + [p for p in self._manifest.failed if p.url in removed]

    @property
    def total(self) -> int:
        """How many documents there will be if all that has been found can be captured."""
        if self.state != "running":
            return len(self.pages)
        expected = max(len(self.pages) + self._to_do, len(self._asked) - len(self._manifest.failed))
        most = max(self._info.arguments.get("max_pages", expected), len(self._asked))
        return int(max(len(self.pages), min(expected, most)))

    def cursor_before(self, place: int) -> str:
        """Name the page before a place, since places move when a running crawl drops a page."""
        return digest(self.pages[place - 1].url)

    def place_after(self, cursor: str, last_known: int) -> int:
        """Return the place that follows a cursor's page, or the one that it left if it has gone."""
        nearest_first = sorted(range(1, len(self.pages) + 1), key=lambda n: abs(n - last_known))
        matches = (place for place in nearest_first if self.cursor_before(place) == cursor)
        return next(matches, max(last_known - 1, 0))

    def documents(self, start: int, most: int) -> tuple[list[dict[str, Any]], int]:
        """Return as many as fit into one answer, and the place at which the next one starts."""
        documents: list[dict[str, Any]] = []
        size, place = 0, start
        while place < len(self.pages) and len(documents) < most and size <= _CHARS_IN_A_PAGE:
            page = self.pages[place]
            place += 1
            with suppress(FileNotFoundError):  # A running crawl has found it to be a wall.
                document = self.document(page)
                documents.append(document)
                size += sum(len(text) for text in document.values() if isinstance(text, str))
        return documents, place

    def document(self, page: LineSpan) -> Document:
        """Raise FileNotFoundError."""
        line, options = self._manifest.line(page), self._options
        url = self._asked.get(line.url, line.url)
        if line.is_captured:
            captured = captured_in(self._job.out, line, url, options)
            origins = self._info.request.get("origins_with_headers", ())
            document = document_of(options, replace(captured, origins_with_headers=origins))
        else:
            document = removed_document(url, line.final_access_outcome["http_status"])
        return with_changes(document, self._changes.of(line.url))

    @cached_property
    def _options(self) -> PageOptions:
        return PageOptions.parse(self._info.request.get("options", {}))

    def remarks(self) -> dict[str, str]:
        """Return the answer's `error` and `warning`, where there is something to say."""
        undelivered = delivery_failures(self._job)
        if self._info.error:
            return {"error": self._info.error, **warning_field([self._info.error, *undelivered])}
        return warning_field([*self._warnings(), *undelivered])

    def _distinct_pages(self) -> list[LineSpan]:
        """Return the pages that were asked for by URL, and one of each other text."""
        captured = self._manifest.captured
        copies = (page for page in captured if page.is_copy and page.url in self._asked)
        doubles = {self._manifest.line(page).duplicate_of for page in copies}
        return [
            page
            for page in captured
            if page.url in self._asked or not (page.is_copy or page.url in doubles)
        ]

    def _warnings(self) -> Iterator[str]:
        failures = len(self._manifest.failed)
        if failures:
            yield f"{plural(failures, 'URL')} could not be captured. The job's errors say why."
        yield from self._job.warnings()
        yield from self._changes.warnings()
        if self.state == "finished" and len(self.pages) == 1:
            yield from self._why_one_page()
        yield from self._info.request.get("warnings", [])

    def _why_one_page(self) -> Iterator[str]:
        arguments = self._info.arguments
        if arguments.get("max_pages") == 1 or arguments.get("max_depth") == 0:
            return
        if arguments.get("sitemaps") == "only":
            yield "No sitemap led to another page. Set sitemap to include, to follow links."
        summaries = stored_summaries(self._job.out)
        outside = sum(each["filtered_counts"].get(Filter.NOT_BELOW, 0) for each in summaries)
        if outside:
            yield (
                f"The site has {plural(outside, 'URL')} outside this URL's folder. "
                "Set crawlEntireDomain to crawl them."
            )
