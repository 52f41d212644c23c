"""What a job's folder holds about its webhook."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from occam_crawler.servers.jobs import CrawlJob
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import JsonFormat

JobKind = Literal["crawl", "batch_scrape"]

_FILE, _FORMAT = "webhook.json", JsonFormat()


@dataclass
class DeliveryRecord:
    kind: JobKind
    webhook: dict[str, Any] | None
    """Its options, to go on after a restart. None if it has headers, which are never stored."""
    is_done: bool = False
    failures: list[str] = field(default_factory=list)
    """Sentences for the job's status."""

    @classmethod
    def load(cls, job: CrawlJob) -> Self | None:
        try:
            return cls(**_FORMAT.read(json.loads((job.folder / _FILE).read_bytes()), _FILE))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, job: CrawlJob) -> None:
        data = json.dumps(_FORMAT.stamp(asdict(self))).encode()
        with suppress(OSError):  # The events matter more than their record.
            write_file(job.folder / _FILE, data, mode=FileMode.PRIVATE, sync=Sync.FILE)


def delivery_failures(job: CrawlJob) -> list[str]:
    record = DeliveryRecord.load(job)
    return record.failures if record else []
