"""What a claim costs, by the length of the queue."""

import asyncio
import statistics
import time

from occam_crawler.config.options import Options
from occam_crawler.config.seeds import Seed
from occam_crawler.store.captures import Entry, Result
from occam_crawler.store.crawls import open_crawl_database
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.keys import url_key
from occam_crawler.store.leases import ClaimRequest
from occam_crawler.store.links import Limits, Link
from occam_crawler.store.unit_of_work import UnitOfWork
from tests.support.crawling import blank_line

SITES = [f"site{n}.test" for n in range(10)]
LINE = blank_line(site="a.test")
BATCH = 8


def claim_cost(folder, url, queued):
    """Return the median milliseconds to claim a batch, and to finish it and admit what follows."""
    folder.mkdir()
    database = open_crawl_database(
        folder, Options.read({"OCCAM_FRONTIER_URL": url}, {}), folder.name
    )
    try:
        return asyncio.run(_measure(database, queued))
    finally:
        database.close()


async def _measure(database, queued):
    frontier, limits = Frontier(database), Limits(max_pages=10**9)
    await frontier.add_seeds([(site, Seed(f"http://{site}/")) for site in SITES])
    for site in SITES:
        seed = url_key(f"http://{site}/")
        links = [
            Link(f"http://{site}/{n % 50}/{n}", site, seed, 1) for n in range(queued // len(SITES))
        ]
        await frontier.commit([UnitOfWork(links=links)])
    await frontier.admit(SITES, limits)
    claims, commits = [], []
    for turn in range(300):
        site, started = SITES[turn % len(SITES)], time.perf_counter()
        (claim,) = await frontier.claim([ClaimRequest(site, site, BATCH)], 1, 2)
        claimed = time.perf_counter()
        await frontier.commit([UnitOfWork(lease, Result(Entry(LINE))) for lease in claim.leases])
        await frontier.admit([site], limits)
        assert len(claim.leases) == BATCH
        claims.append(claimed - started)
        commits.append(time.perf_counter() - claimed)
    return 1000 * statistics.median(claims), 1000 * statistics.median(commits)
