"""Saved sessions: one file each in the state folder, readable by their owner alone."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from occam_crawler.errors import BadInput
from occam_crawler.store.formats import SESSION
from occam_crawler.store.names import host_name
from occam_crawler.store.state.folder import write_secret
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)


@dataclass(frozen=True)
class Session:
    """A saved sign-in. `cookies` and `origins` are as in Playwright's storage state."""

    name: str
    cookies: list[dict[str, Any]] = field(repr=False)
    origins: list[dict[str, Any]] = field(default_factory=list, repr=False)
    agent: str | None = None
    """The browser's, if one made the session. Sites tie a passed check to it."""
    url: str | None = None
    saved_at: float = field(default_factory=time.time)
    credentials: dict[str, str] = field(default_factory=dict, repr=False)
    """The Authorization header of HTTP Basic, by the URL of the directory that took it."""
    signs_in: bool = True
    """False if it was made only at other walls than a sign-in form."""

    @classmethod
    def from_browser(cls, name: str, storage: Mapping[str, Any], url: str) -> Self:
        kept = storage["cookies"], storage["origins"], storage["agent"]
        return cls(
            name, *kept, url, credentials=storage["credentials"], signs_in=storage["signs_in"]
        )

    @property
    def key(self) -> str:
        """An identifier that changes when the session is saved again under the same name."""
        return f"session {self.name} {self.saved_at}"

    @property
    def hosts(self) -> list[str]:
        domains = {cookie["domain"].lstrip(".") for cookie in self.cookies}
        return sorted(domains.union(map(host_of, self.credentials)))

    def with_cookies(self, renewed: Iterable[dict[str, Any]]) -> Self:
        cookies = {cookie_key(cookie): cookie for cookie in self.cookies}
        for cookie in renewed:
            cookies[cookie_key(cookie)] = cookies.get(cookie_key(cookie), {}) | cookie
        return replace(self, cookies=list(cookies.values()))

    def live_cookies(self, now: float) -> list[dict[str, Any]]:
        return [cookie for cookie in self.cookies if not 0 <= cookie["expires"] <= now]

    def has_expired(self, now: float) -> bool:
        return bool(self.cookies) and not self.credentials and not self.live_cookies(now)

    def covers(self, host: str) -> bool:
        domains = {cookie["domain"] for cookie in self.cookies}.union(
            map(host_of, self.credentials)
        )
        wide = {domain[1:] for domain in domains if domain.startswith(".")}
        return host in domains or covering_domain(host, wide) is not None


def cookie_key(cookie: Mapping[str, Any]) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def session_name(site: str) -> str:
    """Return the name that a site's session gets when nobody gives one."""
    return host_name(site).lstrip("_")


class SessionStore:
    def __init__(self, state_folder: Path) -> None:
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
        write_secret(self.path(session.name), SESSION.stamp(asdict(session)))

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
