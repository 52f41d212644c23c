"""The JSON that a crawl stores, field by field. docs/output.md explains each."""

import json
from enum import StrEnum
from typing import Any, NotRequired, TypedDict, cast

from occam_crawler.access.attempts import AttemptRecord, OutcomeRecord
from occam_crawler.access.outcomes import Outcome
from occam_crawler.access.page.metadata import Metadata
from occam_crawler.access.usage import Usage

_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)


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


class ManifestLine(TypedDict):
    url: str
    site: str
    seed: dict[str, str]
    depth: int
    tier: int
    backend: str
    final_url: str | None
    final_access_outcome: OutcomeRecord
    attempts: list[AttemptRecord]
    title: str | None
    html_path: str | None
    markdown_path: str | None
    content_hash: str | None
    worker: str | None
    change: str | None
    fetched_at: str
    changed_at: str | None
    text_hash: str | None
    content_type: str | None
    metadata: Metadata | None
    referrer: str | None
    duplicate_of: str | None
    document_path: str | None
    usage: Usage | None
    last_good: LastGood | None
    held_back: str | None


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
    attempts: list[AttemptRecord]


class ListedItem(QueueItem):
    """An item as `scrapy monkey` gives it."""

    id: str
    crawl: str | None
    site_blocked: bool
    wall: str
    next_step: str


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
    filtered_counts: dict[str, int]
    login_deny_rules: list[str]
    limit_reached: str | None
    urls_not_admitted: int
    urls_unfinished: int
    files_left_out: int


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


def is_captured(line: ManifestLine) -> bool:
    return line["final_access_outcome"]["outcome"] == Outcome.SUCCESS


def completed(line: Any) -> ManifestLine:
    """Give a line that an earlier version of crawl.db holds the fields that it lacks."""
    line.setdefault("held_back", None)
    if "change" not in line:
        verdict, at = line["final_access_outcome"], line["attempts"][-1]["started_at"]
        line |= {name: None for name in ManifestLine.__annotations__ if name not in line}
        line["fetched_at"] = at
        if is_captured(line):
            line.update(change=Change.NEW.value, changed_at=at, content_type="text/html")
        elif verdict["outcome"] == Outcome.NON_HTML:
            line["content_type"] = verdict["reason"]
    return cast("ManifestLine", line)
