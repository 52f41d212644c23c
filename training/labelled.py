"""Real pages that we have labelled. They are not in this repository, but their sources are public.

Each row of a file in labels/ has a page's label, its source and its hash. Pages are found by that
hash, so their files can have any names, and can be gzipped.
"""

import csv
import gzip
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Wall

LABELS = Path(__file__).with_name("labels")
CRAWLED, CAPTURED = LABELS / "crawled.tsv", LABELS / "captured.tsv"
NOTICES = LABELS / "notices.tsv"

_OTHER_NAMES = {"content": None, "server_error": Wall.ERROR}
_UNSURE = "unsure"
_ROBOTS_TXT = re.compile(rb"robots[._ -]?txt", re.IGNORECASE)
_ADDRESS = re.compile(
    rb"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+"
    rb"|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}"
    rb"|(?<![\w:])[\da-fA-F]{1,4}(?::[\da-fA-F]{0,4}){3,7}"
)
"""For e-mail, IPv4 or IPv6."""


class Source(NamedTuple):
    repository: str
    commit: str
    path: str
    sha256: str


class Label(NamedTuple):
    """A row of a label file."""

    label: str
    site: str
    repository: str
    """On GitHub."""
    commit: str
    path: str
    sha256: str


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    kind: Wall | None
    """None for real content."""
    site: str
    labels: str
    """The name of the file that labels it."""

    def page(self) -> Page:
        return _page_of(_body_of(self.path))

    def masked_page(self) -> Page:
        """Return it without the name robots.txt, for which most of the notices were sent."""
        return _page_of(_ROBOTS_TXT.sub(b"page", _body_of(self.path)))


def read_labels(file: Path) -> list[Label]:
    with file.open(encoding="utf-8", newline="") as rows:
        return [Label(**row) for row in csv.DictReader(rows, delimiter="\t")]


def read_sources(file: Path) -> list[Source]:
    """Return where the pages of any label file are published, whatever its other columns."""
    with file.open(encoding="utf-8", newline="") as rows:
        named = csv.DictReader(rows, delimiter="\t")
        return [Source(*(row[column] for column in Source._fields)) for row in named]


def hash_of(file: Path) -> str:
    """Hash a page without its addresses: in the copies that we read, visitors' were replaced."""
    return sha256(_ADDRESS.sub(b"", _body_of(file))).hexdigest()


def files_by_hash(folders: Iterable[Path]) -> dict[str, Path]:
    return {hash_of(file): file for folder in folders for file in _files_in(folder)}


def labelled_pages(labels: Path, folders: Iterable[Path]) -> list[LabelledPage]:
    """Return the pages of a label file that are in some folders, less those labelled `unsure`."""
    files = files_by_hash(folders)
    rows = [row for row in read_labels(labels) if row.label != _UNSURE]
    found = [row for row in rows if row.sha256 in files]
    if len(found) < len(rows):
        print(
            f"{len(rows) - len(found)} of the {len(rows)} pages of {labels.name} were not found, "
            "so the models may be worse. `python -m training.check` names them",
            file=sys.stderr,
        )
    return [
        LabelledPage(files[row.sha256], _kind(row.label), row.site, labels.name) for row in found
    ]


def _page_of(body: bytes) -> Page:
    return Page(RawResponse("http://saved.invalid/", body, headers={"content-type": "text/html"}))


def _files_in(folder: Path) -> Iterator[Path]:
    paths = sorted(folder.rglob("*"))
    return (path for path in paths if path.is_file() and ".git" not in path.parts)


def _body_of(file: Path) -> bytes:
    data = file.read_bytes()
    try:
        return gzip.decompress(data)
    except (gzip.BadGzipFile, EOFError, zlib.error):  # If it is damaged, no label has its hash.
        return data


def _kind(label: str) -> Wall | None:
    return _OTHER_NAMES[label] if label in _OTHER_NAMES else Wall(label)
