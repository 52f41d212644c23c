"""The entry of a URL that gave no content. Its last capture stays."""

from dataclasses import replace

from occam_crawler.crawl.capturing.outages import (
    GONE,
    GONE_IF_ACCEPTED,
    has_lost_session,
    suspect_of_failure,
)
from occam_crawler.crawl.capturing.saving import Fetched
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.page.words import fold
from occam_crawler.store.captures import Capture, Earlier, Entry, Result, Suspect
from occam_crawler.store.lines import Change, Loss, ManifestLine, last_good
from occam_crawler.urls.scope import USERS_RULES, Filter
from occam_crawler.verdict.outcomes import Outcome, Reason


class Failures:
    def __init__(self, crawl: Crawl, sessions: Sessions) -> None:
        self._crawl, self._corpus, self._sessions = crawl, crawl.corpus, sessions

    async def result(self, leased: LeasedUrl, line: ManifestLine) -> tuple[Result, Suspect | None]:
        """Return the URL's result, and what is suspect about it if it may be an outage."""
        previous = leased.previous
        if not (previous and previous.capture):
            return self._never_captured(leased, line), None
        is_gone, suspect = self._fate(leased, line, previous)
        result = None if is_gone or suspect else await self._back_from_redirect(leased, line)
        result = result or Result(failed_entry(leased, line, previous.capture, is_gone=is_gone))
        if self._was_a_wall(leased, line, result.entry):
            result = replace(result, entry=result.entry.with_capture(is_gone=True))
        return result, suspect

    def _never_captured(self, leased: LeasedUrl, line: ManifestLine) -> Result:
        """A document is saved even if it gave no text, or only a part of it."""
        raw, analysis = leased.climb.current.raw, leased.climb.current.analysis
        if not (raw and analysis and analysis.document_type):
            return Result(Entry(line, leased.monkey))
        saved = Fetched(self._crawl, leased, raw, analysis).save(line)
        return replace(saved, entry=Entry(saved.entry.line, leased.monkey))

    def _fate(
        self, leased: LeasedUrl, line: ManifestLine, previous: Entry
    ) -> tuple[bool, Suspect | None]:
        """Say whether a page that was captured is gone, and what is suspect about that."""
        assert previous.capture
        reason = line.final_access_outcome["reason"]
        was_not_requested = bool(leased.unit.filtered) and reason == Reason.OUT_OF_SCOPE
        if was_not_requested or self._is_filtered(line, previous.capture):
            return True, None
        is_gone = reason in (*GONE, Reason.OUT_OF_SCOPE)
        if self._crawl.current_pass.accepts_loss(leased.lease.link):
            return is_gone or reason in GONE_IF_ACCEPTED, None
        if not previous.standing:
            return is_gone, None
        suspect = suspect_of_failure(line, previous, has_session=bool(leased.climb.plan.session))
        if suspect and has_lost_session(leased, self._sessions):
            suspect = replace(suspect, loss=Loss.SESSION, is_certain=True)
        return is_gone, suspect

    async def _back_from_redirect(self, leased: LeasedUrl, line: ManifestLine) -> Result | None:
        """Give a URL that had redirected to another page its own last capture again."""
        stored = leased.lease.previous
        assert stored
        own = stored.entry.before_redirect
        text = self._corpus.files.markdown_of(own.saved) if own and own.capture else None
        if not (own and own.capture and text):
            return None
        earlier = Earlier(stored.entry, await self._corpus.markdown(stored))
        entry = failed_entry(leased, line, own.capture, is_gone=False)
        return Result(entry, earlier, self._corpus.worker and text)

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

    def _was_a_wall(self, leased: LeasedUrl, line: ManifestLine, entry: Entry) -> bool:
        """Say whether the saved copy has a phrase that the user has since named as a wall's."""
        seen = line.final_access_outcome["detected_markers"]
        markers = [marker for marker in leased.climb.plan.block_markers if marker in seen]
        text = fold(self._corpus.files.markdown_of(entry.saved) or "") if markers else ""
        return any(fold(marker) in text for marker in markers)


def failed_entry(leased: LeasedUrl, line: ManifestLine, old: Capture, *, is_gone: bool) -> Entry:
    previous = leased.previous
    assert previous
    is_news = is_gone and not old.is_gone
    line = replace(
        line,
        change=(Change.GONE if is_gone else Change.UNREACHABLE).value,
        changed_at=line.fetched_at if is_news else previous.line.changed_at,
        last_good=None if old.is_lost else last_good(old.line),
    )
    return Entry(line, leased.monkey, capture=replace(old, is_gone=old.is_gone or is_gone))


def undecided_entry(leased: LeasedUrl, line: ManifestLine) -> Entry:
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
    return failed_entry(leased, line, old, is_gone=False) if old else Entry(line)
