"""WCXB, the Web Content Extraction Benchmark, by Murrough Foley (CC BY 4.0), and its score."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from tldextract import TLDExtract

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse

FOLDS = 5

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
"""WCXB's `\\w+`, but for each Han character counting as a word."""
_TYPES = {"collection": PageType.LISTING, "service": PageType.OTHER}
_PICTURE = re.compile(r"!\[(?:[^\]\\]|\\.)*\]\((?:[^()\s]|\([^()]*\))*(?: \"[^\"]*\")?\)")
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()]*\))*(?: \"[^\"]*\")?\)")
_DOMAINS = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class Sample:
    path: Path
    url: str
    kind: str
    text: str
    title: str | None
    author: str | None
    published: str | None

    @property
    def site(self) -> str:
        return site_name(urlsplit(self.url).hostname or "")

    @property
    def page_type(self) -> PageType:
        return _TYPES.get(self.kind) or PageType(self.kind)

    @property
    def fold(self) -> int:
        return fold_of(self.site)

    def page(self) -> Page:
        body = gzip.decompress(self.path.read_bytes())
        return Page(
            RawResponse(self.url, body, headers={"content-type": "text/html; charset=utf-8"})
        )


def site_name(host: str) -> str:
    """Return what a site's hosts share, under any suffix."""
    return _DOMAINS(host).domain


def fold_of(name: str, folds: int = FOLDS) -> int:
    return int.from_bytes(sha256(name.encode()).digest()[:4]) % folds


def samples(folder: Path) -> list[Sample]:
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        return [
            Sample(
                folder / f"html/{row['id']}.html.gz",
                row["url"] or f"http://page{row['id']}.invalid/",
                row["type"],
                row["main_content"] or "",
                row["title"],
                row["author"],
                row["publish_date"],
            )
            for row in map(json.loads, lines)
        ]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def markdown_words(markdown: str) -> list[str]:
    """Return the words of some Markdown, without its pictures and link targets."""
    text = _LINK_TARGET.sub("]", _PICTURE.sub(" ", markdown))
    return words_of(text.replace("\\_", "_").replace("<br>", " "))


def score(found: Iterable[str], truth: Iterable[str]) -> tuple[float, float, float]:
    """Return the precision, recall and F1 of two bags of words."""
    ours, theirs = Counter(found), Counter(truth)
    if not (ours and theirs):
        return (float(ours == theirs),) * 3
    shared = (ours & theirs).total()
    both = ours.total() + theirs.total()
    return shared / ours.total(), shared / theirs.total(), 2 * shared / both
