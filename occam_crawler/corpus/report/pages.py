"""The captured pages that a report lists, and the way to their files."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from occam_crawler.corpus.report.lowest import Lowest
from occam_crawler.masking import mask_saved_text, mask_urls
from occam_crawler.page.words import printable
from occam_crawler.store.lines import ManifestLine

MAX_PAGES = 10_000
"""The most that a report lists, which keeps report.html to a few megabytes."""
LEAST_CERTAIN = 10
_TITLE_LENGTH, _OPENING_LENGTH = 200, 240
_OPENING_READ = 4000
_MARKUP = re.compile(r"^#+ |!?\[|\]\(\S*\)|\\(?=\W)|[\u202a-\u202e\u2066-\u2069]", re.MULTILINE)
"""Of headings and links, whose URLs would fill an opening."""


@dataclass(frozen=True, slots=True)
class SavedMarkdown:
    path: str
    """Within a crawl's folder."""
    folder: Path
    worker: str | None
    text_hash: str | None

    @classmethod
    def of(cls, line: ManifestLine, folder: Path) -> Self | None:
        path = line.markdown_path
        return cls(path, folder, line.worker, line.text_hash) if path else None

    def holding_folder(self) -> Path | None:
        """Return the folder that has the page's files, or None if they are out of reach.

        Two workers' folders can have the same path, and one may hold an older copy of the
        other's page, so in a fleet the text must be the one that the manifest names.
        """
        if self.worker is None:
            return self.folder
        for folder in (self.folder, Path(self.worker.partition(":")[2])):
            try:
                if sha256((folder / self.path).read_bytes()).hexdigest() == self.text_hash:
                    return folder
            except OSError:
                continue
        return None


@dataclass(frozen=True, slots=True)
class CapturedPage:
    url: str
    title: str
    words: int
    confidence: float | None
    backend: str
    markdown: SavedMarkdown | None
    document_path: str | None

    @classmethod
    def of(cls, line: ManifestLine, folder: Path) -> Self:
        verdict = line.final_access_outcome
        return cls(
            mask_urls(line.url),
            _as_one_line(line.title or "", line, _TITLE_LENGTH),
            verdict["word_count_estimate"],
            verdict.get("confidence"),
            line.backend,
            SavedMarkdown.of(line, folder),
            line.document_path,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "url": self.url,
            "title": self.title or None,
            "words": self.words,
            "confidence": self.confidence,
            "markdown_path": self.markdown.path if self.markdown else None,
            "worker": self.markdown.worker if self.markdown else None,
        }


def opening_of(line: ManifestLine, folder: Path) -> str:
    """Return the first words of a page's Markdown, or nothing if its file is not at hand."""
    markdown = SavedMarkdown.of(line, folder)
    holder = markdown.holding_folder() if markdown else None
    if not (markdown and holder):
        return ""
    try:
        with (holder / markdown.path).open(encoding="utf-8", errors="replace") as file:
            start = file.read(_OPENING_READ)
    except OSError:
        return ""
    return _as_one_line(_MARKUP.sub("", start), line, _OPENING_LENGTH)


def _as_one_line(text: str, line: ManifestLine, length: int) -> str:
    """Mask some of a page's text, and only then shorten it: half a token is not recognised."""
    masked = mask_saved_text(text, line.title, line.url, line.final_url, line.seed["url"])
    words = printable(" ".join(masked.split()))
    return words if len(words) <= length else f"{words[:length]}…"


class Pages:
    def __init__(self) -> None:
        self._nearest = Lowest[CapturedPage](MAX_PAGES)
        self._least_certain = Lowest[tuple[ManifestLine, Path]](LEAST_CERTAIN)
        self.without_confidence = 0
        """The first releases stored none."""

    def add(self, line: ManifestLine, folder: Path) -> None:
        self._nearest.offer((line.depth, line.url), lambda: CapturedPage.of(line, folder))
        verdict = line.final_access_outcome
        confidence = verdict.get("confidence")
        if confidence is None:
            self.without_confidence += 1
        else:
            rank = confidence, verdict["word_count_estimate"], line.url
            self._least_certain.offer(rank, lambda: (line, folder))

    @property
    def listed(self) -> list[CapturedPage]:
        """Those nearest to a seed, so that a large site crowds out no small one."""
        return self._nearest.in_order()

    def least_certain(self) -> list[tuple[CapturedPage, str]]:
        """Return the pages of lowest confidence, the shorter first, each with its first words."""
        return [(CapturedPage.of(*at), opening_of(*at)) for at in self._least_certain.in_order()]
