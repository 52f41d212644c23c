"""The JSON that a crawl stores, field by field. docs/output.md explains each."""

from typing import Any, NotRequired, TypedDict

from occam_crawler.access.attempts import AttemptRecord, OutcomeRecord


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
    attempts: list[AttemptRecord]


class ListedItem(QueueItem):
    """An item as `scrapy monkey` gives it."""

    id: str
    crawl: str | None
    site_blocked: bool
    next_step: NotRequired[str]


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


class About(TypedDict):
    """crawl.json: how to take a crawl up again."""

    arguments: dict[str, Any]
    settings: dict[str, Any]
