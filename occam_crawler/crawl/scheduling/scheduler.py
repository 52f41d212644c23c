"""The `site` spider's scheduler: the bridge between Scrapy's engine and the leased frontier.

Scrapy asks for requests synchronously and the frontier answers asynchronously, so one task goes
round: commit what has finished, admit what that found, and claim what can start now.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable
from itertools import compress
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from occam_crawler import clock
from occam_crawler.corpus.upkeep import conclude
from occam_crawler.crawl.leased_urls import LEASED_URL, LeasedUrl
from occam_crawler.crawl.outputs import write_outputs
from occam_crawler.crawl.passes import begin_run
from occam_crawler.crawl.scheduling.leases import renewals, request_for
from occam_crawler.crawl.scheduling.rejudging import Rejudging
from occam_crawler.crawl.scheduling.site_assignment import FleetAssignment, SiteAssignment
from occam_crawler.crawl.scheduling.site_checkpoints import SiteCheckpoints
from occam_crawler.crawl.scheduling.sitemaps import NamedSitemaps
from occam_crawler.crawl.standings import bring_up_to_date
from occam_crawler.crawl.state import Crawl, CrawlComponent
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.fetch.internals.engine import requests_in_downloader, wake
from occam_crawler.fetch.ladder.activities import under_way
from occam_crawler.fetch.ladder.climb import NOT_BEFORE
from occam_crawler.fetch.ladder.signals import download_freed
from occam_crawler.store.leases import Progress
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.parsing import host_of

logger = logging.getLogger(__name__)

_FOREVER = float("inf")
_IDLE_TURN = 0.0002
_MAX_GATHERING = 0.1


class FrontierScheduler(CrawlComponent, BaseScheduler):
    holds_delayed_requests = True

    def __init__(self, crawl: Crawl) -> None:
        hosts, sites = crawl.services.hosts, crawl.services.sites.open
        signal_manager = crawl.services.crawler.signals
        self._crawl, self._crawler = crawl, crawl.services.crawler
        self._commits, self._leased_urls = crawl.commits, crawl.leased_urls
        self._pass, self._folder = crawl.current_pass, crawl.corpus.folder
        self._workers = crawl.services.workers
        self._lease_seconds = crawl.services.options.lease_seconds
        self._rejudging = Rejudging(crawl, sites)
        self._checkpoints = SiteCheckpoints(crawl, hosts, sites, self._rejudging)
        self._sitemaps = NamedSitemaps(signal_manager, crawl.goal, crawl.scope, crawl.commits)
        self._backpressure = crawl.backpressure
        self._assignment = (
            FleetAssignment(crawl)
            if crawl.corpus.worker
            else SiteAssignment(crawl.frontier, crawl.backpressure)
        )
        self._ready: deque[Request] = deque()
        self._changed_sites: set[str] = set()
        self._leases_checked_at = 0.0
        self._is_working = True
        self._is_closing = False
        self._has_refunded = False
        self._task: asyncio.Future[None] | None = None
        signal_manager.connect(self._on_lost_item, signals.item_error)
        signal_manager.connect(self._on_lost_item, signals.item_dropped)
        signal_manager.connect(self._on_download_freed, download_freed)

    def open(self, spider: Spider) -> None:
        self._task = asyncio.ensure_future(self._run())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close())

    def has_pending_requests(self) -> bool:
        return not self._crawl.failure and (self._is_working or self._has_work())

    def _has_work(self) -> bool:
        has_own = self._ready or self._backpressure or self._leased_urls or self._commits.pending
        return bool(has_own or self._assignment.has_other_work)

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready and not self._crawl.failure else None

    def enqueue_request(self, request: Request) -> bool:
        """Take a leased URL's next attempt back into the frontier. A hop keeps its lease."""
        leased: LeasedUrl | None = request.meta.get(LEASED_URL)
        if leased and not self._leased_urls.is_current(leased):
            return False
        if leased and NOT_BEFORE in request.meta:
            self._defer(leased, request.meta[NOT_BEFORE])
        else:
            self._ready.append(request)
        return True

    def _on_download_freed(self) -> None:
        self._backpressure.recheck(self._assignment.sites)
        self._commits.wake.set()

    def _on_lost_item(self, item: Any) -> None:
        """Let a lease lapse now if its item will never reach the pipeline that commits it."""
        leased = self._leased_urls.get(getattr(item, "url", ""))
        if leased and not (leased.downloading or leased.unit.entry or leased.unit.deferred):
            leased.is_lost, self._leases_checked_at = True, 0.0
            self._commits.wake.set()

    async def _run(self) -> None:
        try:
            await self._start()
            while not (self._is_closing or self._commits.failure):
                self._is_working = True
                self._commits.wake.clear()
                await self._round()
                has_run_out = not (self._has_work() or self._pass.is_drained.is_set())
                if has_run_out and not await self._try_to_end_pass():
                    continue
                self._is_working = False
                await self._rest()
        except Exception as error:
            if not isinstance(error, BadInput | StorageError):
                logger.exception("The frontier failed")
            self._commits.fail(error)
        if self._commits.failure:
            self._pass.is_drained.set()
        wake(self._crawl.services.crawler.engine)

    async def _try_to_end_pass(self) -> bool:
        """Settle what needed the whole pass. Return False if that has given more URLs to fetch."""
        with under_way(self._crawler, "settling the results"):
            await conclude(self._crawl.corpus)
        if await self._refund() or await self._settle_templates():
            return False
        await self._settle_records()
        self._pass.is_drained.set()
        return True

    async def _rest(self) -> None:
        """Let the engine take the ready requests, and wait until another round is due."""
        if self._ready or not self.has_pending_requests():
            wake(self._crawl.services.crawler.engine)
        delay = max(0.0, self._next_time() - clock.steady())
        alarm = asyncio.get_running_loop().call_later(delay, self._commits.wake.set)
        await self._commits.wake.wait()
        alarm.cancel()
        await self._let_results_gather()

    async def _refund(self) -> bool:
        """Say whether the pages that this refresh found gone or barren have made room for others.

        It is done once, or a site could lead a refresh on for ever with dead links.
        """
        if self._has_refunded or not self._pass.is_later:
            return False
        self._has_refunded = True
        has_room = await self._crawl.frontier.refund()
        if has_room:
            self._changed_sites |= self._assignment.sites
            self._assignment.next_time = 0.0
        return has_room

    async def _settle_templates(self) -> bool:
        """Say whether any page has turned out to be a wall, and is queued again."""
        with under_way(self._crawler, "applying templates"):
            sites = await self._rejudging.settle_templates()
        if sites:
            self._backpressure.add(await self._crawl.frontier.hosts(sites & self._assignment.sites))
            self._assignment.next_time = 0.0
        return bool(sites)

    async def _settle_records(self) -> None:
        site_of = self._crawl.scope.site_of
        accepted = {site_of(f"http://{host}/") or host for host in self._pass.accepted_hosts}
        with under_way(self._crawler, "settling the records"):
            await self._crawl.keeper.settle(accepted)

    async def _let_results_gather(self) -> None:
        """Put a round off while the event loop or the analysis workers have other work.

        A round costs much the same for twelve URLs as for one, and an idle crawl loses no time.
        """
        idle_turns, end = 0, time.monotonic() + _MAX_GATHERING
        while idle_turns < 2 and 2 * len(self._commits.pending) < len(self._leased_urls):
            before = time.monotonic()
            await asyncio.sleep(_MAX_GATHERING / 10 if self._workers.is_behind else 0)
            idle_turns = idle_turns + 1 if time.monotonic() - before < _IDLE_TURN else 0
            if before > end:
                return

    async def _start(self) -> None:
        crawl = self._crawl
        with under_way(self._crawler, "reading the seeds and the saved files"):
            await crawl.seeds.add_new(crawl.frontier)
            await begin_run(crawl)
        await self._checkpoints.restore_scope()
        if crawl.one_per_path:
            async for url in crawl.frontier.pages():
                crawl.one_per_path.keeps(url)

    async def _round(self) -> None:
        await self._commit()
        if self._assignment.next_time is not None and self._assignment.next_time <= clock.steady():
            await self._change_sites()
        await self._rejudging.learn_templates()
        if reopened := await self._rejudging.reopen_copies():
            self._backpressure.add(await self._crawl.frontier.hosts(reopened))
        changed, self._changed_sites = self._changed_sites & self._assignment.sites, set()
        if changed:
            self._backpressure.add(
                await self._crawl.frontier.admit(changed, self._crawl.goal.limits)
            )
            self._backpressure.recheck(changed)
        if clock.steady() >= self._leases_checked_at + self._lease_seconds / 4:
            await self._tend_leases()
        while await self._claim():
            pass

    def _next_time(self) -> float:
        times = (self._backpressure.next_time, self._assignment.next_time)
        return min(
            self._leases_checked_at + self._lease_seconds / 4, *(t or _FOREVER for t in times)
        )

    async def _commit(self) -> None:
        batch = list(self._commits.pending)
        if not batch:
            return
        units = [unit for unit, _ in batch]
        for unit in units:
            bring_up_to_date(unit, self._crawl.services.sites.open)
        accepted = await self._crawl.frontier.commit(units)
        del self._commits.pending[: len(batch)]
        for (unit, stored), is_accepted in zip(batch, accepted, strict=True):
            self._after_commit(unit, is_accepted)
            if not stored.done():
                stored.set_result(is_accepted)
        self._extend_manifest(compress(units, accepted))

    def _after_commit(self, unit: UnitOfWork, is_accepted: bool) -> None:
        """Let go of a unit's lease, and note which sites and hosts may now have URLs to claim."""
        linked = {link.site for link in unit.links}
        self._changed_sites |= linked
        self._assignment.saw_links_to(linked)
        if is_accepted:
            self._crawl.stored_links.add_unit(unit)
        if unit.lease is None:
            return
        link = unit.lease.link
        self._leased_urls.release(unit.lease)
        self._changed_sites.add(link.site)
        if unit.deferred and link.site in self._assignment.sites:
            self._backpressure.add([(link.site, host_of(link.url))])
        if not is_accepted:
            self._folder.is_manifest_stale = True
        elif unit.entry:
            self._rejudging.saw_entry(link.site, unit.entry)

    def _extend_manifest(self, stored: Iterable[UnitOfWork]) -> None:
        """Append new URLs' lines. A URL has one line, so a replacement waits for the end."""
        lines = []
        for unit in stored:
            if unit.entry is None:
                continue
            if unit.lease and not unit.lease.previous:
                lines.append(unit.entry.json)
            else:
                self._folder.is_manifest_stale = True
        if lines:
            self._folder.append_manifest(lines)

    async def _change_sites(self) -> None:
        crawl, before = self._crawl, set(self._assignment.sites)
        self._changed_sites |= await self._assignment.check_in()
        if lost := before - self._assignment.sites:
            self._backpressure.drop(lost)
            self._checkpoints.close(lost)
        if gained := self._assignment.sites - before:
            if crawl.corpus.worker:  # The others may have widened the scope, or narrowed it.
                await crawl.seeds.load()
                await self._checkpoints.restore_scope()
            await self._checkpoints.open(sorted(gained))
            self._backpressure.add(await crawl.frontier.hosts(gained))
            # The sites are this process's alone, so a lease on one is a dead process's.
            await self._reclaim(gained, _FOREVER)

    async def _tend_leases(self) -> None:
        crawl, now = self._crawl, clock.steady()
        self._leases_checked_at = now
        requests = (*self._ready, *requests_in_downloader(crawl.services.crawler))
        waiting = {request.meta[LEASED_URL] for request in requests if LEASED_URL in request.meta}
        if changes := renewals(self._leased_urls, waiting, self._commits, now, self._lease_seconds):
            await crawl.frontier.renew(changes)
        await self._reclaim(self._assignment.sites, now)

    async def _reclaim(self, sites: set[str], expired_by: float) -> None:
        crawl, until = self._crawl, clock.steady() + self._lease_seconds
        for lease in await crawl.frontier.reclaim(sites, expired_by, until):
            self._ready.append(await request_for(crawl, lease, until, expired=True))

    async def _claim(self) -> bool:
        """Claim what can start now. Return whether another round of claims may find more."""
        crawl, now = self._crawl, clock.steady()
        wanted = self._backpressure.claim_requests(now, self._assignment.draining)
        if not wanted or not self._assignment.holds_sites:
            return False
        until = now + self._lease_seconds
        claims = await crawl.frontier.claim(wanted, now, until)
        for lease in (lease for claim in claims for lease in claim.leases):
            request = await request_for(crawl, lease, until)
            if self._assignment.holds_sites:
                self._ready.append(request)
            else:
                self._defer(request.meta[LEASED_URL], now)
        return self._backpressure.settle(wanted, claims, now)

    def _defer(self, leased: LeasedUrl, not_before: float) -> None:
        climb = leased.climb
        leased.downloading = False
        fetch_url = climb.fetch_url if climb.fetch_url != climb.url else None
        leased.unit.deferred = (Progress(tuple(climb.attempts), fetch_url), not_before)
        self._commits.add(leased.unit)

    async def _close(self) -> None:
        """Give back, at no cost in attempts, the leases that a graceful stop left unused."""
        crawl = self._crawl
        self._is_closing = True
        self._commits.wake.set()
        if self._task:
            await self._task
        try:
            await self._commit()
            units = [
                UnitOfWork(f.lease, deferred=(f.lease.progress, 0.0)) for f in self._leased_urls
            ]
            await crawl.frontier.commit(units)
            if not (crawl.failure or self._pass.is_drained.is_set()):
                await self._rejudging.withdraw_notices()
                await self._settle_records()
            await self._assignment.leave()
            if not crawl.failure:
                with under_way(self._crawler, "writing the manifest and the report"):
                    crawl.totals = await write_outputs(crawl)
        except StorageError as error:
            self._commits.fail(error)
