"""Holding requests back from a host that has asked for a pause."""

import time

from occam_crawler.access.outcomes import Flag, Reason
from occam_crawler.ladder.exceptions import Fault, NotYet
from occam_crawler.ladder.shared import Runtime
from occam_crawler.scope.urls import host_of


def check_pace(runtime: Runtime, url: str) -> None:
    """Raise NotYet while the URL's host is paused, and a Fault while it is closed."""
    host, now = host_of(url), time.time()
    pace = runtime.pace(host)
    if pace.is_closed(now):
        raise Fault(
            Reason.RATE_LIMITED,
            f"not requested: {host} asks for a longer wait than max_wait_seconds "
            f"({pace.max_wait:g}), or stays rate-limited",
            markers=(Flag.HOST_CLOSED,),
        )
    if now < pace.paused_until:
        raise NotYet(pace.paused_until, f"{host} is paused")
