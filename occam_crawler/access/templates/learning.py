"""Learning a template from a site's outlines. Their order makes no difference.

Versions of a manual and variants of a product share their text too. So a text counts as template
only if it is on pages that are otherwise different: the witnesses.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter

from occam_crawler.access.templates.outline import KEPT, LINKS, SURE, TITLE, Outline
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


def learn_template(outlines: Sequence[Outline]) -> Template:
    if len(outlines) < LEAST_PAGES:
        return Template()
    witnesses = _witnesses(outlines, _frequent(outlines))
    fields = _fields(outlines)
    values = {
        p.key for each in witnesses for p in each.parts if p.slot in fields and p.size <= _A_VALUE
    }
    texts = _frequent(witnesses) - values
    return Template(*map(_bounded, (texts, _boilerplate(witnesses) - fields, fields)))


def _frequent(outlines: Sequence[Outline]) -> set[int]:
    """Return the keys of the parts that many of the pages have."""
    pages, slots = Counter[tuple[int, int]](), Counter[int]()
    for each in outlines:
        pages.update(own := set(map(itemgetter(0, 1), each.parts)))
        slots.update(set(map(itemgetter(1), own)))
    return {
        key
        for (key, slot), count in pages.items()
        if count >= max(LEAST_PAGES, _SHARE * slots[slot])
    }


def _witnesses(outlines: Sequence[Outline], frequent: set[int]) -> list[Outline]:
    """Return the pages that have much to say of their own, or something under another name."""
    words = Counter(word for each in outlines for word in set(each.headline))
    found: dict[frozenset[int], list[Outline]] = defaultdict(list)
    for outline in outlines:
        kept = [part for part in outline.parts if part.flags & KEPT and not part.flags & TITLE]
        own = [part for part in kept if part.key not in frequent]
        shared = sum(part.size for part in kept if part.key in frequent and part.flags & SURE)
        common = sum(words[word] >= LEAST_PAGES for word in outline.headline)
        is_other = 2 * common < len(outline.headline) and any(p.size >= _A_SENTENCE for p in own)
        if own and (is_other or sum(part.size for part in own) >= shared):
            found[frozenset(part.key for part in own)].append(outline)
    return [min(copies) for copies in found.values()]


def _boilerplate(witnesses: Sequence[Outline]) -> set[int]:
    """Return the slots whose words are mostly on other pages too, as a box of teasers' are."""
    pages = Counter(key for each in witnesses for key in {part.key for part in each.parts})
    slots = Counter(slot for each in witnesses for slot in {part.slot for part in each.parts})
    words, repeated = Counter[int](), Counter[int]()
    for key, slot, size, _ in (part for each in witnesses for part in each.parts):
        words[slot] += size + 1
        repeated[slot] += (size + 1) * (pages[key] > 1)
    return {s for s in words if slots[s] >= LEAST_PAGES and repeated[s] >= _MOSTLY * words[s]}


def _fields(outlines: Sequence[Outline]) -> set[int]:
    """Return the slots whose texts are each one page's own, or that hold one short value."""
    parts = defaultdict(list)
    for number, outline in enumerate(outlines):
        for part in outline.parts:
            if not part.flags & LINKS:
                parts[part.slot].append((number, part))
    fields = set()
    for slot, found in parts.items():
        pages, keys = len({number for number, _ in found}), len({part.key for _, part in found})
        is_value = len(found) == pages and all(part.size <= _A_VALUE for _, part in found)
        if pages >= LEAST_PAGES and keys > 1 and (is_value or 2 * keys > len(found)):
            fields.add(slot)
    return fields


def _bounded(hashes: Iterable[int]) -> frozenset[int]:
    return frozenset(sorted(hashes)[:_MAX_HASHES])
