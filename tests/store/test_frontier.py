"""The frontier's contract. A back end runs it by adding itself to the `back_end` fixture."""

import asyncio
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from occam_crawler.config.options import Options
from occam_crawler.config.seeds import Seed
from occam_crawler.store.captures import Entry, Result
from occam_crawler.store.counts import Counts
from occam_crawler.store.crawls import open_crawl_database
from occam_crawler.store.entries import Entries
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.leases import ClaimRequest, Progress
from occam_crawler.store.links import Limits, Link
from occam_crawler.store.unit_of_work import UnitOfWork
from tests.support.crawling import blank_line
from tests.support.system import run

SITES = ("a.test", "b.test")
LEASE = 10
LIMITS = Limits(max_pages=1000)
urls = st.builds("http://{}/{}".format, st.sampled_from(SITES), st.integers(0, 12))


def site_of(url):
    return url.split("/")[2]


class Contract(RuleBasedStateMachine):
    """Plays workers that claim, finish, defer, stall and crash, against a model of the truth."""

    def __init__(self, open_database):
        super().__init__()
        self.name, self.open_database = uuid.uuid4().hex, open_database
        self.connect()
        self.now = 0.0
        self.due = {f"http://{site}/": 0.0 for site in SITES}
        self.leased = {}
        self.done = {}
        self.ever_leased = []
        run(self.frontier.add_seeds([(site_of(url), Seed(url)) for url in self.due]))

    def connect(self):
        self.database = self.open_database(self.name)
        self.frontier = Frontier(self.database)

    def take(self, leases):
        for lease in leases:
            self.leased[lease.link.url] = (lease, self.now + LEASE)
        self.ever_leased += leases

    def holds(self, lease):
        return self.leased.get(lease.link.url, [None])[0] is lease

    @rule(site=st.sampled_from(SITES), limit=st.integers(1, 5))
    def claim(self, site, limit):
        run(self.frontier.admit([site], LIMITS))
        (claim,) = run(
            self.frontier.claim([ClaimRequest(site, site, limit)], self.now, self.now + LEASE)
        )
        ready = {url for url, due in self.due.items() if due <= self.now and site_of(url) == site}
        assert len(claim.leases) == min(limit, len(ready))
        for lease in claim.leases:
            ready.remove(lease.link.url)
            del self.due[lease.link.url]
        self.take(claim.leases)

    @precondition(lambda self: self.ever_leased)
    @rule(data=st.data(), found=st.lists(urls, max_size=4))
    def finish(self, data, found):
        lease = data.draw(st.sampled_from(self.ever_leased[::-1]))
        links = [Link(url, site_of(url), lease.link.seed, lease.link.depth + 1) for url in found]
        line = blank_line(site=lease.link.site, title=lease.token)
        unit = UnitOfWork(lease, Result(Entry(line)), links=links)
        assert run(self.frontier.commit([unit, unit])) == [self.holds(lease), False]
        if self.holds(lease):
            del self.leased[lease.link.url]
            assert (lease.previous and lease.previous.json) == self.done.get(lease.link.url)
            self.done[lease.link.url] = unit.entry.json
            known = self.due.keys() | self.leased.keys() | self.done.keys()
            self.due |= dict.fromkeys(set(found) - known, 0.0)

    @precondition(lambda self: self.ever_leased)
    @rule(data=st.data(), wait=st.integers(0, 15))
    def defer(self, data, wait):
        lease = data.draw(st.sampled_from(self.ever_leased[::-1]))
        unit = UnitOfWork(lease, deferred=(Progress(), self.now + wait))
        assert run(self.frontier.commit([unit])) == [self.holds(lease)]
        if self.holds(lease):
            del self.leased[lease.link.url]
            self.due[lease.link.url] = self.now + wait

    @precondition(lambda self: self.ever_leased)
    @rule(data=st.data())
    def renew(self, data):
        lease = data.draw(st.sampled_from(self.ever_leased))
        run(self.frontier.renew({lease: self.now + LEASE}))
        if self.holds(lease):
            self.leased[lease.link.url] = (lease, self.now + LEASE)

    @rule(seconds=st.integers(0, 12))
    def time_passes(self, seconds):
        self.now += seconds
        leases = run(self.frontier.reclaim(SITES, self.now, self.now + LEASE))
        expired = [url for url, (_, until) in self.leased.items() if until <= self.now]
        assert sorted(lease.link.url for lease in leases) == sorted(expired)
        self.take(leases)

    @rule(url=urls)
    def reopen(self, url):
        run(self.frontier.reopen([url]))
        if url in self.done and url not in self.leased:
            self.due.setdefault(url, 0.0)

    @rule()
    def restart(self):
        self.database.close()
        self.connect()

    @invariant()
    def each_finished_url_has_its_one_record(self):
        async def stored():
            return [entry.json async for entry in Entries(self.database).all()]

        assert sorted(run(stored())) == sorted(self.done.values())

    def teardown(self):
        """No URL is lost: all that is unfinished can still be had."""
        run(self.frontier.admit(SITES, LIMITS))
        leases = run(self.frontier.reclaim(SITES, 1e9, 2e9))
        for claim in run(
            self.frontier.claim([ClaimRequest(site, site, 99) for site in SITES], 1e9, 2e9)
        ):
            leases += claim.leases
        self.database.close()
        assert sorted(lease.link.url for lease in leases) == sorted([*self.due, *self.leased])


@pytest.mark.slow
def test_no_url_is_lost_finished_twice_or_leased_twice_at_once(open_database):
    budget = settings(max_examples=20, stateful_step_count=40, derandomize=True, deadline=None)
    run_state_machine_as_test(lambda: Contract(open_database), settings=budget)


def test_workers_that_start_and_claim_together_never_share_a_url(open_database):
    name, site = uuid.uuid4().hex, SITES[0]
    seeds = [(site, Seed(f"http://{site}/{n}")) for n in range(200)]

    async def work():
        database = open_database(name)
        frontier, claimed = Frontier(database), []
        await frontier.add_seeds(seeds)
        await frontier.admit([site], LIMITS)
        while leases := (await frontier.claim([ClaimRequest(site, site, 3)], 0, LEASE))[0].leases:
            claimed += [lease.link.url for lease in leases]
        assert (await Counts(database).urls()) == (0, 200)
        database.close()
        return claimed

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: asyncio.run(work()), range(4)))
    assert Counter(url for claimed in results for url in claimed) == {
        seed.url: 1 for _, seed in seeds
    }


def test_a_url_that_another_worker_has_locked_is_held_and_not_forgotten(postgres, tmp_path):
    options, name = Options.read({"OCCAM_FRONTIER_URL": postgres.url}, {}), uuid.uuid4().hex
    mine, other = (open_crawl_database(tmp_path, options, name) for _ in range(2))
    frontier, site = Frontier(mine), SITES[0]
    run(frontier.add_seeds([(site, Seed(f"http://{site}/"))]))
    run(frontier.admit([site], LIMITS))

    def claim():
        return run(frontier.claim([ClaimRequest(site, site, 2)], 0, LEASE))[0]

    def claim_while_locked(transaction):
        transaction.run("SELECT 1 FROM urls FOR UPDATE")
        return claim()

    claims = [run(other.transact(claim_while_locked)), claim()]
    assert [(len(claim.leases), claim.held) for claim in claims] == [(0, True), (1, False)]
    mine.close()
    other.close()
