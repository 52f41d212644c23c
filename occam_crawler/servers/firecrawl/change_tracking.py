"""The format changeTracking: how a page differs from the last copy that was made in its way."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import StorageError
from occam_crawler.markdown.comparison import PageText, difference, is_same_text, texts_to_diff
from occam_crawler.masking import mask_urls
from occam_crawler.policy.attempts import timestamp
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.reading.engine import Engine
from occam_crawler.reading.results import ReadFailure, ReadResult, SavedPageJob
from occam_crawler.servers.firecrawl.documents import Document
from occam_crawler.servers.firecrawl.formats import FormatOptions
from occam_crawler.servers.firecrawl.git_diffs import git_diff
from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.page_copies import PageCopies, PageCopy
from occam_crawler.store.keys import digest, url_key
from occam_crawler.verdict.outcomes import Reason

FIELD = "changeTracking"

Tracked = dict[str, Any]
"""What a document gains: `changeTracking`, or a `warning` that says why it has none."""

_HELD_BACK = (
    "The page now has only a short notice, as in an outage, so no change is reported and its "
    "earlier copy is kept. To accept the new text, use another changeTracking tag."
)


class _NotCompared(Exception):
    """Its message says why."""


class _Texts(NamedTuple):
    """What two copies say under the same rules, and the schema's values that differ."""

    old: PageText
    new: PageText
    values: dict[str, Any]


class ChangeTracker:
    def __init__(self, copies: PageCopies, engine: Engine, session: str | None) -> None:
        self._copies, self._engine, self._session = copies, engine, session

    @property
    def has_stopped(self) -> bool:
        return self._engine.is_closed

    def last_copy(self, options: PageOptions, url: str) -> PageCopy | None:
        """It blocks. Raise StorageError."""
        return self._copies.get(self._key(options, url))

    async def track_scrape(
        self,
        options: PageOptions,
        result: ReadResult,
        found: Document | ReadFailure,
        seconds: float | None,
    ) -> Document | ReadFailure:
        """Return a scrape's answer with its changes. The only failure that can be one is a 404."""
        url = parse_seed(result.requested_url, "url").url
        copy = PageCopy(mask_urls(result.final_url or url), timestamp(time.time()), None)
        if not isinstance(found, ReadFailure):
            copy = replace(copy, markdown=result.markdown or "", html=result.html)
            return with_changes(found, await self.track(options, url, copy, seconds))
        if found.code != Reason.NOT_FOUND:
            return found
        tracked = await self.track(options, url, copy, seconds)
        if FIELD not in tracked:
            return found
        status = final_attempt(result.attempts).outcome.http_status
        return removed_document(result.requested_url, status) | tracked

    async def track(
        self,
        options: PageOptions,
        url: str,
        copy: PageCopy,
        seconds: float | None,
        record: Callable[[Tracked], None] = lambda tracked: None,
    ) -> Tracked:
        """Compare a copy with the last, and keep it in that one's place.

        `seconds` is the time for analysing them. `record` gets the answer first, so that a crash
        cannot lose a change.
        """
        try:
            earlier = await run_in_threadpool(self.last_copy, options, url)
            tracked = await self._compared(options, earlier, copy, seconds)
            record(tracked)
            if FIELD in tracked:
                await run_in_threadpool(self._keep, self._key(options, url), earlier, copy)
        except (StorageError, _NotCompared) as error:
            tracked = {"warning": f"Changes were not tracked: {error}."}
            record(tracked)
        return tracked

    def _key(self, options: PageOptions, url: str) -> str:
        assert options.change_tracking
        scope = [url_key(url), options.change_tracking.tag, options.access, self._session]
        return digest(json.dumps(scope, sort_keys=True))

    def _keep(self, key: str, earlier: PageCopy | None, copy: PageCopy) -> None:
        """A page that is gone keeps its text, to be compared with if it returns."""
        if earlier and earlier.seen_at > copy.fetched_at:
            return
        if earlier and copy.markdown is None:
            copy = replace(earlier, removed_at=copy.fetched_at)
        self._copies.put(key, copy)

    async def _compared(
        self, options: PageOptions, earlier: PageCopy | None, copy: PageCopy, seconds: float | None
    ) -> Tracked:
        if earlier is None or earlier.markdown is None:
            return {} if copy.markdown is None else _status("new", None)
        if copy.markdown is None:
            return {} if earlier.removed_at else _status("removed", earlier)
        asked = options.change_tracking
        assert asked
        if earlier.html is None or copy.html is None:
            texts = _Texts(PageText(earlier.markdown), PageText(copy.markdown), {})
        elif earlier.html == copy.html:
            return _status("same", earlier)
        else:
            texts = await self._read_again(options, copy.url, (earlier.html, copy.html), seconds)
        return await run_in_threadpool(_changes, asked, earlier, copy, texts)

    async def _read_again(
        self, options: PageOptions, url: str, pages: tuple[str, str], seconds: float | None
    ) -> _Texts:
        """Have the workers analyse both pages under today's rules. Raise _NotCompared.

        A new release or a learned template can change the Markdown of a page that has not changed.
        """
        assert options.change_tracking
        schema = options.change_tracking.tracked_schema
        wanted = WantedExtras(schema.record_schemas() if schema else ())
        jobs = (SavedPageJob(url, html, options.access, wanted) for html in pages)
        try:
            async with asyncio.timeout(seconds):
                old, new = [await asyncio.wrap_future(self._engine.submit(job)) for job in jobs]
        except TimeoutError:
            raise _NotCompared("the page was not compared before the timeout") from None
        if old is None or new is None:
            raise _NotCompared("the page or its last copy could not be analysed")
        return _Texts(old.text, new.text, _changed_values(schema, old, new, url) if schema else {})


def with_changes(document: Document, tracked: Tracked) -> Document:
    return document | tracked | warning_field([document.get("warning"), tracked.get("warning")])


def removed_document(url: str, status: int | None) -> Document:
    """Return what stands for a page that is gone. It has no text, as the site's is not the page."""
    shown = mask_urls(url)
    outcome = Reason.NOT_FOUND.outcome
    metadata = {"sourceURL": shown, "url": shown, "statusCode": status, "outcome": outcome.value}
    return {"metadata": metadata}


def _changes(asked: FormatOptions, earlier: PageCopy, copy: PageCopy, texts: _Texts) -> Tracked:
    old, new, values = texts
    if is_same_text(old, new) and not values:
        return _status("same", earlier)
    # The diff is of the Markdown that the client was given.
    before, after = earlier.markdown or "", copy.markdown or ""
    if difference(before, after, copy.url).is_notice:
        return {"warning": _HELD_BACK}
    tracked = _status("changed", earlier)
    if "git-diff" in asked.modes:
        shown = texts_to_diff(PageText(before, old.left_out), PageText(after, new.left_out))
        tracked[FIELD]["diff"] = git_diff(*shown, copy.url)
    if asked.tracked_schema:
        tracked[FIELD]["json"] = values
    return tracked


def _status(status: str, earlier: PageCopy | None) -> Tracked:
    previous = earlier.fetched_at if earlier else None
    return {FIELD: {"previousScrapeAt": previous, "changeStatus": status, "visibility": "visible"}}


def _changed_values(
    schema: JsonSchema, old: PageAnalysis, new: PageAnalysis, url: str
) -> dict[str, Any]:
    previous, current = (
        schema.fill(each.extras.records, each.metadata or {}, url)[0] for each in (old, new)
    )
    return {
        name: {"previous": previous[name], "current": value}
        for name, value in current.items()
        if value != previous[name]
    }
