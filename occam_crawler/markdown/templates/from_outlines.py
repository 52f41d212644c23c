"""Learning a template from a site's outlines. Their order makes no difference."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from occam_crawler.markdown.templates.outline import KEPT, LINKS, Outline, OutlineItem
from occam_crawler.markdown.templates.template import Template

LEAST_PAGES = 3
SAMPLE = 200
"""The most pages that the frame and the fields are learnt from."""

_A_FULL_PAGE = 50
"""Words that no other page has. A variant of a product has a sentence or two."""
_MOST = 0.6
_A_VALUE = 6
_MAX_HASHES = 2000


def learn_template(outlines: Sequence[Outline]) -> Template:
    """Learn from some of a site's pages. The result drops nothing, as any other page may differ."""
    if len(outlines) < LEAST_PAGES:
        return Template()
    fields = _fields(outlines)
    items = chain.from_iterable(outline.items for outline in outlines)
    values = {key for key, slot, size, _ in items if size <= _A_VALUE and slot in fields}
    return Template(frame=_bounded(_frame(outlines) - values), fields=_bounded(fields))


def on_all(outlines: Iterable[Outline]) -> set[int]:
    """Return the keys that each of some pages has. There must be a page."""
    return set.intersection(*map(_keys, outlines))


def completed(template: Template, on_all_pages: Iterable[int]) -> Template:
    """Return the template of a site whose pages are all known."""
    return replace(template, everywhere=_bounded(on_all_pages))


def _keys(outline: Outline) -> set[int]:
    return {item.key for item in outline.items}


def _frame(outlines: Sequence[Outline]) -> set[int]:
    """Return the keys that are on most of the pages that have much to say of their own."""
    distinct = {frozenset(_keys(outline)): outline for outline in outlines}
    pages_with = Counter(chain.from_iterable(distinct))

    def own_words(outline: Outline) -> int:
        return sum([i.size for i in outline.items if i.flags & KEPT and pages_with[i.key] == 1])

    full = [keys for keys, outline in distinct.items() if own_words(outline) >= _A_FULL_PAGE]
    least = max(LEAST_PAGES, _MOST * len(full))
    return {key for key, pages in Counter(chain.from_iterable(full)).items() if pages >= least}


def _fields(outlines: Sequence[Outline]) -> set[int]:
    """Return the slots whose texts are each one page's own, or that hold one short value."""
    texts = [[item for item in each.items if not item.flags & LINKS] for each in outlines]
    pages = Counter(chain.from_iterable({i.slot for i in items} for items in texts))
    by_slot: dict[int, list[OutlineItem]] = {
        slot: [] for slot, n in pages.items() if n >= LEAST_PAGES
    }
    for item in chain.from_iterable(texts):
        if item.slot in by_slot:
            by_slot[item.slot].append(item)
    fields = set()
    for slot, found in by_slot.items():
        keys = len(set(map(attrgetter("key"), found)))
        is_value = len(found) == pages[slot] and all(item.size <= _A_VALUE for item in found)
        if keys > 1 and (is_value or 2 * keys > len(found)):
            fields.add(slot)
    return fields


def _bounded(hashes: Iterable[int]) -> frozenset[int]:
    return frozenset(sorted(hashes)[:_MAX_HASHES])
