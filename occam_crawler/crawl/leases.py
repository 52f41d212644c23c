"""From a lease to a request, and keeping leases true to what their requests are doing."""

from dataclasses import replace

from scrapy import Request

from occam_crawler.access.outcomes import Outcome, Reason
from occam_crawler.access.strategies import Strategy
from occam_crawler.crawl.state import FLIGHT, Crawl, Flight
from occam_crawler.runtime.climb import CLIMB, Climb
from occam_crawler.runtime.exceptions import Fault
from occam_crawler.scope import sitemaps
from occam_crawler.store.work import Lease, Origin, Unit


def take_off(crawl: Crawl, lease: Lease, expires_at: float, *, expired: bool = False) -> Request:
    """Register a lease's flight and return its request.

    With `expired`, the request fetches nothing, and takes the lost attempt through the policy.
    """
    link, progress = lease.link, lease.progress
    seed = crawl.seeds[link.seed]
    is_seed, is_sitemap = link.depth == 0, link.origin is Origin.SITEMAP
    plan = crawl.runtime.plans.for_url(link.url)
    if seed.tier:
        plan = replace(plan, tier=seed.tier)
    if is_sitemap:
        plan = replace(plan, public_reference=True, source=None)
    climb = Climb(
        url=link.url,
        fetch_url=progress.fetch_url or link.url,
        plan=plan,
        site=link.site,
        attempts=list(progress.attempts),
        is_seed=is_seed,
        is_sitemap=is_sitemap,
        wants_file=is_sitemap or (is_seed and sitemaps.is_named_like_sitemap(link.url)),
        fallbacks=seed.fallbacks if is_seed and not progress.attempts else [],
    )
    if progress.fetch_url in climb.fallbacks:
        del climb.fallbacks[: climb.fallbacks.index(climb.fetch_url) + 1]
    if expired:
        message = "the lease ran out: the process died, or took longer than OCCAM_LEASE_SECONDS"
        climb.current.error = Fault(Outcome.UNKNOWN_FAILURE, Reason.LEASE_EXPIRED, message)
    flight = crawl.flights[link.url] = Flight(lease, climb, Unit(lease), expires_at)
    meta = {FLIGHT: flight, CLIMB: climb, "depth": link.depth}
    if climb.wants_file:
        meta |= {"download_maxsize": sitemaps.MAX_BYTES, "download_warnsize": 0}
    spider = crawl.crawler.spider
    return Request(climb.fetch_url, errback=getattr(spider, "failed"), meta=meta, dont_filter=True)  # noqa: B009


def renewals(crawl: Crawl, now: float, waiting: set[Flight]) -> dict[Lease, float]:
    """Extend the flights' leases as far as they have earned, and return the changes.

    A lease's clock runs from the start of the download. Until then the URL is only `waiting` its
    turn, behind robots.txt, a delay or the browser's other pages, and that is no fault of its own.
    """
    seconds = crawl.runtime.options.lease_seconds
    storing = {unit for unit, _ in crawl.pending}
    changes = {}
    for flight in crawl.flights.values():
        started_at = flight.climb.current.hop_started_at
        if flight.is_lost:
            changes[flight.lease] = until = 0.0
        elif started_at is not None and flight.climb.strategy is not Strategy.VISIBLE:
            until = started_at + seconds
        else:
            until = now + seconds if flight in waiting or flight.unit in storing else 0.0
        if until > flight.expires_at:
            flight.expires_at = changes[flight.lease] = until
    return changes
