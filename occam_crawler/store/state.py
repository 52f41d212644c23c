"""The state folder's database, which outlives a crawl and is shared by those that run at once."""

from pathlib import Path

from occam_crawler.errors import BadInput
from occam_crawler.store.database import SQLite

SCHEMA = "state"
VERSION = 1


def make_state_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"OCCAM_STATE_DIR: {folder} cannot be used: {error.strerror}") from error
    return folder


def open_state(folder: Path) -> SQLite:
    return SQLite(make_state_folder(folder) / "state.db", SCHEMA, VERSION)
