"""Storing the links that pages have, each URL once, with the best way that is known to it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from occam_crawler.store.keys import url_key
from occam_crawler.store.links import Link, Origin
from occam_crawler.store.sql.database import Row, Transaction
from occam_crawler.urls.parsing import host_of, part_of
from occam_crawler.urls.traps import RUN

# Origins are written into the statements, since a parameter would keep a partial index from use.
ON_TRIAL = f"state = 'found' AND origin > {Origin.SITEMAP:d}"
"""Variants and traps. It repeats the condition of the index `urls_shapes`, as SQLite needs."""


def positions() -> Iterator[int]:
    """Yield rising numbers that put rows in order of arrival, across processes too."""
    return count(time.time_ns())


def add_links(transaction: Transaction, links: Sequence[Link]) -> None:
    """Store new URLs as found, and give known ones the shortest way to them."""
    by_site: dict[str, list[tuple[str, Link]]] = defaultdict(list)
    for link in _nearest(links):
        by_site[link.site].append((url_key(link.url), link))
    order = positions()
    for site, keyed in sorted(by_site.items()):
        added = transaction.run_many(
            "INSERT INTO urls (key, position, url, site, host, part, seed, depth, origin, referrer,"
            " shape, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'found')"
            " ON CONFLICT DO NOTHING",
            [(key, next(order), *_values(link)) for key, link in keyed],
        )
        if added < len(keyed):
            _improve_known(transaction, keyed)
        transaction.run(
            "INSERT INTO sites (site, known) VALUES (?, ?) ON CONFLICT (site)"
            " DO UPDATE SET known = sites.known + excluded.known, settled = 0",
            [site, added],
        )
    # A score is kept as a position below zero, so that it comes before every time of arrival.
    scored = [(-round(link.score * 1e6), url_key(link.url)) for link in links if link.score]
    if scored:
        sql = "UPDATE urls SET position = ? WHERE key = ? AND state = 'found' AND position > ?"
        transaction.run_many(sql, [(position, key, position) for position, key in scored])


def _values(link: Link) -> Row:
    place = link.url, link.site, host_of(link.url), part_of(link.url)
    return *place, link.seed, link.depth, int(link.origin), link.referrer, link.shape


def _improve_known(transaction: Transaction, keyed: Sequence[tuple[str, Link]]) -> None:
    """Give each URL that still waits a shorter way, or a better reason to be fetched."""
    transaction.run_many(
        f"UPDATE urls SET depth = ? WHERE key = ? AND {ON_TRIAL} AND depth > ?",
        [(x.depth, key, x.depth) for key, x in keyed if x.origin is not Origin.LINK],
    )
    transaction.run_many(
        "UPDATE urls SET depth = CASE WHEN depth < ? THEN depth ELSE ? END,"
        f" origin = {Origin.LINK:d}, seed = ?, referrer = ?, shape = ?"
        f" WHERE key = ? AND state IN ('found', 'queued') AND origin <> {Origin.SITEMAP:d}"
        f" AND (depth > ? OR (origin = {Origin.LISTED:d} AND state = 'found' AND depth = ?)"
        f" OR {ON_TRIAL})",
        [
            (x.depth, x.depth, x.seed, x.referrer, x.shape, key, x.depth, x.depth)
            for key, x in keyed
            if x.origin is Origin.LINK
        ],
    )
    transaction.run_many(
        f"UPDATE urls SET origin = {Origin.LISTED:d} WHERE key = ? AND {ON_TRIAL}",
        [[key] for key, x in keyed if x.origin is Origin.LISTED],
    )
    transaction.run_many(
        f"UPDATE urls SET origin = ?, shape = ?, referrer = ? WHERE key = ? AND {ON_TRIAL}"
        " AND (shape IS NULL OR shape LIKE ?)",
        [
            (int(x.origin), x.shape, x.referrer, key, "" if x.is_in_run else f"{RUN}%")
            for key, x in keyed
            if x.origin in (Origin.VARIANT, Origin.TRAP)
        ],
    )


def move_shapes(transaction: Transaction, moves: Sequence[tuple[str, str, Origin]]) -> None:
    """Give the URLs that wait on their shape's trial another origin, by site and shape."""
    for site, shape, origin in moves:
        sql = f"UPDATE urls SET origin = ? WHERE site = ? AND shape = ? AND {ON_TRIAL}"
        transaction.run(sql, [int(origin), site, shape])


def _nearest(links: Iterable[Link]) -> Iterable[Link]:
    """Return each URL once. Pages that finish together share most of their links."""
    best: dict[str, Link] = {}
    for link in links:
        other = best.setdefault(link.url, link)
        if other is not link and other.origin is not Origin.SITEMAP:
            best[link.url] = _better_of(other, link)
    return best.values()


def _better_of(first: Link, second: Link) -> Link:
    """Return the better way to a URL. One that is on trial only lends the other its depth."""
    if first.origin < Origin.VARIANT and second.origin < Origin.VARIANT:
        is_nearer = (second.depth, second.origin) < (first.depth, first.origin)
        return second if is_nearer and second.origin is Origin.LINK else first
    better = min(first, second, key=lambda x: (x.origin > Origin.SITEMAP, x.is_in_run, x.origin))
    return better._replace(depth=min(first.depth, second.depth))
