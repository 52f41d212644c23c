"""What a crawl that has gone quiet is waiting for."""

from math import ceil

from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry


def waiting_for(crawl: Crawl, hosts: HostRegistry, now: float) -> str | None:
    leased = [each for each in crawl.leased_urls if each.downloading]
    sent = [(at, each) for each in leased if (at := each.climb.current.hop_started_at)]
    if sent:
        at, oldest = min(sent, key=lambda pair: pair[0])
        rung = oldest.climb.strategy
        if rung.needs_person:
            return f"a person at the window, on {oldest.host}"
        return f"{oldest.host} to answer on {rung}, {now - at:.0f} s so far"
    if paused := hosts.paused(now):
        host = min(paused, key=paused.__getitem__)
        return f"the rate limit of {host} (Retry-After or backoff), {ceil(paused[host])} s more"
    if leased:
        host, delay = leased[0].host, hosts.pace(leased[0].host).delay
        if leased[0].climb.strategy.uses_browser:
            return f"a browser, for {host}"
        return (
            f"the {delay:g} s that {host} asks between requests"
            if delay
            else f"robots.txt or a turn at {host}"
        )
    if (soonest := crawl.backpressure.soonest_host()) and (left := soonest[1] - now) > 0:
        host = soonest[0]
        cause = "Crawl-delay" if hosts.pace(host).crawl_delay >= left else "delay or backoff"
        return f"the {cause} of {host}, {ceil(left)} s more"
    return "the fleet's other workers" if crawl.corpus.worker else None
