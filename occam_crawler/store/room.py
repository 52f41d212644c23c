"""Keeping room under `max_pages` for tomorrow's pages.

A URL is spent if it is gone or barren: a dead link, a copy, or an empty page of a calendar. In the
first pass it counts like any other, so that `max_pages` bounds a crawl's requests. From then on
its place is refunded, and it is asked for after everything else. With `spare_pages`, some places
are refunded in the first pass too.
"""

from occam_crawler.store.lines import Change
from occam_crawler.store.sql.database import Transaction

_SPENT = (
    "SELECT site, key FROM urls WHERE is_barren = 1"
    f" UNION SELECT site, key FROM entries WHERE change = '{Change.GONE}'"
)


def refund(transaction: Transaction) -> bool:
    """Count each site's spent URLs anew. Say whether that has made room for a URL that waits."""
    spent = _by_site(transaction, f"SELECT site, count(*) FROM ({_SPENT}) AS spent GROUP BY site")
    before = _by_site(transaction, "SELECT site, refunded FROM sites WHERE refunded > 0")
    changed = sorted(site for site in spent | before if spent.get(site) != before.get(site))
    transaction.run_many(
        "UPDATE sites SET refunded = ? WHERE site = ?", [(spent.get(s, 0), s) for s in changed]
    )
    gained = [[site] for site in changed if spent.get(site, 0) > before.get(site, 0)]
    sql = "UPDATE sites SET settled = 0 WHERE site = ? AND known > admitted + sitemaps"
    return bool(gained and transaction.run_many(sql, gained))


def refund_fruitless(transaction: Transaction, site: str, admitted: int, most: int) -> int:
    """Refund an idle site's URLs that gave no page of their own. Return all that it is refunded."""
    ((pages,),) = transaction.run(
        "SELECT count(*) FROM entries WHERE text_key IS NOT NULL AND site = ?"
        " AND duplicate_of IS NULL AND line NOT LIKE ?",
        [site, '%"trap": "%'],
    )
    places = min(admitted - pages, most)
    sql = "UPDATE sites SET refunded = ? WHERE site = ? AND refunded < ?"
    transaction.run(sql, [places, site, places])
    return int(transaction.run("SELECT refunded FROM sites WHERE site = ?", [site])[0][0])


def postpone_spent(transaction: Transaction) -> None:
    """Put off until the end of a new pass the spent URLs that it has queued, but for seeds."""
    transaction.run(
        "UPDATE urls SET state = 'postponed' WHERE state = 'queued' AND depth > 0"
        f" AND key IN (SELECT key FROM ({_SPENT}) AS spent)"
    )


def queue_postponed(transaction: Transaction, site: str, most: int) -> set[str]:
    """Queue those that have waited longest, and return their hosts. The others miss this pass."""
    rows = transaction.run(
        "SELECT key, host FROM urls LEFT JOIN entries USING (key)"
        " WHERE state = 'postponed' AND urls.site = ? ORDER BY coalesce(pass, 0), key LIMIT ?",
        [site, most],
    )
    if rows:
        sql = "UPDATE urls SET state = 'queued' WHERE key = ?"
        transaction.run_many(sql, [[key] for key, _ in rows])
        sql = "UPDATE urls SET state = 'done' WHERE state = 'postponed' AND site = ?"
        transaction.run(sql, [site])
    return {host for _, host in rows}


def _by_site(transaction: Transaction, sql: str) -> dict[str, int]:
    return {row[0]: row[1] for row in transaction.run(sql)}
