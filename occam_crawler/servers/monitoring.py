"""What a server says of itself, at /health and /metrics."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from occam_crawler.crawl.metrics import LadderMetrics
from occam_crawler.reading.engine import Engine
from occam_crawler.servers.job_info import State
from occam_crawler.servers.jobs import CrawlJobs

_HEALTH, _METRICS = "/health", "/metrics"
_CLIENT_LEFT = 499
"""The status that nginx logs for a request whose client did not wait for the answer."""
_SECONDS_TO_ANSWER = 5
"""Enough for the reading process to start, and half of Prometheus's default timeout."""
_BUCKETS = 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120
_NOT_CACHED = {"Cache-Control": "no-store"}


class Monitor:
    def __init__(self, engine: Engine, jobs: CrawlJobs) -> None:
        self._engine, self._jobs = engine, jobs
        self._stats: Mapping[str, Any] = {}
        """The last that the reading process gave."""
        self._registry = registry = CollectorRegistry()
        registry.register(LadderMetrics(lambda: self._stats))
        self._requests = Counter(
            "occam_http_requests", "Requests that ended.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "occam_http_request_duration_seconds",
            "How long requests took.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._up = Gauge("occam_reader_up", "1 if the reading process answers.", registry=registry)
        self._reads = Gauge("occam_reads_in_progress", "Reads under way.", registry=registry)
        self._by_state = Gauge("occam_jobs", "Jobs that are kept.", ["state"], registry=registry)

    def page_for(self, scope: Scope) -> ASGIApp | None:
        """Return `health` or `metrics`, if a request asks for one of them."""
        pages: dict[str, ASGIApp] = {_HEALTH: self.health, _METRICS: self.metrics}
        return pages.get(scope["path"]) if scope["method"] in ("GET", "HEAD") else None

    async def health(self, scope: Scope, receive: Receive, send: Send) -> None:
        if await self._ask_reader():
            response = JSONResponse({"status": "ok", "reader": "up"}, 200, _NOT_CACHED)
        else:
            response = JSONResponse({"status": "unavailable", "reader": "down"}, 503, _NOT_CACHED)
        await response(scope, receive, send)

    async def metrics(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._up.set(await self._ask_reader())
        self._reads.set(self._engine.reads_under_way)
        states = [job.info.state for job in self._jobs.all()]
        for state in get_args(State):
            self._by_state.labels(state).set(states.count(state))
        text = generate_latest(self._registry)
        await Response(text, 200, _NOT_CACHED, CONTENT_TYPE_PLAIN_0_0_4)(scope, receive, send)

    async def count(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Run an HTTP request, and count it."""
        started, status = time.monotonic(), _CLIENT_LEFT

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await app(scope, receive, send_and_note)
        finally:
            route = _route_of(scope)
            self._requests.labels(route, status).inc()
            self._seconds.labels(route).observe(time.monotonic() - started)

    async def _ask_reader(self) -> bool:
        """Fetch the reading process's stats, and say whether it answered."""
        try:
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                self._stats = await asyncio.wrap_future(self._engine.stats())
        except Exception:  # The cause may name the server's files, so only a read reports it.
            return False
        return True


def _route_of(scope: Scope) -> str:
    """Return the pattern that a request matched. Its own path could be anything."""
    if scope["path"] in (_HEALTH, _METRICS):
        return str(scope["path"])
    return getattr(scope.get("route"), "path", "other")
