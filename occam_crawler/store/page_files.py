"""The files of captured pages and documents.

A file that is replaced is first set aside under its hash, until the next pass begins. So whatever
stops a pass, the copy that an entry names can be put back. A suspect page waits in the same place.
"""

import os
import shutil
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from occam_crawler.documents.types import DOCUMENT_TYPES
from occam_crawler.store.atomic import Sync
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.names import PAGE_NAME, files_key, page_stem

_SET_ASIDE = ".replaced"
_WRITTEN = ".written"
EDITED = "edited"
_FRESH_HELD = 20_000
_KINDS = (
    ("html_path", "content_hash"),
    ("document_path", "content_hash"),
    ("markdown_path", "text_hash"),
)


class PageFiles:
    def __init__(self, folder: CrawlFolder) -> None:
        self._folder = folder
        self._root = str(folder.path)
        self._fresh: OrderedDict[str, None] = OrderedDict()
        """The keys of the files that were saved last."""

    def save(
        self,
        url: str,
        source: bytes,
        markdown: str | None,
        *,
        document_type: str | None = None,
        may_replace: bool = False,
    ) -> tuple[dict[str, Any], bool]:
        """Return the manifest's fields for a final URL's files, and whether these were written.

        URLs that redirect to one target share its files, and the first to arrive writes them.
        """
        key, files, fields = _files_of(url, source, markdown, document_type)
        there = [name for name in files if os.access(f"{self._root}/{name}", os.F_OK)]
        is_first = len(there) < len(files) or (may_replace and key not in self._fresh)
        if is_first:
            for name, data in files.items():
                if name in there:
                    self._replace(name, data)
                else:
                    self._folder.write(name, data)
        else:
            fields |= {
                digest: self.hash_at(fields[path]) for path, digest in _KINDS if path in fields
            }
        self._fresh[key] = None
        if len(self._fresh) > _FRESH_HELD:
            self._fresh.popitem(last=False)
        return fields, is_first

    def stage(
        self, url: str, source: bytes, markdown: str | None, *, document_type: str | None = None
    ) -> dict[str, Any]:
        """Like `save`, but leave the files aside until `restore` puts them in place."""
        _, files, fields = _files_of(url, source, markdown, document_type)
        for data in files.values():
            self._folder.write(f"{_SET_ASIDE}/{_hash(data)}", data)
        return fields

    def replace_markdown(self, path: str, markdown: str) -> None:
        self._replace(path, markdown.encode(errors="replace"), sync=Sync.NONE)

    def has_files_of(self, line: ManifestLine) -> bool:
        return all(self.stat(path) for path, _ in named_by(line))

    def size_of(self, line: ManifestLine) -> int:
        return sum(found.st_size for path, _ in named_by(line) if (found := self.stat(path)))

    def stat(self, path: str) -> os.stat_result | None:
        """Return a file's status, or None if it is missing."""
        with self._folder.storing(), suppress(FileNotFoundError, NotADirectoryError):
            return os.stat(f"{self._root}/{path}")  # noqa: PTH116
        return None

    def read(self, path: str | None, digest: str | None, holder: str | None = None) -> bytes | None:
        """Return the copy with a hash: ours, one set aside, or its holder's if that is in reach."""
        if path is None:
            return None
        places = [f"{self._root}/{path}", f"{self._root}/{_SET_ASIDE}/{digest}"]
        for place in places + ([f"{holder.partition(':')[2]}/{path}"] if holder else []):
            with suppress(OSError), open(place, "rb") as file:  # noqa: PTH123
                if (data := file.read()) and digest in (None, _hash(data)):
                    return data
        return None

    def source_of(self, line: ManifestLine) -> bytes | None:
        path = line.html_path or line.document_path
        return self.read(path, line.content_hash, line.worker)

    def markdown_of(self, line: ManifestLine) -> str | None:
        data = self.read(line.markdown_path, line.text_hash, line.worker)
        return data.decode(errors="replace") if data else None

    def is_intact(self, line: ManifestLine) -> bool:
        return all(digest in (None, self.hash_at(path)) for path, digest in named_by(line))

    def restore(self, line: ManifestLine) -> bool:
        """Put back the files that a line names. Say whether they are all there now."""
        self._fresh.pop(files_key(line) or "", None)
        for path, digest in named_by(line):
            if digest == self.hash_at(path):
                continue
            if (data := self.read(path, digest)) is None:
                return False
            self._replace(path, data)
        return True

    def is_own_write(self, digest: str) -> bool:
        """Say whether a file with this hash is one that the crawler has written in this pass."""
        return any(self.stat(f"{_SET_ASIDE}/{digest}{ending}") for ending in ("", _WRITTEN))

    def keep_edit(self, path: str, data: bytes) -> str:
        """Copy a file that a person has changed to where nothing replaces it. Return that path."""
        stem, _, extension = path.partition("/")[2].rpartition(".")
        copy = f"{EDITED}/{stem}.{_hash(data)[:8]}.{extension}"
        self._folder.write(copy, data, sync=Sync.FILE)
        return copy

    def forget_replaced(self) -> None:
        shutil.rmtree(f"{self._root}/{_SET_ASIDE}", ignore_errors=True)

    def remove(self, key: str) -> None:
        stem = key.removeprefix("pages/").removesuffix(".html")
        documents = (f"documents/{stem}.{name}" for name in DOCUMENT_TYPES)
        with self._folder.storing():
            for name in (key, f"pages/{stem}.md", *documents):
                Path(self._root, name).unlink(missing_ok=True)

    def keys(self) -> Iterator[str]:
        """Yield the key of each file, holding no list of them."""
        for top in ("pages", "documents"):
            path = self._folder.path / top
            with self._folder.storing(), suppress(FileNotFoundError), os.scandir(path) as hosts:
                for host in filter(os.DirEntry.is_dir, hosts):
                    with os.scandir(host) as files:
                        for found in filter(None, (PAGE_NAME.fullmatch(f.name) for f in files)):
                            if top == "documents" or found[2] in ("html", "md"):
                                yield f"pages/{host.name}/{found[1]}.html"

    def hash_at(self, path: str) -> str | None:
        with self._folder.storing(), suppress(FileNotFoundError, NotADirectoryError):
            return _hash(Path(self._root, path).read_bytes())
        return None

    def _replace(self, path: str, data: bytes, *, sync: Sync = Sync.FILE) -> None:
        with self._folder.storing(), suppress(FileNotFoundError):
            old = Path(self._root, path).read_bytes()
            self._folder.write(f"{_SET_ASIDE}/{_hash(old)}", old, sync=sync)
            self._folder.write(f"{_SET_ASIDE}/{_hash(data)}{_WRITTEN}", b"")
        self._folder.write(path, data, sync=sync)


def named_by(line: ManifestLine) -> list[tuple[str, str | None]]:
    """Return the path and the hash of each of a manifest line's files."""
    return [(p, getattr(line, digest)) for name, digest in _KINDS if (p := getattr(line, name))]


def _files_of(
    url: str, source: bytes, markdown: str | None, document_type: str | None
) -> tuple[str, dict[str, bytes], dict[str, Any]]:
    """Return the files' key, their contents by path, and the manifest's fields for them."""
    stem = page_stem(url)
    key = f"pages/{stem}.html"
    path = f"documents/{stem}.{document_type}" if document_type else key
    fields = {
        "document_path" if document_type else "html_path": path,
        "content_hash": _hash(source),
    }
    files = {path: source}
    if markdown:
        text = files[f"pages/{stem}.md"] = markdown.encode(errors="replace")
        fields |= {"markdown_path": f"pages/{stem}.md", "text_hash": _hash(text)}
    return key, files, fields


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()
