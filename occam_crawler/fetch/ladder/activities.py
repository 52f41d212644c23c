"""The slow steps that a crawler has under way, for its progress line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from scrapy.crawler import Crawler

from occam_crawler import clock
from occam_crawler.fetch.internals.engine import attachments


@dataclass(frozen=True, eq=False)
class Activity:
    what: str
    """As the user reads it, such as "starting a browser"."""
    since: float
    """By `clock.steady`."""


def activities_of(crawler: Crawler) -> list[Activity]:
    """Return what is under way, the oldest first."""
    found: list[Activity] = attachments(crawler).setdefault(Activity, [])
    return found


@contextmanager
def under_way(crawler: Crawler, what: str) -> Iterator[None]:
    activity, activities = Activity(what, clock.steady()), activities_of(crawler)
    activities.append(activity)
    try:
        yield
    finally:
        activities.remove(activity)
