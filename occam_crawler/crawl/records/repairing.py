"""Noticing that a site was redesigned, and learning its fields again from their stored values."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence

from occam_crawler.corpus.stale_records import KEPT
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.saved import saved_page
from occam_crawler.page.page import Page
from occam_crawler.records.schema import Record, Schema
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.names import host_name
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.store.unit_of_work import UnitOfWork

_LESSONS, _EMPTY_PAGES = 8, 40


class Repair:
    """One site's fields, as a pass has found them."""

    def __init__(self, site: str, key: str, schema: Schema) -> None:
        self._site, self._key, self._schema = site, key, schema
        self._had, self._lost, self._differs = Counter[str](), Counter[str](), Counter[str]()
        self._lessons: dict[str, list[Record]] = {}
        self._relearnt: list[str] = []
        self._empty: list[str] = []
        """Some pages that had no record."""

    def see(self, key: str, before: list[Record], now: list[Record]) -> None:
        if not (before or now) and len(self._empty) < _EMPTY_PAGES:
            self._empty.append(key)
        for name in {name for record in before for name in record["evidence"]}:
            values = [record[name] for record in now if record["evidence"].get(name, KEPT) != KEPT]
            self._had[name] += 1
            self._lost[name] += (is_lost := not values)
            self._differs[name] += values != [r[name] for r in before if name in r["evidence"]]
            if is_lost and (len(self._lessons) < _LESSONS or self._lost[name] < _LESSONS / 2):
                self._lessons[key] = before

    @property
    def lost(self) -> list[str]:
        """The fields that most of their pages no longer have. One page alone proves nothing."""
        names = (field.name for field in self._schema.fields)
        return [name for name in names if self._lost[name] > max(1, self._had[name] / 2)]

    async def run(self, corpus: Corpus) -> Schema:
        """Return the schema with what could be repaired, and store that."""
        from occam_crawler.config.schemas import dump_schema
        from occam_crawler.records.learning import Lesson, relearnt
        from occam_crawler.records.scraped_page import ScrapedPage

        lessons = []
        for key, page in (await _saved(corpus, list(self._lessons))).items():
            rows = [{n: r[n] for n in r["evidence"]} for r in self._lessons[key]]
            lessons.append(Lesson(ScrapedPage(page), rows))
        empty = list(map(ScrapedPage, (await _saved(corpus, self._empty)).values()))
        # After a redesign, a rule that still matches may have found another element.
        suspect = [name for name, pages in self._had.items() if 2 * self._differs[name] > pages]
        old = self._schema
        new = await asyncio.to_thread(relearnt, old, suspect, lessons, empty) if lessons else old
        self._relearnt = [one.name for one in new.fields if one not in old.fields]
        if new != old:
            note = Note(self._site, NoteKind.REPAIR, self._key, dump_schema(new))
            await Frontier(corpus.database).commit([UnitOfWork(notes=[note])])
            corpus.folder.write_text(self._file, [note.value])
        return new

    def notices(self, broken: Sequence[str]) -> Iterator[str]:
        if mended := [n for n in dict.fromkeys((*self.lost, *self._relearnt)) if n not in broken]:
            yield (
                f"{self._site} was redesigned. These fields"
                f" were repaired from their stored values: "
                f"{', '.join(mended)}. The new rules are in {self._file}."
            )
        if broken:
            yield (
                f"{self._site}: these fields are broken, and keep their old values: "
                f"{', '.join(broken)}. Run `scrapy learn` again or, if the site has dropped them, "
                f"refresh with --accept-loss {self._site}."
            )

    @property
    def _file(self) -> str:
        return f"schemas/{host_name(self._site)}.yaml"


async def _saved(corpus: Corpus, keys: Sequence[str]) -> dict[str, Page]:
    pages = {}
    for stored in await corpus.entries.each(keys):
        if stored.entry.capture and (page := saved_page(corpus, stored.entry.capture)):
            pages[stored.key] = page
    return pages
