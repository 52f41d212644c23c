"""Building a URL's entry from its last attempt and its last capture."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.recording.comparing import Comparison, compare
from occam_crawler.crawl.recording.outages import (
    GONE,
    GONE_IF_ACCEPTED,
    MOST,
    suspect_of_failure,
    suspect_of_page,
)
from occam_crawler.crawl.recording.reanalysis import extraction_fields, left_out_hash
from occam_crawler.crawl.recording.revalidation import conditions_in
from occam_crawler.crawl.recording.saving import Fetched
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.judging import header_hash, is_unmodified
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.page.response import RawResponse
from occam_crawler.page.usage import Usage, directives_in_headers, signals_behind, usage_of
from occam_crawler.page.words import fold
from occam_crawler.store.captures import Capture, Earlier, Entry, Result, Suspect
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import Change, Loss, ManifestLine, last_good
from occam_crawler.urls.parsing import host_of, origin_of, path_of
from occam_crawler.urls.scope import USERS_RULES, Filter
from occam_crawler.verdict.outcomes import Outcome, Reason

_OF_THE_FILES = (
    "html_path",
    "document_path",
    "markdown_path",
    "content_hash",
    "text_hash",
    "worker",
    "duplicate_of",
)
_OF_THE_BODY = ("title", "metadata", "content_type", "page_count", "trap")


class Recorder:
    def __init__(
        self, crawl: Crawl, hosts: HostRegistry, workers: Workers, sessions: Sessions
    ) -> None:
        self._crawl, self._corpus = crawl, crawl.corpus
        self._hosts, self._workers, self._sessions = hosts, workers, sessions

    async def write(self, leased: LeasedUrl, line: ManifestLine) -> None:
        """Fill in the URL's unit of work, unless its lease lapses. Raise StorageError."""
        unit, raw, analysis = leased.unit, leased.climb.current.raw, leased.climb.current.analysis
        if not (raw and analysis and analysis.outcome.ok):
            result, suspect = await self._without_content(leased, line)
        elif is_unmodified(analysis.outcome):
            result, suspect = self._unmodified(leased, line, raw), None
        else:
            fetched = Fetched(self._crawl, leased, raw, analysis)
            rules = self._crawl.revalidation.rules_for(leased.climb.plan).extracted_with
            comparison = await compare(self._corpus, self._workers, leased, fetched, rules)
            if not self._crawl.leased_urls.is_current(leased):
                return
            suspect = self._suspect(leased, line, fetched, comparison)
            result = self._with_content(leased, line, fetched, comparison, suspect)
        unit.result = _with_earlier(leased, result)
        if suspect:
            unit.suspect, unit.proposal = suspect, unit.result
            unit.result = Result(_undecided(leased, line))

    async def _without_content(
        self, leased: LeasedUrl, line: ManifestLine
    ) -> tuple[Result, Suspect | None]:
        current, previous = leased.climb.current, _previous(leased)
        if not (previous and previous.capture):
            if current.raw and current.analysis and current.analysis.document_type:
                saved = Fetched(self._crawl, leased, current.raw, current.analysis).save(line)
                return replace(saved, entry=Entry(saved.entry.line, leased.monkey)), None
            return Result(Entry(line, leased.monkey)), None

        reason, suspect = line.final_access_outcome["reason"], None
        is_accepted = self._crawl.current_pass.accepts_loss(leased.lease.link)
        is_filtered = bool(leased.unit.filtered) and reason == Reason.OUT_OF_SCOPE
        is_filtered |= self._is_filtered(line, previous.capture)
        if previous.standing and not (is_accepted or is_filtered):
            suspect = suspect_of_failure(
                line, previous, has_session=bool(leased.climb.plan.session)
            )
            if suspect and self._has_lost_session(leased):
                suspect = replace(suspect, loss=Loss.SESSION, is_certain=True)
        is_gone = is_filtered or reason in (*GONE, Reason.OUT_OF_SCOPE)
        is_gone |= is_accepted and reason in GONE_IF_ACCEPTED
        old, text, earlier = previous.capture, None, None
        if (own := previous.before_redirect) and own.capture and not (is_gone or suspect):
            text = self._corpus.files.markdown_of(own.saved)
            if text:
                assert leased.lease.previous
                old = own.capture
                earlier = Earlier(previous, await self._corpus.markdown(leased.lease.previous))
        entry = _failed(leased, line, old, is_gone=is_gone)
        if self._was_a_wall(leased, line, old):
            entry = entry.with_capture(is_gone=True)
        return Result(entry, earlier, self._corpus.worker and text), suspect

    def _is_filtered(self, line: ManifestLine, old: Capture) -> bool:
        """Say whether the user's own path rules now keep the page out."""
        verdict = line.final_access_outcome
        is_same_target = verdict["final_url"] == old.line.final_url
        is_refused = verdict["reason"] == Reason.OUT_OF_SCOPE or (
            verdict["reason"] == Reason.REDIRECT_OUT_OF_SCOPE and is_same_target
        )
        why = self._crawl.scope.filter(verdict["final_url"] or line.url) if is_refused else None
        is_unlisted = why is Filter.OFFSITE and not self._crawl.scope.follows_seeds
        return is_unlisted or why in USERS_RULES

    def _was_a_wall(self, leased: LeasedUrl, line: ManifestLine, old: Capture) -> bool:
        """Say whether the saved copy has a phrase that the user has since named as a wall's."""
        seen = line.final_access_outcome["detected_markers"]
        markers = [marker for marker in leased.climb.plan.block_markers if marker in seen]
        text = fold(self._corpus.files.markdown_of(old.line) or "") if markers else ""
        return any(fold(marker) in text for marker in markers)

    def _has_lost_session(self, leased: LeasedUrl) -> bool:
        name = leased.climb.plan.session
        session = self._sessions.get(name)
        return bool(name) and (session is None or session.has_expired(time.time()))

    def _unmodified(self, leased: LeasedUrl, line: ManifestLine, raw: RawResponse) -> Result:
        previous = _previous(leased)
        assert previous and previous.capture
        old = previous.capture
        line = _with_change(leased, line, is_same=True)
        line = line.with_fields_of(old.line, *_OF_THE_FILES, *_OF_THE_BODY)
        line.usage = self._usage(leased, raw, (old.line.usage or {}).get("directives", ()))
        conditions = conditions_in(raw.headers) if raw.status == 200 else old.conditions
        capture = replace(old, line=line, conditions=conditions, is_gone=False, before_redirect=())
        return Result(Entry(line, None, previous.fingerprint, previous.alias, capture))

    def _suspect(
        self, leased: LeasedUrl, line: ManifestLine, fetched: Fetched, comparison: Comparison
    ) -> Suspect | None:
        old, crawl = leased.lease.capture, self._crawl
        if (
            comparison.is_same
            or not (old or crawl.current_pass.is_later)
            or crawl.current_pass.accepts_loss(leased.lease.link)
        ):
            return None
        standing = old if old and not old.is_gone else None
        has_new_failure = bool(old and set(_failed_requests(leased)) - set(old.failed_requests))
        suspect = suspect_of_page(
            line, fetched.analysis, standing, comparison.difference, has_new_failure=has_new_failure
        )
        if standing and self._has_lost_session(leased):
            return Suspect(line.url, Loss.SESSION, standing.text_key, is_certain=True)
        return suspect

    def _with_content(
        self,
        leased: LeasedUrl,
        line: ManifestLine,
        fetched: Fetched,
        comparison: Comparison,
        suspect: Suspect | None,
    ) -> Result:
        previous, old = _previous(leased), leased.lease.capture
        raw, analysis = fetched.raw, fetched.analysis
        rules = self._crawl.revalidation.rules_for(leased.climb.plan)
        line = _with_change(leased, line, is_same=comparison.is_same)
        line.usage = self._usage(leased, raw, analysis.directives)
        # Entries are read from the saved HTML, of which the Markdown is only a part.
        needs_html = old and leased.climb.plan.extract and not fetched.has_bytes_of(old.line)
        if (
            old
            and comparison.is_same
            and not needs_html
            and _may_keep_files(old, fetched, rules.extracted_with)
        ):
            line = line.with_fields_of(old.line, *_OF_THE_FILES)
            equal_hash = analysis.text_hash if analysis.text_hash != line.text_hash else None
            is_behind = not fetched.has_bytes_of(line)
            capture = replace(old, equal_hash=equal_hash, is_behind=is_behind, before_redirect=())
            capture = replace(capture, left_out_hash=left_out_hash(analysis))
            if old.extracted_with != rules.extracted_with:
                capture = replace(capture, **extraction_fields(analysis))
            result = Result(Entry(line, capture=capture))
        else:
            if old and not old.is_gone:  # Copies change together. The end of the run sets it right.
                line.duplicate_of = old.line.duplicate_of
            result = fetched.save(line, is_staged=suspect is not None)
            if old and (comparison.diff or old.line.text_hash != result.entry.line.text_hash):
                result = replace(
                    result, earlier=Earlier(previous, comparison.saved_text, comparison.diff)
                )

        is_shell = raw.rendered and not analysis.document_type
        has_conditions = not (is_shell or leased.climb.attempts[-1].source)
        entry = result.entry.with_capture(
            line=result.entry.line,
            is_gone=False,
            conditions=conditions_in(raw.headers) if has_conditions else {},
            failed_requests=_failed_requests(leased),
            header_hash=header_hash(raw) if has_conditions else None,
            rewording=comparison.rewording,
            **vars(rules),
        )
        is_elsewhere = suspect and suspect.loss == Loss.REDIRECT and comparison.difference
        if (
            is_elsewhere
            and previous
            and comparison.difference
            and comparison.difference.kept < MOST
        ):
            entry = entry.with_capture(
                before_redirect=(previous.before_redirect or previous).dump()
            )
        fingerprint, alias = analysis.short_text or (None, None)
        return replace(result, entry=replace(entry, fingerprint=fingerprint, alias=alias))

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


def _previous(leased: LeasedUrl) -> Entry | None:
    return leased.lease.previous.entry if leased.lease.previous else None


def _may_keep_files(old: Capture, fetched: Fetched, extracted_with: str) -> bool:
    """Say whether an unchanged page's saved files still give the same result."""
    analysis = fetched.analysis
    is_same_text = analysis.text_hash == (old.equal_hash if old.is_edited else old.line.text_hash)
    is_current = is_same_text or old.extracted_with == extracted_with
    is_named_alike = (analysis.title, analysis.metadata) == (old.line.title, old.line.metadata)
    return is_current and (is_named_alike or old.is_edited) and fetched.fits_files_of(old)


def _failed(leased: LeasedUrl, line: ManifestLine, old: Capture, *, is_gone: bool) -> Entry:
    previous = _previous(leased)
    assert previous
    is_news = is_gone and not old.is_gone
    line = replace(
        line,
        change=(Change.GONE if is_gone else Change.UNREACHABLE).value,
        changed_at=line.fetched_at if is_news else previous.line.changed_at,
        last_good=None if old.is_lost else last_good(old.line),
    )
    return Entry(line, leased.monkey, capture=replace(old, is_gone=old.is_gone or is_gone))


def _undecided(leased: LeasedUrl, line: ManifestLine) -> Entry:
    """Return the entry that stands while a result is suspect, and for good if it is held back."""
    line = replace(line, held_back=Loss.UNDECIDED.value, title=None, metadata=None)
    if line.is_captured:
        outcome, reason = Outcome.SOFT_BLOCK.value, Reason.HELD_BACK.value
        verdict = line.final_access_outcome
        line.final_access_outcome = {
            **verdict,
            "outcome": outcome,
            "reason": reason,
            "confidence": None,
        }
    old = leased.lease.capture
    return _failed(leased, line, old, is_gone=False) if old else Entry(line)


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


def _with_earlier(leased: LeasedUrl, result: Result) -> Result:
    previous = _previous(leased)
    if result.earlier or _as_indexed(previous) == _as_indexed(result.entry):
        return result
    return replace(result, earlier=Earlier(previous))


def _as_indexed(entry: Entry | None) -> dict[str, Any] | None:
    capture = entry.standing if entry else None
    if capture is None or capture.line.duplicate_of:
        return None
    return {name: getattr(capture.line, name) for name in ("text_hash", "usage", *_OF_THE_BODY)}


def _failed_requests(leased: LeasedUrl) -> list[str]:
    return sorted(digest(url)[:8] for url in leased.climb.current.browser.failed_requests)
