"""The kinds of check, what each can find, and the result of one."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from occam_crawler.policy.sites.recon import DAY

CHECK_LIFETIME = 7 * DAY
"""How long site memory keeps a finding."""


class CheckKind(StrEnum):
    CONTROL = "control"
    """Ask again for a URL that worked."""
    MISSING_PAGE = "missing_page"
    """Ask for a URL that cannot exist."""
    RENDER = "render"
    """Compare a page with what a browser shows."""


class Finding(StrEnum):
    """What a check found, with the sentence that a report gives for it."""

    meaning: str

    def __new__(cls, value: str, meaning: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.meaning = value, meaning
        return member

    INCONCLUSIVE = "inconclusive", "The check got no answer that shows anything."

    # Of a control check.
    OWN_REFUSAL = (
        "own_refusal",
        "This URL answered while others failed, so the failure is those pages' own.",
    )
    RATE_LIMIT = (
        "rate_limit",
        "This URL had worked and was now refused too, so the crawler waited and slowed down.",
    )
    LAPSED = (
        "lapsed",
        "A refused page answered when it was asked for again, so the crawler slowed down.",
    )
    OUTAGE = "outage", "The site was down, so the crawler waited for it."

    # Of a check for a missing page.
    HONEST_404 = "honest_404", "The site says so when a page does not exist."
    SOFT_404 = (
        "soft_404",
        "The site shows one page for URLs that do not exist. Links that get it are not_found.",
    )
    HOME_FOR_MISSING = (
        "home_for_missing",
        "The site shows its home page for URLs that do not exist. Links that get it are not_found.",
    )
    PAGE_FOR_ANY_URL = (
        "page_for_any_url",
        "The site makes a different page for any URL here, so its pages were kept.",
    )
    WALL_FOR_MISSING = (
        "wall_for_missing",
        "A URL that does not exist met a wall or a sign-in, so nothing is known of dead links.",
    )
    ALL_ALIKE = (
        "all_alike",
        "Every URL that was tried gave the same page. It may be a wall or an outage.",
    )

    # Of a render check.
    ADDS_NOTHING = "adds_nothing", "A browser shows no more content, so such pages need none."
    ADDS_A_LITTLE = "adds_a_little", "A browser adds a little to this page, so it was given one."
    FAILS_IN_BROWSER = (
        "fails_in_browser",
        "This page's own data or script failed in a browser, so it was judged there.",
    )
    ADDS_CONTENT = "adds_content", "A browser shows more text, so such pages are given one."
    ADDS_VALUE = "adds_value", "A script sets a value, so such pages are given a browser."
    ADDS_LINKS = "adds_links", "Scripts add links to more pages, so such pages are given a browser."


@dataclass(frozen=True)
class Check:
    """A check that was made."""

    kind: CheckKind
    url: str
    """The one that was asked for."""
    finding: Finding
    subject: str
    """What the finding holds for, such as a layout. A later check of it replaces this one."""
    checked_at: float
    """In seconds since the epoch."""
    evidence: dict[str, Any] = field(default_factory=dict)
    """What other pages are compared with, as JSON holds it."""

    def has_expired(self, now: float) -> bool:
        return now > self.checked_at + CHECK_LIFETIME

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        named = {"kind": CheckKind(data["kind"]), "finding": Finding(data["finding"])}
        fields: dict[str, Any] = data | named
        return cls(**fields)
