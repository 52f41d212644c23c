"""From found to queued: which of a site's URLs its limits let in, and in what order."""

from dataclasses import dataclass, replace

from occam_crawler.store.links import Limits, Origin
from occam_crawler.store.room import queue_postponed, refund_fruitless
from occam_crawler.store.sql.database import Transaction
from occam_crawler.urls.traps import RUN

MAX_SITEMAPS, MAX_SITEMAP_NESTING = 1000, 5
_SITEMAPS_AT_ONCE = 4
_FEW_VARIANTS, _MANY_VARIANTS = 4, 16
_GUIDED_AT_ONCE, _GUIDED_SITEMAPS = 2, 10
_ANY_DEPTH = 2**30
_UNFINISHED = "state IN ('queued', 'leased')"


def admit(transaction: Transaction, site: str, limits: Limits) -> set[str]:
    """Queue what the limits let in now, and return the hosts that gained URLs.

    Seeds always get in. Linked pages go breadth first; a sitemap's pages wait until no linked one
    is left, and a sitemap is fetched only when there is room for what it may list. Links that may
    be traps come next, a few at a time, and last those that led to nothing in an earlier pass.
    """
    sql = "SELECT known, admitted, sitemaps, refunded FROM sites WHERE site = ?"
    rows = transaction.run(sql, [site])
    if not rows:
        return set()
    admission = _Admission(transaction, site, limits, *rows[0])
    busy = admission.least_depth(_UNFINISHED)
    if limits.spare_pages and busy is None and admission.room <= 0:
        refunded = refund_fruitless(transaction, site, admission.admitted, limits.spare_pages)
        admission = replace(admission, refunded=refunded)
    hosts = admission.admit_next(busy)
    if hosts or busy is not None:
        return hosts
    hosts = queue_postponed(transaction, site, limits.max_pages)
    if not hosts:
        # Unless another worker has found the site more URLs in the meantime.
        sql = "UPDATE sites SET settled = 1 WHERE site = ? AND known = ?"
        transaction.run(sql, [site, admission.known])
    return hosts


@dataclass(frozen=True)
class _Admission:
    """One site's counts and limits. Each step returns the hosts for which it has queued URLs."""

    transaction: Transaction
    site: str
    limits: Limits
    known: int
    admitted: int
    sitemaps: int
    refunded: int

    @property
    def room(self) -> int:
        return self.limits.max_pages - self.admitted + self.refunded

    @property
    def max_depth(self) -> int:
        return _ANY_DEPTH if self.limits.max_depth is None else self.limits.max_depth

    def admit_next(self, busy: int | None) -> set[str]:
        """Take the step that is due. `busy` is the least depth of the unfinished URLs, if any."""
        if self.known == self.admitted + self.sitemaps:
            return set()
        nearest = self.least_depth(f"state = 'found' AND origin = {Origin.LINK:d}")
        if nearest == 0:
            seeds = self._queue(Origin.LINK, 0, self.known)
            return seeds | admit(self.transaction, self.site, self.limits)
        if self.room <= 0 or self.max_depth == 0:
            return set()
        if self.limits.is_guided:
            hosts = self._most_promising()
            if hosts or busy is not None:
                return hosts
        if nearest is not None and nearest <= self.max_depth:
            return self._linked(nearest, busy)
        if busy is not None:
            return set()
        return self._listed() or self._sitemaps() or self._on_trial()

    def least_depth(self, condition: str) -> int | None:
        sql = f"SELECT depth FROM urls WHERE {condition} AND site = ? ORDER BY depth LIMIT 1"
        rows = self.transaction.run(sql, [self.site])
        return rows[0][0] if rows else None

    def _linked(self, nearest: int, busy: int | None) -> set[str]:
        """Admit linked pages: level by level while a limit is near, and otherwise all at once.

        A level then waits for all that could add to the one above it. Far from any limit the order
        makes no difference to what is crawled.
        """
        depth = self.max_depth
        if self.limits.max_depth is not None or 2 * self.known > self.limits.max_pages:
            open_level = nearest if busy is None else min(nearest, busy)
            depth = min(depth, open_level + 1)
        return self._queue(Origin.LINK, depth, self.room)

    def _listed(self) -> set[str]:
        return self._queue(Origin.LISTED, self.max_depth, self.room)

    def _sitemaps(self) -> set[str]:
        most = min(_SITEMAPS_AT_ONCE, MAX_SITEMAPS - self.sitemaps)
        return self._queue(Origin.SITEMAP, MAX_SITEMAP_NESTING, most)

    def _on_trial(self) -> set[str]:
        """Admit a few. A run gets no refunded room, or an endless one would grow each refresh."""
        batch = max(_FEW_VARIANTS, min(self.admitted // 10, _MANY_VARIANTS))
        room, condition = self.room - self.refunded, "true"
        if room <= 0:
            room, condition = self.room, f"substr(coalesce(shape, ''), 1, {len(RUN)}) <> '{RUN}'"
        # By key, a shape's first URLs are a fair sample of it, and not the top of one list.
        order = "depth, shape, key"
        return self._queue(Origin.VARIANT, self.max_depth, min(batch, room), order, condition)

    def _most_promising(self) -> set[str]:
        """Admit only a few at a time, since each page may show better links than any so far."""
        sql = f"SELECT count(*) FROM urls WHERE {_UNFINISHED} AND site = ?"
        ((unfinished,),) = self.transaction.run(sql, [self.site])
        free = min(self.room, _GUIDED_AT_ONCE - unfinished)
        if free <= 0:
            return set()
        if self.sitemaps < _GUIDED_SITEMAPS:
            hosts = self._queue(Origin.SITEMAP, MAX_SITEMAP_NESTING, 1)
            if hosts:
                return hosts
        best = self.transaction.run(
            "SELECT origin FROM urls WHERE state = 'found' AND site = ?"
            f" AND origin < {Origin.SITEMAP:d} AND depth <= ? ORDER BY position LIMIT 1",
            [self.site, self.max_depth],
        )
        return self._queue(Origin(best[0][0]), self.max_depth, free, "position") if best else set()

    def _queue(
        self,
        origin: Origin,
        max_depth: int,
        most: int,
        order: str = "depth, position",
        condition: str = "true",
    ) -> set[str]:
        rows = self.transaction.run(
            f"SELECT key, host FROM urls WHERE state = 'found' AND site = ? AND origin = {origin:d}"
            f" AND depth <= ? AND {condition} ORDER BY {order} LIMIT ?",
            [self.site, max_depth, most],
        )
        if rows:
            sql = "UPDATE urls SET state = 'queued' WHERE key = ? AND state = 'found'"
            queued = self.transaction.run_many(sql, [[key] for key, _ in rows])
            column = "sitemaps" if origin is Origin.SITEMAP else "admitted"
            sql = f"UPDATE sites SET {column} = {column} + ? WHERE site = ?"
            self.transaction.run(sql, [queued, self.site])
        return {host for _, host in rows}
