"""Finding out which of a site's query parameters lead to nothing new.

The first few URLs of each shape are fetched as a trial, and the others wait for its result.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from zlib import crc32

from occam_crawler.access.extraction.prices import has_price
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.words import count_words
from occam_crawler.urls.parsing import host_of
from occam_crawler.urls.traps import ANY_PATH, Shape, has_facets, is_variant

TRIAL_URLS = 3
_FACET_STREAK = 4
_SPOT_CHECK_ONE_IN, _MAX_SPOT_CHECKS = 25, 12
_MISSES_FOR_A_FIND = 20
_MAX_SHAPES, _MAX_LINES = 500, 3000
_A_PARAGRAPH, _A_LARGE_SHARE = 25, 0.3
_QUERY = re.compile(r"(?<!!)(\[[^\]\n]*\]\([^?)\s]*)\?[^)\s]*")
_MARKUP = re.compile(r"\]\([^)\s]*\)")


class Standing(Enum):
    FOLLOW = auto()
    WAIT = auto()
    """Fetch it when nothing else is left."""
    DROP = auto()


class Find(Enum):
    """What one URL led to."""

    TEXT = auto()
    LINKS = auto()
    NOTHING = auto()
    """It is a copy, or the site says that it is not to be indexed."""
    REARRANGED = auto()
    """A filtered or sorted list of what is known already."""


@dataclass
class Tally:
    trials: list[int] = field(default_factory=list)
    """Hashes of the URLs that were let through to test the shape."""
    texts: int = 0
    links: int = 0
    nothing: int = 0
    rearranged: int = 0
    streak: int = 0
    """How many in a row, up to the last, led to nothing new."""

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"trials": list(self.trials)}


class ParameterTrials:
    def __init__(self) -> None:
        self.tallies: dict[Shape, Tally] = {}
        self.blanket: set[str] = set()
        """The robots directives that the site puts on its front page, and so on every page."""
        self._lines: dict[int, None] = {}

    def restore(self, shape: str, tally: dict[str, object]) -> None:
        self.tallies[Shape.parse(shape)] = Tally(**tally)  # type: ignore[arg-type]

    def offer(self, shape: Shape, url: str, *, is_facet: bool) -> tuple[Standing, bool]:
        """Return what is to be done with a link, and whether the shape's tally has changed.

        A facet, which is one of a page's filters, is in no hurry for its trial.
        """
        if shape.is_wiki_tool:
            return Standing.DROP, False
        is_new = shape not in self.tallies
        if is_new and len(self.tallies) >= _MAX_SHAPES:
            return Standing.WAIT, False
        tally, mark = self.tallies.setdefault(shape, Tally()), crc32(url.encode())
        standing = self.standing(shape)
        if mark in tally.trials or standing is Standing.FOLLOW:
            return Standing.FOLLOW, False
        if standing is Standing.WAIT:
            is_trial = len(tally.trials) < TRIAL_URLS and not is_facet
        else:  # A few more are tried, in case the first ones were not typical.
            is_due = tally.nothing and len(tally.trials) < _MAX_SPOT_CHECKS
            is_trial = bool(is_due) and mark % _SPOT_CHECK_ONE_IN == 0
        tally.trials += [mark] * is_trial
        return Standing.FOLLOW if is_trial else standing, is_new or is_trial

    def standing(self, shape: Shape) -> Standing:
        tally = self.tallies[shape]
        if tally.texts > tally.nothing + tally.rearranged:
            return Standing.FOLLOW
        finds = tally.texts + tally.links
        if tally.nothing >= TRIAL_URLS + _MISSES_FOR_A_FIND * finds:
            return Standing.DROP
        # One filter gives only so many pages. It is their combinations that have no end.
        is_spent = len(shape.choices) > 1 and any(map(self._is_spent, self._parts_of(shape)))
        return Standing.DROP if is_spent or self._is_spent(shape) else Standing.WAIT

    def count(self, shape: Shape, find: Find) -> None:
        if (tally := self.tallies.get(shape)) is None:
            return
        tally.texts += find is Find.TEXT
        tally.links += find is Find.LINKS
        tally.nothing += find is Find.NOTHING
        tally.rearranged += find is Find.REARRANGED
        tally.streak = 0 if find in (Find.TEXT, Find.LINKS) else tally.streak + 1

    def is_disowned(self, url: str, shape: Shape, page: PageAnalysis) -> bool:
        """Say whether a `noindex` on a page marks it as only a view of another."""
        canonical = page.metadata["canonical"]
        if "noindex" in self.blanket or canonical == url:
            return False
        has_known_title = shape.path == ANY_PATH and hash(page.title or "") in self._lines
        return shape.has_verb or has_known_title or bool(canonical) or has_facets(url, page.links)

    def find_in(self, url: str, page: PageAnalysis, new_links: Collection[str]) -> Find:
        """Return what a page adds to those that `remember` has been given."""
        lines = _lines_of(page)
        new = [line for line in lines if hash(line) not in self._lines]
        is_facet = has_facets(url, page.links)
        if is_facet or page.metadata["canonical"] not in (None, url):
            # Such a page names its own filters, or the comment that it is for replying to.
            words, all_words = (count_words(_MARKUP.sub(" ", " ".join(x))) for x in (new, lines))
            is_retitled = not is_facet and any(line.startswith("# ") for line in new)
            is_much = words >= _A_PARAGRAPH or (not is_facet and words > _A_LARGE_SHARE * all_words)
            is_variant_of_a_product = any("![" in line or has_price(line) for line in new)
            is_new = is_retitled or is_much or (is_variant_of_a_product and not is_facet)
        else:
            is_new = bool(new)
        has_links = any(
            not is_variant(link, url) and host_of(link) == host_of(url) for link in new_links
        )
        if is_new and not (is_facet and page.metadata["page_type"] == "listing"):
            return Find.TEXT
        return Find.LINKS if has_links else Find.REARRANGED if is_facet else Find.NOTHING

    def remember(self, page: PageAnalysis) -> None:
        self._lines |= dict.fromkeys(map(hash, _lines_of(page)[:_MAX_LINES]))
        for old in list(self._lines)[:-_MAX_LINES]:
            del self._lines[old]

    def _is_spent(self, shape: Shape) -> bool:
        tally = self.tallies[shape]
        is_filter = tally.rearranged > 2 * tally.texts and len(shape.choices) > 1
        return is_filter and tally.streak >= _FACET_STREAK

    def _parts_of(self, shape: Shape) -> Iterable[Shape]:
        """Return the other shapes at its path that it adds some parameter to."""
        return [s for s in self.tallies if s.path == shape.path and s.choices < shape.choices]


def _lines_of(page: PageAnalysis) -> list[str]:
    return [page.title or "", *filter(None, _QUERY.sub(r"\1", page.markdown or "").split("\n"))]
