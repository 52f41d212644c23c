"""The processes that analyse pages, so that the event loop never waits for one.

Every job ends, and none is run twice. It is either waiting here, or with one worker that must
answer before a deadline. It comes back from that worker only if it has not been started.
A slow job that nobody waits for any more is stopped, by killing its worker.
"""

import asyncio
import logging
import os
import sys
import time
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from occam_crawler.analysis.documents import document_type_of, without_text
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.held_pages import HeldPages
from occam_crawler.fetch.workers.worker_pipe import Pending, WorkerPipe
from occam_crawler.fetch.workers.worker_process import Job
from occam_crawler.verdict.markers import Markers, bundled_markers
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

logger = logging.getLogger(__name__)

_MOST_BY_DEFAULT = 8
_LEAST_SECONDS = 5.0
_START_SECONDS = 60.0
_START_TRIES = 3
_WATCH_EVERY = 0.1
_LOOKS_BEFORE_ANOTHER = 6
"""A worker takes about that long to start, so a shorter burst of small pages is not worth one."""
_IDLE_BELOW = 0.6
"""A worker shares the event loop's core only if the loop is using less of it than this."""
_HUGE_PAGE = 8 * 2**20
_BACKLOG = 2**19
"""The bytes of HTML that keep a worker busy for some 30 ms."""
_JOBS_AHEAD = 8
"""A worker is sent this many, so that it need not wait for the event loop between two."""
_HELD_UP_SECONDS = 0.25
"""The jobs behind one that has taken this long go to another worker."""
_SLOW_SECONDS = 0.5
"""A job that has taken this long is worth the start of a worker, as a spare or a replacement."""
_SPARE_IDLE_SECONDS = 10.0


def default_count() -> int:
    return min(_cores(), _MOST_BY_DEFAULT)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class AnalysisWorkers:
    """A pool of worker processes, which grows up to `limit` while pages are waiting."""

    def __init__(self, limit: int, own_markers: Markers, seconds: float, spares: int = 0) -> None:
        """Make the pool. A worker that spends over `seconds` on a page counts as hung.

        For each worker that is on a slow job, one of the `spares` may be added to the limit.
        """
        # The event loop that Twisted needs on Windows cannot wait for a pipe.
        self._limit = 0 if sys.platform == "win32" else limit
        self._spares = spares if self._limit else 0
        self._own_markers = own_markers
        self._seconds = max(seconds, _LEAST_SECONDS)
        self._waiting: deque[Pending] = deque()
        self._workers: list[WorkerPipe] = []
        self._held = HeldPages()
        """For the jobs that run in this process."""
        self._failed_starts = 0
        self._looks_short: deque[tuple[float, float]] = deque(maxlen=_LOOKS_BEFORE_ANOTHER)
        """The time and this process's CPU time, at the last looks in a row that found a queue."""
        self._watch: asyncio.TimerHandle | None = None

    def warm_up(self) -> None:
        """Start the first worker now, so that the first page need not wait for it."""
        self._add_worker()

    @property
    def is_behind(self) -> bool:
        """Whether the workers have enough pages queued for a while."""
        size = sum(len(each.job.raw.body) for each in self._unanswered())
        return size > _BACKLOG * len(self._workers)

    async def run(self, job: Job) -> PageAnalysis:
        """Analyse a page in a worker. Raise a Fault if the worker dies, hangs or fails."""
        result, loop = None, asyncio.get_running_loop()
        # A file that is not to be kept is judged by its headers alone.
        if self._limit and (job.options.documents or job.raw.is_html or _reads_json(job)):
            pending = Pending(job, loop.create_future())
            self._waiting.append(pending)
            self._dispatch()
            self._watch = self._watch or loop.call_later(_WATCH_EVERY, self._tend)
            try:
                result = await pending.result
            except Fault as fault:
                if not (kind := document_type_of(job.raw, job.options.documents)):
                    raise
                # It is the file that passed a limit, and it would again.
                seen = AccessOutcome(Outcome.NON_HTML, None, job.raw.status, final_url=job.raw.url)
                result = without_text(kind, seen, Reason.CONVERSION_FAILED, str(fault))
        if result is None:
            result = job.run(self._markers, self._held)
        if isinstance(result, str):
            logger.warning("%s could not be judged: %s", job.raw.url, result)
            raise Fault(Reason.UNEXPECTED_ERROR, result)
        return result

    def close(self) -> None:
        self._limit = self._spares = 0
        if self._watch:
            self._watch.cancel()
        for worker in self._workers:
            worker.kill()
        for pending in self._unanswered():
            pending.fail(Fault(Reason.ANALYSIS_FAILED, "the analysis workers were closed"))

    def _unanswered(self) -> Iterable[Pending]:
        return chain(self._waiting, *(worker.sent for worker in self._workers))

    @cached_property
    def _markers(self) -> Markers:
        return self._own_markers + bundled_markers()

    def _dispatch(self) -> None:
        if self._waiting and not self._workers:
            self._add_worker()
        while pending := self._next_waiting():
            if not self._limit or pending.result.done():
                self._waiting.remove(pending)
                pending.answer(None)
                continue
            able = list(filter(self._can_take_more, self._workers))
            if not able:
                return
            self._waiting.remove(pending)
            holders = [worker for worker in able if worker.may_hold_page_of(pending.job)]
            min(holders or able, key=lambda worker: len(worker.sent)).send(pending)

    def _next_waiting(self) -> Pending | None:
        """Return the first job, passing over a kind that holds up all but half of the spares."""
        share = self._limit + self._spares // 2
        held_up = self._on_a_job_for(_HELD_UP_SECONDS) if self._spares else []
        if not held_up or len(held_up) < share:
            return next(iter(self._waiting), None)
        kinds = [worker.sent[0].kind for worker in held_up]
        allowed = (p for p in self._waiting if p.result.done() or kinds.count(p.kind) < share)
        return next(allowed, None)

    def _on_a_job_for(self, seconds: float) -> list[WorkerPipe]:
        return [worker for worker in self._workers if worker.sent and worker.busy_for > seconds]

    def _can_take_more(self, worker: WorkerPipe) -> bool:
        if not worker.is_ready or worker.taken_back or worker.largest_page > _HUGE_PAGE:
            return False
        if not worker.sent:
            return worker.status is None  # One that has died idle is to cost no attempt.
        return len(worker.sent) < _JOBS_AHEAD and worker.busy_for < _HELD_UP_SECONDS

    def _on_change(self, worker: WorkerPipe) -> None:
        if worker.has_ended:
            self._workers.remove(worker)
            self._settle_losses(worker)
        elif worker.largest_page > _HUGE_PAGE and not worker.sent:
            worker.kill()  # It is the one sure way to give the memory back.
        self._dispatch()

    def _settle_losses(self, worker: WorkerPipe) -> None:
        """Fail the job that an ended worker was on. Those behind it only wait again."""
        self._failed_starts = 0 if worker.is_ready else self._failed_starts + 1
        if not worker.sent:
            return
        is_late = worker.busy_for > self._seconds
        cause = f"took over {self._seconds:g} s" if is_late else f"died ({worker.status})"
        worker.sent.popleft().fail(Fault(Reason.ANALYSIS_FAILED, f"the analysis worker {cause}"))
        self._waiting.extendleft(reversed(worker.sent))

    def _tend(self) -> None:
        """Keep the deadlines and share out the work, for as long as there is any."""
        for worker in list(self._workers):
            if self._is_to_end(worker):
                worker.end()
            elif worker.busy_for > _SLOW_SECONDS and _is_abandoned(worker):
                self._stop_job(worker)
            elif worker.busy_for > _HELD_UP_SECONDS and self._limit + self._spares > 1:
                self._waiting.extendleft(reversed(worker.take_back()))
        self._dispatch()
        self._grow_if_short()
        has_work = self._waiting or any(worker.is_busy for worker in self._workers)
        goes_on = has_work or len(self._workers) > self._limit
        loop = asyncio.get_running_loop()
        self._watch = loop.call_later(_WATCH_EVERY, self._tend) if goes_on else None

    def _is_to_end(self, worker: WorkerPipe) -> bool:
        """Say whether a worker is past its deadline, has died idle, or is a spare without work."""
        if worker.is_busy:
            return worker.busy_for > (self._seconds if worker.is_ready else _START_SECONDS)
        is_needless = worker.idle_for > _SPARE_IDLE_SECONDS and len(self._workers) > self._allowed
        return is_needless or worker.status is not None

    def _stop_job(self, worker: WorkerPipe) -> None:
        """Kill a worker to stop its job, unless it proves to have gone on to the next one."""
        self._waiting.extendleft(reversed(worker.take_back()))
        if len(worker.sent) == 1:
            worker.end()
            if not self._workers:
                self._add_worker()

    @property
    def _allowed(self) -> int:
        """How many workers there may be now."""
        return self._limit + min(self._spares, len(self._on_a_job_for(_SLOW_SECONDS)))

    def _grow_if_short(self) -> None:
        is_short = self._next_waiting() and all(worker.is_ready for worker in self._workers)
        if is_short:
            self._looks_short.append((time.monotonic(), time.process_time()))
        else:
            self._looks_short.clear()
        if is_short and (self.is_behind or self._is_stalled or self._would_gain_by_another()):
            self._add_worker()

    @property
    def _is_stalled(self) -> bool:
        return self._spares > 0 and len(self._on_a_job_for(_SLOW_SECONDS)) == len(self._workers)

    def _would_gain_by_another(self) -> bool:
        if len(self._looks_short) < _LOOKS_BEFORE_ANOTHER:
            return False
        (start, used_before), (end, used) = self._looks_short[0], self._looks_short[-1]
        return len(self._workers) + 1 < _cores() or used - used_before < _IDLE_BELOW * (end - start)

    def _add_worker(self) -> None:
        while len(self._workers) < self._allowed and self._failed_starts < _START_TRIES:
            try:
                self._workers.append(WorkerPipe(self._own_markers, self._seconds, self._on_change))
                return
            except OSError:
                self._failed_starts += 1
        if self._limit and not self._workers:
            logger.warning("No analysis worker could be started; going on as with OCCAM_WORKERS=0")
            self._limit = self._spares = 0


def _is_abandoned(worker: WorkerPipe) -> bool:
    return bool(worker.sent) and worker.sent[0].result.cancelled()


def _reads_json(job: Job) -> bool:
    return bool(job.options.extras.schemas) and job.raw.is_json
