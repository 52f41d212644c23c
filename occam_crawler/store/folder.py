"""A crawl's output folder."""

import json
import os
from collections.abc import AsyncIterable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.names import PAGE_NAME, page_stem

DATABASE = "crawl.db"
MANIFEST = "manifest.jsonl"
ABOUT = "crawl.json"
ABOUT_VERSION = 1
_WARC_PIECES = ".warc"
DEFAULT_PARENT = Path("crawls")


class CrawlFolder:
    """One process holds a folder at a time. A file in it is either whole or absent."""

    def __init__(self, path: Path | None, label: str = "crawl", *, durable: bool = False) -> None:
        """`durable` syncs each file to the disk, for records that are on another machine."""
        self._durable = durable
        try:
            self.path = (path or _new_folder(label)).absolute()
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self.path / ".lock", thread_local=False)
            self._lock.acquire(blocking=False)
        except Timeout as error:
            raise BadInput(f"{self.path} is in use by another crawl that is running") from error
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise BadInput(
                f"{path or DEFAULT_PARENT} cannot be the output folder: {cause}"
            ) from error
        self._scratch = self.path / ".partial"
        self._folders: set[str] = set()
        self._manifest: BinaryIO | None = None

    def save_page(self, url: str, html: bytes, markdown: str) -> tuple[str, str, str]:
        """Return the HTML's path, the Markdown's path and the HTML's SHA-256.

        URLs that redirect to one target share its files, and the first to arrive writes them.
        """
        stem = f"pages/{page_stem(url)}"
        html_path, markdown_path = f"{stem}.html", f"{stem}.md"
        with self._storing():
            try:
                html = (self.path / html_path).read_bytes()
            except FileNotFoundError:
                self.write(markdown_path, markdown.encode(errors="replace"))
                self.write(html_path, html)
        return html_path, markdown_path, sha256(html).hexdigest()

    def save_evidence(self, url: str, attempt_index: int, is_html: bool, body: bytes) -> str:
        path = f"rejected/{page_stem(url)}.{attempt_index}.{'html' if is_html else 'txt'}"
        self.write(path, body)
        return path

    def page_to_evidence(self, html_path: str, url: str, attempt_index: int) -> str | None:
        """Copy a saved page to the evidence, unless it is with another worker."""
        with self._storing(), suppress(FileNotFoundError):
            return self.save_evidence(
                url, attempt_index, True, (self.path / html_path).read_bytes()
            )
        return None

    def remove_page(self, html_path: str) -> None:
        with self._storing():
            (self.path / html_path).unlink(missing_ok=True)
            (self.path / html_path).with_suffix(".md").unlink(missing_ok=True)
            (self.path / _warc_piece(html_path)).unlink(missing_ok=True)

    def save_warc_piece(self, html_path: str, records: bytes) -> None:
        self.write(_warc_piece(html_path), records)

    def join_warc(self, name: str, head: bytes) -> None:
        """Join the pages' pieces into one file.

        Keeping a piece for each page is what lets the WARC follow the manifest through a kill, a
        resume and a reopened URL, with no torn or repeated record.
        """
        with self._replacing(name) as file:
            file.write(head)
            for piece in sorted(self.path.glob(f"{_WARC_PIECES}/*/*")):
                file.write(piece.read_bytes())

    def remove_pages_except(self, html_paths: Container[str]) -> None:
        """Remove the pages that were saved by a process that died before it could record them."""
        for file in list(self.path.glob("pages/*/*")):
            html_path = file.with_suffix(".html").relative_to(self.path).as_posix()
            if PAGE_NAME.fullmatch(file.name) and html_path not in html_paths:
                self.remove_page(html_path)

    def write(self, name: str, data: bytes) -> None:
        with self._replacing(name) as file:
            file.write(data)

    async def rewrite_manifest(self, lines: AsyncIterable[str]) -> None:
        self._close_manifest()
        with self._replacing(MANIFEST) as file:
            async for line in lines:
                file.write(f"{line}\n".encode())

    def append_manifest(self, lines: Iterable[str]) -> None:
        data = "".join(f"{line}\n" for line in lines).encode()
        with self._storing():
            self._manifest = self._manifest or (self.path / MANIFEST).open("ab", buffering=0)
            end = self._manifest.tell()
            if self._manifest.write(data) < len(data):
                self._manifest.truncate(end)
                raise StorageError(f"{self.path / MANIFEST}: no room left to write")

    def close(self) -> None:
        self._close_manifest()
        self._lock.release()

    def _close_manifest(self) -> None:
        if self._manifest:
            self._manifest.close()
            self._manifest = None

    @contextmanager
    def _replacing(self, name: str) -> Iterator[BinaryIO]:
        with self._storing():
            if (parent := name.rpartition("/")[0]) not in self._folders:
                (self.path / parent).mkdir(parents=True, exist_ok=True)
                self._folders.add(parent)
            # The manifest is written across awaits, during which pages may be.
            scratch = f"{self._scratch}-manifest" if name == MANIFEST else self._scratch
            try:
                with open(scratch, "wb") as file:  # noqa: PTH123
                    yield file
                    if self._durable:
                        file.flush()
                        os.fsync(file.fileno())
                os.replace(scratch, f"{self.path}/{name}")  # noqa: PTH105
            except OSError:
                Path(scratch).unlink(missing_ok=True)
                raise

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"{self.path}: {error.strerror or error}") from error


def _warc_piece(html_path: str) -> str:
    return f"{_WARC_PIECES}/{html_path.removeprefix('pages/').removesuffix('.html')}.gz"


def read_about(folder: Path) -> dict[str, Any] | None:
    """Return how the crawl in a folder was started, or None if the folder holds no crawl."""
    path = folder / ABOUT
    if not path.is_file():
        return None
    try:
        about: dict[str, Any] = json.loads(path.read_bytes())
        version = about["version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(f"{path} is not a crawl's description; choose another folder") from error
    if version != ABOUT_VERSION:
        raise BadInput(f"{path} has format version {version}; upgrade occam_crawler")
    return about


def _new_folder(label: str) -> Path:
    DEFAULT_PARENT.mkdir(exist_ok=True)
    name = f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
    path, number = DEFAULT_PARENT / name, 1
    while True:
        with suppress(FileExistsError):
            path.mkdir()
            return path
        number += 1
        path = DEFAULT_PARENT / f"{name}-{number}"
