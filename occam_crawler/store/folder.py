"""A crawl's output folder."""

import json
import os
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.formats import CRAWL_JSON
from occam_crawler.store.lines import About
from occam_crawler.store.names import PAGE_NAME, page_stem

DATABASE = "crawl.db"
MANIFEST = "manifest.jsonl"
ABOUT = "crawl.json"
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
        self._scratch = f"{self.path}/.partial"
        self._manifest: BinaryIO | None = None

    def save_page(self, url: str, html: bytes, markdown: str) -> tuple[str, str, str]:
        """Return the HTML's path, the Markdown's path and the HTML's SHA-256.

        URLs that redirect to one target share its files, and the first to arrive writes them.
        """
        stem = f"pages/{page_stem(url)}"
        html_path, markdown_path = f"{stem}.html", f"{stem}.md"
        if os.path.exists(f"{self.path}/{html_path}"):  # noqa: PTH110
            with self._storing():
                html = (self.path / html_path).read_bytes()
        else:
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

    async def join_warc(self, name: str, head: bytes, html_paths: AsyncIterable[str]) -> None:
        """Join the pages' pieces into one file.

        Keeping a piece for each page is what lets the WARC follow the manifest through a kill, a
        resume and a reopened URL, with no torn or repeated record.
        """
        with self._replacing(name) as file:
            file.write(head)
            async for html_path in html_paths:
                with suppress(FileNotFoundError):  # It is with another worker.
                    file.write((self.path / _warc_piece(html_path)).read_bytes())

    def saved_pages(self) -> Iterator[str]:
        """Yield the HTML's path for each file under pages/, holding no list of them."""
        with self._storing(), suppress(FileNotFoundError), os.scandir(self.path / "pages") as hosts:
            for host in filter(os.DirEntry.is_dir, hosts):
                with os.scandir(host) as files:
                    for file in files:
                        if PAGE_NAME.fullmatch(file.name):
                            yield f"pages/{host.name}/{file.name.partition('.')[0]}.html"

    def write_about(self, about: About) -> None:
        self.write(ABOUT, json.dumps(CRAWL_JSON.stamp(about), indent=2, default=str).encode())

    def write_text(self, name: str, pieces: Iterable[str]) -> None:
        with self._replacing(name) as file:
            file.writelines(piece.encode(errors="replace") for piece in pieces)

    def write(self, name: str, data: bytes) -> None:
        with self._replacing(name, buffering=0) as file:
            rest = memoryview(data)
            while rest:
                rest = rest[file.write(rest) :]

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
    def _replacing(self, name: str, buffering: int = -1) -> Iterator[BinaryIO]:
        # The manifest is written across awaits, during which pages may be.
        scratch = f"{self._scratch}-manifest" if name == MANIFEST else self._scratch
        try:
            with open(scratch, "wb", buffering) as file:  # noqa: PTH123
                yield file
                if self._durable:
                    file.flush()
                    os.fsync(file.fileno())
            _move(scratch, f"{self.path}/{name}")
        except OSError:
            with self._storing():
                Path(scratch).unlink(missing_ok=True)
                raise

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"{self.path}: {error.strerror or error}") from error


def _move(source: str, target: str) -> None:
    try:
        os.replace(source, target)  # noqa: PTH105
    except FileNotFoundError:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)


def _warc_piece(html_path: str) -> str:
    return f"{_WARC_PIECES}/{html_path.removeprefix('pages/').removesuffix('.html')}.gz"


def read_about(folder: Path) -> About | None:
    """Return how the crawl in a folder was started, or None if the folder holds no crawl."""
    path = folder / ABOUT
    if not path.is_file():
        return None
    try:
        data = CRAWL_JSON.read(json.loads(path.read_bytes()), path)
        return About(arguments=data["arguments"], settings=data["settings"])
    except (OSError, UnicodeError, json.JSONDecodeError, KeyError) as error:
        raise BadInput(f"{path} is not a crawl's description; choose another folder") from error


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
