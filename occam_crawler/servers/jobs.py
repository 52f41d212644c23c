"""The crawls that a server's clients have started, each in a process and a folder of its own."""

import logging
import os
import re
import shutil
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from occam_crawler.config.run import Arguments, RunFile
from occam_crawler.config.seeds import parse_seed
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.policy.visitor import Visitor, visitor_by_url
from occam_crawler.servers.busy import Busy
from occam_crawler.servers.job_info import JOB, JobInfo, State
from occam_crawler.servers.job_run import JobRun
from occam_crawler.servers.job_warnings import warnings_of
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.folder import LOCK
from occam_crawler.urls.parsing import Keep, host_of

logger = logging.getLogger(__name__)

KEPT_SECONDS = 24 * 3600

_RUN_CONFIG = "run.yaml"
_TEND_SECONDS = 2
_JOB_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEADERS_ARE_GONE = (
    "The server was restarted, and the job cannot go on without its headers, which are never "
    "stored. Its pages so far are kept. Start it again for the rest."
)

OnEnd = Callable[["CrawlJob"], None]


class NoSuchJob(BadInput):
    def __init__(self, name: str) -> None:
        super().__init__(f"no crawl has the id {name[:40]!r}, or it has expired")


class CrawlJob:
    def __init__(
        self, folder: Path, info: JobInfo, settings: Mapping[str, Any], on_end: OnEnd
    ) -> None:
        self.id, self.info, self.out = folder.name, info, folder / "crawl"
        self.folder = folder
        self.size = 0
        self.visitor: Visitor | None = None
        """It is handed to the job's process, and never stored."""
        self._settings, self._on_end = settings, on_end
        self._run: JobRun | None = None
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self.info.state == "running"

    @property
    def is_refresh(self) -> bool:
        """Whether its latest run is a refresh."""
        return bool(self.info.arguments.get("refresh"))

    @property
    def expires_at(self) -> float:
        return (self.info.ended_at or time.time()) + KEPT_SECONDS

    def start(self) -> None:
        if self.info.has_headers and not self.visitor:
            self.end("failed", _HEADERS_ARE_GONE)
            self._on_end(self)
            return
        paths = {"out": str(self.out), "config": str(self.folder / _RUN_CONFIG)}
        visitor = self.visitor or visitor_by_url(self.info.arguments.get("seeds", ()))
        arguments = self.info.arguments | paths | {"_visitor": visitor}
        self._run = JobRun(self._settings, arguments, self._after_run)
        self._run.start()

    def end(self, state: State, error: str | None = None) -> None:
        """Record the end, unless it has ended, and tell its process to stop."""
        with self._lock:
            if self.is_running:
                self.info = replace(self.info, state=state, error=error, ended_at=time.time())
                with suppress(OSError):  # Then it is taken up again after a restart.
                    self.save()
            self.interrupt()

    def interrupt(self) -> None:
        """Tell its process to stop. A job that is running goes on after a restart."""
        if self._run:
            self._run.interrupt()

    def wait(self) -> None:
        if self._run:
            self._run.wait()

    def save(self) -> None:
        self.info.save(self.folder)

    def measure(self) -> None:
        size = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    size += Path(folder, name).stat().st_size
        self.size = size

    def cuts(self) -> Cuts:
        """Return what was left out, which is known once the crawl has ended."""
        cuts = Cuts()
        if not self.is_running:
            cuts.add_folder(self.out)
        return cuts

    def warnings(self) -> list[str]:
        """Say what was left out, with the remedies that a client has."""
        return warnings_of(self.cuts(), self.info)

    def _after_run(self, run: JobRun) -> None:
        self.measure()
        if not run.is_interrupted:
            self.end("failed" if run.error else "finished", run.error)
        if not self.is_running:
            self._on_end(self)


@dataclass(frozen=True)
class JobLimits:
    pages: int
    at_once: int
    megabytes: int
    kept: int | None = None
    """Past this many jobs, the oldest that has ended is deleted."""


class CrawlJobs:
    """Starting, refreshing and deleting wait for the disk, so call them from a thread."""

    def __init__(
        self, folder: Path, settings: Mapping[str, Any], session: str | None, limits: JobLimits
    ) -> None:
        """Take up the jobs that the folder holds. Raise BadInput."""
        self.limits = limits
        self._folder, self._settings, self._session = folder, settings, session
        self._folder_lock = _lock_folder(folder)
        self._changing = threading.RLock()
        self._listening = threading.Lock()
        self._listeners: list[OnEnd] = []
        self._ended: set[str] = set()
        """The ids of the jobs that have ended under this server."""
        loaded = map(self._load, sorted(folder.glob("*/")))
        self._jobs = {job.id: job for job in loaded if job}
        for job in self.all():
            job.measure()
            if job.is_running:
                job.start()
        self._is_closed = threading.Event()
        threading.Thread(target=self._tend, daemon=True).start()

    def start(
        self,
        seeds: Sequence[str],
        max_pages: int,
        arguments: Mapping[str, Any],
        config: Mapping[str, Any] | None = None,
        request: dict[str, Any] | None = None,
        visitor: Visitor | None = None,
    ) -> CrawlJob:
        """Start a crawl, with the spider's arguments and a run config. Raise BadInput."""
        # With a scheme, none can be taken for a file's name.
        parsed = (parse_seed(seed, "seeds", Keep.EVERY_PARAMETER) for seed in seeds)
        urls = list(dict.fromkeys(seed.url for seed in parsed))
        each = _pages_for_each_site(urls, max_pages)
        own = {"seeds": urls, "max_pages": each, "documents": "all", "session": self._session}
        info = JobInfo(
            {**arguments, **own}, request or {}, has_headers=bool(visitor and visitor.headers)
        )
        Arguments.parse(info.arguments, "crawl")
        RunFile.parse(config or {}, "crawl")
        job = CrawlJob(self._folder / str(uuid.uuid4()), info, self._settings, self._announce)
        job.visitor = visitor
        with self._changing:
            self._make_room(job)
            _store(job, config or {})
            job.start()
            self._jobs[job.id] = job
        return job

    def refresh(self, name: str) -> CrawlJob:
        """Run a job that has ended again, as `scrapy refresh` would. Raise BadInput or Busy.

        It keeps its id and its folder.
        """
        with self._changing:
            job = self.get(name)
            if job.is_running:
                raise BadInput("the crawl is still running; wait for it to end")
            if not job.info.arguments:
                raise BadInput(job.info.error)
            arguments = job.info.arguments | {"refresh": True}
            Arguments.parse(arguments, "refresh")
            job.wait()
            self._make_room(job)
            info = JobInfo(arguments, job.info.request, has_headers=job.info.has_headers)
            try:
                info.save(job.folder)
            except OSError as error:
                raise StorageError(f"the job could not be stored: {error.strerror}") from error
            self._ended.discard(job.id)
            job.info = info
            job.start()
        return job

    def delete(self, job: CrawlJob) -> None:
        """Remove a job and its files, and cancel it first if it is running."""
        with self._changing:
            job.end("cancelled")
            job.wait()
            self._jobs.pop(job.id, None)
            self._ended.discard(job.id)
            shutil.rmtree(job.folder, ignore_errors=True)

    def on_end(self, listener: OnEnd) -> None:
        """Call `listener` once for each run that finishes, fails or is cancelled under this server.

        By then the job's files are final. It is called on the job's thread, and must not block.
        """
        with self._listening:
            self._listeners.append(listener)
            missed = [job for job in self.all() if job.id in self._ended]
        for job in missed:
            listener(job)

    def get(self, name: str) -> CrawlJob:
        job = self._jobs.get(name)
        if job is None:
            raise NoSuchJob(name)
        return job

    def all(self) -> list[CrawlJob]:
        return list(self._jobs.values())

    def close(self) -> None:
        self._is_closed.set()
        for job in self.all():
            job.interrupt()
        for job in self.all():
            job.wait()
        self._folder_lock.release()

    def _announce(self, job: CrawlJob) -> None:
        with self._listening:
            self._ended.add(job.id)
            listeners = list(self._listeners)
        for listener in listeners:
            listener(job)

    def _load(self, folder: Path) -> CrawlJob | None:
        """Return a folder's job. What may be someone else's folder is left alone."""
        try:
            info = JobInfo.load(folder)
        except StorageError as error:
            has_own_files = any(os.path.lexists(folder / name) for name in (JOB, _RUN_CONFIG))
            if not (has_own_files and _JOB_ID.fullmatch(folder.name)):
                return None
            logger.warning("The job in %s is lost, as %s", folder, error)
            info = JobInfo.of_lost_job(folder, error)
        return CrawlJob(folder, info, self._settings, self._announce)

    def _make_room(self, newcomer: CrawlJob) -> None:
        """Raise Busy unless a job may run now."""
        others = [job for job in self.all() if job is not newcomer]
        running = [job.id for job in others if job.is_running]
        if len(running) >= self.limits.at_once:
            # Only the one client of a server that deletes old jobs may know their ids.
            which = ", ".join(running) if self.limits.kept else "one"
            raise Busy(f"no more crawls may run at once; wait for {which} to end")
        if self.limits.kept:
            self._delete_oldest(others, self.limits.kept - 1)
        if self.is_full:
            raise Busy(f"{self._disk_limit}; delete some, or wait for them to expire")

    def _delete_oldest(self, jobs: list[CrawlJob], kept: int) -> None:
        """Delete those that have ended, until at most `kept` are left and the disk has room."""
        ended = [job for job in jobs if not job.is_running]
        for deleted, job in enumerate(ended):
            if len(jobs) - deleted <= kept and not self.is_full:
                return
            self.delete(job)

    @property
    def is_full(self) -> bool:
        return sum(job.size for job in self.all()) >= self.limits.megabytes * 10**6

    @property
    def _disk_limit(self) -> str:
        return f"the crawls fill the {self.limits.megabytes} MB that --max-disk allows"

    def _tend(self) -> None:
        while not self._is_closed.wait(_TEND_SECONDS):
            for job in self.all():
                if job.is_running:
                    job.measure()
                    if self.is_full:
                        job.end("failed", self._disk_limit)
                with self._changing:
                    if job.expires_at < time.time():
                        self.delete(job)


def _lock_folder(folder: Path) -> FileLock:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK, thread_local=False)
        lock.acquire(blocking=False)
    except Timeout as error:
        raise BadInput(f"another server uses {folder}; name another with --jobs") from error
    except OSError as error:
        raise BadInput(f"{folder} cannot hold jobs: {error.strerror}") from error
    return lock


def _pages_for_each_site(urls: Sequence[str], max_pages: int) -> int:
    """Share out a job's limit. The spider's is for each site, and lets every seed in."""
    if len(urls) > max_pages:
        raise BadInput(f"there are more URLs than the limit of {max_pages} pages")
    sites = len({host_of(url).removeprefix("www.") for url in urls})
    return max_pages if sites == 1 else (max_pages - len(urls)) // sites + 1


def _store(job: CrawlJob, config: Mapping[str, Any]) -> None:
    try:
        job.folder.mkdir(0o700)
        run_file = yaml.safe_dump(dict(config)).encode()
        write_file(job.folder / _RUN_CONFIG, run_file, mode=FileMode.PRIVATE, sync=Sync.FILE)
        job.save()
    except OSError as error:
        shutil.rmtree(job.folder, ignore_errors=True)
        raise StorageError(f"the job could not be stored: {error.strerror}") from error
