"""Keeps a request's meta to plain values while it waits under JOBDIR, which pickles it."""

from dataclasses import fields
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers

from occam_crawler.config.layers import Plans
from occam_crawler.fetch.ladder.climb import (
    ATTEMPTS,
    CLIMB,
    OUTCOME,
    AttemptState,
    Climb,
    OriginalRequest,
)
from occam_crawler.fetch.ladder.requests import target_of
from occam_crawler.fetch.passthrough.rules import FIRST_RESPONSE
from occam_crawler.policy.attempts import (
    attempt_from_json,
    attempt_to_json,
    outcome_from_json,
    outcome_to_json,
)
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.formats import JOBDIR_META
from occam_crawler.store.jobdir import drop_page, prepare_pickling, upgraded

_STORED = "access_stored"
_KEYS = (CLIMB, ATTEMPTS, OUTCOME, FIRST_RESPONSE)
_OF_AN_ATTEMPT = ("is_rescheduled", "started_at", "seconds", "redirected")


class PlainMeta:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings["JOBDIR"]:
            raise NotConfigured
        prepare_pickling()
        crawler.signals.connect(flatten, signals.request_scheduled)


def flatten(request: Request) -> None:
    """Move the ladder's objects in a request's meta under one key, as plain values."""
    drop_page(request.meta)
    if own := {key: request.meta.pop(key) for key in _KEYS if key in request.meta}:
        request.meta[_STORED] = JOBDIR_META.stamp(_plain(upgraded(own)))


def revive(request: Request, plans: Plans) -> None:
    if _STORED not in request.meta and not isinstance(request.meta.get(CLIMB), Climb):
        flatten(request)  # An earlier release may have queued it.
    if stored := request.meta.pop(_STORED, None):
        request.meta.update(_live(JOBDIR_META.read(stored, "JOBDIR"), request, plans))


def _plain(meta: dict[str, Any]) -> dict[str, Any]:
    converters: dict[str, Any] = {
        CLIMB: _plain_climb,
        ATTEMPTS: lambda attempts: list(map(attempt_to_json, attempts)),
        OUTCOME: outcome_to_json,
        FIRST_RESPONSE: lambda first: first | {"meta": _plain(first["meta"])},
    }
    return {key: converters[key](v) if key in converters else v for key, v in meta.items()}


def _live(meta: dict[str, Any], request: Request, plans: Plans) -> dict[str, Any]:
    converters: dict[str, Any] = {
        CLIMB: lambda climb: _live_climb(climb, request, plans),
        ATTEMPTS: lambda attempts: list(map(attempt_from_json, attempts)),
        OUTCOME: outcome_from_json,
        FIRST_RESPONSE: lambda first: first | {"meta": _live(first["meta"], request, plans)},
    }
    drop_page(meta)
    return {key: converters[key](v) if key in converters else v for key, v in meta.items()}


def _plain_climb(climb: Climb) -> dict[str, Any]:
    original = {f.name: getattr(climb.original, f.name) for f in fields(OriginalRequest)}
    return {
        "url": climb.target.url,
        "first_rung": str(climb.target.plan.preferred_start_strategy or ""),
        "rung": str(climb.current.strategy or ""),
        "current": {name: getattr(climb.current, name) for name in _OF_AN_ATTEMPT},
        "attempts": list(map(attempt_to_json, climb.attempts)),
        "earlier": list(map(attempt_to_json, climb.earlier)),
        "original": original | {"headers": dict(climb.original.headers)},
    }


def _live_climb(data: dict[str, Any], request: Request, plans: Plans) -> Climb:
    original = OriginalRequest(
        **data["original"] | {"headers": Headers(data["original"]["headers"])}
    )
    return Climb(
        target_of(request, plans, data["url"], original.method, data["first_rung"]),
        data["url"],
        list(map(attempt_from_json, data["attempts"])),
        AttemptState(Strategy(data["rung"]) if data["rung"] else None, **data["current"]),
        original,
        list(map(attempt_from_json, data["earlier"])),
    )
