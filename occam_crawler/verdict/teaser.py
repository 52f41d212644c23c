"""Detecting an article that a paywall cuts off."""

from collections.abc import Iterator
from itertools import islice

from occam_crawler.page.page import Page
from occam_crawler.page.words import count_words
from occam_crawler.verdict.markers import Wall

_LONGEST_TEASER = 450
_LONGEST_NOTICE = 70
_LAST_LINES = 5
_WALLS = ("paywall", "regwall", "pay-wall", "subscription-wall", "content-gate", "piano-offer")
_NAMED = ", ".join(f"[{name}*={wall} i]" for name in ("class", "id") for wall in _WALLS)
_SURE, _LIKELY = 0.65, 0.5


def teaser_notice(page: Page) -> tuple[str, float] | None:
    """Return the notice that cuts the page off, with the chance that it is a paywall's.

    A long page has one only if it says that it is not free: its rest may be hidden by styles.
    """
    is_short = page.content.prose_words <= _LONGEST_TEASER
    is_marked = page.declared.is_paywalled
    if not (is_short or is_marked) or (page.content.is_exact and not page.selectors.content):
        return None
    from occam_crawler.verdict.meaning import bundled_meaning

    model = bundled_meaning()
    for notice, needed in _notices(page, is_short, is_marked):
        if not 3 <= count_words(notice[:1000]) <= _LONGEST_NOTICE:
            continue
        first = model.chances(notice)[Wall.PAYWALL]
        if first >= needed / 2:
            chance = min(1, (first + model.likeness(notice)[Wall.PAYWALL]) / 2)
            if chance >= needed:
                return " ".join(notice.split())[:120], chance
    return None


def _notices(page: Page, is_short: bool, is_marked: bool) -> Iterator[tuple[str, float]]:
    """Yield each text that may be the notice, with the chance that it needs to count as one."""
    content = page.content
    for text in islice(content.texts_anywhere(_NAMED), 4):
        yield text, _LIKELY if is_short else _SURE
    if is_short and content.paragraphs(12):
        for line in content.tail(_LAST_LINES):
            if content.text.count(line) <= 1:  # Or it is a label on each card of a listing.
                yield line, _LIKELY if is_marked else _SURE
        for text in islice(content.texts_anywhere("dialog, [role=dialog], .modal"), 2):
            yield text, _SURE
