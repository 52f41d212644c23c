"""The JSON that a crawl stores, field by field. docs/output.md explains each."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NotRequired, Self, TypedDict

from occam_crawler.page.usage import Usage
from occam_crawler.policy.attempts import AttemptJson, OutcomeJson
from occam_crawler.policy.results import PageResult
from occam_crawler.urls.parsing import normalise_landing
from occam_crawler.verdict.outcomes import Outcome

_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=vars)


class Change(StrEnum):
    CHANGED = "changed"
    NEW = "new"
    GONE = "gone"
    UNREACHABLE = "unreachable"
    UNCHANGED = "unchanged"


class Loss(StrEnum):
    """Why a result was held back, and did not replace a URL's last good copy."""

    GONE = "gone"
    SAME_TEXT = "same_text"
    REDIRECT = "redirect"
    SHRUNK = "shrunk"
    REQUEST_FAILED = "request_failed"
    SESSION = "session"
    UNDECIDED = "undecided"
    """The pass has not ended."""


class LastGood(TypedDict):
    html_path: str | None
    markdown_path: str | None
    fetched_at: str
    document_path: NotRequired[str]


@dataclass(kw_only=True)
class _Place:
    """Where a URL stands in the crawl. As a base class, it puts `url` first in a line."""

    url: str
    site: str
    seed: dict[str, str]
    depth: int
    tier: int


@dataclass(kw_only=True)
class ManifestLine(PageResult, _Place):
    """One line of the manifest, which is also the item that the `site` spider yields."""

    final_access_outcome: OutcomeJson
    attempts: list[AttemptJson]
    fetched_at: str
    html_path: str | None = None
    markdown_path: str | None = None
    document_path: str | None = None
    content_hash: str | None = None
    text_hash: str | None = None
    worker: str | None = None
    change: str | None = None
    changed_at: str | None = None
    referrer: str | None = None
    duplicate_of: str | None = None
    usage: Usage | None = None
    last_good: LastGood | None = None
    held_back: str | None = None
    trap: str | None = None

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        """Read a line of any version of crawl.db. Versions 1 and 2 lack `change` and its kin."""
        if "change" in stored:
            return cls(**stored)
        line = cls(**stored, fetched_at=stored["attempts"][-1]["started_at"])
        if line.is_captured:
            line.change, line.changed_at, line.content_type = (
                Change.NEW.value,
                line.fetched_at,
                "text/html",
            )
        elif line.final_access_outcome["outcome"] == Outcome.NON_HTML:
            line.content_type = line.final_access_outcome["reason"]
        return line

    @property
    def is_captured(self) -> bool:
        return self.final_access_outcome["outcome"] == Outcome.SUCCESS

    def with_fields_of(self, other: "ManifestLine", *names: str) -> Self:
        return replace(self, **{name: getattr(other, name) for name in names})


def last_good(line: ManifestLine) -> LastGood:
    good = LastGood(
        html_path=line.html_path, markdown_path=line.markdown_path, fetched_at=line.fetched_at
    )
    if line.document_path:
        good["document_path"] = line.document_path
    return good


def own_url(line: ManifestLine) -> str:
    """Return the URL at which a page was found, after any redirects."""
    is_own = line.final_url in (None, line.url) or line.attempts[-1]["source"]
    return line.url if is_own else normalise_landing(line.final_url or line.url, line.url)


# `pass` is a keyword.
ChangeLine = TypedDict(
    "ChangeLine",
    {
        "url": str,
        "change": str,
        "markdown_path": str | None,
        "diff_path": str | None,
        "changed_at": str | None,
        "pass": int,
        "fields": NotRequired[dict[str, list[Any]]],
    },
)


class QueueItem(TypedDict):
    """A URL in the monkey queue."""

    url: str
    site: str
    tier: int
    depth: int
    outcome: str
    reason: str | None
    http_status: int | None
    waf_hint: str | None
    final_url: str | None
    detected_markers: list[str]
    strategies_tried: list[str]
    cause: str | None
    evidence_path: str | None
    screenshot_path: NotRequired[str | None]
    attempts: list[AttemptJson]


class ListedItem(QueueItem):
    """An item as `scrapy monkey` gives it."""

    id: str
    crawl: str | None
    site_blocked: bool
    wall: str
    next_step: str


class Cut(TypedDict):
    """Something that was left out of a site's results: see store/cuts.py."""

    kind: str
    count: int
    message: str
    remedy: str


class CheckSummary(TypedDict):
    kind: str
    url: str
    finding: str


class SiteSummary(TypedDict):
    version: int
    site: str
    urls: int
    captured: int
    outcome_counts: dict[str, int]
    failure_counts: dict[str, int]
    backend_counts: dict[str, int]
    rung_counts: dict[str, int]
    escalations_used: int
    effective_success_rate: float | None
    average_attempts_per_url: float | None
    queued: int
    blocked: bool
    recon: dict[str, Any] | None
    checks: list[CheckSummary]
    checks_allowed: list[str]
    filtered_counts: dict[str, int]
    login_deny_rules: list[str]
    limit_reached: str | None
    urls_not_admitted: int
    urls_unfinished: int
    files_left_out: int
    cuts: list[Cut]
    records: int
    fill_rates: dict[str, float]


class About(TypedDict):
    """crawl.json: how to take a crawl up again."""

    arguments: dict[str, Any]
    settings: dict[str, Any]
    """From the command line."""
    weak_settings: dict[str, Any]
    """From a project's settings or the environment."""
    overruled: dict[str, str]
    """The environment variables that a setting overruled."""
    secrets: list[str]
    """The settings that have to be given again."""


def to_json(data: Any) -> str:
    """Serialise to one line, by any reader's idea of a line."""
    text = _JSON.encode(data)
    if text.isascii():
        return text
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
