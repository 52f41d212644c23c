"""The item that the `site` spider yields for each URL."""

from dataclasses import dataclass

from occam_crawler.access.attempts import AttemptRecord, OutcomeRecord
from occam_crawler.access.page.metadata import Metadata
from occam_crawler.access.usage import Usage
from occam_crawler.store.lines import LastGood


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
    change: str | None = None
    fetched_at: str | None = None
    changed_at: str | None = None
    text_hash: str | None = None
    content_type: str | None = None
    metadata: Metadata | None = None
    referrer: str | None = None
    duplicate_of: str | None = None
    document_path: str | None = None
    usage: Usage | None = None
    last_good: LastGood | None = None
    held_back: str | None = None


class SettledItem(PageItem):
    """The item of a URL whose result waited for the end of the pass. It is stored already."""
