"""Reading many pages through one warm ladder."""

import asyncio
import json
import os
import time
import weakref
from collections.abc import AsyncIterator, Iterable, Mapping
from itertools import islice
from typing import Any, Self

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask
from occam_crawler.reading.engine import Engine
from occam_crawler.reading.results import Policy, ReadFailure, ReadJob, ReadResult, timed_out
from occam_crawler.records.schema import Schema
from occam_crawler.verdict.outcomes import Outcome

GivenSchema = str | os.PathLike[str] | Mapping[str, Any] | Schema

MAX_URL_CHARS = 100_000
_GRACE_SECONDS = 0.25
"""The engine keeps the time, since it can say what the read has met. This is for when it cannot."""


class Reader:
    """Reads many pages with one browser, and shared robots.txt, delays and cookies.

    It belongs to no event loop, so several loops and threads can use one Reader.
    """

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        """Take `settings` as for `-s`. Raise BadInput."""
        self._engine = Engine(as_on_a_command_line(settings))
        self.close = weakref.finalize(self, self._engine.close)
        """Stop the reads that are under way, and return once the Reader's processes have ended."""

    def warm_up(self) -> None:
        """Begin to start, so that the first read need not wait for that."""
        self._engine.start()

    async def __aenter__(self) -> Self:
        try:
            await asyncio.wrap_future(self._engine.start())
        except BaseException:
            await self.aclose()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await asyncio.to_thread(self.close)

    async def read(
        self,
        url: str,
        *,
        timeout: float | None = None,
        backend_policy: Policy | None = None,
        session: str | None = None,
        screenshot: bool = False,
        extract: GivenSchema | None = None,
        query: str | None = None,
    ) -> ReadResult:
        """Return a page or a document as Markdown, or the reason why it cannot be had.

        After `timeout` seconds the result is a failure. That, or cancelling this, stops the
        requests. Raise BadInput for an argument that cannot be used.
        """
        job = new_job(url, backend_policy, session, screenshot, timeout, extract, query)
        return await read_through(self._engine, job)

    async def read_many(
        self, urls: Iterable[str], *, concurrency: int = 32, **options: Any
    ) -> AsyncIterator[ReadResult]:
        """Yield the results as they come. `options` are `read`'s, and hold for each URL.

        A URL that is not valid gives a failure, so that it costs the others nothing.
        """
        if isinstance(urls, str) or concurrency < 1:
            raise BadInput("read_many takes a list of URLs, and a concurrency of at least 1")
        waiting, running = iter(urls), set[asyncio.Task[ReadResult]]()
        try:
            while True:
                for url in islice(waiting, concurrency - len(running)):
                    running.add(asyncio.create_task(self._read_or_refuse(url, options)))
                if not running:
                    return
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    running.remove(task)
                    yield task.result()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _read_or_refuse(self, url: str, options: Mapping[str, Any]) -> ReadResult:
        try:
            parse_seed(str(url)[:MAX_URL_CHARS], "read")
        except BadInput as error:
            failure = ReadFailure("invalid_url", Outcome.UNKNOWN_FAILURE, str(error))
            return ReadResult(requested_url=str(url), failure=failure)
        return await self.read(url, **options)


def new_job(
    url: object,
    backend_policy: str | None,
    session: str | None,
    screenshot: bool = False,
    timeout: float | None = None,
    extract: GivenSchema | None = None,
    query: str | None = None,
) -> ReadJob:
    if not isinstance(url, str) or url.lstrip().startswith("-") or len(url) > MAX_URL_CHARS:
        raise BadInput(f"{mask(str(url)[:5000])[:100]!r} is neither a URL nor a domain")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise BadInput(f"the timeout must be a positive number of seconds, not {timeout!r}")
    policy, name = (None if each is None else str(each) for each in (backend_policy, session))
    deadline, words = timeout and time.time() + timeout, str(query or "").strip()
    return ReadJob(str(url), policy, name, bool(screenshot), deadline, schema_of(extract), words)


def seconds_for(job: ReadJob) -> float | None:
    return job.deadline and job.deadline - time.time() + _GRACE_SECONDS


async def read_through(engine: Engine, job: ReadJob) -> ReadResult:
    try:
        async with asyncio.timeout(seconds_for(job)):
            result: ReadResult = await asyncio.wrap_future(engine.submit(job))
    except TimeoutError:
        return timed_out(job.url, [])
    return result


def schema_of(given: GivenSchema | None) -> Schema | None:
    if given is None:
        return None
    from occam_crawler.config.schemas import load_schema

    return load_schema(given)


def as_on_a_command_line(settings: Mapping[str, object] | None) -> dict[str, str]:
    """Return the settings that have a value. Raise BadInput for one that cannot be passed on."""
    if not settings:
        return {}
    if not isinstance(settings, Mapping) or not all(isinstance(name, str) for name in settings):
        raise BadInput("settings: expected a mapping from the settings' names to their values")
    texts = {}
    for name, value in settings.items():
        if isinstance(value, list | tuple) and not all(isinstance(item, str) for item in value):
            raise BadInput(f"settings: {name}: write each item of a list as a string")
        if isinstance(value, list | tuple):
            texts[name] = ",".join(value)
        elif value is not None:
            texts[name] = json.dumps(value, default=str) if isinstance(value, dict) else str(value)
    return texts
