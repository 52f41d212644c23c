"""Noticing that a site was redesigned, and learning its fields again from their stored values."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from occam_crawler.corpus.stale_records import KEPT
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.saved import saved_page
from occam_crawler.page.page import Page
from occam_crawler.records.schema import Record, Schema
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.names import host_name
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.store.unit_of_work import UnitOfWork

_LESSONS, _LESSONS_OF_A_LOSS, _EMPTY_PAGES = 24, 4, 40
_VARIED = 3
"""A field that had fewer values than this, such as the stock, may well come to have only one."""
_FAILED = "the rule that fitted some pages finds nothing on most"


@dataclass
class _Tally:
    """What became of one field. The numbers count pages."""

    had: int = 0
    lost: int = 0
    differs: int = 0
    was_broken: int = 0
    old_values: set[str] = field(default_factory=set)
    new_values: set[str] = field(default_factory=set)
    """Only the first few of each are kept."""

    def see(self, name: str, before: list[Record], now: list[Record]) -> None:
        old = [record[name] for record in before if name in record["evidence"]]
        new = [record[name] for record in now if record["evidence"].get(name, KEPT) != KEPT]
        self.had += 1
        self.lost += not new
        self.differs += new != old
        self.was_broken += any(record["evidence"].get(name) == KEPT for record in before)
        for seen, values in ((self.old_values, old), (self.new_values, new)):
            if len(seen) < _VARIED:
                seen.update(map(repr, values))

    @property
    def is_lost(self) -> bool:
        """Whether most of its pages no longer have it. One page alone proves nothing."""
        return self.lost > max(1, self.had / 2)

    @property
    def is_suspect(self) -> bool:
        """After a redesign, a rule that still matches may have found another element."""
        return 2 * max(self.differs, self.was_broken) > self.had

    @property
    def needs_repair(self) -> bool:
        has_collapsed = len(self.new_values) == 1 and len(self.old_values) >= _VARIED
        return self.is_lost or (self.is_suspect and (has_collapsed or self.was_broken > 0))


class Repair:
    """One site's fields, as a pass has found them. A built-in schema's own are left alone."""

    def __init__(self, site: str, key: str, schema: Schema, *, is_of_paths: bool = False) -> None:
        """`is_of_paths` says that the schema is only some paths', so the site may have others."""
        self._site, self._key, self._schema = site, key, schema
        suffix = f"-{key[:8]}" if is_of_paths else ""
        self._file = f"schemas/{host_name(site)}{suffix}.yaml"
        self._tallies = {field.name: _Tally() for field in schema.own_fields}
        self._lessons: dict[str, list[Record]] = {}
        self._empty: list[str] = []
        """Some pages that had no record."""
        self._repaired: list[str] = []
        self._reasons: dict[str, str] = {}
        self.broken: list[str] = []
        """After `run`, the fields that are to keep their old values."""
        self.misread: list[str] = []
        """Those of them whose rules still find values, which are not to be stored."""

    def see(self, key: str, before: list[Record], now: list[Record]) -> None:
        if not (before or now) and len(self._empty) < _EMPTY_PAGES:
            self._empty.append(key)
        for name in self._tallies.keys() & {name for each in before for name in each["evidence"]}:
            tally = self._tallies[name]
            lost = tally.lost
            tally.see(name, before, now)
            if len(self._lessons) < _LESSONS or lost < tally.lost <= _LESSONS_OF_A_LOSS:
                self._lessons[key] = before

    @property
    def is_needed(self) -> bool:
        return any(tally.needs_repair for tally in self._tallies.values())

    @property
    def lost(self) -> list[str]:
        return [name for name, tally in self._tallies.items() if tally.is_lost]

    async def run(self, corpus: Corpus) -> Schema:
        """Return the schema with what could be repaired, and store that."""
        from occam_crawler.config.schemas import dump_schema
        from occam_crawler.records.learning.relearning import State, relearnt
        from occam_crawler.records.learning.repeats import Lesson
        from occam_crawler.records.scraped_page import ScrapedPage

        lessons = []
        for key, page in (await _saved(corpus, list(self._lessons))).items():
            rows = [{n: r[n] for n in r["evidence"]} for r in self._lessons[key]]
            lessons.append(Lesson(ScrapedPage(page), rows))
        empty = list(map(ScrapedPage, (await _saved(corpus, self._empty)).values()))
        suspect = [name for name, tally in self._tallies.items() if tally.is_suspect]
        new, states, self._reasons = await asyncio.to_thread(
            relearnt, self._schema, suspect, lessons, empty
        )
        self._repaired = [name for name in states if states[name] is State.REPAIRED]
        self.misread = [name for name in states if states[name] is State.MISREAD]
        missing = [name for name in self.lost if states[name] is State.MISSING]
        self.broken = [*missing, *self.misread]
        if new != self._schema:
            note = Note(self._site, NoteKind.REPAIR, self._key, dump_schema(new))
            await Frontier(corpus.database).commit([UnitOfWork(notes=[note])])
            corpus.folder.write_text(self._file, [note.value])
        return new

    def accept_loss(self) -> None:
        self._repaired, self.broken, self.misread = [], [], []

    def notices(self) -> Iterator[str]:
        if repaired := [name for name in self._repaired if name not in self.broken]:
            yield (
                f"{self._site} was redesigned. These fields were repaired from their stored "
                f"values: {', '.join(repaired)}. The new rules are in {self._file}."
            )
        if broken := [name for name in self._tallies if name in self.broken]:
            reasons = (f"{name}, as {self._reasons.get(name, _FAILED)}" for name in broken)
            yield (
                f"{self._site}: these fields are broken, and keep their old values: "
                f"{', '.join(broken)}. There is no new rule for {'; or for '.join(reasons)}. "
                f"Run `scrapy learn` again or, if the site has dropped them, "
                f"refresh with --accept-loss {self._site}."
            )


async def _saved(corpus: Corpus, keys: Sequence[str]) -> dict[str, Page]:
    pages = {}
    for stored in await corpus.entries.each(keys):
        if stored.entry.capture and (page := saved_page(corpus, stored.entry.capture)):
            pages[stored.key] = page
    return pages
