"""The format changeTracking: how a page differs from the last copy that was made in its way."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import StorageError
from occam_crawler.markdown.comparison import difference
from occam_crawler.masking import mask_urls
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.policy.attempts import timestamp
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.reading.results import ReadFailure, ReadResult
from occam_crawler.servers.firecrawl.documents import Document
from occam_crawler.servers.firecrawl.formats import FormatOptions
from occam_crawler.servers.firecrawl.git_diffs import git_diff
from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import analysis_of
from occam_crawler.servers.page_changes import is_same_page, is_same_text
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


class ChangeTracker:
    def __init__(self, copies: PageCopies, session: str | None) -> None:
        self._copies, self._session = copies, session

    def track_scrape(
        self, options: PageOptions, result: ReadResult, found: Document | ReadFailure
    ) -> Document | ReadFailure:
        """Return a scrape's answer with its changes. The only failure that can be one is a 404."""
        url = parse_seed(result.requested_url, "url").url
        copy = PageCopy(mask_urls(result.final_url or url), timestamp(time.time()), None)
        if not isinstance(found, ReadFailure):
            copy = replace(copy, markdown=result.markdown or "", html=result.html)
            return with_changes(found, self.track(options, url, copy))
        tracked = self.track(options, url, copy) if found.code == Reason.NOT_FOUND else {}
        if FIELD not in tracked:
            return found
        status = final_attempt(result.attempts).outcome.http_status
        return removed_document(result.requested_url, status) | tracked

    def track(
        self,
        options: PageOptions,
        url: str,
        copy: PageCopy,
        record: Callable[[Tracked], None] = lambda tracked: None,
    ) -> Tracked:
        """Compare a copy with the last, and keep it in that one's place. It blocks.

        `record` gets the answer first, so that a crash cannot lose a change.
        """
        asked = options.change_tracking
        assert asked
        scope = [url_key(url), asked.tag, options.access, self._session]
        key = digest(json.dumps(scope, sort_keys=True))
        try:
            earlier = self._copies.get(key)
            tracked = _compared(options, asked, earlier, copy)
            record(tracked)
            if FIELD in tracked and not (earlier and earlier.fetched_at > copy.fetched_at):
                self._copies.put(key, copy)
        except StorageError as error:
            tracked = {"warning": f"Changes were not tracked: {error}."}
            record(tracked)
        return tracked


def with_changes(document: Document, tracked: Tracked) -> Document:
    return document | tracked | warning_field([document.get("warning"), tracked.get("warning")])


def removed_document(url: str, status: int | None) -> Document:
    """Return what stands for a page that is gone. It has no text, as the site's is not the page."""
    shown = mask_urls(url)
    outcome = Reason.NOT_FOUND.outcome
    metadata = {"sourceURL": shown, "url": shown, "statusCode": status, "outcome": outcome.value}
    return {"metadata": metadata}


def _compared(
    options: PageOptions, asked: FormatOptions, earlier: PageCopy | None, copy: PageCopy
) -> Tracked:
    if earlier is None or earlier.markdown is None:
        return {} if copy.markdown is None else _status("new", None)
    if copy.markdown is None:
        return _status("removed", earlier)
    before, after = earlier.markdown, copy.markdown
    schema = asked.tracked_schema
    is_same = is_same_text(before, after)
    values: dict[str, Any] = {}
    if schema or not is_same:
        is_same_html, values = _compared_as_html(options, schema, earlier, copy)
        is_same = is_same or is_same_html
    if is_same and not values:
        return _status("same", earlier)
    if difference(before, after, copy.url).is_notice:
        return {"warning": _HELD_BACK}
    tracked = _status("changed", earlier)
    if "git-diff" in asked.modes:
        tracked[FIELD]["diff"] = git_diff(before, after, copy.url)
    if schema:
        tracked[FIELD]["json"] = values
    return tracked


def _status(status: str, earlier: PageCopy | None) -> Tracked:
    previous = earlier.fetched_at if earlier else None
    return {FIELD: {"previousScrapeAt": previous, "changeStatus": status, "visibility": "visible"}}


def _compared_as_html(
    options: PageOptions, schema: JsonSchema | None, earlier: PageCopy, copy: PageCopy
) -> tuple[bool, dict[str, Any]]:
    """Say whether both pages say the same, and return the schema's values that differ.

    Both are read under today's rules, since a new release or a learned template can change the
    Markdown of a page that has not changed.
    """
    if earlier.html is None or copy.html is None:
        return False, {}
    if earlier.html == copy.html:
        return True, {}
    wanted = WantedExtras(schema.record_schemas() if schema else ())
    old, new = (
        analysis_of(RawResponse(copy.url, html.encode(), headers=HTML_IN_UTF8), options, wanted)
        for html in (earlier.html, copy.html)
    )
    return is_same_page(old, new), _changed_values(schema, old, new, copy.url) if schema else {}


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
