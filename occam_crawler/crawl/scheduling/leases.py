"""From a lease to a request, and keeping leases true to what their requests are doing."""

from dataclasses import replace

from scrapy import Request

from occam_crawler.config.seeds import Seed
from occam_crawler.crawl.commits import CommitQueue
from occam_crawler.crawl.leased_urls import LEASED_URL, LeasedUrl, LeasedUrls
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.sites import SiteState
from occam_crawler.fetch.ladder.climb import CLIMB, AttemptState, Climb, LastCapture, Target
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.masking import secrets_in
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.captures import Capture
from occam_crawler.store.leases import Lease
from occam_crawler.store.links import Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls import sitemaps
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.shortfalls import is_unchecked

_EXPIRED = "the lease ran out: the process died, or took longer than OCCAM_LEASE_SECONDS"


async def request_for(
    crawl: Crawl, lease: Lease, expires_at: float, *, expired: bool = False
) -> Request:
    """Register a leased URL, and return its request.

    With `expired`, the request fetches nothing, and takes the lost attempt through the policy.
    """
    link, progress = lease.link, lease.progress
    seed = await crawl.seeds.get(link.seed)
    target = await _target_of(crawl, lease, seed)
    unit = UnitOfWork(lease)
    error = Fault(Reason.LEASE_EXPIRED, _EXPIRED) if expired else None
    # A link that this run has stored went through today's rules then.
    if crawl.stored_links.others([link.url]):
        why = await crawl.actions.for_stored(lease, target)
        if why:
            error = Fault(Reason.OUT_OF_SCOPE, f"not requested: filtered ({why})")
            unit.filtered.append((link.site, link.url, why.value))
    if crawl.actions.is_article(link.url):
        target = replace(target, is_article=True)

    current = AttemptState(error=error)
    climb = Climb(target, progress.fetch_url or link.url, list(progress.attempts), current)
    leased = LeasedUrl(lease, climb, unit, expires_at, seed)
    crawl.leased_urls.add(leased)
    return _request(crawl, leased)


async def _target_of(crawl: Crawl, lease: Lease, seed: Seed) -> Target:
    """Return what the ladder needs to know of a URL."""
    link = lease.link
    is_seed, is_sitemap = link.depth == 0, link.origin is Origin.SITEMAP
    plan = crawl.services.plans.for_url(link.url)
    if seed.tier:
        plan = replace(plan, tier=seed.tier)
    if is_sitemap:
        plan = replace(plan, public_reference=True, source=None, documents=())
    capture, site = lease.capture, crawl.services.sites.open.get(link.site)
    return Target(
        link.url,
        link.site,
        plan,
        is_seed=is_seed,
        # A seed that has been a page of the site may only be redirecting for the night.
        extends_scope=is_seed and (not capture or crawl.current_pass.accepts_loss(link)),
        is_sitemap=is_sitemap,
        wants_file=is_sitemap or (is_seed and sitemaps.is_named_like_sitemap(link.url)),
        fallbacks=tuple(seed.fallbacks) if is_seed else (),
        wants_wall_screenshot=True,
        secrets=secrets_in(seed.url),
        query=crawl.goal.query,
        template=site.template if site else "",
        extras=await crawl.keeper.extras_for(link.site, plan),
        last_capture=_last_capture(crawl, capture, plan, site) if capture else None,
    )


def _last_capture(
    crawl: Crawl, capture: Capture, plan: AccessPlan, site: SiteState | None
) -> LastCapture:
    """Return what a refresh compares with. A render check needs the page's body, and no 304."""
    last = crawl.revalidation.last_capture(capture, plan)
    is_due = is_unchecked(last.verdict) or (
        site and capture.layout in site.checks_to_renew.values()
    )
    if is_due and plan.allows_render_checks:
        return LastCapture(last.verdict, last.rung, conditions={})
    return last


def _request(crawl: Crawl, leased: LeasedUrl) -> Request:
    climb = leased.climb
    meta = {LEASED_URL: leased, CLIMB: climb, "depth": leased.lease.link.depth}
    if climb.target.wants_file:
        meta |= {"download_maxsize": sitemaps.MAX_BYTES, "download_warnsize": 0}
    if crawl.current_pass.is_later:
        meta["dont_cache"] = True
    errback = getattr(crawl.services.crawler.spider, "failed")  # noqa: B009
    return Request(climb.fetch_url, errback=errback, meta=meta, dont_filter=True)


def renewals(
    leased_urls: LeasedUrls,
    waiting: set[LeasedUrl],
    commits: CommitQueue,
    now: float,
    seconds: float,
) -> dict[Lease, float]:
    """Extend the leases as far as they have earned, and return the changes.

    A lease's clock runs from the start of the download. Until then the URL is only `waiting` its
    turn, behind robots.txt, a delay or the browser's other pages, and that is no fault of its own.
    """
    storing = {unit for unit, _ in commits.pending}
    changes = {}
    for leased in leased_urls:
        started_at = leased.climb.current.hop_started_at
        if leased.is_lost:
            changes[leased.lease] = 0.0
            continue
        if started_at is not None and not leased.climb.strategy.needs_person:
            until = started_at + seconds
        elif leased in waiting or leased.unit in storing:
            until = now + seconds
        else:
            continue
        if until > leased.expires_at:
            leased.expires_at = changes[leased.lease] = until
    return changes
