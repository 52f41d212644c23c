"""Markers: the wording and machinery of walls, as data. The format is in docs/configuration.md."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import yaml

_GROUP = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_NOT_LITERAL = re.compile(r"\\.|.[?*]|.\{[\d,]*\}|[.^$+~\0]")
# Scripts that put spaces around words, so that a phrase has to start and end with one.
_SPACED = r"a-z0-9\u00df-\u024f\u0370-\u052f"
_INSIDE_WORD = re.compile(f"[{_SPACED}]{{2}}")
_MAX_LEAD = 300
_GAP = r"[^.!?。]{0,60}?"


class Wall(StrEnum):
    """What can stand in place of a page. On a tie of evidence the earlier one wins."""

    CAPTCHA = "captcha"
    CHALLENGE = "challenge"
    BLOCK = "block"
    LOGIN = "login"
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
    """A word that walls use, and honest pages too."""
    REGRETS = "regrets"
    """An apology, or advice to try again. Beside a hint it makes a notice of a short page."""


@dataclass(frozen=True)
class Phrase:
    """A regular expression over folded text, in which `~` is a gap within one sentence."""

    wall: Wall
    strength: Strength
    pattern: str

    @cached_property
    def anchor(self) -> str:
        """Text that every match holds. Looking for it first spares nearly all the searches."""
        bare, changed = self.pattern, 1
        while changed:
            bare, changed = _GROUP.subn("\0", bare)
        return "" if "|" in bare else max(_NOT_LITERAL.split(bare), key=len)

    def search(self, text: str) -> re.Match[str] | None:
        # The start is checked here because a look-behind in front makes a search ten times slower.
        position = max(0, text.find(self.anchor) - _MAX_LEAD)
        regex = _compile(self.pattern, is_ascii=text.isascii())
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
    """A CAPTCHA that can as well sit in an honest page's form."""
    walls: Mapping[Wall, tuple[str, ...]] = field(default_factory=dict)
    """Found only in the headers, tags and scripts of the vendor's own interstitials."""


@dataclass(frozen=True)
class Markers:
    phrases: tuple[Phrase, ...] = ()
    vendors: tuple[Vendor, ...] = ()

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Markers":
        phrases = (
            Phrase(Wall(wall), Strength(strength), pattern)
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
            )
            for name, entry in data.get("vendors", {}).items()
        )
        return cls(tuple(dict.fromkeys(phrases)), tuple(vendors))

    def __add__(self, other: "Markers") -> "Markers":
        return Markers(self.phrases + other.phrases, self.vendors + other.vendors)

    def phrases_in(self, text: str) -> Iterator[Phrase]:
        """Yield the phrases that may occur in folded text."""
        for anchor, phrase in self._ascii_anchors if text.isascii() else self._anchors:
            if anchor in text:
                yield phrase

    def vendor_in_headers(self, header_lines: str) -> str | None:
        """Return the vendor that the headers name, a bot defence before a mere CDN."""
        return next((name for text, name in self._headers if text in header_lines), None)

    @cached_property
    def _anchors(self) -> list[tuple[str, Phrase]]:
        return [(phrase.anchor, phrase) for phrase in self.phrases]

    @cached_property
    def _ascii_anchors(self) -> list[tuple[str, Phrase]]:
        return [(anchor, phrase) for anchor, phrase in self._anchors if anchor.isascii()]

    @cached_property
    def _headers(self) -> list[tuple[str, str]]:
        return [(text, vendor.name) for vendor in self.vendors for text in vendor.headers]


@cache
def bundled_markers() -> Markers:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    sources = sorted(files(__package__).joinpath("marker_data").iterdir(), key=str)
    return sum((Markers.from_data(yaml.load(s.read_bytes(), loader)) for s in sources), Markers())


@cache
def _compile(pattern: str, *, is_ascii: bool) -> re.Pattern[str]:
    # A character class that goes past Latin-1 takes milliseconds to compile.
    letters, gap = ("a-z0-9", _GAP.replace("。", "")) if is_ascii else (_SPACED, _GAP)
    return re.compile(f"(?:{pattern.replace('~', gap)})(?:(?![{letters}])|(?<![{letters}]))")


def _lower(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text.lower() for text in texts)
