"""Saved sessions: one file each in the state folder, readable by their owner alone."""

import json
import os
import re
import tempfile
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.scope.hosts import covering_domain
from occam_crawler.store.formats import SESSION
from occam_crawler.store.names import host_name
from occam_crawler.store.state import make_state_folder

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


@dataclass(frozen=True)
class Session:
    """`cookies` and `origins` are as in Playwright's storage state."""

    name: str
    cookies: list[dict[str, Any]] = field(repr=False)
    origins: list[dict[str, Any]] = field(default_factory=list, repr=False)
    agent: str | None = None
    """The browser's, if one made the session. Sites tie a passed check to it."""
    url: str | None = None
    saved_at: float = field(default_factory=time.time)

    @classmethod
    def from_browser(cls, name: str, storage: Mapping[str, Any], url: str) -> Self:
        return cls(name, storage["cookies"], storage["origins"], storage["agent"], url)

    @property
    def key(self) -> str:
        """It differs for one that is saved again under the same name."""
        return f"session {self.name} {self.saved_at}"

    @property
    def hosts(self) -> list[str]:
        return sorted({cookie["domain"].lstrip(".") for cookie in self.cookies})

    def live_cookies(self, now: float) -> list[dict[str, Any]]:
        return [cookie for cookie in self.cookies if not 0 <= cookie["expires"] <= now]

    def has_expired(self, now: float) -> bool:
        return bool(self.cookies) and not self.live_cookies(now)

    def covers(self, host: str) -> bool:
        domains = {cookie["domain"] for cookie in self.cookies}
        wide = {domain[1:] for domain in domains if domain.startswith(".")}
        return host in domains or covering_domain(host, wide) is not None


def session_name(site: str) -> str:
    """Return the name that a site's session gets when nobody gives one."""
    return host_name(site).lstrip("_")


class SessionStore:
    def __init__(self, state_folder: Path) -> None:
        self._state_folder = state_folder
        self._folder = state_folder / "sessions"

    def names(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json"))

    def load(self, name: str) -> Session:
        path = self._existing(name)
        try:
            data = SESSION.read(json.loads(path.read_bytes()), path)
            data["name"] = name
            return Session(**data)
        except BadInput:
            raise
        except (OSError, ValueError, TypeError):
            raise BadInput(f"{path} cannot be read as a session; sign in or import anew") from None

    def save(self, session: Session) -> None:
        path = self.path(session.name)
        make_state_folder(self._state_folder)
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            # A temporary file is private from its first byte.
            handle, scratch = tempfile.mkstemp(dir=self._folder, suffix=".partial")
            with os.fdopen(handle, "w") as file:
                json.dump(SESSION.stamp(asdict(session)), file)
            Path(scratch).replace(path)
        except OSError as error:
            raise StorageError(f"{path}: {error.strerror}") from error

    def remove(self, name: str) -> None:
        self._existing(name).unlink()

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise BadInput(f"{name!r} cannot name a session; use letters, digits, '.', '-' and '_'")
        return self._folder / f"{name}.json"

    def _existing(self, name: str) -> Path:
        if not self.path(name).is_file():
            known = ", ".join(self.names())
            advice = f"there is: {known}" if known else "make one with `scrapy session login URL`"
            raise BadInput(f"no session is named {name!r}; {advice}")
        return self.path(name)
