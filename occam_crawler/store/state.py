"""The state folder's database, which outlives a crawl and is shared by those that run at once."""

from pathlib import Path

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput
from occam_crawler.store.database import Database, SQLite
from occam_crawler.store.formats import STATE_DB


def make_state_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"OCCAM_STATE_DIR: {folder} cannot be used: {error.strerror}") from error
    return folder


def open_state(options: Options) -> Database:
    """Open the fleet's shared state if there is a fleet, and else the state folder's."""
    if options.frontier_url:
        from occam_crawler.store.postgres import Postgres  # Its driver takes a while to import.

        return Postgres(options.frontier_url, "occam_state", STATE_DB)
    return SQLite(make_state_folder(options.state_dir) / "state.db", STATE_DB)
