"""Suspect results: those that may be part of an outage, and so wait for the end of the pass.

Until then the URL's entry says `unreachable` and keeps its last capture, and the result is stored
here as a proposal. So wherever a pass is stopped, no good copy has been given up.

| State | Means |
|---|---|
| `open` | The pass has not ended |
| `to_hold`, then `held` | It was part of an outage, so the last capture stands |
| `to_release`, then `released` | It was not, so the proposal becomes the URL's entry |
| `placed` | The proposal's files are in place too |
"""

import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import NamedTuple

from occam_crawler.store import history
from occam_crawler.store.captures import Earlier, Entry, Result, Suspect
from occam_crawler.store.lines import Change, Loss, to_json
from occam_crawler.store.notes import NoteKind
from occam_crawler.store.sql.database import Database, Transaction, marks
from occam_crawler.store.sql.reading import batches, select
from occam_crawler.store.unit_of_work import UnitOfWork

_BATCH = 50


@dataclass(frozen=True)
class SitePass:
    """What one pass found on a site."""

    site: str
    suspects: dict[str, Suspect]
    """By key."""
    sound_urls: list[str]
    """The distinct pages that were captured before, and answered as themselves."""
    standing: int
    """The distinct pages that the site has in an export, asked for or not."""
    repeats: set[str]
    """The fingerprints of short texts at many URLs, and the notices of earlier outages."""
    accepted_hosts: set[str]


Judge = Callable[[SitePass], dict[str, str]]
"""Returns the keys of the suspect results to hold back, each with its `Loss`."""


class Decided(NamedTuple):
    key: str
    loss: str
    proposal: Result | None


class Suspects:
    def __init__(self, database: Database, worker: str | None) -> None:
        self._database = database
        self._worker = worker or ""

    async def decide(self, judge: Judge) -> None:
        """Mark each open suspect to be held or released. The first worker to come does it."""
        sql = "SELECT DISTINCT site FROM suspects WHERE state = 'open'"
        for (site,) in await select(self._database, sql):
            await self._database.transact(partial(_decide, site=site, judge=judge))

    async def to_hold(self) -> AsyncIterator[list[Decided]]:
        while batch := await self._database.transact(lambda t: _decided(t, "to_hold")):
            yield batch
            keys = [each.key for each in batch]
            await self._database.transact(partial(_close, keys=keys, state="held"))

    async def release(self) -> None:
        """Put each proposal that is to be released in the place of its URL's entry."""

        def work(transaction: Transaction) -> bool:
            transaction.lock("suspects")
            batch = _decided(transaction, "to_release")
            results = [(each.key, each.proposal) for each in batch if each.proposal]
            history.store_results(transaction, history.latest_pass(transaction), results)
            _close(transaction, [each.key for each in batch], "released")
            return bool(batch)

        while await self._database.transact(work):
            pass

    async def keys_in(self, *states: str) -> AsyncIterator[list[str]]:
        """Yield the keys of this worker's suspects in some states, unless a feed has had them."""
        sql = (
            "SELECT key FROM suspects WHERE state = ? AND worker = ? AND is_delivered = 0"
            " AND key > ? ORDER BY key"
        )
        for state in states:
            async for rows in batches(self._database, sql, [state, self._worker], size=_BATCH):
                yield [key for (key,) in rows]

    async def mark_placed(self, keys: Sequence[str]) -> None:
        await self._database.transact(lambda transaction: _close(transaction, keys, "placed"))

    async def mark_delivered(self, keys: Sequence[str]) -> None:
        await select(
            self._database, f"UPDATE suspects SET is_delivered = 1 WHERE key IN {marks(keys)}", keys
        )

    async def still_open(self) -> list[Suspect]:
        sql = "SELECT suspect FROM suspects WHERE state = 'open' AND worker = ?"
        return [
            _suspect(suspect) for (suspect,) in await select(self._database, sql, [self._worker])
        ]

    async def held_urls(self, site: str) -> list[str]:
        rows = await select(
            self._database,
            "SELECT suspect FROM suspects WHERE site = ? AND state IN ('open', 'held')",
            [site],
        )
        return [json.loads(suspect)["url"] for (suspect,) in rows]


def replace_suspects(transaction: Transaction, number: int, units: Sequence[UnitOfWork]) -> None:
    """Store the suspects of some finished URLs in the place of any that they had."""
    refetched, rows = [], []
    for unit in units:
        if not (unit.lease and unit.entry):
            continue
        if unit.lease.previous:
            refetched.append(unit.lease.key)
        if unit.suspect:
            line, proposal = unit.entry.line, unit.proposal
            place = unit.lease.key, line.site, number, line.worker or ""
            proposed = (_dump(proposal), proposal.warc) if proposal else (None, None)
            rows.append((*place, to_json(asdict(unit.suspect)), *proposed))
    if refetched:
        transaction.run(f"DELETE FROM suspects WHERE key IN {marks(refetched)}", refetched)
    if rows:
        transaction.run_many("INSERT INTO suspects VALUES (?, ?, ?, 'open', ?, 0, ?, ?, ?)", rows)


def _decide(transaction: Transaction, site: str, judge: Judge) -> None:
    transaction.lock("suspects")
    number = history.latest_pass(transaction).number
    sql = "SELECT key, state, suspect FROM suspects WHERE site = ? AND (pass = ? OR state = 'open')"
    rows = transaction.run(sql, [site, number])
    if not (open_keys := [key for key, state, _ in rows if state == "open"]):
        return
    suspects = {key: _suspect(suspect) for key, _, suspect in rows}
    pages = "entries.site = ? AND text_key IS NOT NULL AND duplicate_of IS NULL"
    sound = transaction.run(
        f"SELECT url FROM entries JOIN urls USING (key) WHERE {pages}"
        " AND pass = ? AND change IN (?, ?)",
        [site, number, Change.UNCHANGED.value, Change.CHANGED.value],
    )
    standing = transaction.run(f"SELECT count(*) FROM entries WHERE {pages}", [site])[0][0]

    def noted(kind: NoteKind) -> set[str]:
        sql = "SELECT name FROM notes WHERE site = ? AND kind = ?"
        return {name for (name,) in transaction.run(sql, [site, kind.value])}

    notes = noted(NoteKind.REPEAT) | noted(NoteKind.NOTICE), noted(NoteKind.ACCEPTED_LOSS)
    held = judge(SitePass(site, suspects, [url for (url,) in sound], standing, *notes))
    notices = Counter(suspects[key].notice for key, loss in held.items() if loss != Loss.SESSION)
    transaction.run_many(
        "INSERT INTO notes VALUES (?, ?, ?, ?, 'true') ON CONFLICT DO NOTHING",
        [(site, NoteKind.NOTICE.value, n, n) for n, pages in notices.items() if n and pages > 1],
    )
    transaction.run_many(
        "UPDATE suspects SET state = ?, suspect = ? WHERE key = ?",
        [
            (
                "to_hold" if key in held else "to_release",
                to_json(asdict(suspects[key]) | {"loss": held.get(key, suspects[key].loss)}),
                key,
            )
            for key in open_keys
        ],
    )


def _decided(transaction: Transaction, state: str) -> list[Decided]:
    sql = "SELECT key, suspect, proposal, warc FROM suspects WHERE state = ? ORDER BY key LIMIT ?"
    return [
        Decided(key, _suspect(suspect).loss, _load(proposal, warc) if proposal else None)
        for key, suspect, proposal, warc in transaction.run(sql, [state, _BATCH])
    ]


def _close(transaction: Transaction, keys: Sequence[str], state: str) -> None:
    sql = f"UPDATE suspects SET state = ?, proposal = NULL, warc = NULL WHERE key IN {marks(keys)}"
    transaction.run(sql, [state, *keys])


def _suspect(text: str) -> Suspect:
    return Suspect(**json.loads(text))


def _dump(result: Result) -> str:
    earlier = result.earlier
    before = earlier and [earlier.entry and earlier.entry.dump(), earlier.markdown, earlier.diff]
    return json.dumps([result.entry.dump(), before, result.markdown])


def _load(text: str, warc: bytes | None) -> Result:
    entry, before, markdown = json.loads(text)
    earlier = before and Earlier(before[0] and Entry.load(*before[0]), *before[1:])
    return Result(Entry.load(*entry), earlier, markdown, warc)
