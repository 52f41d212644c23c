"""Learning a template from a site's outlines. Their order makes no difference.

Versions of a manual and variants of a product share their text too. So a text counts as template
only if it is on pages that are otherwise different: the witnesses.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter, itemgetter

from occam_crawler.access.templates.outline import KEPT, LINKS, SURE, TITLE, Outline, Part
from occam_crawler.access.templates.template import Template

LEAST_PAGES = 3
SAMPLE = 200
"""The most pages that a template is learnt from."""

_SHARE = 0.4
"""Of the pages that have a slot, this many must have one text in it."""
_MOSTLY = 0.7
_A_SENTENCE = 10
_A_VALUE = 6
_MAX_HASHES = 2000


class _Page:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.slot_of = dict(map(itemgetter(0, 1), outline.parts))
        """By each part's key."""
        self.slots = set(self.slot_of.values())


def learn_template(outlines: Sequence[Outline]) -> Template:
    if len(outlines) < LEAST_PAGES:
        return Template()
    pages = list(map(_Page, outlines))
    counts = _Counts(pages)
    witnesses = _witnesses(pages, counts.frequent())
    if len(witnesses) < len(pages):
        counts = _Counts(witnesses)
    parts = [part for page in witnesses for part in page.outline.parts]
    fields = _fields(outlines)
    values = {key for key, slot, size, _ in parts if size <= _A_VALUE and slot in fields}
    texts, boilerplate = counts.frequent() - values, _boilerplate(parts, counts) - fields
    return Template(*map(_bounded, (texts, boilerplate, fields)))


class _Counts:
    """How many of some pages have each key, and each slot."""

    def __init__(self, pages: Sequence[_Page]) -> None:
        self._pages = pages
        self.keys = Counter(chain.from_iterable(page.slot_of for page in pages))
        self.slots = Counter(chain.from_iterable(page.slots for page in pages))

    def frequent(self) -> set[int]:
        """Return the keys of the parts that many of the pages have."""
        several = {key for key, count in self.keys.items() if count >= LEAST_PAGES}
        slot_of = {
            k: page.slot_of[k] for page in self._pages for k in several & page.slot_of.keys()
        }
        return {key for key, slot in slot_of.items() if self.keys[key] >= _SHARE * self.slots[slot]}


def _witnesses(pages: Sequence[_Page], frequent: set[int]) -> list[_Page]:
    """Return the pages that have much to say of their own, or something under another name."""
    words = Counter(word for page in pages for word in set(page.outline.headline))
    found: dict[frozenset[int], list[_Page]] = defaultdict(list)
    for page in pages:
        headline, keys, sizes, shared = page.outline.headline, [], [], 0
        for key, _, size, flags in page.outline.parts:
            if flags & (KEPT | TITLE) != KEPT:
                continue
            if key not in frequent:
                keys.append(key)
                sizes.append(size)
            elif flags & SURE:
                shared += size
        has_other_name = 2 * sum(words[word] >= LEAST_PAGES for word in headline) < len(headline)
        if keys and (sum(sizes) >= shared or (has_other_name and max(sizes) >= _A_SENTENCE)):
            found[frozenset(keys)].append(page)
    return [min(copies, key=attrgetter("outline")) for copies in found.values()]


def _boilerplate(parts: Iterable[Part], counts: _Counts) -> set[int]:
    """Return the slots whose words are mostly on other pages too, as a box of teasers' are."""
    words = {slot: 0 for slot, pages in counts.slots.items() if pages >= LEAST_PAGES}
    repeated, shared = dict(words), {key for key, pages in counts.keys.items() if pages > 1}
    for key, slot, size, _ in parts:
        if slot in words:
            words[slot] += size + 1
            if key in shared:
                repeated[slot] += size + 1
    return {slot for slot in words if repeated[slot] >= _MOSTLY * words[slot]}


def _fields(outlines: Sequence[Outline]) -> set[int]:
    """Return the slots whose texts are each one page's own, or that hold one short value."""
    texts = [[part for part in each.parts if not part.flags & LINKS] for each in outlines]
    pages = Counter(chain.from_iterable({p.slot for p in parts} for parts in texts))
    by_slot: dict[int, list[Part]] = {slot: [] for slot, n in pages.items() if n >= LEAST_PAGES}
    for part in chain.from_iterable(texts):
        if part.slot in by_slot:
            by_slot[part.slot].append(part)
    fields = set()
    for slot, found in by_slot.items():
        keys = len(set(map(attrgetter("key"), found)))
        is_value = len(found) == pages[slot] and all(part.size <= _A_VALUE for part in found)
        if keys > 1 and (is_value or 2 * keys > len(found)):
            fields.add(slot)
    return fields


def _bounded(hashes: Iterable[int]) -> frozenset[int]:
    return frozenset(sorted(hashes)[:_MAX_HASHES])
