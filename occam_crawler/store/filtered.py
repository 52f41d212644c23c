"""The links that were not followed, by the rule that kept each out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

from occam_crawler.store.found_links import ON_TRIAL
from occam_crawler.store.keys import url_key
from occam_crawler.store.links import Origin
from occam_crawler.store.sql.database import Transaction, marks
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.scope import Filter

SAMPLE = 50
"""How many URLs filtered.jsonl lists for one rule on one site."""
_KEPT = 4 * SAMPLE
"""How many are stored with their URLs, to choose from. Of the others, only the keys are."""
_MAX_URL = 500

# One page may mark a link that another offers plainly.
_STILL_KEPT_OUT = (
    f"NOT (reason IN ('{Filter.NOFOLLOW}', '{Filter.ACTION}', '{Filter.SIGN_OUT}')"
    " AND EXISTS (SELECT 1 FROM urls WHERE urls.key = filtered.key))"
)
# SQLite uses a partial index only if a query repeats its condition.
_DROPPED = f"{ON_TRIAL} AND origin = {Origin.TRAP:d}"


class FilteredLine(TypedDict):
    site: str
    rule: str
    url: str
    referrer: str | None


def store(transaction: Transaction, units: Sequence[UnitOfWork]) -> None:
    # Pages that finish together share most of their links.
    referrers = {row: unit.lease and unit.lease.link.url for unit in units for row in unit.filtered}
    rules = {(site, why) for site, _, why in referrers}
    room = {rule: _KEPT - _named(transaction, *rule) for rule in rules}
    named, unnamed = [], []
    for (site, url, why), referrer in referrers.items():
        if room[site, why] > 0:
            room[site, why] -= 1
            named.append((site, url_key(url), why, url[:_MAX_URL], referrer))
        else:
            unnamed.append((site, url_key(url), why))
    if named:
        transaction.run_many(
            "INSERT INTO filtered VALUES (?, ?, ?, ?, ?) ON CONFLICT (site, key) DO UPDATE SET"
            " reason = excluded.reason, url = excluded.url, referrer = excluded.referrer"
            " WHERE filtered.url IS NULL",
            named,
        )
    if unnamed:
        sql = "INSERT INTO filtered (site, key, reason) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        transaction.run_many(sql, unnamed)


def _named(transaction: Transaction, site: str, rule: str) -> int:
    sql = "SELECT count(*) FROM filtered WHERE site = ? AND reason = ? AND url IS NOT NULL"
    return int(transaction.run(sql, [site, rule])[0][0])


def counts(transaction: Transaction, sites: Sequence[str]) -> dict[str, dict[str, int]]:
    """Return how many URLs each rule kept out, by site."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    rows = transaction.run(
        f"SELECT site, reason, count(*) FROM filtered WHERE site IN {marks(sites)}"
        f" AND {_STILL_KEPT_OUT} GROUP BY site, reason"
        f" UNION ALL SELECT site, '{Filter.TRAP}', count(*) FROM urls WHERE {_DROPPED}"
        f" AND site IN {marks(sites)} GROUP BY site ORDER BY 2",
        [*sites, *sites],
    )
    for site, rule, number in rows:
        found[site][rule] = number
    return found


def sample(transaction: Transaction, site: str, rule: str) -> list[FilteredLine]:
    """Return some of what a rule kept out: for traps, some of each shape."""
    if rule == Filter.TRAP:
        rows = transaction.run(
            "SELECT url, referrer FROM (SELECT url, referrer, key,"
            " row_number() OVER (PARTITION BY shape ORDER BY key) AS turn"
            f" FROM urls WHERE {_DROPPED} AND site = ?) AS dropped ORDER BY turn, key LIMIT ?",
            [site, SAMPLE],
        )
    else:
        rows = transaction.run(
            "SELECT url, referrer FROM filtered WHERE site = ? AND reason = ? AND url IS NOT NULL"
            f" AND {_STILL_KEPT_OUT} ORDER BY key LIMIT ?",
            [site, rule, SAMPLE],
        )
    return [FilteredLine(site=site, rule=rule, url=url, referrer=by) for url, by in sorted(rows)]
