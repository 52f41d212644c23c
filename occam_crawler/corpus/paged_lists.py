"""Which pages make up each paged list now, since a refresh also fetches those that once did."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from occam_crawler.corpus.stored import Corpus
from occam_crawler.records.schema import ListPage
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.keys import url_key

_BATCH = 64


@dataclass
class PagedLists:
    first_pages: dict[str, str] = field(default_factory=dict)
    """For the key of each page that a list has or had, that of the list's first page."""
    left_behind: set[str] = field(default_factory=set)
    """The JSON responses that only `next` led to, and that it no longer does."""

    def list_of(self, page: StoredEntry) -> str:
        """Name a page's list as one pass saw it, since its items may change between passes."""
        first = self.first_pages.get(page.key)
        return f"{first} {page.is_of_latest_pass}" if first else ""


class _Page(NamedTuple):
    said: ListPage
    is_standing: bool
    is_json: bool
    referrer: str | None
    """This and `original` are keys. A seed has no referrer."""
    original: str | None


def with_earlier_next(new: ListPage, old: Extraction | None) -> ListPage:
    """Let a page remember the next pages that it no longer names."""
    named = _named_by(old.list_page) if old else []
    earlier = [url for url in named if url != new.get("next")]
    return new | ListPage(earlier_next=earlier) if earlier else new


async def paged_lists(corpus: Corpus) -> PagedLists:
    pages = await _load(corpus, await corpus.extractions.keys_of_list_pages())
    leads_to = {key: list(map(url_key, _named_by(page.said))) for key, page in pages.items()}
    named = {key for keys in leads_to.values() for key in keys}
    pages |= await _load(corpus, list(named - pages.keys()))
    in_lists = named | {key for key, keys in leads_to.items() if keys}
    later = {key for key in named & pages.keys() if pages[key].referrer in in_lists}

    lists, kept = PagedLists(), set[str]()
    for first in sorted((in_lists & pages.keys()) - later):
        family = _ever_reached(first, leads_to)
        lists.first_pages |= dict.fromkeys(family, first)
        is_next_known = any(pages[key].said.get("has_next_path") for key in family & pages.keys())
        kept |= _reached(first, pages, is_next_known=is_next_known) or family
    # A web page may have other links to it.
    lists.left_behind = {key for key in later - kept if pages[key].is_json}
    return lists


def _named_by(said: ListPage) -> list[str]:
    now = [said["next"]] if "next" in said else []
    return [*said.get("earlier_next", ()), *now]


async def _load(corpus: Corpus, keys: Sequence[str]) -> dict[str, _Page]:
    pages = {}
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        extractions = await corpus.extractions.of(batch)
        for stored in await corpus.entries.each(batch):
            line, extraction = stored.entry.saved, extractions.get(stored.key)
            pages[stored.key] = _Page(
                extraction.list_page if extraction else ListPage(),
                is_standing=stored.entry.standing is not None,
                is_json=line.html_path is None,
                referrer=url_key(line.referrer) if line.referrer and line.depth else None,
                original=url_key(line.duplicate_of) if line.duplicate_of else None,
            )
    return pages


def _ever_reached(first: str, leads_to: dict[str, list[str]]) -> set[str]:
    reached, waiting = {first}, [first]
    while waiting:
        new = set(leads_to.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return reached


def _reached(first: str, pages: dict[str, _Page], *, is_next_known: bool) -> set[str] | None:
    """Return a list's pages, or None if it breaks off, as its old pages may then have the rest.

    Unless the path of `next` is known to be right, a page that lacks it is not believed to be last.
    """
    reached, key = set[str](), first
    while key not in reached:
        page = pages.get(key)
        if page is None or not page.is_standing:
            return None
        reached.add(key)
        if page.original:  # It has this page's records.
            key = page.original
        elif "next" in page.said:
            key = url_key(page.said["next"])
        else:
            lacks_next = page.said.get("has_next_path") is False and not is_next_known
            return None if lacks_next or page.said.get("lacks_items_path") else reached
    return reached if pages[key].said.get("is_empty") else None
