"""Updating `duplicate_of` after pages have changed or gone."""

from occam_crawler.corpus.stored import Corpus
from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.usage import declined
from occam_crawler.store.captures import Earlier, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change, own_url
from occam_crawler.store.sql.reading import BATCH

Rank = tuple[int, bool, bool, bool, bool, bool, bool, bool, int, str]


async def mark_duplicates(corpus: Corpus) -> None:
    """Mark each page whose text another has, if that one allows at least the same uses.

    Otherwise an export for some purpose could leave out both.
    """
    amendments = []
    async for text in corpus.texts.doubled():
        best: dict[frozenset[str], Rank] = {}
        async for stored in corpus.texts.pages_with(*text):
            uses, rank = declined(stored.entry.saved.usage), _rank(stored)
            best[uses] = min(rank, best.get(uses, rank))
        async for stored in corpus.texts.pages_with(*text):
            entry, own = stored.entry, declined(stored.entry.saved.usage)
            *_, original = min(rank for uses, rank in best.items() if uses <= own)
            right = None if entry.line.url == original else original
            if entry.saved.duplicate_of != right:
                marked = entry.with_saved(duplicate_of=right)
                amendments.append(Amendment(stored, marked, earlier=Earlier(entry)))
            if len(amendments) >= BATCH:
                await corpus.history.amend(amendments)
                amendments = []
    await corpus.history.amend(amendments)


def _rank(stored: StoredEntry) -> Rank:
    """Rank the candidates for the original.

    The page's own URL comes first. Among equals the current one stays, as an index has its ids.
    """
    line = stored.entry.saved
    is_newcomer = stored.is_of_latest_pass and line.change != Change.UNCHANGED
    is_alias, is_marked = line.final_url != line.url, line.duplicate_of is not None
    canonical = line.metadata and line.metadata["canonical"]
    is_disowned = bool(canonical) and canonical != own_url(line)
    # A tag's page may show its one post whole, and `--skip-types listing` would then lose both.
    is_listing = bool(line.metadata and line.metadata.get("page_type") == PageType.LISTING)
    is_worse = line.trap is not None, is_disowned, is_listing, "?" in own_url(line)
    return (
        len(declined(line.usage)),
        *is_worse,
        is_marked,
        is_newcomer,
        is_alias,
        len(line.url),
        line.url,
    )
