"""What a crawl shows: its progress while it runs, and at its end a table and its folder."""

import sys
from io import StringIO
from shlex import quote

from scrapy import signals

from occam_crawler.corpus.report.text import (
    Screen,
    counts,
    show_changes,
    show_checks_in_brief,
    show_cuts,
    show_fill_rates,
    show_filtered,
    show_held_back,
    show_sites,
)
from occam_crawler.crawl.extensions.log_file import to_log_file
from occam_crawler.crawl.extensions.progress import Progress
from occam_crawler.crawl.state import Crawl, CrawlComponent
from occam_crawler.crawl.totals import Totals
from occam_crawler.messages import plural


class Terminal(CrawlComponent):
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._folder = str(crawl.corpus.folder.path)
        self._sessions = crawl.services.sessions
        self._progress = Progress(crawl)
        connect = crawl.services.crawler.signals.connect
        connect(self._open, signals.spider_opened)
        connect(self._close, signals.spider_closed)

    def _open(self) -> None:
        settings = self._crawl.services.crawler.settings
        is_chatty = settings["LOG_LEVEL"] in ("DEBUG", "INFO") and not settings["LOG_FILE"]
        if settings.getbool("LOG_ENABLED"):
            screen = Screen(sys.stderr)
            self._progress.start(screen, is_live=screen.console.is_interactive and not is_chatty)

    async def _close(self) -> None:
        crawl = self._crawl
        await self._progress.stop()
        if crawl.totals is not None:
            feeds = crawl.services.crawler.settings["FEEDS"]
            feeds_stdout = any(str(uri).startswith("stdout:") for uri in feeds)
            self._summarise(Screen(sys.stderr if feeds_stdout else sys.stdout), crawl.totals)
            if crawl.services.crawler.settings["LOG_FILE"]:
                text = StringIO()
                self._summarise(Screen(text), crawl.totals)
                to_log_file(f"The crawl has ended.\n{text.getvalue().rstrip()}")

    def _summarise(self, screen: Screen, totals: Totals) -> None:
        crawl = self._crawl
        show_held_back(screen, totals.held_back)
        show_sites(screen, totals.first_sites)
        if totals.sites > len(totals.first_sites):
            screen.say(
                f"The table shows the first {len(totals.first_sites)} of {totals.sites:,} sites. "
                f"In all, the crawl captured {plural(totals.captured, 'page')}. "
                "Each site has a file in sites/."
            )
        show_checks_in_brief(screen, totals.checks)
        show_filtered(screen, totals.filtered, crawl.scope.exact_paths())
        show_cuts(screen, totals.cuts)
        self._tell_of_pass(screen, totals)
        if totals.files_left_out:
            screen.say(
                f"Skipped {plural(totals.files_left_out, 'file')}. To keep documents (PDF, Office, "
                "text, CSV, JSON), add -a documents=all to a new crawl or to `scrapy refresh`."
            )
        if totals.fill_rates:
            screen.say(f"records.jsonl has {plural(totals.fill_rates.records, 'record')}.")
            show_fill_rates(screen, totals.fill_rates)
        for notice in crawl.keeper.notices:
            screen.say(notice, "yellow")
        if totals.queued:
            queued = plural(totals.queued, "URL")
            screen.say(f"Queued {queued} for a person: see `scrapy monkey list`.", "yellow")
        for name in sorted(self._sessions.expired):
            screen.say(f"The session {name!r} has expired or was not accepted.", "yellow")
        if totals.unfinished:
            screen.say(f"You can resume with `scrapy crawl site -a out={quote(self._folder)}`.")
        screen.say(f"Output: {self._folder}", "bold")

    def _tell_of_pass(self, screen: Screen, totals: Totals) -> None:
        crawl = self._crawl
        if crawl.current_pass.refresh_age is None and not (
            self._progress.rungs or totals.unfinished
        ):
            screen.say(
                "This run fetched nothing, since the crawl had nothing left to do. To see what "
                f"has changed, run `scrapy refresh {quote(self._folder)}`.",
                "yellow",
            )
        elif totals.pass_number > 1:
            found = totals.changes.counts | {"unchanged": totals.unchanged}
            screen.say(f"Pass {totals.pass_number}: {counts(found, ', ')}", "bold")
            show_changes(screen, totals.changes)
