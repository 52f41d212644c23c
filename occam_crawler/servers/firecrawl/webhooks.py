"""A job's events for its webhook."""

import json
import time
import uuid

from occam_crawler.errors import StorageError
from occam_crawler.messages import plural
from occam_crawler.servers.firecrawl.documents import Document
from occam_crawler.servers.firecrawl.job_results import JobResults
from occam_crawler.servers.firecrawl.webhook_options import WebhookOptions
from occam_crawler.servers.firecrawl.webhook_records import DeliveryRecord
from occam_crawler.servers.jobs import CrawlJob
from occam_crawler.servers.webhook_posts import NotDelivered, Receiver
from occam_crawler.urls.addresses import AddressRules

_FAILURES_IN_A_ROW = 3
"""After so many pages, the receiver is taken to be down."""
_PAGES_SECONDS = 3600


class Delivery:
    """Sends one job's events, one at a time. Its methods block."""

    def __init__(
        self, job: CrawlJob, webhook: WebhookOptions, record: DeliveryRecord, rules: AddressRules
    ) -> None:
        self._job, self._webhook, self._record = job, webhook, record
        self._receiver = Receiver(webhook.url, webhook.headers, rules)

    def send_start(self) -> None:
        self._announce("started")

    def send_end(self) -> None:
        """Send the pages of a job that has finished, and then say how the job has ended."""
        info = self._job.info
        if info.state == "finished":
            self._announce("completed" if self._try_pages() else "failed")
        else:
            self._announce("failed")
        self._record.is_done = True
        self._record.save(self._job)

    def _try_pages(self) -> bool:
        """Say whether the job's files could be read."""
        try:
            if self._webhook.wants("page"):
                self._send_pages(JobResults(self._job))
        except (OSError, StorageError):
            return False
        return True

    def _send_pages(self, results: JobResults) -> None:
        deadline = time.monotonic() + _PAGES_SECONDS
        delivered, in_a_row, cause = 0, 0, ""
        for page in results.pages:
            if time.monotonic() > deadline:
                cause = f"the others took {_PAGES_SECONDS} s"
                break
            try:
                self._post("page", page.url, [results.document(page)])
                delivered, in_a_row = delivered + 1, 0
            except NotDelivered as error:
                in_a_row, cause = in_a_row + 1, str(error)
                if in_a_row == _FAILURES_IN_A_ROW:
                    break
        if lost := len(results.pages) - delivered:
            self._note(f"The webhook did not get {plural(lost, 'page')}: {cause}.")

    def _announce(self, event: str) -> None:
        if not self._webhook.wants(event):
            return
        try:
            self._post(event, "", [])
        except NotDelivered as error:
            self._note(f"The webhook did not get the event {event}: {error}.")

    def _post(self, event: str, url: str, data: list[Document]) -> None:
        payload = {
            "success": event != "failed",
            "type": f"{self._record.kind}.{event}",
            "id": self._job.id,
            # The same at each try and after a restart, so that a receiver can drop a repeat.
            "webhookId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self._job.id} {event} {url}")),
            "data": data,
            "metadata": self._webhook.metadata,
        }
        if event == "failed":
            payload["error"] = self._error
        self._receiver.post(json.dumps(payload).encode())

    @property
    def _error(self) -> str:
        info = self._job.info
        if info.state == "cancelled":
            return "The job was cancelled."
        return info.error or "The job was deleted, or its files cannot be read."

    def _note(self, failure: str) -> None:
        self._record.failures.append(failure)
        self._record.save(self._job)
