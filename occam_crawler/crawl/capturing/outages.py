"""Finding the results that may be an outage, by comparison with the last capture."""

import time
from dataclasses import replace

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.markdown.comparison import Difference, notice_key
from occam_crawler.policy.checks import missing_page
from occam_crawler.store.captures import Capture, Entry, Suspect
from occam_crawler.store.lines import Loss, ManifestLine
from occam_crawler.verdict.outcomes import Reason

GONE = (Reason.NOT_FOUND, Reason.DISALLOWED)
GONE_IF_ACCEPTED: dict[str | None, Loss] = {
    Reason.PARKED_DOMAIN: Loss.SAME_TEXT,
    Reason.REPEATED_TEXT: Loss.SAME_TEXT,
    Reason.REDIRECT_OUT_OF_SCOPE: Loss.REDIRECT,
}
"""How a site shows that it has ended or moved, and also how it shows that it is down."""

MOST = 0.5
_NEARLY_ALL = 0.8


def suspect_of_failure(line: ManifestLine, previous: Entry, *, has_session: bool) -> Suspect | None:
    """Return what is suspect about a captured URL that now gives no content, if anything."""
    assert previous.standing
    url, reason, text = (line.url, line.final_access_outcome["reason"], previous.standing.text_key)
    was_signed_in = previous.line.is_captured or previous.line.held_back == Loss.SESSION
    if reason == Reason.LOGIN_REQUIRED and has_session and was_signed_in:
        return Suspect(url, Loss.SESSION, text, is_certain=True)
    if loss := GONE_IF_ACCEPTED.get(reason):
        return Suspect(url, loss, text, is_certain=True)
    return suspect_of_missing(line, text)


def suspect_of_missing(line: ManifestLine, text: str | None) -> Suspect | None:
    """Return the suspect for a URL whose page is gone, if it is. `text` is its old text's key."""
    url, reason = line.url, line.final_access_outcome["reason"]
    if set(line.final_access_outcome["detected_markers"]) & set(missing_page.MARKERS):
        return Suspect(url, Loss.GONE, text, likeness=Reason.NOT_FOUND.value)
    return Suspect(url, Loss.GONE, text) if reason in (*GONE, Reason.OUT_OF_SCOPE) else None


def suspect_of_page(
    line: ManifestLine,
    analysis: PageAnalysis,
    old: Capture | None,
    difference: Difference | None,
    *,
    has_new_failure: bool,
) -> Suspect | None:
    """Return what is suspect about a page that is new or changed, unless it is plainly an edit."""
    final_url = line.final_url or line.url
    suspect = _as_same_text(line, analysis, old)
    if old is None:
        return replace(suspect, is_certain=bool(difference and difference.is_notice))
    # With no earlier text at hand, all of the page counts as new.
    difference = difference or Difference(kept=0.0, is_notice=False, news=suspect.notice or "")
    if has_new_failure and difference.kept < _NEARLY_ALL:
        return replace(suspect, loss=Loss.REQUEST_FAILED, is_certain=True)
    redirected_to = final_url if final_url != old.line.final_url else None
    if replaced := suspect_of_lost_text(suspect, difference, redirected_to):
        return replaced
    if redirected_to:
        return replace(suspect, loss=Loss.REDIRECT, likeness=analysis.text_key)
    if analysis.title != old.line.title:
        return replace(suspect, likeness=analysis.text_key)
    return None


def _as_same_text(line: ManifestLine, analysis: PageAnalysis, old: Capture | None) -> Suspect:
    """Return the mildest suspicion: that other pages will turn out to show the same text."""
    notice = notice_key(analysis.markdown or "", line.final_url or line.url)
    fingerprint = analysis.short_text.fingerprint if analysis.short_text else None
    old_text = old.text_key if old else None
    return Suspect(line.url, Loss.SAME_TEXT, old_text, None, notice, fingerprint)


def suspect_of_lost_text(
    suspect: Suspect, difference: Difference, redirected_to: str | None
) -> Suspect | None:
    """Say how a page has lost most of its text, if it has, and what others may share with it."""
    if difference.is_notice:
        loss = Loss.REDIRECT if redirected_to else Loss.SHRUNK
        return replace(suspect, loss=loss, likeness=difference.news, is_certain=True)
    if difference.kept >= MOST:
        return None
    if redirected_to:
        return replace(suspect, loss=Loss.REDIRECT, likeness=redirected_to.partition("?")[0])
    return replace(suspect, likeness=difference.news)


def has_lost_session(leased: LeasedUrl, sessions: Sessions) -> bool:
    name = leased.climb.plan.session
    session = sessions.get(name)
    return bool(name) and (session is None or session.has_expired(time.time()))
