"""What a browser adds to a page: the comparison at the heart of a render check."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple
from zlib import crc32

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.page.prices import price_spans
from occam_crawler.page.shown import ShownPage
from occam_crawler.page.words import count_words, split_words
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.records.schema import FieldType, Record, Schema
from occam_crawler.urls.parsing import path_of

# Words.
_A_VALUE, _A_SENTENCE, _SHORT_PAGE = 5, 25, 120
_MAX_KEPT = 1000
"""The most lines and links that one page's check leaves for the next to compare with."""
_NUMERIC = (FieldType.PRICE, FieldType.NUMBER, FieldType.INTEGER, FieldType.DURATION)


class Additions(NamedTuple):
    finding: Finding
    seen: Collection[int] = ()
    """For ADDS_A_LITTLE: checksums of what was added, and of the page's other links."""
    has_links: bool = False
    cause: str = ""
    """For INCONCLUSIVE: what kept the browser from showing the whole page."""


def additions(plain: PageAnalysis, rendered: PageAnalysis, seen: Collection[int]) -> Additions:
    """Compare a page as it came over http with the same page in a browser.

    One sentence, or some links, may be the site's furniture, and one page cannot tell. They are
    ADDS_A_LITTLE, and `seen` is that result's on another page of the layout. If this page gains
    only the same, as with a menu, it is ADDS_NOTHING. If it gains others, they are its own.
    """
    before, after = plain.extras.shown, rendered.extras.shown
    assert before
    assert after
    saved = set(split_words(rendered.markdown or ""))
    lines = [line for line in _new_lines(before, after) if _is_saved(line, saved)]
    if _is_content(lines, before, after):
        return Additions(Finding.ADDS_CONTENT)
    if _has_value(lines) or _has_other_price(before, after, saved) or _has_field(plain, rendered):
        return Additions(Finding.ADDS_VALUE)
    links = _new_links(plain, rendered, after)
    added = _checksums([*lines, *links])
    if set(added) <= set(seen):
        return Additions(Finding.ADDS_NOTHING)
    if seen:
        return Additions(Finding.ADDS_CONTENT if lines else Finding.ADDS_LINKS)
    others = _checksums([plain.outcome.final_url or "", *before.own_links])
    return Additions(Finding.ADDS_A_LITTLE, [*added, *others][:_MAX_KEPT], bool(links))


def _new_lines(before: ShownPage, after: ShownPage) -> list[str]:
    """Return the lines that bring new words. Text that was only moved or split brings none."""
    surplus = _words(after.lines) - _words(before.lines)
    old = set(before.lines)
    new = (line for line in after.own_lines if line not in old)
    return [line for line in new if not surplus.keys().isdisjoint(split_words(line))]


def _words(lines: Iterable[str]) -> Counter[str]:
    return Counter(split_words("\n".join(lines)))


def _is_saved(line: str, saved: set[str]) -> bool:
    """Say whether most of a line's words are in the Markdown, which leaves boilerplate out."""
    words = split_words(line)
    return 2 * sum(word in saved for word in words) > len(words)


def _is_content(lines: list[str], before: ShownPage, after: ShownPage) -> bool:
    """Say whether there is more than a sentence, or a short page has gained its only picture."""
    words_before, words = count_words(" ".join(before.lines)), count_words(" ".join(lines))
    if after.pictures and not before.pictures and words_before <= _SHORT_PAGE:
        return True
    return len(lines) > 1 or words > _A_SENTENCE or words > max(words_before, _A_VALUE)


def _has_value(lines: list[str]) -> bool:
    """Say whether a line is as short as "In stock". Many pages may share it, and still need it."""
    return any(count_words(line) <= _A_VALUE for line in lines)


def _has_other_price(before: ShownPage, after: ShownPage, saved: set[str]) -> bool:
    """Say whether a price is new, or stands where another did, as a variant's does."""
    old, new = _prices(before.lines), _prices(after.lines)
    gained = {price for price in new - old if _is_saved(price, saved)}
    if gained and old - new:
        return True
    return any(price not in old for price in gained & _prices(after.own_lines).keys())


def _prices(lines: Iterable[str]) -> Counter[str]:
    return Counter(line[start:end] for line in lines for start, end in price_spans(line))


def _has_field(plain: PageAnalysis, rendered: PageAnalysis) -> bool:
    """Say whether the browser's page gives more records, more fields or another number."""
    for schema, records in rendered.extras.records.items():
        old = plain.extras.records.get(schema, [])
        if len(records) > len(old):
            return True
        if any(_is_better(schema, *pair) for pair in zip(old, records, strict=False)):
            return True
    return False


def _is_better(schema: Schema, old: Record, new: Record) -> bool:
    found = (field for field in schema.fields if new[field.name] is not None)
    return any(
        old[field.name] is None or (field.type in _NUMERIC and old[field.name] != new[field.name])
        for field in found
    )


def _new_links(plain: PageAnalysis, rendered: PageAnalysis, after: ShownPage) -> list[str]:
    """Return the links that scripts added. Links that they only rewrote do not raise the count."""
    old = {*plain.links, rendered.outcome.final_url}
    new = [link for link in after.own_links if link not in old]
    if len(rendered.links) > len(plain.links):
        return new
    paths = set(map(path_of, plain.links))
    return [link for link in new if path_of(link) not in paths]


def _checksums(texts: Iterable[str]) -> list[int]:
    return [crc32(text.encode(errors="replace")) for text in texts]
