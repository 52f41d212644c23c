"""A URL's entry: its latest outcome, and its last real content, which a failure leaves alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypedDict

from occam_crawler.markdown.templates.outline import Outline
from occam_crawler.store.lines import ManifestLine, QueueItem, to_json

COLUMNS = "line, monkey, capture, fingerprint, alias"


class Rewording(TypedDict):
    """A page's change that may be only its site's furniture in new words."""

    keys: list[int]
    """Of the new parts, which every page must turn out to have."""
    markdown: str
    """A hash of the Markdown before, which the page must turn out to have again."""
    changed_at: str | None
    """Of the change before this one."""


@dataclass(frozen=True)
class Capture:
    line: ManifestLine
    text_key: str | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The headers of a conditional request for it."""
    charset: str | None = None
    """Of a document, which is saved as it came."""
    size: int = 0
    """The bytes of its files together."""
    has_warc: bool = False
    equal_hash: str | None = None
    """The hash of the same page's Markdown under a later extractor or playbook."""
    is_gone: bool = False
    """Since then the URL has been a dead link, whatever it is now."""
    is_lost: bool = False
    """Its files are missing or damaged."""
    is_edited: bool = False
    """A person has changed its files. `equal_hash` is then that of the site's own text."""
    is_behind: bool = False
    """The server has since sent other bytes for the same text, and `conditions` are theirs."""
    asked_with: str | None = None
    """A hash of the session and the headers, on which the server's answer can depend."""
    judged_with: str | None = None
    """A hash of the rules by which it was judged and its links were followed."""
    extracted_with: str | None = None
    """A hash of the rules by which its Markdown was made."""
    failed_requests: Sequence[str] = ()
    """Hashes of the scripts and data that a browser could not load for it."""
    before_redirect: Sequence[Any] = ()
    """The dumped entry of the URL's own page, for the first pass in which it leads to another."""
    outline: str | None = None
    edits: int = 0
    """A checksum of what the site's template changed in its Markdown."""
    left_out_hash: str | None = None
    """A hash of the visible text that is not in its Markdown."""
    left_out: str | None = None
    """That text, dumped, as it was when the Markdown was made. It is kept since format 8."""
    rewording: Rewording | None = None
    is_unsent: bool = False
    """Its line was amended after its item was yielded, so a feed is owed another."""
    header_hash: str | None = None
    """A hash of the headers that bear on how its bytes are read."""
    heading_ids: str | None = None
    """The dumped `HeadingIds` of a page. Before format 7 of crawl.db, captures had none."""
    layout: str | None = None
    """The key of its layout, if it came over http and has scripts. It is kept since format 8."""


@dataclass(frozen=True)
class Entry:
    line: ManifestLine
    monkey: QueueItem | None = None
    fingerprint: str | None = None
    alias: str | None = None
    capture: Capture | None = None

    @cached_property
    def json(self) -> str:
        return to_json(self.line)

    @property
    def saved(self) -> ManifestLine:
        """The line that names the files which are kept for the URL."""
        return self.capture.line if self.capture else self.line

    @property
    def standing(self) -> Capture | None:
        """The capture that belongs in an index."""
        return self.capture if self.capture and not self.capture.is_gone else None

    @property
    def before_redirect(self) -> "Entry | None":
        dumped = self.capture and self.capture.before_redirect
        return Entry.load(*dumped) if dumped else None

    def with_saved(self, **fields: Any) -> Self:
        """Return a copy in which the captured line has other values."""
        assert self.capture
        line = replace(self.capture.line, **fields)
        latest = line if self.capture.line is self.line else self.line
        return replace(self, line=latest, capture=replace(self.capture, line=line))

    def with_capture(self, **fields: Any) -> Self:
        assert self.capture
        return replace(self, capture=replace(self.capture, **fields))

    def dump(self) -> tuple[str | None, ...]:
        """Return the values of COLUMNS."""
        capture = None
        if self.capture:
            own = vars(self.capture).items()
            capture = to_json({key: v for key, v in own if v and v is not self.line})
        monkey = to_json(self.monkey) if self.monkey else None
        return self.json, monkey, capture, self.fingerprint, self.alias

    @classmethod
    def load(
        cls,
        text: str,
        monkey: str | None,
        capture: str | None,
        fingerprint: str | None,
        alias: str | None,
    ) -> Self:
        line, last = ManifestLine.load(json.loads(text)), None
        if capture or line.is_captured:
            fields = json.loads(capture or "{}")
            last = Capture(
                **fields | {"line": ManifestLine.load(fields["line"]) if "line" in fields else line}
            )
        return cls(line, json.loads(monkey) if monkey else None, fingerprint, alias, last)


@dataclass(frozen=True)
class Earlier:
    """What an entry replaces, where that makes a difference to an index."""

    entry: Entry | None
    markdown: str | None = None
    """Its text, if that is replaced too."""
    diff: str | None = None


@dataclass(frozen=True)
class Result:
    """A URL's new entry, with all that is stored beside it."""

    entry: Entry
    earlier: Earlier | None = None
    markdown: str | None = None
    """For a fleet's copy of it."""
    warc: bytes | None = None


@dataclass(frozen=True)
class Suspect:
    """What is known of a result that may be part of an outage, to set beside the site's others."""

    url: str
    loss: str
    """A `Loss`."""
    old_text: str | None
    """The text key of the copy that it would replace. None if there is no such copy."""
    likeness: str | None = None
    """The same for pages that now show one text, or lead to one place."""
    notice: str | None = None
    """A hash of all its new text."""
    fingerprint: str | None = None
    is_certain: bool = False
    """It is held back whatever the other pages show."""
    is_empty_list: bool = False
    """It is an API's valid answer, with no items."""
    is_seed: bool = False


@dataclass(frozen=True)
class StoredEntry:
    key: str
    position: int
    """When it was stored, in nanoseconds."""
    is_of_latest_pass: bool
    row: tuple[Any, ...]
    """The values of COLUMNS."""

    SELECTED = f"key, position, pass = (SELECT max(number) FROM passes), {COLUMNS}"

    @classmethod
    def of(cls, selected: tuple[Any, ...]) -> Self:
        return cls(selected[0], selected[1], bool(selected[2]), selected[3:])

    @property
    def json(self) -> str:
        return str(self.row[0])

    @property
    def monkey_json(self) -> str | None:
        return self.row[1]  # type: ignore[no-any-return]

    @cached_property
    def entry(self) -> Entry:
        return Entry.load(*self.row)

    @cached_property
    def templating(self) -> tuple[Outline, int]:
        """Its capture's `outline` and `edits`, for which the rest of it need not be loaded."""
        capture = json.loads(self.row[2] or "{}")
        text = capture.get("outline")
        return Outline.load(text) if text else Outline(()), capture.get("edits", 0)
