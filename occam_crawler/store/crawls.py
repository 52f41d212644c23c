"""Where a crawl's frontier and entries are kept."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput
from occam_crawler.store.entries import Entries
from occam_crawler.store.folder import DATABASE, MANIFEST, read_about
from occam_crawler.store.formats import CRAWL_DB
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.sql.database import Database, SQLite, open_postgres
from occam_crawler.store.sql.scratch import ScratchTable


def open_crawl_database(folder: Path, options: Options, crawl_id: str | None) -> Database:
    """Open the folder's crawl.db or, for a shared crawl, its own schema in PostgreSQL."""
    if options.frontier_url and crawl_id:
        return open_postgres(options.frontier_url, namespace(crawl_id), CRAWL_DB)
    return SQLite(folder / DATABASE, CRAWL_DB)


def namespace(crawl_id: str) -> str:
    readable = "".join(c if c.isascii() and c.isalnum() else "_" for c in crawl_id.lower())
    return f"occam_crawl_{readable[:30]}_{digest(crawl_id)[:8]}"


async def stored_lines(
    folders: Sequence[Path], options: Options
) -> AsyncIterator[tuple[ManifestLine, Path]]:
    """Yield the manifest lines of some crawls, each with its folder, and each crawl once.

    A shared crawl is read from its database if that is set, and else from its workers' manifests.
    """
    read_whole: set[str] = set()
    seen = ScratchTable("crawl_id TEXT, url TEXT, PRIMARY KEY (crawl_id, url)")
    add = "INSERT INTO scratch VALUES (?, ?) ON CONFLICT DO NOTHING"
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        crawl_id = _crawl_id(folder)
        if crawl_id in read_whole:
            continue
        if has_database(folder, options):
            if crawl_id:
                read_whole.add(crawl_id)
            with closing(open_crawl_database(folder, options, crawl_id)) as database:
                async for stored in Entries(database).all():
                    yield stored.entry.line, folder
            continue
        for line in manifest_lines(folder):
            if not crawl_id or seen.run(add, [crawl_id, line.url]).rowcount:
                yield line, folder
    seen.close()


def has_database(folder: Path, options: Options) -> bool:
    """Say whether a crawl's database can be read: it may be deleted, or a fleet's and not set."""
    return bool(options.frontier_url) if _crawl_id(folder) else (folder / DATABASE).is_file()


def stored_database(folder: Path, options: Options) -> Database:
    return open_crawl_database(folder, options, _crawl_id(folder))


def one_of_each_crawl(folders: Sequence[Path]) -> list[Path]:
    """Return the folders, with only the last of those that are workers of one shared crawl."""
    by_crawl = {_crawl_id(folder) or folder.resolve(): folder.resolve() for folder in folders}
    return list(by_crawl.values())


def _crawl_id(folder: Path) -> str | None:
    about = read_about(folder)
    return about["arguments"].get("crawl_id") if about else None


def manifest_lines(folder: Path) -> Iterator[ManifestLine]:
    try:
        with (folder / MANIFEST).open("rb") as file:
            # A process that was killed can leave its last line unfinished.
            whole = (line for line in file if line.endswith(b"\n") and line.strip())
            yield from (ManifestLine.load(json.loads(line)) for line in whole)
    except OSError as error:
        raise BadInput(f"{folder} is not a crawl's output folder") from error
    except ValueError as error:
        raise BadInput(f"{folder / MANIFEST} holds a line that is not JSON") from error
