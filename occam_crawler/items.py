"""The item that the `site` spider yields for each URL."""

from dataclasses import dataclass

from occam_crawler.access.attempts import AttemptRecord, OutcomeRecord


@dataclass
class PageItem:
    """One line of the manifest, and what a feed exports. docs/output.md explains each field."""

    url: str
    site: str
    seed: dict[str, str]
    depth: int
    tier: int
    backend: str
    final_url: str | None
    final_access_outcome: OutcomeRecord
    attempts: list[AttemptRecord]
    title: str | None = None
    html_path: str | None = None
    markdown_path: str | None = None
    content_hash: str | None = None
    worker: str | None = None
