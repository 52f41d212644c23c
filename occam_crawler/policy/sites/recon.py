"""Recon: what a site's first response says of its defences."""

from dataclasses import dataclass

from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

DAY = 86_400.0
RECON_LIFETIME = 7 * DAY
# Whoever buys these buys them to keep bots out. Other vendors may be no more than a CDN.
_BOT_DEFENCES = frozenset({"datadome", "human", "kasada", "radware", "anubis", "aws_waf"})


@dataclass(frozen=True)
class Recon:
    waf_detected: bool
    likely_bot_defended: bool
    vendor: str | None
    confidence: float
    """From 0 to 1: how far `likely_bot_defended`, true or false, can be relied on."""
    needs_browser: bool
    checked_at: float
    expires_at: float


def _is_bot_wall(verdict: AccessOutcome) -> bool:
    """Say whether a wall is meant for bots, unlike a consent form or a sign-in."""
    if verdict.outcome in (Outcome.CHALLENGE, Outcome.SOFT_BLOCK):
        return verdict.reason != Reason.CONSENT_WALL
    return verdict.reason == Reason.FORBIDDEN


def recon(first: AccessOutcome, tier: int, now: float) -> Recon:
    """Read the verdict on a site's first response. A vendor's header alone asks for no browser."""
    walled = _is_bot_wall(first)
    failed = first.outcome in (Outcome.NETWORK_ERROR, Outcome.TIMEOUT) or not first.http_status
    defended = walled or first.waf_hint in _BOT_DEFENCES
    if failed and not defended:
        confidence = 0.0
    elif walled:
        confidence = 0.95 if first.waf_hint else 0.7
    else:
        confidence = 0.6 if first.waf_hint else 0.8
    return Recon(
        waf_detected=first.waf_hint is not None,
        likely_bot_defended=defended,
        vendor=first.waf_hint,
        confidence=confidence,
        needs_browser=walled and (first.waf_hint is not None or first.challenge_detected),
        checked_at=now,
        expires_at=now + (DAY if failed or tier == 1 else RECON_LIFETIME),
    )
