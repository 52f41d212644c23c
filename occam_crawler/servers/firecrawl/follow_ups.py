"""What follows a job's crawl: comparing its pages, and telling its webhook.

Each runs on a thread of its own, so that it delays neither the job nor any request.
"""

import threading
from collections.abc import Callable
from weakref import WeakSet

from occam_crawler.servers.busy import Busy
from occam_crawler.servers.firecrawl.change_tracking import ChangeTracker
from occam_crawler.servers.firecrawl.job_changes import JobChanges
from occam_crawler.servers.firecrawl.webhook_options import WebhookOptions
from occam_crawler.servers.firecrawl.webhook_records import DeliveryRecord, JobKind
from occam_crawler.servers.firecrawl.webhooks import Delivery
from occam_crawler.servers.jobs import CrawlJob, CrawlJobs
from occam_crawler.servers.webhook_posts import Receiver
from occam_crawler.urls.addresses import AddressRules

MAX_DELIVERIES = 64
_LOST_HEADERS = (
    "The webhook got no event after the server was restarted, because its headers are not stored."
)


class FollowUps:
    """Its methods wait for the disk or for a name's look-up, so call them from a thread."""

    def __init__(self, jobs: CrawlJobs, tracker: ChangeTracker, rules: AddressRules) -> None:
        """Take up what was left undone when the server stopped."""
        self._tracker, self._rules = tracker, rules
        self._progress = threading.Condition()
        self._settled: WeakSet[CrawlJob] = WeakSet()
        """The jobs whose documents are final."""
        self._delivering: set[str] = set()
        self._ended: WeakSet[CrawlJob] = WeakSet()
        jobs.on_end(self._after_end)
        for job in jobs.all():
            if not job.is_running:
                self._after_end(job)
            self._resume_delivery(job)

    def check(self, webhook: WebhookOptions | None) -> None:
        """Raise BadInput or Busy if a job cannot have this webhook."""
        if webhook is None:
            return
        if len(self._delivering) >= MAX_DELIVERIES:
            raise Busy(f"{MAX_DELIVERIES} jobs have events to send; try again when some have ended")
        Receiver(webhook.url, {}, self._rules).check()

    def begin(self, job: CrawlJob, kind: JobKind, webhook: WebhookOptions | None) -> None:
        if webhook is None:
            return
        record = DeliveryRecord(kind, None if webhook.headers else webhook.model_dump())
        record.save(job)
        _in_a_thread(self._deliver, job, Delivery(job, webhook, record, self._rules), True)

    def _after_end(self, job: CrawlJob) -> None:
        with self._progress:
            if job in self._ended:
                return
            self._ended.add(job)
        if JobChanges(job).are_due:
            _in_a_thread(self._compare, job)
        else:
            self._settle(job)

    def _compare(self, job: CrawlJob) -> None:
        JobChanges(job).work_out(self._tracker)
        if not self._tracker.has_stopped:  # Or else the next start compares the rest.
            self._settle(job)

    def _settle(self, job: CrawlJob) -> None:
        with self._progress:
            self._settled.add(job)
            self._progress.notify_all()

    def _resume_delivery(self, job: CrawlJob) -> None:
        record = DeliveryRecord.load(job)
        if record is None or record.is_done:
            return
        if record.webhook is None:
            record.is_done = True
            record.failures.append(_LOST_HEADERS)
            record.save(job)
            return
        delivery = Delivery(job, WebhookOptions.parse(record.webhook), record, self._rules)
        _in_a_thread(self._deliver, job, delivery, False)

    def _deliver(self, job: CrawlJob, delivery: Delivery, is_new: bool) -> None:
        self._delivering.add(job.id)
        try:
            if is_new:
                delivery.send_start()
            with self._progress:
                self._progress.wait_for(lambda: job in self._settled)
            delivery.send_end()
        finally:
            self._delivering.discard(job.id)


def _in_a_thread(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
