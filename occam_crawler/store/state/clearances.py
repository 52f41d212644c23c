"""Clearances between crawls: a file for each server, readable by its owner alone."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.formats import CLEARANCE
from occam_crawler.store.keys import digest
from occam_crawler.store.state.folder import write_secret

_UNDATED_LIFETIME = 3600
"""For a cookie that a browser would keep until it closes."""

Cookies = list[dict[str, Any]]


class ClearanceStore:
    """Stores clearances. Errors are ignored, since a clearance can be earned again."""

    def __init__(self, state_folder: Path) -> None:
        self._folder = state_folder / "clearances"

    def load(self, server: str, now: float) -> tuple[str, Cookies, bool] | None:
        """Return the agent, the cookies that are left, and whether a person earned them."""
        path = self._path(server)
        with suppress(OSError, ValueError, KeyError, BadInput):
            stored = CLEARANCE.read(json.loads(path.read_bytes()), path)
            if cookies := [cookie for cookie in stored["cookies"] if cookie["expires"] > now]:
                return stored["agent"], cookies, stored["by_person"]
            path.unlink()
        return None

    def save(self, server: str, agent: str, cookies: Cookies, by_person: bool, now: float) -> None:
        dated = [
            c if c["expires"] > 0 else c | {"expires": now + _UNDATED_LIFETIME} for c in cookies
        ]
        stored = {"server": server, "agent": agent, "cookies": dated, "by_person": by_person}
        with suppress(StorageError, BadInput):
            write_secret(self._path(server), CLEARANCE.stamp(stored))

    def remove(self, server: str) -> None:
        with suppress(OSError):
            self._path(server).unlink()

    def _path(self, server: str) -> Path:
        return self._folder / f"{digest(server)}.json"
