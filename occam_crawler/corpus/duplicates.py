"""Setting `duplicate_of` right, once pages have changed or gone."""

from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import Earlier, StoredRecord
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change
from occam_crawler.store.records import PAGE


async def mark_duplicates(corpus: Corpus) -> bool:
    """Return whether a record was changed."""
    amendments, has_changed = [], False
    async for text in corpus.records.doubled_texts():
        *_, original = min([_rank(stored) async for stored in corpus.records.with_text(*text)])
        async for stored in corpus.records.with_text(*text):
            record = stored.record
            right = None if record.line["url"] == original else original
            if record.saved["duplicate_of"] != right:
                marked = record.with_saved(duplicate_of=right)
                amendments.append(Amendment(stored, marked, earlier=Earlier(record)))
                has_changed = True
            if len(amendments) >= PAGE:
                await corpus.history.amend(amendments)
                amendments = []
    await corpus.history.amend(amendments)
    return has_changed


def _rank(stored: StoredRecord) -> tuple[bool, bool, bool, int, str]:
    """The page that has stood for the text goes on doing so, since an index has its ids."""
    line = stored.record.saved
    is_newcomer = stored.is_of_latest_pass and line["change"] != Change.UNCHANGED
    is_alias = line["final_url"] != line["url"]
    return line["duplicate_of"] is not None, is_newcomer, is_alias, len(line["url"]), line["url"]
