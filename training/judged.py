"""The pages that the verdict model learns from, each described as the model will see it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.features import Description, describe, text_of
from occam_crawler.verdict.markers import Wall, bundled_markers
from occam_crawler.verdict.signals import SIGNATURE
from occam_crawler.verdict.thin import thinness
from training import written_pages as written
from training.saving import SEED
from training.texts import WrittenText
from training.wcxb import fold_of

QUARTERS = 4
LINES_FOR_PAGES = 6000
"""So many honest lines go into written pages, and the meaning networks learn from none of them."""

_PLAIN_PAGES, _SMALL_PAGES, _UNFILLED_PAGES, _OTHER_PAGES = 1000, 1500, 500, 200
_ARTICLES, _PAGES_OF_A_MANUAL = 500, 80


class Source(Enum):
    SAVED = auto()
    WRITTEN = auto()
    """A written text or a line of prose, which is all that the page says."""
    SMALL = auto()
    MIXED = auto()
    """Its text does not tell its kind, so it teaches the trees and no model of text."""


@dataclass(frozen=True)
class Judged:
    """A page whose kind is known."""

    group: str
    """Its site, or the text that it was made from."""
    kind: Wall | None
    source: Source
    text: str
    described: Description

    @property
    def quarter(self) -> int:
        return quarter_of(self.group)


def quarter_of(group: str) -> int:
    return fold_of(f"quarter {group}", QUARTERS)


def judged(page: Page, group: str, kind: Wall | None, source: Source = Source.SAVED) -> Judged:
    evidence = Evidence(page, bundled_markers())
    described = describe(page, evidence, thinness(page, evidence.cases[Wall.SHELL]))
    return Judged(group, kind, source, text_of(page), described)


def manual_pages(manual: Path) -> Iterator[Judged]:
    """Yield some of a manual's smaller pages. Its redirects and its empty pages are left out."""
    files = sorted(manual.rglob("*.html"), key=lambda file: (file.stat().st_size, file))
    smaller = files[: len(files) // 2]
    for file in random.Random(SEED).sample(smaller, min(len(smaller), _PAGES_OF_A_MANUAL)):
        page = Page(RawResponse("http://manual.invalid/", file.read_bytes()))
        each = judged(page, manual.name, None)
        if not each.described.glance.surely_thin:
            yield each


def written_pages(texts: Sequence[WrittenText], lines: Sequence[str]) -> list[Judged]:
    """Return pages of the kinds that crawls meet, and that the saved pages have too few of."""
    chance = random.Random(SEED)
    walls = [text for text in texts if text.kind not in (None, Wall.SHELL)]
    plain = [
        WrittenText("", None, " ".join(title.split()[:4]), text)
        for title, text in zip(lines[:_PLAIN_PAGES], lines[_PLAIN_PAGES:], strict=False)
    ]
    return [
        *(_of_text(text, chance) for text in (*texts, *plain)),
        *(
            judged(written.article(lines, chance), f"article {number}", None, Source.MIXED)
            for number in range(_ARTICLES)
        ),
        *_longer_pages(texts, chance),
        *_walls_with_prose(walls, lines, chance),
        *_prose_with_walls(walls, lines, chance),
        *_pages_of_few_words(lines, chance),
        *_entries(walls, lines, chance),
    ]


def _of_text(text: WrittenText, chance: random.Random) -> Judged:
    return judged(written.page_of(text, chance), text.text, text.kind, Source.WRITTEN)


def _longer_pages(texts: Sequence[WrittenText], chance: random.Random) -> Iterator[Judged]:
    """Yield pages of several texts of one kind, all from the same quarter."""
    alike = defaultdict(list)
    for text in texts:
        alike[text.kind, text.language, quarter_of(text.text)].append(text)
    for pool in (pool for pool in alike.values() if len(pool) > 4):
        for first in pool[::3]:
            more = " ".join(each.text for each in chance.sample(pool, chance.randint(2, 4)))
            page = written.page_of(replace(first, text=f"{first.text} {more}"), chance)
            yield judged(page, first.text, first.kind, Source.MIXED)


def _walls_with_prose(
    walls: Sequence[WrittenText], lines: Sequence[str], chance: random.Random
) -> Iterator[Judged]:
    """Yield pages that are mostly prose, and that a wall's phrases give away all the same."""
    for wall in walls:
        padded = written.padded(wall, chance.sample(lines, 3), chance)
        for page in (padded, *(written.amid_prose(wall, lines, chance) for _ in range(2))):
            each = judged(page, wall.text, wall.kind, Source.MIXED)
            if each.described.glance.phrases_suffice:
                yield each
    for wall in [each for each in walls if each.kind is Wall.PARKED and each.title] * 6:
        each = judged(written.default_page(wall, lines, chance), wall.text, wall.kind, Source.MIXED)
        if each.described.glance.parked_phrases >= SIGNATURE and each.described.shape.doubtful:
            yield each


def _prose_with_walls(
    walls: Sequence[WrittenText], lines: Sequence[str], chance: random.Random
) -> Iterator[Judged]:
    """Yield real pages that quote walls, or that tell of them."""
    for wall in chance.sample(walls, _OTHER_PAGES):
        page = written.quoting(wall, chance.choice(lines), chance)
        yield judged(page, wall.text, None, Source.MIXED)
    for wall in walls:
        page = written.reporting([wall, *chance.sample(walls, 2)], lines, chance)
        each = judged(page, wall.text, None, Source.MIXED)
        if each.described.glance.phrases_quoted and not each.described.glance.phrases_suffice:
            yield each


def _entries(
    walls: Sequence[WrittenText], lines: Sequence[str], chance: random.Random
) -> Iterator[Judged]:
    """Yield real pages that define a word which is also a wall's title, such as "Blocked"."""
    for wall in [each for each in walls if len(each.title.split()) == 1] * 3:
        each = judged(written.entry(wall.title, lines, chance), wall.text, None, Source.MIXED)
        glance = each.described.glance
        if glance.phrases and not glance.phrases_address_the_visitor:
            yield each


def _pages_of_few_words(lines: Sequence[str], chance: random.Random) -> Iterator[Judged]:
    """Yield small real pages, and walls and shells that differ from them only in their markup."""
    for number in range(_SMALL_PAGES):
        each = judged(written.small_page(lines, chance), f"small {number}", None, Source.SMALL)
        if not (each.described.glance.thin or each.described.glance.phrases_suffice):
            yield each
    for number in range(_UNFILLED_PAGES):
        each = judged(written.unfilled(lines, chance), f"shell {number}", Wall.SHELL, Source.MIXED)
        if each.described.glance.surely_thin:
            yield each
    for number in range(_OTHER_PAGES):
        yield judged(written.in_aside(lines, chance), f"aside {number}", None, Source.MIXED)
        page, wall = written.with_machinery(lines, chance)
        each = judged(page, f"machinery {number}", wall, Source.MIXED)
        if each.described.glance.machinery:
            yield each
