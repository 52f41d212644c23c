"""The state folder, which outlives a crawl and is shared by those that run at once."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import STATE_DB
from occam_crawler.store.keys import url_key
from occam_crawler.store.sql.database import Database, SQLite, open_postgres

MAX_SCREENSHOTS = 100


def make_state_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"OCCAM_STATE_DIR: {folder} cannot be used: {error.strerror}") from error
    return folder


def write_secret(path: Path, data: Any) -> None:
    """Replace a file in a folder of the state folder with JSON that only its owner can read."""
    make_state_folder(path.parents[1])
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        write_file(
            path, json.dumps(data).encode(), mode=FileMode.PRIVATE, sync=Sync.FILE_AND_FOLDER
        )
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}") from error


def save_screenshot(folder: Path, url: str, picture: bytes) -> str | None:
    """Keep a wall's picture for a URL that has no crawl folder. Only the latest are kept."""
    path = folder.absolute() / "screenshots" / f"{url_key(url)}.png"
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(path, picture, mode=FileMode.ORDINARY, sync=Sync.NONE)
        for old in sorted(path.parent.glob("*.png"), key=os.path.getmtime)[:-MAX_SCREENSHOTS]:
            old.unlink(missing_ok=True)
        return str(path)
    return None


def open_state(options: Options) -> Database:
    """Open the fleet's shared state if there is a fleet, and else the state folder's."""
    if options.frontier_url:
        return open_postgres(options.frontier_url, "occam_state", STATE_DB)
    return SQLite(make_state_folder(options.state_dir) / "state.db", STATE_DB)
