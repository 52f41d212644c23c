"""Finding the results that may be an outage, by comparison with the last capture."""

from dataclasses import replace

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.markdown.comparison import Difference, notice_key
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
    url, final_url = line.url, line.final_url or line.url
    notice = notice_key(analysis.markdown or "", final_url)
    fingerprint = analysis.short_text.fingerprint if analysis.short_text else None
    suspect = Suspect(url, Loss.SAME_TEXT, old.text_key if old else None, None, notice, fingerprint)
    if old is None:
        return replace(suspect, is_certain=bool(difference and difference.is_notice))
    kept, has_moved = difference.kept if difference else 0.0, final_url != old.line.final_url
    if has_new_failure and kept < _NEARLY_ALL:
        return replace(suspect, loss=Loss.REQUEST_FAILED, is_certain=True)
    if difference and difference.is_notice:
        loss = Loss.REDIRECT if has_moved else Loss.SHRUNK
        return replace(suspect, loss=loss, likeness=difference.news, is_certain=True)
    if kept >= MOST and analysis.title == old.line.title and not has_moved:
        return None
    likeness = analysis.text_key
    if kept < MOST:
        likeness = (
            final_url.partition("?")[0] if has_moved else difference.news if difference else notice
        )
    return replace(suspect, loss=Loss.REDIRECT if has_moved else Loss.SAME_TEXT, likeness=likeness)
