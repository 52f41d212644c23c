"""Holding requests back from a host that has asked for a pause."""

import time

from scrapy.http import Response

from occam_crawler import clock
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.exceptions import Fault, NotYet
from occam_crawler.policy.backoff import parse_retry_after
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.outcomes import Flag, Reason


def check_pace(hosts: HostRegistry, url: str, plan: AccessPlan) -> None:
    """Raise NotYet while the URL's host is paused, and a Fault while it is closed."""
    host, now = host_of(url), clock.steady()
    paces = hosts.paces(host, plan)
    for pace in paces:
        if pace.is_closed(now):
            raise Fault(
                Reason.OUTAGE if pace.is_down else Reason.RATE_LIMITED,
                f"not requested: {host} asks for a longer wait than max_wait_seconds "
                f"({pace.max_wait:g}), or stays {'down' if pace.is_down else 'rate-limited'}",
                markers=(Flag.HOST_CLOSED,),
            )
    paused_until = max(pace.paused_until for pace in paces)
    if now < paused_until:
        raise NotYet(paused_until, f"{host} is paused")


def retry_after_of(response: Response) -> float | None:
    """Return the seconds that a 403, 429 or 503 asks to be left alone for, if it says."""
    if response.status not in (403, 429, 503):
        return None
    value, date = (
        (response.headers.get(name) or b"").decode("latin-1") for name in ("Retry-After", "Date")
    )
    return parse_retry_after(value, time.time(), date)
