"""What a crawl that has gone quiet is waiting for."""

from math import ceil

from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.activities import activities_of


def waiting_for(crawl: Crawl, hosts: HostRegistry, now: float) -> str | None:
    """Return what follows "waiting for", such as "a browser, for example.org"."""
    leased = [each for each in crawl.leased_urls if each.downloading]
    sent = [each for each in leased if each.climb.current.hop_started_at]
    if sent:
        return _answer_to(min(sent, key=_sent_at), now)
    paused = hosts.paused(now)
    if paused:
        host = min(paused, key=paused.__getitem__)
        cause = "outage" if hosts.pace(host).is_down else "rate limit"
        return f"the {cause} of {host} to pass, {ceil(paused[host])} s more"
    if activities_of(crawl.services.crawler):
        return None  # The progress line names those itself.
    if leased:
        return _turn_of(leased[0], hosts)
    soonest = crawl.backpressure.soonest_host()
    if soonest and soonest[1] > now:
        host, left = soonest[0], soonest[1] - now
        cause = "Crawl-delay" if hosts.pace(host).crawl_delay >= left else "delay or backoff"
        return f"the {cause} of {host}, {ceil(left)} s more"
    return "the fleet's other workers" if crawl.corpus.worker else None


def _sent_at(leased: LeasedUrl) -> float:
    return leased.climb.current.hop_started_at or 0.0


def _answer_to(sent: LeasedUrl, now: float) -> str:
    rung = sent.climb.strategy
    if rung.needs_person:
        return f"a person at the window, on {sent.host}"
    return f"{sent.host} to answer on {rung}, {now - _sent_at(sent):.0f} s so far"


def _turn_of(unsent: LeasedUrl, hosts: HostRegistry) -> str:
    host, current = unsent.host, unsent.climb.current
    if current.is_aside:
        return f"the OCR of a document from {host}"
    if current.started_at and not current.redirected:
        return f"the analysis of a page from {host}"
    if unsent.climb.strategy.uses_browser:
        return f"a browser, for {host}"
    delay = hosts.pace(host).delay
    if delay:
        return f"the {delay:g} s that {host} asks between requests"
    return f"robots.txt or a turn at {host}"
