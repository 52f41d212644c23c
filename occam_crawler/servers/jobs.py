"""The crawls that a server's clients have started, each in a process and a folder of its own."""

import json
import os
import shutil
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml
from filelock import FileLock, Timeout

from occam_crawler.config.run import Arguments, RunFile
from occam_crawler.config.seeds import parse_seed
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.messages import plural
from occam_crawler.reading.process import ScrapyProcess
from occam_crawler.servers.busy import Busy
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.cuts import CutKind
from occam_crawler.store.folder import LOCK
from occam_crawler.store.formats import check_version
from occam_crawler.urls.parsing import host_of

JOB, VERSION = "job.json", 1
KEPT_SECONDS = 24 * 3600

_TRIES = 3
"""A crawl whose process has died so often may be what kills it."""
_LOCK_SECONDS = 30
_TEND_SECONDS = 2
_OF_EVERY_JOB = {"OCCAM_TRUST_SEEDS": False, "OCCAM_FRONTIER_URL": ""}

_MAX_WARNINGS = 20
_BY_A_PLAYBOOK = "To follow them, set `avoid_traps: false` in the server's playbook."
_CLIENTS_REMEDIES: dict[str, str] = {
    CutKind.MAX_PAGES: "Ask for a higher limit, up to the server's --max-pages.",
    CutKind.MAX_DEPTH: "Ask for a greater depth.",
    CutKind.SITEMAP_LIMIT: "Ask for a higher limit, or start from those sitemaps.",
    CutKind.TRAP: _BY_A_PLAYBOOK,
    CutKind.NOFOLLOW: _BY_A_PLAYBOOK,
    CutKind.ACTION: "If a link is safe to follow, request its URL directly.",
    CutKind.SIGN_OUT: "If a link is safe to follow, request its URL directly.",
    CutKind.URL_TOO_LONG: "Raise the server's URLLENGTH_LIMIT setting.",
}

State = Literal["running", "finished", "failed", "cancelled"]


class NoSuchJob(BadInput):
    pass


@dataclass
class JobInfo:
    """What job.json holds."""

    arguments: dict[str, Any]
    request: dict[str, Any] = field(default_factory=dict)
    """What its server needs in order to give the results."""
    state: State = "running"
    error: str | None = None
    ended_at: float | None = None
    version: int = VERSION


class CrawlJob:
    def __init__(self, folder: Path, info: JobInfo, settings: Mapping[str, Any]) -> None:
        self.id, self.info, self.out = folder.name, info, folder / "crawl"
        self.folder = folder
        self.size = 0
        self._settings = {**settings, **_OF_EVERY_JOB}
        self._process: ScrapyProcess | None = None
        self._runner = threading.Thread(target=self._run, daemon=True)
        self._lock = threading.Lock()
        self._is_stopping = False

    @property
    def is_running(self) -> bool:
        return self.info.state == "running"

    @property
    def expires_at(self) -> float:
        return (self.info.ended_at or time.time()) + KEPT_SECONDS

    def start(self) -> None:
        self._runner.start()

    def end(self, state: State, error: str | None = None) -> None:
        """Record the end, unless it has ended, and tell its process to stop."""
        with self._lock:
            if self.is_running:
                self.info.state, self.info.error = state, error
                self.info.ended_at = time.time()
                with suppress(OSError):  # Then it is taken up again after a restart.
                    self.save()
        self.interrupt()

    def interrupt(self) -> None:
        """Tell its process to stop. A job that is running goes on after a restart."""
        with self._lock:
            self._is_stopping = True
            if self._process:
                self._process.send(None)

    def wait(self) -> None:
        if self._process:
            self._process.stop()

    def save(self) -> None:
        data = json.dumps(asdict(self.info)).encode()
        write_file(self.folder / JOB, data, mode=FileMode.PRIVATE, sync=Sync.FILE_AND_FOLDER)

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
        said = []
        for site, cut in self.cuts().kept:
            is_asked_for = cut["kind"] == CutKind.MAX_DEPTH and not self.info.arguments["max_depth"]
            if not is_asked_for:  # A batch follows no link.
                remedy = _CLIENTS_REMEDIES.get(cut["kind"], "")
                said.append(f"{site}: {cut['message']} {remedy}".rstrip())
        if (more := len(said) - _MAX_WARNINGS) > 0:
            said[_MAX_WARNINGS:] = [f"Other sites have {plural(more, 'more such warning')}."]
        return said

    def _run(self) -> None:
        for _ in range(_TRIES):
            said = self._run_once()
            self.measure()
            if self._is_stopping:
                return
            if said not in (None, "shutdown"):
                break
        else:
            said = RuntimeError("the crawler's process died")
        if isinstance(said, Exception):
            self.end("failed", str(said))
        else:
            self.end("finished")

    def _run_once(self) -> object:
        """Return the crawl's finish reason or its error, or None if its process died."""
        if (self.out / LOCK).exists():  # The process of a server that was killed may be ending.
            with suppress(Timeout), FileLock(self.out / LOCK, _LOCK_SECONDS):
                pass
        said: dict[int, object] = {}
        has_ended = threading.Event()
        paths = {"out": str(self.out), "config": str(self.folder / "run.yaml")}
        with self._lock:
            if self._is_stopping:
                return None
            self._process = ScrapyProcess(
                self._settings,
                self.info.arguments | paths,
                said.__setitem__,
                lambda *_: has_ended.set(),
            )
        has_ended.wait()
        return next(iter(said.values()), None)


@dataclass(frozen=True)
class JobLimits:
    pages: int
    at_once: int
    megabytes: int
    kept: int | None = None
    """Past this many jobs, the oldest that has ended is deleted."""


class CrawlJobs:
    def __init__(
        self, folder: Path, settings: Mapping[str, Any], session: str | None, limits: JobLimits
    ) -> None:
        """Take up the jobs that the folder holds. Raise BadInput or StorageError."""
        self.limits = limits
        self._folder, self._settings, self._session = folder, settings, session
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self._lock = FileLock(folder / LOCK, thread_local=False)
            self._lock.acquire(blocking=False)
        except Timeout as error:
            raise BadInput(f"another server uses {folder}; name another with --jobs") from error
        except OSError as error:
            raise BadInput(f"{folder} cannot hold jobs: {error.strerror}") from error
        self._jobs = {job.id: job for job in map(self._load, sorted(folder.glob(f"*/{JOB}")))}
        for job in self._jobs.values():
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
    ) -> CrawlJob:
        """Start a crawl, with the spider's arguments and a run config. Raise BadInput."""
        # With a scheme, none can be taken for a file's name.
        urls = list(dict.fromkeys(parse_seed(seed, "seeds").url for seed in seeds))
        if len(urls) > max_pages:
            raise BadInput(f"there are more URLs than the limit of {max_pages} pages")
        # The spider's limit is for each site, and lets every seed in.
        sites = len({host_of(url).removeprefix("www.") for url in urls})
        each = max_pages if sites == 1 else (max_pages - len(urls)) // sites + 1
        own = {"seeds": urls, "max_pages": each, "documents": "all", "session": self._session}
        info = JobInfo({**arguments, **own}, request or {})
        Arguments.parse(info.arguments, "crawl")
        RunFile.parse(config or {}, "crawl")
        self._make_room()
        job = CrawlJob(self._folder / str(uuid.uuid4()), info, self._settings)
        try:
            job.folder.mkdir(0o700)
            run_file = yaml.safe_dump(dict(config or {})).encode()
            write_file(job.folder / "run.yaml", run_file, mode=FileMode.PRIVATE, sync=Sync.FILE)
            job.save()
        except OSError as error:
            raise StorageError(f"the job could not be stored: {error.strerror}") from error
        self._jobs[job.id] = job
        job.start()
        return job

    def get(self, name: str) -> CrawlJob:
        if job := self._jobs.get(name):
            return job
        raise NoSuchJob(f"no crawl has the id {name[:40]!r}, or it has expired")

    def close(self) -> None:
        self._is_closed.set()
        for job in self._all():
            job.interrupt()
        for job in self._all():
            job.wait()
        self._lock.release()

    def _all(self) -> list[CrawlJob]:
        return list(self._jobs.values())

    def _load(self, path: Path) -> CrawlJob:
        try:
            stored = json.loads(path.read_bytes())
            with suppress(PermissionError):  # Earlier releases let others read its URLs.
                path.parent.chmod(0o700)
                path.chmod(0o600)
            check_version(stored["version"], VERSION, str(path))
            return CrawlJob(path.parent, JobInfo(**stored), self._settings)
        except (OSError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise StorageError(f"{path} cannot be read ({error})") from error

    def _make_room(self) -> None:
        running = [job.id for job in self._all() if job.is_running]
        if len(running) >= self.limits.at_once:
            # Only the one client of a server that deletes old jobs may know their ids.
            which = ", ".join(running) if self.limits.kept else "one"
            raise Busy(f"no more crawls may run at once; wait for {which} to end")
        ended = [job for job in self._all() if not job.is_running]
        while ended and self.limits.kept and (len(self._jobs) >= self.limits.kept or self._is_full):
            self._delete(ended.pop(0))
        if self._is_full:
            raise Busy(f"{self._disk_limit}; wait for some to expire")

    @property
    def _is_full(self) -> bool:
        return sum(job.size for job in self._all()) >= self.limits.megabytes * 10**6

    @property
    def _disk_limit(self) -> str:
        return f"the crawls fill the {self.limits.megabytes} MB that --max-disk allows"

    def _delete(self, job: CrawlJob) -> None:
        self._jobs.pop(job.id, None)
        job.wait()
        shutil.rmtree(job.folder, ignore_errors=True)

    def _tend(self) -> None:
        while not self._is_closed.wait(_TEND_SECONDS):
            for job in self._all():
                if job.is_running:
                    job.measure()
                    if self._is_full:
                        job.end("failed", self._disk_limit)
                elif job.expires_at < time.time():
                    self._delete(job)
