"""The verdict on one attempt."""

from dataclasses import dataclass
from enum import StrEnum

from occam_crawler.verdict.document_gaps import NEEDS_OCR, named_after
from occam_crawler.verdict.reasons import UNREACHABLE, Move, Outcome, Reason, Row, row_of

__all__ = ["UNREACHABLE", "AccessOutcome", "Flag", "Outcome", "Reason"]


class Flag(StrEnum):
    """Markers that describe the fetch rather than the page, for the policy."""

    REQUEST_REFUSED = "fetch:request_refused"
    """The browser was refused a script or data that the page asked for."""
    ROBOTS_TXT = "fetch:robots_txt"
    """It was robots.txt that failed, so the URL itself was not asked for."""
    HOST_CLOSED = "fetch:host_closed"
    """The host wants a longer wait than the plan allows, so the URL was not asked for."""
    WHOLE_HOST = "fetch:whole_host"
    """A control check showed that the failure was the server's, and not this URL's."""
    DAMAGED = "fetch:damaged"
    """The body is cut short or is no text. A browser would show it all the same."""
    DATA = "fetch:data"
    """The refusal is an API's, in JSON, or is of a picture. It is not worth a browser."""
    EMPTY = "fetch:empty"
    """The refusal is only an unusual status, with no text. To a project it may be an answer."""
    NEEDS_RENDERING = "fetch:needs_rendering"
    """A render check has shown that a browser adds to this page, or to those of its layout."""


@dataclass(frozen=True, slots=True)
class AccessOutcome:
    outcome: Outcome
    reason: str | None = None
    http_status: int | None = None
    detected_markers: tuple[str, ...] = ()
    waf_hint: str | None = None
    challenge_detected: bool = False
    word_count_estimate: int = 0
    link_density_estimate: float = 0.0
    final_url: str | None = None
    confidence: float | None = 1.0
    """The chance that it is right to pass the page, or to refuse it. Old entries have None."""
    signals: tuple[str, ...] = ()
    """What decided, the weightiest first."""

    @property
    def ok(self) -> bool:
        return self.outcome is Outcome.SUCCESS

    @property
    def has_links_to_follow(self) -> bool:
        """Whether the page is real or thin. A wall's links only lead into the wall."""
        return self.outcome in (Outcome.SUCCESS, Outcome.THIN_CONTENT)

    @property
    def is_wall(self) -> bool:
        """Whether the site put something in the page's way that a browser or a person may pass."""
        refusals = (Outcome.SOFT_BLOCK, Outcome.CHALLENGE, Outcome.HARD_BLOCK)
        not_to_pass = (Reason.RATE_LIMITED, Reason.LEGAL, Reason.PAYMENT_REQUIRED)
        return self.outcome in refusals and self.reason not in not_to_pass

    @property
    def has_content(self) -> bool:
        """Whether the response is a real page or a file."""
        return self.outcome in (Outcome.SUCCESS, Outcome.NON_HTML) or self.is_part_of_document

    @property
    def is_part_of_document(self) -> bool:
        return self.reason == Reason.PARTIAL and self.row.move is Move.FINAL

    @property
    def is_unfilled(self) -> bool:
        """Whether it is a page that a browser may add to."""
        return self.reason == Reason.PARTIAL and not self.is_part_of_document

    @property
    def needs_rendering(self) -> bool:
        """Whether it needs a browser for its layout's sake, which its neighbours may not."""
        return self.is_unfilled or Flag.NEEDS_RENDERING in self.detected_markers

    @property
    def needs_ocr(self) -> bool:
        return bool(named_after(NEEDS_OCR, self.signals))

    @property
    def label(self) -> str:
        return f"{self.outcome}/{self.reason}" if self.reason else str(self.outcome)

    @property
    def row(self) -> Row:
        """What follows this verdict."""
        return row_of(self.outcome, self.reason, self.detected_markers)
