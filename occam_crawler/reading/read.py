"""Reading one page with one call, through an engine that is kept warm for the next."""

import atexit
import os
import threading
import time
from collections.abc import Hashable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from occam_crawler.reading.engine import Engine
from occam_crawler.reading.reader import GivenSchema, as_on_a_command_line, new_job, seconds_for
from occam_crawler.reading.results import Policy, ReadResult, timed_out

IDLE_SECONDS = 120
_MAX_ENGINES = 2


class _WarmEngines:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._engines: dict[Hashable, tuple[Engine, float]] = {}
        """Each with the time of its last use, in that order."""
        self._has_janitor = False

    def get(self, settings: dict[str, str]) -> Engine:
        """Return the engine for the current files and environment. Hold the lock to call it."""
        files = (settings.get(n) or os.environ.get(n) for n in ("OCCAM_PLAYBOOKS", "OCCAM_MARKERS"))
        key = (
            frozenset(settings.items()),
            frozenset(os.environ.items()),
            Path.cwd(),
            *map(_version, files),
        )
        engine = self._engines.pop(key)[0] if key in self._engines else Engine(settings)
        self._engines[key] = engine, time.monotonic()
        if not self._has_janitor:
            self._has_janitor = True
            threading.Thread(target=self._tend, daemon=True).start()
        return engine

    def close(self) -> None:
        with self.lock:
            engines, self._engines = self._engines, {}
        for engine, _ in engines.values():
            engine.close()

    def _tend(self) -> None:
        has_engines = True
        while has_engines:
            time.sleep(0.5)
            with self.lock:
                surplus, end = list(self._engines)[:-_MAX_ENGINES], time.monotonic() - IDLE_SECONDS
                unused = [
                    self._engines.pop(key)[0]
                    for key, (engine, used_at) in list(self._engines.items())
                    if engine.is_idle and (key in surplus or used_at < end)
                ]
                has_engines = self._has_janitor = bool(self._engines)
            for engine in unused:
                engine.close()


_warm = _WarmEngines()


def read(
    url: str,
    *,
    backend_policy: Policy | None = None,
    session: str | None = None,
    settings: Mapping[str, object] | None = None,
    timeout: float | None = None,
    extract: GivenSchema | None = None,
    query: str | None = None,
) -> ReadResult:
    """Return a page or a document as Markdown, or the reason why it cannot be had.

    It can be called any number of times and from any thread, and calls with the same `settings`,
    which are as for `-s`, share what a Reader's do. Raise BadInput for an unusable argument.
    """
    job = new_job(url, backend_policy, session, False, timeout, extract, query)
    texts = as_on_a_command_line(settings)
    with _warm.lock:
        result: Future[ReadResult] = _warm.get(texts).submit(job)
    try:
        return result.result(seconds_for(job))
    except TimeoutError:
        return timed_out(job.url, [])
    finally:
        result.cancel()


@atexit.register
def close_engines() -> None:
    _warm.close()


def _version(path: str | None) -> Hashable:
    with suppress(OSError):
        return path and ((found := Path(path).expanduser().stat()).st_mtime_ns, found.st_size)
    return None


def _start_afresh() -> None:
    """Forget the engines in a forked child, which has their pipes but not their threads."""
    global _warm
    _warm = _WarmEngines()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
