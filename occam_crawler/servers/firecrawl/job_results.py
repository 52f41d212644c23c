"""A job's results as its client sees them: documents, counts and warnings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from occam_crawler.corpus.report.cuts import stored_summaries
from occam_crawler.messages import plural
from occam_crawler.servers.firecrawl.change_tracking import removed_document, with_changes
from occam_crawler.servers.firecrawl.documents import Document, document_of
from occam_crawler.servers.firecrawl.job_changes import JobChanges
from occam_crawler.servers.firecrawl.listed_urls import ListedUrls
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import captured_in
from occam_crawler.servers.firecrawl.webhook_records import delivery_failures
from occam_crawler.servers.job_backlog import pages_to_do
from occam_crawler.servers.job_manifest import JobManifest, LineSpan
from occam_crawler.servers.jobs import CrawlJob
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine
from occam_crawler.urls.scope import Filter

_CHARS_IN_A_PAGE = 8 * 10**6
_PATH_OPTIONS = {
    Filter.ALLOW: "includePaths left out {}, and any page that only they link to. To reach more, "
    "also include the pages that lead there.",
    Filter.DENY: "excludePaths, or version 1's maxDepth, left out {}, and any page that only they "
    "link to.",
}


class Page(NamedTuple):
    url: str
    """As the client gave it, or as the crawl found it."""
    span: LineSpan


class JobResults:
    def __init__(self, job: CrawlJob, *, as_fetched: bool = False) -> None:
        """Read them as they now are, which waits for the disk. Raise StorageError.

        A batch that has ended is in the order of its URLs, unless `as_fetched`.
        """
        self._job = job
        # These come before the lines, so that a completed job lacks none and `total` misses none.
        self._info = info = job.info
        self._changes = JobChanges(job)
        self.state = "running" if self._changes.are_due else info.state
        is_running = info.state == "running"
        self._to_do = pages_to_do(job.out, info.arguments.get("max_depth")) if is_running else 0
        self._manifest = JobManifest(job.out)
        self._asked = ListedUrls(info.request)
        removed = self._changes.removed_urls()
        gone = [span for span in self._manifest.failed if span.url in removed]
        self.pages = self._as_given(self._distinct_pages() + gone)
        self._failed = self._as_given(self._manifest.failed)
        self.is_as_fetched = self._asked.is_batch and (as_fetched or self.state == "running")
        """Whether it is a batch that has yet to be put in order."""
        if self._asked.is_batch and not self.is_as_fetched:
            self.pages.sort(key=lambda page: self._asked.place_of(page.url))

    def failures(self) -> list[tuple[str, ManifestLine]]:
        """Return each URL that could not be captured, as it was given, with its line."""
        return [(page.url, self._manifest.line(page.span)) for page in self._failed]

    def passed_over(self) -> list[str]:
        """Return the URLs for which a finished batch has neither a page nor a failure."""
        if not (self._asked.is_batch and self.state == "finished"):
            return []
        spans = [*self._manifest.captured, *self._manifest.failed]
        return self._asked.missing_from(span.url for span in spans)

    def _as_given(self, spans: list[LineSpan]) -> list[Page]:
        return [Page(url, span) for span in spans for url in self._asked.as_given(span.url)]

    @property
    def total(self) -> int:
        """How many documents there will be if all that has been found can be captured."""
        if self.state != "running":
            return len(self.pages)
        expected = max(len(self.pages) + self._to_do, len(self._asked) - len(self._failed))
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

    def document(self, page: Page) -> Document:
        """Raise FileNotFoundError."""
        url, line, options = page.url, self._manifest.line(page.span), self._options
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
        failures = len(self._failed) + len(self.passed_over())
        if failures:
            yield f"{plural(failures, 'URL')} could not be captured. The job's errors say why."
        yield from self._job.warnings()
        yield from self._left_out_by_paths()
        yield from self._changes.warnings()
        if self.state == "finished" and len(self.pages) == 1:
            yield from self._why_one_page()
        yield from self._info.request.get("warnings", [])

    def _left_out_by_paths(self) -> Iterator[str]:
        if self.state == "running":
            return
        for rule in map(Filter, self._info.request.get("path_rules", ())):
            if count := self._filtered_by(rule):
                yield _PATH_OPTIONS[rule].format(plural(count, "URL"))

    def _filtered_by(self, rule: Filter) -> int:
        return sum(each["filtered_counts"].get(rule, 0) for each in stored_summaries(self._job.out))

    def _why_one_page(self) -> Iterator[str]:
        arguments = self._info.arguments
        if arguments.get("max_pages") == 1 or arguments.get("max_depth") == 0:
            return
        if arguments.get("sitemaps") == "only":
            yield "No sitemap led to another page. Set sitemap to include, to follow links."
        outside = self._filtered_by(Filter.NOT_BELOW)
        if outside:
            yield (
                f"The site has {plural(outside, 'URL')} outside this URL's folder. "
                "Set crawlEntireDomain to crawl them."
            )
