"""What a crawl has learnt about a site, and must still know after a resume."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from occam_crawler.store.keys import digest
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.database import Database, Transaction, marks
from occam_crawler.store.sql.reading import select


class NoteKind(StrEnum):
    ALIAS = "alias"
    """A host that a seed redirected to."""
    LANDING = "landing"
    """The page that a seed redirected to, in a crawl that stays below its seeds."""
    RECON = "recon"
    PAUSE = "pause"
    BUDGET = "budget"
    LOGIN_RULE = "login_rule"
    REPEAT = "repeat"
    NOTICE = "notice"
    """A text that stood in the place of many pages during an outage."""
    CONTENT_SIGNALS = "content_signals"
    """Those of an origin's robots.txt, for a pass in which it cannot be read."""
    TEMPLATE = "template"
    IN_LINE = "in_line"
    """For each worker, a hash of the site's captures and its template, when all last fitted it."""
    REPAIR = "repair"
    """A schema as it was learnt again, by the hash of the user's."""
    RUN = "run"
    """How far a run of barren pages has come: see policy/traps/trials.py."""
    BLANKET = "blanket"
    """A robots directive that a seed has, and so says nothing of any one page."""
    ACCEPTED_LOSS = "accepted_loss"
    """A host whose losses count in this pass."""
    CHECK = "check"
    """A check that was made for the site, by its kind and subject."""
    CHECKS_ALLOWED = "checks_allowed"
    """An `AllowedChecks` under which some of the site's pages were fetched."""
    CUT = "cut"
    """What was left out at one URL: see store/cuts.py."""

    @classmethod
    def of_refusals(cls) -> list[str]:
        """The kinds that would end a retried URL before it had its chance."""
        return [cls.BUDGET.value, cls.LOGIN_RULE.value]


@dataclass(frozen=True)
class Note:
    site: str
    kind: NoteKind
    name: str
    value: Any
    """Storing a note whose value is None removes the note of that name."""


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of_sites(self, sites: Sequence[str]) -> list[Note]:
        return await self._where(f"site IN {marks(sites)}", sites)

    async def of_scope(self) -> list[Note]:
        """Return every site's aliases, landings and sign-in pages."""
        kinds = f"'{NoteKind.ALIAS}', '{NoteKind.LANDING}', '{NoteKind.LOGIN_RULE}'"
        return await self._where(f"kind IN ({kinds})")

    async def has(self, note: Note) -> bool:
        return note in await self._where("site = ? AND kind = ?", [note.site, note.kind.value])

    async def template(self, site: str) -> str:
        notes = await self._where("site = ? AND kind = ?", [site, NoteKind.TEMPLATE.value])
        return notes[0].value if notes else ""

    async def repair(self, site: str, schema: str) -> str | None:
        condition = "site = ? AND kind = ? AND name = ?"
        notes = await self._where(condition, [site, NoteKind.REPAIR.value, schema])
        return notes[0].value if notes else None

    async def store(self, notes: Sequence[Note]) -> None:
        await self._database.transact(lambda transaction: store_notes(transaction, notes))

    async def _where(self, condition: str, parameters: Sequence[Any] = ()) -> list[Note]:
        sql = f"SELECT site, kind, name, value FROM notes WHERE {condition} ORDER BY name"
        return [
            Note(site, NoteKind(kind), name, json.loads(value))
            for site, kind, name, value in await select(self._database, sql, parameters)
        ]


def store_notes(transaction: Transaction, notes: Sequence[Note]) -> None:
    latest = {(note.site, note.kind.value, digest(note.name)): note for note in notes}
    removed = [place for place, note in latest.items() if note.value is None]
    stored = [
        (*place, note.name, to_json(note.value))
        for place, note in latest.items()
        if note.value is not None
    ]
    if removed:
        transaction.run_many("DELETE FROM notes WHERE site = ? AND kind = ? AND key = ?", removed)
    if stored:
        transaction.run_many(
            "INSERT INTO notes VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (site, kind, key) DO UPDATE SET value = excluded.value",
            stored,
        )
