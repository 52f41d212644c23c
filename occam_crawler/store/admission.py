"""From found to queued: which of a site's URLs its limits let in, and in what order."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from occam_crawler.store.keys import url_key
from occam_crawler.store.room import queue_postponed
from occam_crawler.store.sql.database import Transaction
from occam_crawler.store.work import Limits, Link, Origin
from occam_crawler.urls.parsing import host_of, part_of
from occam_crawler.urls.traps import RUN

MAX_SITEMAPS, MAX_SITEMAP_NESTING = 1000, 5
_SITEMAPS_AT_ONCE = 4
_FEW_VARIANTS, _MANY_VARIANTS = 4, 16
_GUIDED_AT_ONCE, _GUIDED_SITEMAPS = 2, 10
ON_TRIAL = f"state = 'found' AND origin > {Origin.SITEMAP:d}"
_ANY_DEPTH = 2**30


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
            [
                (
                    key,
                    next(order),
                    x.url,
                    site,
                    host_of(x.url),
                    part_of(x.url),
                    x.seed,
                    x.depth,
                    int(x.origin),
                    x.referrer,
                    x.shape,
                )
                for key, x in keyed
            ],
        )
        if added < len(keyed):
            _improve_known(transaction, keyed)
        transaction.run(
            "INSERT INTO sites (site, known) VALUES (?, ?) ON CONFLICT (site)"
            " DO UPDATE SET known = sites.known + excluded.known, settled = 0",
            [site, added],
        )
    # A score is kept as a position below zero, so that it comes before every time of arrival.
    if scored := [(at := -round(x.score * 1e6), url_key(x.url), at) for x in links if x.score]:
        sql = "UPDATE urls SET position = ? WHERE key = ? AND state = 'found' AND position > ?"
        transaction.run_many(sql, scored)


def _improve_known(transaction: Transaction, keyed: Sequence[tuple[str, Link]]) -> None:
    """Give each URL that still waits a shorter way, or a better reason to be fetched."""
    transaction.run_many(
        f"UPDATE urls SET depth = ? WHERE key = ? AND {ON_TRIAL} AND depth > ?",
        [(x.depth, key, x.depth) for key, x in keyed if x.origin is not Origin.LINK],
    )
    transaction.run_many(
        "UPDATE urls SET depth = CASE WHEN depth < ? THEN depth ELSE ? END,"
        " origin = 0, seed = ?, referrer = ?, shape = ?"
        " WHERE key = ? AND state IN ('found', 'queued') AND origin <> 2"
        f" AND (depth > ? OR (origin = 1 AND state = 'found' AND depth = ?) OR {ON_TRIAL})",
        [
            (x.depth, x.depth, x.seed, x.referrer, x.shape, key, x.depth, x.depth)
            for key, x in keyed
            if x.origin is Origin.LINK
        ],
    )
    transaction.run_many(
        f"UPDATE urls SET origin = 1 WHERE key = ? AND {ON_TRIAL}",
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
        is_nearer = second.origin is Origin.LINK and (second.depth, 0) < (first.depth, first.origin)
        return second if is_nearer else first
    better = min(first, second, key=lambda x: (x.origin > Origin.SITEMAP, x.is_in_run, x.origin))
    return better._replace(depth=min(first.depth, second.depth))


def admit(transaction: Transaction, site: str, limits: Limits) -> set[str]:
    """Queue what the limits let in now, and return the hosts that gained URLs.

    Seeds always get in. Linked pages go breadth first; a sitemap's pages wait until no linked one
    is left, and a sitemap is fetched only when there is room for what it may list. Links that may
    be traps come next, a few at a time, and last those that led to nothing in an earlier pass.
    """
    sql = "SELECT known, admitted, sitemaps, refunded FROM sites WHERE site = ?"
    counts = transaction.run(sql, [site])
    if not counts:
        return set()
    busy = _least_depth(transaction, "state IN ('queued', 'leased')", site)
    hosts = _admit(transaction, site, limits, busy, *counts[0])
    if busy is None and not hosts:
        hosts = queue_postponed(transaction, site, limits.max_pages)
    if busy is None and not hosts:
        # Unless another worker has found the site more URLs in the meantime.
        sql = "UPDATE sites SET settled = 1 WHERE site = ? AND known = ?"
        transaction.run(sql, [site, counts[0][0]])
    return hosts


def _admit(
    transaction: Transaction,
    site: str,
    limits: Limits,
    busy: int | None,
    known: int,
    admitted: int,
    sitemaps: int,
    refunded: int,
) -> set[str]:
    """Admit a site's URLs. `busy` is the least depth of those admitted and unfinished."""
    if known == admitted + sitemaps:
        return set()
    nearest = _least_depth(transaction, "state = 'found' AND origin = 0", site)
    if nearest == 0:
        seeds = _promote(transaction, site, Origin.LINK, 0, known)
        return seeds | admit(transaction, site, limits)
    room = limits.max_pages - admitted + refunded
    max_depth = _ANY_DEPTH if limits.max_depth is None else limits.max_depth
    if room <= 0 or max_depth == 0:
        return set()
    if limits.is_guided and (hosts := _admit_best(transaction, site, max_depth, room, sitemaps)):
        return hosts
    if limits.is_guided and busy is not None:
        return set()
    if nearest is not None and nearest <= max_depth:
        # While a limit is near, no level gets in before all that could add to the one above it is
        # done. Far from any limit the order makes no difference, and nothing waits.
        if limits.max_depth is not None or 2 * known > limits.max_pages:
            max_depth = min(max_depth, 1 + min(nearest, _ANY_DEPTH if busy is None else busy))
        return _promote(transaction, site, Origin.LINK, max_depth, room)
    if busy is not None:
        return set()
    sitemap_room = min(_SITEMAPS_AT_ONCE, MAX_SITEMAPS - sitemaps)
    return (
        _promote(transaction, site, Origin.LISTED, max_depth, room)
        or _promote(transaction, site, Origin.SITEMAP, MAX_SITEMAP_NESTING, sitemap_room)
        or _admit_on_trial(transaction, site, max_depth, room, admitted, refunded)
    )


def _admit_on_trial(
    transaction: Transaction, site: str, max_depth: int, room: int, admitted: int, refunded: int
) -> set[str]:
    """Admit a few. A run gets no refunded room, or an endless one would grow with each refresh."""
    batch = max(_FEW_VARIANTS, min(admitted // 10, _MANY_VARIANTS))
    has_own_room = room > refunded
    return _promote(
        transaction,
        site,
        Origin.VARIANT,
        max_depth,
        min(batch, room - refunded if has_own_room else room),
        # By key, a shape's first URLs are a fair sample of it, and not the top of one list.
        order="depth, shape, key",
        condition="true" if has_own_room else f"substr(coalesce(shape, ''), 1, 3) <> '{RUN}'",
    )


def _admit_best(
    transaction: Transaction, site: str, max_depth: int, room: int, sitemaps: int
) -> set[str]:
    """Admit only a few at a time, since each page may show better links than any so far."""
    sql = "SELECT count(*) FROM urls WHERE state IN ('queued', 'leased') AND site = ?"
    if (free := min(room, _GUIDED_AT_ONCE - transaction.run(sql, [site])[0][0])) <= 0:
        return set()
    if sitemaps < _GUIDED_SITEMAPS and (
        hosts := _promote(transaction, site, Origin.SITEMAP, MAX_SITEMAP_NESTING, 1)
    ):
        return hosts
    best = transaction.run(
        "SELECT origin FROM urls WHERE state = 'found' AND site = ? AND origin < 2 AND depth <= ?"
        " ORDER BY position LIMIT 1",
        [site, max_depth],
    )
    return (
        _promote(transaction, site, Origin(best[0][0]), max_depth, free, "position")
        if best
        else set()
    )


def _least_depth(transaction: Transaction, condition: str, site: str) -> int | None:
    sql = f"SELECT depth FROM urls WHERE {condition} AND site = ? ORDER BY depth LIMIT 1"
    rows = transaction.run(sql, [site])
    return rows[0][0] if rows else None


def _promote(
    transaction: Transaction,
    site: str,
    origin: Origin,
    max_depth: int,
    room: int,
    order: str = "depth, position",
    condition: str = "true",
) -> set[str]:
    rows = transaction.run(
        f"SELECT key, host FROM urls WHERE state = 'found' AND site = ? AND origin = {origin:d}"
        f" AND depth <= ? AND {condition} ORDER BY {order} LIMIT ?",
        [site, max_depth, room],
    )
    if rows:
        sql = "UPDATE urls SET state = 'queued' WHERE key = ? AND state = 'found'"
        queued = transaction.run_many(sql, [[key] for key, _ in rows])
        column = "sitemaps" if origin is Origin.SITEMAP else "admitted"
        transaction.run(f"UPDATE sites SET {column} = {column} + ? WHERE site = ?", [queued, site])
    return {host for _, host in rows}
