"""Markers: the phrases and markup that identify walls. See docs/configuration.md."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import yaml

from occam_crawler.verdict.anchors import AnyOf, required_texts

_LEADING_FLAGS = re.compile(r"\(\?([a-z]+)\)")
# Scripts that put spaces around words, so that a phrase has to start and end with one.
_SPACED = r"a-z0-9\u00df-\u024f\u0370-\u052f"
_INSIDE_WORD = re.compile(f"[{_SPACED}]{{2}}")
_HEADER_LINE = re.compile(r"[a-z0-9-]+:( |$)")
_MAX_LEAD = 300
_GAP = r"[^.!?。]{0,60}?"


class Wall(StrEnum):
    """What can stand in place of a page. On a tie of evidence the earlier one wins."""

    CAPTCHA = "captcha"
    CHALLENGE = "challenge"
    BLOCK = "block"
    LOGIN = "login"
    PAYWALL = "paywall"
    CONSENT = "consent"
    NOT_FOUND = "not_found"
    PARKED = "parked"
    ERROR = "error"
    SHELL = "shell"


class Strength(StrEnum):
    SAYS = "says"
    """A sentence that a wall addresses to its visitor."""
    TITLES = "titles"
    """A name that, as a whole title or heading, is a wall's."""
    HINTS = "hints"
    """A word that walls use, and real pages too."""
    REGRETS = "regrets"
    """An apology, or advice to try again. Beside a hint it makes a notice of a short page."""


@dataclass(frozen=True)
class Phrase:
    """A regular expression over folded text, in which `~` is a gap within one sentence."""

    wall: Wall
    strength: Strength
    pattern: str
    is_bundled: bool = field(default=False, compare=False)
    """What a user's own phrases prove stands. The bundled ones only inform the model."""

    @property
    def anchors(self) -> AnyOf:
        """The rarest texts of which every match contains at least one."""
        return self._required[0]

    @cached_property
    def _required(self) -> list[AnyOf]:
        return required_texts(_with_scoped_flags(self.pattern))

    def search(self, text: str) -> re.Match[str] | None:
        if not all(any(map(text.__contains__, texts)) for texts in self._required):
            return None
        places = [place for place in map(text.find, self.anchors) if place >= 0]
        position = max(0, min(places) - _MAX_LEAD)
        regex = compile_phrase(self.pattern, is_ascii=text.isascii())
        # The start is checked here because a look-behind in front makes a search ten times slower.
        while found := regex.search(text, position):
            if not (found.start() and _INSIDE_WORD.match(text, found.start() - 1)):
                return found
            position = found.start() + 1
        return None


@dataclass(frozen=True)
class Vendor:
    name: str
    headers: tuple[str, ...] = ()
    """Found in `name: value` lines, these show that the vendor is there, and no more."""
    sensors: tuple[str, ...] = ()
    """Likewise, in the tags and scripts of any page."""
    widgets: tuple[str, ...] = ()
    """A CAPTCHA that can as well sit in a real page's form."""
    walls: Mapping[Wall, tuple[str, ...]] = field(default_factory=dict)
    """Found only in the headers, tags and scripts of the vendor's own interstitials."""
    checks: tuple[str, ...] = ()
    """A script that real pages load too, so that it is a challenge only on an empty one."""
    is_bundled: bool = field(default=False, compare=False)


class _AnchorIndex:
    """Each phrase's anchors with its number, filed so that few have to be looked for in a text."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.by_start: dict[tuple[str, ...], list[tuple[str, int]]] = {}
        """By an anchor's first four characters."""
        self.short: list[tuple[str, int]] = []
        """Those with fewer, nearly all of which are Chinese, Japanese or Korean."""
        for number, phrase in enumerate(phrases):
            for anchor in phrase.anchors:
                if len(anchor) < 4:
                    self.short.append((anchor, number))
                else:
                    self.by_start.setdefault(tuple(anchor[:4]), []).append((anchor, number))
        self.short_ascii = [each for each in self.short if each[0].isascii()]


@dataclass(frozen=True)
class Markers:
    phrases: tuple[Phrase, ...] = ()
    vendors: tuple[Vendor, ...] = ()

    @classmethod
    def from_data(cls, data: Mapping[str, Any], *, is_bundled: bool = False) -> "Markers":
        phrases = (
            Phrase(Wall(wall), Strength(strength), pattern, is_bundled)
            for walls in data.get("languages", {}).values()
            for wall, strengths in walls.items()
            for strength, patterns in strengths.items()
            for pattern in patterns
        )
        vendors = (
            Vendor(
                name,
                _lower(entry.get("headers", ())),
                _lower(entry.get("sensors", ())),
                _lower(entry.get("widgets", ())),
                {wall: _lower(entry[wall]) for wall in Wall if entry.get(wall)},
                _lower(entry.get("checks", ())),
                is_bundled,
            )
            for name, entry in data.get("vendors", {}).items()
        )
        return cls(tuple(dict.fromkeys(phrases)), tuple(vendors))

    def __add__(self, other: "Markers") -> "Markers":
        return Markers(self.phrases + other.phrases, self.vendors + other.vendors)

    def phrases_in(self, text: str) -> Iterator[Phrase]:
        """Yield the phrases that may occur in folded text."""
        index = self._index
        runs = zip(text, text[1:], text[2:], text[3:], strict=False)
        suspects = [each for run in index.by_start.keys() & runs for each in index.by_start[run]]
        suspects += index.short_ascii if text.isascii() else index.short
        found = {number for anchor, number in suspects if anchor in text}
        return (self.phrases[number] for number in sorted(found))

    def vendor_in_headers(self, header_lines: str) -> str | None:
        """Return the vendor that the headers name, a bot defence before a mere CDN."""
        return next((name for text, name in self._headers if text in header_lines), None)

    def wall_in_headers(self, header_lines: str) -> tuple[str, Wall, str] | None:
        """Return the vendor, the wall and the line, if a vendor says that it has put one up."""
        lines = f"\n{header_lines}"
        return next((each for each in self._wall_headers if f"\n{each[2]}" in lines), None)

    @cached_property
    def _wall_headers(self) -> list[tuple[str, Wall, str]]:
        return [
            (vendor.name, wall, text)
            for vendor in self.vendors
            for wall, texts in vendor.walls.items()
            for text in texts
            if _HEADER_LINE.match(text)
        ]

    @cached_property
    def _index(self) -> _AnchorIndex:
        return _AnchorIndex(self.phrases)

    @cached_property
    def _headers(self) -> list[tuple[str, str]]:
        return [(text, vendor.name) for vendor in self.vendors for text in vendor.headers]


@cache
def bundled_markers() -> Markers:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    sources = sorted(files(__package__).joinpath("marker_data").iterdir(), key=str)
    loaded = (yaml.load(source.read_bytes(), loader) for source in sources)
    return sum((Markers.from_data(data, is_bundled=True) for data in loaded), Markers())


@cache
def compile_phrase(pattern: str, *, is_ascii: bool) -> re.Pattern[str]:
    # A character class that goes past Latin-1 takes milliseconds to compile.
    letters, gap = ("a-z0-9", _GAP.replace("。", "")) if is_ascii else (_SPACED, _GAP)
    pattern = _with_scoped_flags(pattern).replace("~", gap)
    return re.compile(f"(?:{pattern})(?:(?![{letters}])|(?<![{letters}]))")


def _with_scoped_flags(pattern: str) -> str:
    """Turn `(?i)text` into `(?i:text)`, since global flags may stand only at the very start."""
    flags = _LEADING_FLAGS.match(pattern)
    return f"(?{flags[1]}:{_with_scoped_flags(pattern[flags.end() :])})" if flags else pattern


def _lower(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text.lower() for text in texts)
