"""The frontier's statements use the partial indexes that were made for them.

A database uses one only if it can tell from a statement's text that the index has all its rows.
"""

import re
import uuid
from contextlib import closing

import pytest

from occam_crawler.config.seeds import Seed
from occam_crawler.store.counts import Counts
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.leases import ClaimRequest
from occam_crawler.store.links import Limits, Link, Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from tests.support.system import run

SITE = "a.test"


@pytest.fixture
def database(open_database):
    """A crawl with URLs of every origin that have been found, and none queued."""
    with closing(open_database(uuid.uuid4().hex)) as database:
        links = [
            Link(f"http://{SITE}/{origin:d}/{n}", SITE, "seed", 1, origin, None, f"shape {n % 50}")
            for origin in Origin
            for n in range(200)
        ]
        run(Frontier(database).commit([UnitOfWork(links=links)]))
        yield database


def indexes_used(database, monkeypatch, work):
    """Do some work, and return the indexes in the plans of its statements."""
    statements, execute = [], database.run

    def noting(sql, parameters=()):
        statements.append((sql, parameters))
        return execute(sql, parameters)

    with monkeypatch.context() as patch:
        patch.setattr(database, "run", noting)
        run(work)
    explain = "EXPLAIN" if database.skip_locked else "EXPLAIN QUERY PLAN"
    plans = run(
        database.transact(
            lambda transaction: [
                transaction.run(f"{explain} {sql}", values) for sql, values in statements
            ]
        )
    )
    text = "\n".join(row[-1] for plan in plans for row in plan)
    assert not re.search(r"SCAN (TABLE )?urls$|Seq Scan on urls", text, re.MULTILINE), text
    return set(re.findall(r"\b(?:urls|records)_[a-z]+", text))


def test_admission_and_claims(database, monkeypatch):
    frontier = Frontier(database)

    async def work():
        await frontier.add_seeds([(SITE, Seed(f"http://{SITE}/"))])
        await frontier.admit([SITE], Limits(20))
        await frontier.claim([ClaimRequest(SITE, SITE, 5)], 0, 10)
        await frontier.reclaim([SITE], 20, 30)

    used = indexes_used(database, monkeypatch, work())
    assert used >= {"urls_found", "urls_open", "urls_queued", "urls_leased"}


def test_links_on_trial(database, monkeypatch):
    frontier = Frontier(database)
    only_variants = f"UPDATE urls SET state = 'done' WHERE origin < {Origin.VARIANT:d}"
    run(database.transact(lambda transaction: transaction.run(only_variants)))
    assert "urls_waiting" in indexes_used(database, monkeypatch, frontier.admit([SITE], Limits(20)))
    dropping = frontier.commit([UnitOfWork(shapes=[(SITE, "shape 1", Origin.TRAP)])])
    assert "urls_shapes" in indexes_used(database, monkeypatch, dropping)


def test_counts_and_refunds(database, monkeypatch):
    async def work():
        await Counts(database).filtered([SITE])
        await Counts(database).urls()
        await Frontier(database).refund()
        return [each async for each in Counts(database).backlogs()]

    used = indexes_used(database, monkeypatch, work())
    assert used >= {"urls_found", "urls_postponed", "urls_barren", "records_gone"}
