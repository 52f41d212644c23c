"""Telling whether a page says what a site says at URLs that cannot exist.

A site is asked for two such URLs. What differs between its two answers, such as a request id or
some teasers, may differ in a page too. Every other sentence must be there word for word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple, Self
from urllib.parse import unquote

from occam_crawler.page.short_texts import without_incidentals
from occam_crawler.page.words import count_words, fold
from occam_crawler.urls.parsing import origin_of
from occam_crawler.urls.sections import name_of, route_of

_MAX_CHARS = 100_000
"""A longer page is compared by this much of its start, and as much of its end."""
_OPENING_CHARS = 400
_NO_NAME = "%00"

_TARGET = re.compile(r"\]\(<?([^\s()<>]*+(?:\([^\s()]*+\)[^\s()<>]*+)*+)>?\)")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=[。！？])")
_LIST_NUMBER = re.compile(r"^\d+\. ")
_WITH_A_DIGIT = re.compile(r"(?<![a-z\d_.:+/=-])[a-z_.:+/=-]*+\d[a-z\d_.:+/=-]*+")
_A_TIME = re.compile(r"\d:\d\d|\b1\d{9}\b")


class Sentence(NamedTuple):
    text: str
    shape: str
    """The Markdown that starts its line, such as `##` or `-`, with `[` if it has a link."""

    @property
    def exact(self) -> str:
        return _hash(self.text)

    @property
    def without_numbers(self) -> str:
        return _hash("~" + _WITH_A_DIGIT.sub("0", self.text))

    @property
    def is_link(self) -> bool:
        return self.shape.endswith("[")


@dataclass(frozen=True)
class Wording:
    """What a page says, without its echoes of the URL that was asked for."""

    url: str
    title: str
    markdown: str

    @cached_property
    def title_key(self) -> str:
        return _hash(self._plain(self.title) or self.title)

    @cached_property
    def opening(self) -> list[Sentence]:
        """Its first two sentences, which are cheap to find."""
        lines = [line for line in self.markdown[:_OPENING_CHARS].split("\n") if line.strip()]
        return [sentence for line in lines[:2] for sentence in self._cut(line)][:2]

    @cached_property
    def sentences(self) -> list[Sentence]:
        text = self.markdown
        if len(text) > 2 * _MAX_CHARS:
            text = f"{text[:_MAX_CHARS]}\n{text[-_MAX_CHARS:]}"
        return [sentence for line in text.split("\n") for sentence in self._cut(line)]

    @cached_property
    def verbatim(self) -> "Wording":
        """The same with its URL left in. A home page's link to a dead URL is no echo of it."""
        return Wording(f"{origin_of(self.url)}/{_NO_NAME}", self.title, self.markdown)

    def start(self) -> "Wording":
        """Return as much of it as its title and opening need."""
        return Wording(self.url, self.title, self.markdown[:_OPENING_CHARS])

    def mentions(self, word: str) -> bool:
        texts = (self._plain(self.title), *(sentence.text for sentence in self.sentences))
        return any(word in text for text in texts)

    def is_mostly(self, other: "Wording") -> bool:
        """Say whether it has another page's title, and more than half of its sentences."""
        if self.title != other.title and self.title_key != other.title_key:
            return False
        theirs = set(other.verbatim.sentences)
        return 2 * len(theirs.intersection(self.verbatim.sentences)) > len(theirs)

    def _cut(self, line: str) -> Iterator[Sentence]:
        line = _LIST_NUMBER.sub("- ", line.strip())
        start = line[: len(line) - len(line.lstrip("#->|*"))]
        if "](" in line:
            yield Sentence(self._plain(_TARGET.sub(self._target_name, line)), start + "[")
            return
        for text in filter(None, _SENTENCE_END.split(self._plain(line))):
            yield Sentence(text, start)

    def _target_name(self, link: re.Match[str]) -> str:
        """Return the part of a link's target that is the same whatever URL it is resolved at."""
        target = link[1].partition("#")[0].partition("?")[0]
        name = "" if target.endswith("/") else name_of(f"http://host/{target}")
        return "]" if name == name_of(self.url) else f"] {name}"

    def _plain(self, text: str) -> str:
        text = fold(text.replace("\\", "").replace("`", ""))
        if any(spelling in text for spelling in self._routes):  # The pattern is slow to compile.
            text = self._echo.sub("", text)
        return without_incidentals(text, self.url)

    @cached_property
    def _routes(self) -> set[str]:
        """The ways to write its route. A home page has none."""
        route = route_of(self.url).strip("/").lower()
        return {route, fold(unquote(route))} if route else set()

    @cached_property
    def _echo(self) -> re.Pattern[str]:
        """Match its URL or its path. A bare name is no echo: a tag's page is about its name."""
        route, spellings = min(self._routes), "|".join(map(re.escape, self._routes))
        host = re.escape(origin_of(self.url).partition("//")[2].lower())
        slash = "/?" if "/" in route or "." in route else "/"
        start = rf"(?:(?:https?://)?{host})?(?:/?#!?)?{slash}"
        return re.compile(rf"{start}(?:{spellings})(?![a-z\d_-])/?(?:\?[\w=&%+-]+)?")


@dataclass(frozen=True)
class Pattern:
    """What two answers have in common. It holds hashes, and none of their text."""

    title: str
    fixed: Sequence[str]
    """The sentences that a page must have."""
    varying: int = 0
    """How many others it may have."""
    varying_words: int = 0

    @classmethod
    def of(cls, first: Wording, second: Wording, *, is_one_page: bool = False) -> Self | None:
        """Return the pattern of two answers, or None if they are two different pages.

        With `is_one_page`, most of their text may differ, as a home page's teasers do.
        """
        if first.title_key != second.title_key:
            return None
        keys = _shared_keys(first.sentences, second.sentences)
        changed = [each for each in first.sentences if each not in keys]
        teasers = _teasers(first.sentences, {each.shape for each in changed})
        fixed = {each: key for each, key in keys.items() if each not in teasers}
        prose = [each for each in changed if each not in teasers]
        is_mostly_new = _words(prose) > _words(list(fixed)) and not is_one_page
        if changed and (len(fixed) < 2 or is_mostly_new):
            return None
        pattern = cls(first.title_key, sorted(set(fixed.values())))
        rests = [pattern._rest(each) for each in (first, second)]
        most = max(map(len, rests))
        # Teasers differ in their length, and in how many sentences each has.
        varying = 2 * most if teasers or is_one_page else most
        return cls(pattern.title, pattern.fixed, varying, 3 * max(map(_words, rests)))

    def has_title_of(self, page: Wording) -> bool:
        return self.title in (page.title_key, page.verbatim.title_key)

    def fits(self, page: Wording) -> bool:
        return self._fits(page) or self._fits(page.verbatim)

    def _fits(self, page: Wording) -> bool:
        if page.title_key != self.title:
            return False
        keys = {key for each in page.sentences for key in (each.exact, each.without_numbers)}
        if not keys.issuperset(self.fixed):
            return False
        rest = self._rest(page)
        return len(rest) <= self.varying and _words(rest) <= self.varying_words

    def _rest(self, page: Wording) -> list[Sentence]:
        fixed = set(self.fixed)
        return [x for x in page.sentences if fixed.isdisjoint((x.exact, x.without_numbers))]


def _shared_keys(first: Sequence[Sentence], second: Sequence[Sentence]) -> dict[Sentence, str]:
    """Return a key for each sentence that both have. It leaves out numbers that come and go."""
    exact, without_numbers = set(second), {each.without_numbers for each in second}
    keys = {}
    for each in first:
        if each in exact and not _A_TIME.search(each.text):
            keys[each] = each.exact
        elif each.without_numbers in without_numbers and (each in exact or not each.is_link):
            keys[each] = each.without_numbers
    return keys


def _teasers(sentences: Sequence[Sentence], changed_shapes: set[str]) -> set[Sentence]:
    """Return the run of links that changed, also those that two answers shared by chance."""
    links = [n for n, each in enumerate(sentences) if each.is_link and each.shape in changed_shapes]
    if not links:
        return set()
    end = links[-1] + 1
    while end < len(sentences) and sentences[end].shape in changed_shapes:
        end += 1  # The last teaser's own text.
    return set(sentences[links[0] : end])


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(count_words(each.text) for each in sentences)


def _hash(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
