"""A crawl's output folder."""

import json
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, cast

from filelock import FileLock, Timeout

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import mask_urls, mask_values, remembered, secrets_in
from occam_crawler.store.atomic import Sync, replacing, write_file
from occam_crawler.store.evidence import disarm
from occam_crawler.store.formats import CRAWL_JSON
from occam_crawler.store.lines import About
from occam_crawler.store.names import page_stem
from occam_crawler.store.private_files import keep_sources_private, mode_of
from occam_crawler.store.sql.database import require_sqlite

DATABASE = "crawl.db"
MANIFEST = "manifest.jsonl"
ABOUT = "crawl.json"
FILTERED = "filtered.jsonl"
RECORDS = "records.jsonl"
CHANGES = "changes.jsonl"
QUEUE = "monkey.jsonl"
PASSES = "passes"
LOCK = ".lock"
DEFAULT_PARENT = Path("crawls")


class CrawlFolder:
    """A crawl's folder, locked by one process. Each file is either whole or absent."""

    def __init__(self, path: Path | None, label: str = "crawl", *, durable: bool = False) -> None:
        """Lock a folder. `durable` syncs each file, for entries that are on another machine."""
        require_sqlite()
        self._least_sync = Sync.FILE if durable else Sync.NONE
        try:
            self.path = (path or _new_folder(label)).absolute()
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self.path / LOCK, thread_local=False)
            self._lock.acquire(blocking=False)
        except Timeout as error:
            raise BadInput(f"{self.path} is in use by another crawl that is running") from error
        except OSError as error:
            cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise BadInput(
                f"{path or DEFAULT_PARENT} cannot be the output folder: {cause}"
            ) from error
        self._scratch = f"{self.path}/.partial"
        keep_sources_private(self.path)
        self._manifest: BinaryIO | None = None
        self.is_manifest_stale = False
        """An entry has changed in a way that appending a line to the manifest cannot show."""

    def save_evidence(self, url: str, attempt_index: int, is_html: bool, body: bytes) -> str:
        path = f"rejected/{page_stem(url)}.{attempt_index}.{'html' if is_html else 'txt'}"
        body = mask_values(body, [*secrets_in(url), *remembered()])
        self.write(path, disarm(body) if is_html else body)
        return path

    def save_screenshot(self, url: str, attempt_index: int, picture: bytes) -> str:
        path = f"screenshots/{page_stem(url)}.{attempt_index}.png"
        self.write(path, picture)
        return path

    def page_to_evidence(self, html_path: str, url: str, attempt_index: int) -> str | None:
        """Copy a saved page to the evidence, unless it is with another worker."""
        with self.storing(), suppress(FileNotFoundError):
            return self.save_evidence(
                url, attempt_index, True, (self.path / html_path).read_bytes()
            )
        return None

    def write_about(self, about: About) -> None:
        text = json.dumps(CRAWL_JSON.stamp(about), indent=2, default=str)
        self.write(ABOUT, text.encode(), sync=Sync.FILE_AND_FOLDER)

    def write_text(self, name: str, texts: Iterable[str]) -> None:
        with self.replacing(name) as file:
            file.writelines(mask_urls(text).encode(errors="replace") for text in texts)

    def write(self, name: str, data: bytes, *, sync: Sync = Sync.NONE) -> None:
        path, sync = f"{self.path}/{name}", max(sync, self._least_sync)
        with self.storing():
            write_file(path, data, mode=mode_of(name), sync=sync, scratch=self._scratch)

    async def rewrite_manifest(self, lines: AsyncIterable[str]) -> None:
        self._close_manifest()
        with self.replacing(MANIFEST) as file:
            async for line in lines:
                file.write(f"{mask_urls(line)}\n".encode())

    def append_manifest(self, lines: Iterable[str]) -> None:
        data = "".join(f"{mask_urls(line)}\n" for line in lines).encode()
        with self.storing():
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
    def replacing(self, name: str, *, sync: Sync = Sync.NONE) -> Iterator[BinaryIO]:
        path, sync = f"{self.path}/{name}", max(sync, self._least_sync)
        # It may be written across awaits, during which other files are.
        scratch = f"{self._scratch}-{name.replace('/', '-')}"
        with (
            self.storing(),
            replacing(path, mode=mode_of(name), sync=sync, scratch=scratch) as file,
        ):
            yield file

    @contextmanager
    def storing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"{self.path}: {error.strerror or error}") from error


def is_own_file(folder: Path, path: Path) -> bool:
    """Say whether a path is that of one of the JSON Lines files of a crawl."""
    own, path = folder.resolve(), path.resolve()
    is_named = path.parent == own and path.name in (MANIFEST, CHANGES, QUEUE, RECORDS, FILTERED)
    return is_named or path.parent == own / PASSES


def read_about(folder: Path) -> About | None:
    """Return how the crawl in a folder was started, or None if the folder holds no crawl."""
    path = folder / ABOUT
    if not path.is_file():
        return None
    try:
        data = CRAWL_JSON.read(json.loads(path.read_bytes()), path)
        return cast("About", {name: data[name] for name in About.__annotations__})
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
