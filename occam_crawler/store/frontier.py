"""The leased frontier.

Every URL is one row. It is claimed with a token and an expiry, and finished in the transaction
that stores its entry and its links, so at any instant it is either still to do or done whole.
"""

import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from occam_crawler.config.seeds import Seed
from occam_crawler.store import admission, filtered, found_links, history, room, suspects
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.keys import url_key
from occam_crawler.store.leases import Claim, ClaimRequest, Lease, Progress
from occam_crawler.store.lines import Change, to_json
from occam_crawler.store.links import Limits, Link, Origin
from occam_crawler.store.notes import store_notes
from occam_crawler.store.sql.database import Database, Row, Transaction, marks
from occam_crawler.store.sql.reading import batches
from occam_crawler.store.unit_of_work import UnitOfWork, Withdrawal

_COLUMNS = "key, url, site, seed, depth, origin, referrer, shape, progress, is_barren, part"
_SEEDS_AT_ONCE = 500
_HELD = "key = ? AND token = ? AND state = 'leased'"


class Frontier:
    """The URLs of a crawl. Times are the caller's, in seconds since the epoch."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add_seeds(self, seeds: Sequence[tuple[str, Seed]]) -> None:
        """Store (site, seed) pairs. A seed that is known already stays as it is."""

        def work(transaction: Transaction) -> None:
            transaction.lock("seeds")
            order = found_links.positions()
            for start in range(0, len(seeds), _SEEDS_AT_ONCE):
                _add_seeds(transaction, seeds[start : start + _SEEDS_AT_ONCE], order)
            # The limits may be higher than those under which a site came to rest.
            transaction.run("UPDATE sites SET settled = 0 WHERE known > admitted + sitemaps")

        await self._database.transact(work)

    async def unsettled(self, held: Collection[str], room: int) -> tuple[set[str], list[str]]:
        """Return which of some sites still have work, and up to `room` others that have some."""
        sites, sql = list(held), "SELECT site FROM sites WHERE settled = 0 AND site"

        def work(transaction: Transaction) -> tuple[set[str], list[str]]:
            still = transaction.run(f"{sql} IN {marks(sites)}", sites)
            others = f"{sql} NOT IN {marks(sites)} ORDER BY site LIMIT ?"
            more = transaction.run(others, [*sites, room])
            return {site for (site,) in still}, [site for (site,) in more]

        return await self._database.transact(work)

    async def admit(self, sites: Iterable[str], limits: Limits) -> set[tuple[str, str]]:
        """Queue the URLs that the limits let in now. Return each (site, host) that gained some."""
        ordered = sorted(sites)
        return await self._database.transact(
            lambda transaction: {
                (site, host)
                for site in ordered
                for host in admission.admit(transaction, site, limits)
            }
        )

    async def pages(self) -> AsyncIterator[str]:
        """Yield every URL that has been found, but for sitemaps."""
        condition = f"origin <> {Origin.SITEMAP:d}"
        sql = f"SELECT key, url FROM urls WHERE key > ? AND {condition} ORDER BY key"
        async for rows in batches(self._database, sql):
            for _, url in rows:
                yield url

    async def refund(self) -> bool:
        """Give spent URLs' places to others, and say whether any URL may now be admitted."""
        return await self._database.transact(room.refund)

    async def hosts(self, sites: Collection[str]) -> set[tuple[str, str]]:
        """Return each (site, host) that has queued URLs."""
        sql = "SELECT DISTINCT site, host FROM urls WHERE state = 'queued' AND site = ?"
        return await self._database.transact(
            lambda transaction: {row for site in sites for row in transaction.run(sql, [site])}
        )

    async def claim(self, wants: Sequence[ClaimRequest], now: float, until: float) -> list[Claim]:
        """Lease the URLs that are due, nearest the seeds first. One claim answers each want."""
        return await self._database.transact(
            lambda transaction: [_claim(transaction, want, now, until) for want in wants]
        )

    async def reclaim(self, sites: Collection[str], expired_by: float, until: float) -> list[Lease]:
        """Take over the sites' expired leases, after which their holders' results are ignored."""

        def work(transaction: Transaction) -> list[Lease]:
            sql = f"SELECT {_COLUMNS} FROM urls WHERE state = 'leased' AND due <= ?"
            rows = [row for row in transaction.run(sql, [expired_by]) if row[2] in sites]
            still = f"{sql} AND key = ?{transaction.skip_locked}"
            rows = [held for row in rows for held in transaction.run(still, [expired_by, row[0]])]
            return _lease(transaction, rows, until)

        return await self._database.transact(work)

    async def end_waits(self, horizons: Mapping[str, float]) -> None:
        """Make each site's URLs due now that a clock which was fast has put off beyond a time."""
        sql = "UPDATE urls SET due = 0 WHERE state = 'queued' AND site = ? AND due > ?"
        await self._database.transact(lambda t: t.run_many(sql, list(horizons.items())))

    async def renew(self, expiries: Mapping[Lease, float]) -> None:
        rows = [(until, lease.key, lease.token) for lease, until in expiries.items()]
        sql = f"UPDATE urls SET due = ? WHERE {_HELD}"
        await self._database.transact(lambda transaction: transaction.run_many(sql, rows))

    async def commit(self, units: Sequence[UnitOfWork]) -> list[bool]:
        """Store units in one transaction. One whose lease has lapsed is ignored, and is False."""

        def work(transaction: Transaction) -> list[bool]:
            accepted = [_settle(transaction, unit) for unit in units]
            _store(transaction, [unit for unit, ok in zip(units, accepted, strict=True) if ok])
            return accepted

        return await self._database.transact(work)

    async def forget(self, kinds: Sequence[str]) -> None:
        """Drop the notes of some kinds."""
        sql = f"DELETE FROM notes WHERE kind IN {marks(kinds)}"
        await self._database.transact(lambda transaction: transaction.run(sql, kinds))

    async def reopen(self, urls: Iterable[str]) -> None:
        """Queue finished URLs again. Each keeps its entry until it has a new one."""

        def work(transaction: Transaction) -> None:
            for url in urls:
                _reopen(transaction, url_key(url), Progress())

        await self._database.transact(work)

    async def take_back(self, withdrawals: Sequence[Withdrawal]) -> None:
        """Undo the entries of pages that have proved to be walls, and queue their URLs again."""

        def work(transaction: Transaction) -> None:
            for each in withdrawals:
                history.take_back(transaction, each.wrong, each.markdown, each.before)
                transaction.run("DELETE FROM suspects WHERE key = ?", [each.wrong.key])
                _reopen(transaction, each.wrong.key, each.progress)

        await self._database.transact(work)


def _reopen(transaction: Transaction, key: str, progress: Progress) -> None:
    transaction.run(
        "UPDATE urls SET state = 'queued', due = 0, progress = ?"
        " WHERE key = ? AND state IN ('done', 'postponed')",
        [progress.dump(), key],
    )
    site = "SELECT site FROM urls WHERE key = ?"
    transaction.run(f"UPDATE sites SET settled = 0 WHERE site = ({site})", [key])


def _add_seeds(
    transaction: Transaction, seeds: Sequence[tuple[str, Seed]], order: Iterator[int]
) -> None:
    transaction.run_many(
        "INSERT INTO seeds VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(url_key(s.url), next(order), site, to_json(asdict(s))) for site, s in seeds],
    )
    links = [Link(seed.url, site, url_key(seed.url), 0) for site, seed in seeds]
    transaction.run_many(
        f"UPDATE urls SET origin = {Origin.LINK:d} WHERE key = ? AND state = 'found'",
        [[link.seed] for link in links],
    )
    found_links.add_links(transaction, links)


def _claim(transaction: Transaction, want: ClaimRequest, now: float, until: float) -> Claim:
    queued = "FROM urls WHERE state = 'queued' AND site = ? AND host = ?"
    lane = [want.site, want.host]
    leases: list[Lease] = []
    for url in want.climbers:
        if len(leases) < want.limit:
            sql = f"SELECT {_COLUMNS} FROM urls WHERE key = ? AND state = 'queued' AND due <= ?"
            rows = transaction.run(sql + transaction.skip_locked, [url_key(url), now])
            leases += _lease(transaction, rows, until)
    given: Counter[str] = Counter()
    full: list[str] = []
    while wanted := want.limit - len(leases):
        rows = transaction.run(
            f"SELECT {_COLUMNS} {queued} AND due <= ? AND part NOT IN {marks(full)}"
            f" ORDER BY depth, position LIMIT ?{transaction.skip_locked}",
            [*lane, now, *full, wanted],
        )
        fitting = []
        for row in rows:
            part = row[-1]
            if want.room is None or given[part] < want.room(part):
                given[part] += 1
                fitting.append(row)
            elif part not in full:
                full.append(part)
        leases += _lease(transaction, fitting, until)
        if len(rows) < wanted:
            # What is due and still queued is in a full part, or locked by another worker.
            sql = f"SELECT min(CASE WHEN due > ? THEN due END), min(due) <= ? {queued}"
            next_due, held = transaction.run(sql, [now, now, *lane])[0]
            return Claim(leases, next_due, held=bool(held))
    return Claim(leases, None)


def _lease(transaction: Transaction, rows: Sequence[Row], until: float) -> list[Lease]:
    if not rows:
        return []
    token = secrets.token_hex(8)
    transaction.run_many(
        "UPDATE urls SET state = 'leased', token = ?, due = ? WHERE key = ?",
        [(token, until, row[0]) for row in rows],
    )
    keys = [row[0] for row in rows]
    sql = f"SELECT {StoredEntry.SELECTED} FROM entries WHERE key IN {marks(keys)}"
    previous = {row[0]: StoredEntry.of(row) for row in transaction.run(sql, keys)}
    return [
        Lease(
            key,
            token,
            Link(url, site, seed, depth, Origin(origin), referrer, shape),
            Progress.load(progress),
            previous.get(key),
            bool(is_barren),
        )
        for key, url, site, seed, depth, origin, referrer, shape, progress, is_barren, _ in rows
    ]


def _settle(transaction: Transaction, unit: UnitOfWork) -> bool:
    if unit.lease is None:
        return True
    state, progress, due = "done", None, time.time()
    if unit.deferred:
        state, progress, due = "queued", unit.deferred[0].dump(), unit.deferred[1]
    sql = f"UPDATE urls SET state = ?, progress = ?, due = ?, token = NULL WHERE {_HELD}"
    return bool(transaction.change(sql, [state, progress, due, unit.lease.key, unit.lease.token]))


def _mark_duplicates(transaction: Transaction, units: Sequence[UnitOfWork]) -> None:
    """Mark new pages that repeat a text. The first with that text is the original."""
    new = [
        (unit, unit.entry, capture.text_key)
        for unit in units
        if unit.entry and (capture := unit.entry.standing) and capture.line.change == Change.NEW
    ]
    keys = [key for _, _, key in new]
    sql = (
        "SELECT entries.site, text_key, url FROM entries JOIN urls USING (key)"
        f" WHERE text_key IS NOT NULL AND duplicate_of IS NULL AND text_key IN {marks(keys)}"
    )
    originals = {row[:2]: row[2] for row in transaction.run(sql, keys)} if new else {}
    for unit, entry, key in new:
        url = entry.line.url
        original = originals.setdefault((entry.line.site, key), url)
        if unit.result and original != url:
            unit.result = replace(unit.result, entry=entry.with_saved(duplicate_of=original))


def _mark_barren(transaction: Transaction, units: Sequence[UnitOfWork]) -> None:
    """A result that may be part of an outage does not make a real page barren."""
    rows = [
        (int(unit.is_barren), unit.lease.key, int(unit.is_barren))
        for unit in units
        if unit.lease and unit.is_barren is not None and not (unit.suspect and unit.lease.capture)
    ]
    if rows:
        transaction.run_many("UPDATE urls SET is_barren = ? WHERE key = ? AND is_barren <> ?", rows)


def _store(transaction: Transaction, units: Sequence[UnitOfWork]) -> None:
    _mark_duplicates(transaction, units)
    if results := [(unit.lease.key, unit.result) for unit in units if unit.lease and unit.result]:
        latest = history.latest_pass(transaction)
        history.store_results(transaction, latest, results)
        suspects.replace_suspects(transaction, latest.number, units)
    _mark_barren(transaction, units)
    filtered.store(transaction, units)
    store_notes(transaction, [note for unit in units for note in unit.notes])
    found_links.add_links(transaction, [link for unit in units for link in unit.links])
    found_links.move_shapes(transaction, [moved for unit in units for moved in unit.shapes])
