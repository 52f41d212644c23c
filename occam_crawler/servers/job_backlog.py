"""How many pages a running job has found and has yet to fetch."""

import sqlite3
from contextlib import closing
from pathlib import Path

from occam_crawler.store.folder import DATABASE
from occam_crawler.store.links import Origin

_SECONDS_TO_WAIT = 1
_PAGES_TO_DO = (
    "SELECT (SELECT count(*) FROM urls WHERE state IN ('queued', 'leased')"
    f" AND origin <> {Origin.SITEMAP:d})"
    " + (SELECT count(*) FROM urls WHERE state = 'found'"
    f" AND origin < {Origin.SITEMAP:d} AND depth <= coalesce(?, depth))"
)


def pages_to_do(folder: Path, max_depth: int | None) -> int:
    """Count them without disturbing the crawl. A link that may be a trap counts once admitted."""
    address = f"{(folder / DATABASE).absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, _SECONDS_TO_WAIT, uri=True)) as database:
            return int(database.execute(_PAGES_TO_DO, [max_depth]).fetchone()[0])
    except sqlite3.DatabaseError:  # The crawl has yet to make its tables.
        return 0
