"""The entry of a URL that gave real content: new, changed or unchanged."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from occam_crawler.corpus.records import plan_for_records
from occam_crawler.crawl.capturing.comparing import Comparison
from occam_crawler.crawl.capturing.left_out import left_out_hash
from occam_crawler.crawl.capturing.outages import (
    MOST,
    has_lost_session,
    suspect_of_page,
)
from occam_crawler.crawl.capturing.reanalysis import extraction_fields
from occam_crawler.crawl.capturing.revalidation import Rules, conditions_in
from occam_crawler.crawl.capturing.saving import Fetched
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.judging import header_hash
from occam_crawler.page.response import RawResponse
from occam_crawler.page.usage import Usage, directives_in_headers, signals_behind, usage_of
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.captures import Capture, Earlier, Entry, Result, Suspect
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import Change, Loss, ManifestLine
from occam_crawler.urls.parsing import host_of, origin_of, path_of

_OF_THE_FILES = (
    "html_path",
    "document_path",
    "markdown_path",
    "content_hash",
    "text_hash",
    "worker",
    "duplicate_of",
)
OF_THE_BODY = ("title", "metadata", "content_type", "page_count", "trap")


class Successes:
    def __init__(self, crawl: Crawl, hosts: HostRegistry, sessions: Sessions) -> None:
        self._crawl, self._hosts, self._sessions = crawl, hosts, sessions

    def unmodified(self, leased: LeasedUrl, line: ManifestLine, raw: RawResponse) -> Result:
        """Return the result of a 304, or of a response with the bytes that are saved."""
        previous = leased.previous
        assert previous and previous.capture
        old = previous.capture
        line = _with_change(leased, line, is_same=True)
        line = line.with_fields_of(old.line, *_OF_THE_FILES, *OF_THE_BODY)
        line.usage = self._usage(leased, raw, (old.line.usage or {}).get("directives", ()))
        conditions = conditions_in(raw.headers) if raw.status == 200 else old.conditions
        capture = replace(old, line=line, conditions=conditions, is_gone=False, before_redirect=())
        return Result(Entry(line, None, previous.fingerprint, previous.alias, capture))

    def suspect(
        self, leased: LeasedUrl, line: ManifestLine, fetched: Fetched, comparison: Comparison
    ) -> Suspect | None:
        """Return what is suspect about a page, if it may be a notice in the real one's place."""
        old, current_pass = leased.lease.capture, self._crawl.current_pass
        is_first_crawl = not (old or current_pass.is_later)
        if comparison.is_same or is_first_crawl or current_pass.accepts_loss(leased.lease.link):
            return None
        standing = old if old and not old.is_gone else None
        if standing and has_lost_session(leased, self._sessions):
            return Suspect(line.url, Loss.SESSION, standing.text_key, is_certain=True)
        has_new_failure = bool(old and set(_failed_requests(leased)) - set(old.failed_requests))
        suspect = suspect_of_page(
            line, fetched.analysis, standing, comparison.difference, has_new_failure=has_new_failure
        )
        if suspect and fetched.analysis.extras.is_empty_list:
            return replace(suspect, is_empty_list=True, is_seed=line.depth == 0)
        return suspect

    def result(
        self,
        leased: LeasedUrl,
        line: ManifestLine,
        fetched: Fetched,
        comparison: Comparison,
        rules: Rules,
        suspect: Suspect | None,
    ) -> Result:
        """Save a page unless its saved files will do. A suspect's files replace nothing yet."""
        old = leased.lease.capture
        line = _with_change(leased, line, is_same=comparison.is_same)
        line.usage = self._usage(leased, fetched.raw, fetched.analysis.directives)
        plan = plan_for_records(self._crawl.services.plans, line)
        if old and comparison.is_same and _may_keep_files(plan, old, fetched, rules):
            result = _with_old_files(line, old, fetched, rules)
        else:
            result = _with_new_files(leased, line, fetched, comparison, is_staged=bool(suspect))
        entry = result.entry.with_capture(
            line=result.entry.line,
            is_gone=False,
            failed_requests=_failed_requests(leased),
            rewording=comparison.rewording,
            layout=fetched.analysis.layout.key if fetched.analysis.layout else None,
            **_validators(leased, fetched),
            **vars(rules),
        )
        if leased.previous and _leads_to_another_page(suspect, comparison):
            own = leased.previous.before_redirect or leased.previous
            entry = entry.with_capture(before_redirect=own.dump())
        if short := fetched.analysis.short_text:
            entry = replace(entry, fingerprint=short.fingerprint, alias=short.alias_group)
        return replace(result, entry=entry)

    def _usage(
        self, leased: LeasedUrl, raw: RawResponse, directives: Iterable[str]
    ) -> Usage | None:
        """Return the page's usage. While robots.txt is unreadable, its last signals apply."""
        origin, old = origin_of(raw.url), leased.lease.capture
        noted = self._crawl.content_signals.get(leased.climb.site, {}).get(origin)
        signals = self._hosts.content_signals(host_of(raw.url)).get(origin, noted)
        if signals is None:
            signals = signals_behind(old.line.usage if old else None)
        all_directives = (*directives, *directives_in_headers(raw.headers))
        return usage_of(signals, path_of(raw.url), all_directives)


def _may_keep_files(plan: AccessPlan, old: Capture, fetched: Fetched, rules: Rules) -> bool:
    """Say whether an unchanged page's saved files still give the same result."""
    analysis = fetched.analysis
    if (plan.extract or plan.save_records) and not fetched.has_bytes_of(old.line):
        return False  # Records are read from the saved HTML, of which the Markdown is only a part.
    is_same_text = analysis.text_hash == (old.equal_hash if old.is_edited else old.line.text_hash)
    is_current = is_same_text or old.extracted_with == rules.extracted_with
    is_named_alike = (analysis.title, analysis.metadata) == (old.line.title, old.line.metadata)
    return is_current and (is_named_alike or old.is_edited) and fetched.fits_files_of(old)


def _with_old_files(line: ManifestLine, old: Capture, fetched: Fetched, rules: Rules) -> Result:
    analysis = fetched.analysis
    line = line.with_fields_of(old.line, *_OF_THE_FILES)
    fetched.save_extras(line)  # The links may differ, and so may the schemas that are asked for.
    capture = replace(
        old,
        equal_hash=analysis.text_hash if analysis.text_hash != line.text_hash else None,
        is_behind=not fetched.has_bytes_of(line),
        before_redirect=(),
        left_out_hash=left_out_hash(analysis),
    )
    if old.extracted_with != rules.extracted_with:
        capture = replace(capture, **extraction_fields(analysis))
    return Result(Entry(line, capture=capture))


def _with_new_files(
    leased: LeasedUrl,
    line: ManifestLine,
    fetched: Fetched,
    comparison: Comparison,
    *,
    is_staged: bool,
) -> Result:
    old = leased.lease.capture
    if old and not old.is_gone:  # Copies change together. The end of the run sets it right.
        line.duplicate_of = old.line.duplicate_of
    result = fetched.save(line, is_staged=is_staged)
    if old and (comparison.diff or old.line.text_hash != result.entry.line.text_hash):
        earlier = Earlier(leased.previous, comparison.saved_text, comparison.diff)
        return replace(result, earlier=earlier)
    return result


def _validators(leased: LeasedUrl, fetched: Fetched) -> dict[str, Any]:
    """Return what tells a refresh that nothing changed. An unchanged app shell does not show it."""
    raw = fetched.raw
    is_shell = raw.rendered and not fetched.analysis.document_type
    if is_shell or leased.climb.attempts[-1].source:
        return {"conditions": {}, "header_hash": None}
    return {"conditions": conditions_in(raw.headers), "header_hash": header_hash(raw)}


def _leads_to_another_page(suspect: Suspect | None, comparison: Comparison) -> bool:
    if not (suspect and comparison.difference):
        return False
    return suspect.loss == Loss.REDIRECT and comparison.difference.kept < MOST


def _with_change(leased: LeasedUrl, line: ManifestLine, *, is_same: bool) -> ManifestLine:
    old, previous = leased.lease.capture, leased.lease.previous
    if not (old and previous) or old.is_gone:
        return replace(line, change=Change.NEW.value, changed_at=line.fetched_at)
    change = (Change.UNCHANGED if is_same else Change.CHANGED).value
    # A URL that is fetched twice in a pass keeps what the first time found.
    first = previous.entry.line.change if previous.is_of_latest_pass else None
    return replace(
        line,
        change=first if first in (Change.NEW, Change.CHANGED) else change,
        changed_at=old.line.changed_at if is_same else line.fetched_at,
    )


def _failed_requests(leased: LeasedUrl) -> list[str]:
    return sorted(digest(url)[:8] for url in leased.climb.current.browser.failed_requests)
