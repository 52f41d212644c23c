"""The sessions that a crawler is using."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import is_secret, remember
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.state.sessions import Session, SessionStore, cookie_key
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of

logger = logging.getLogger(__name__)

_is_secret_header = lru_cache(256)(is_secret)

Held = dict[tuple[str, str, str], tuple[str, int]]
"""What one cookie jar or browser context was last seen to hold of a session."""


class Sessions:
    def __init__(self, store: SessionStore, default_headers: Mapping[str, Any]) -> None:
        self._is_always_signed_in = _signs_in(default_headers)
        self.store = store
        self.expired: set[str] = set()
        self.saved: list[str] = []
        self._loaded: dict[str, Session | None] = {}

    def require(self, name: str) -> None:
        """Load a session. Raise BadInput if there is none of that name."""
        if name not in self._loaded:
            session = self._loaded[name] = self.store.load(name)
            remember([*(c["value"] for c in session.cookies), *session.credentials.values()])
            if session.has_expired(time.time()):
                self._expire(session, "all its cookies are past their date")

    def reload(self, name: str) -> None:
        """Like `require`, but take it as it is stored now."""
        stored, known = self.store.load(name), self._loaded.get(name)
        if stored != known:
            self._loaded.pop(name, None)
            self.expired.discard(name)
            self.require(name)

    def get(self, name: str | None) -> Session | None:
        """Return a session, saying once if it is missing. A crawl under way goes on without."""
        if name is None:
            return None
        try:
            self.require(name)
        except BadInput as error:
            self._loaded[name] = None
            logger.warning("%s", error)
        return self._loaded[name]

    def has_session(self, plan: AccessPlan) -> bool:
        """Say whether a plan's requests may carry a session, saved or made in this crawl."""
        return bool(plan.session or self.saved)

    def is_signed_in(self, plan: AccessPlan, seeds_secrets: Sequence[str] = ()) -> bool:
        """Say whether they may act as the user: by a session, a header, or a token in the seed."""
        if self._is_always_signed_in or seeds_secrets or self.has_session(plan):
            return True
        if plan.visitor and plan.visitor.signs_in:
            return True
        return _signs_in(plan.settings.default_request_headers)

    def news_for(self, name: str, held: Held) -> list[dict[str, Any]]:
        """Return the cookies that a jar or a browser lacks. Another may have had them renewed."""
        session = self.get(name)
        return _unlike(held, session.live_cookies(time.time())) if session else []

    def renew(self, name: str, held: Held, cookies: Iterable[dict[str, Any]]) -> None:
        """Take what the session's own hosts have set in a jar or a browser, and write it back."""
        session = self.get(name)
        if session is None:
            return
        hosts = session.hosts
        own = (
            c for c in cookies if any(covering_domain(h, [c["domain"].lstrip(".")]) for h in hosts)
        )
        if not (renewed := _unlike(held, own)):
            return
        self._loaded[name] = session.with_cookies(renewed)
        remember(cookie["value"] for cookie in renewed)
        try:
            # One that was removed or made anew in the meantime is the person's later word.
            if name in self.store.names() and (stored := self.store.load(name)).key == session.key:
                self.store.save(stored.with_cookies(renewed))
        except (BadInput, StorageError) as error:
            logger.warning("The renewed cookies of %r are not saved: %s", name, error)

    def report_refused(self, name: str, url: str, *, is_basic: bool) -> None:
        """Warn that a session was refused, if it was made for this kind of wall."""
        session = self.get(name)
        if session is None or not session.covers(host_of(url)):
            return
        if any(map(url.startswith, session.credentials)) if is_basic else session.signs_in:
            self._expire(session, f"{url} asks for a sign-in")

    def _expire(self, session: Session, sign: str) -> None:
        if session.name not in self.expired:
            self.expired.add(session.name)
            logger.warning(
                "The session %r has expired or does not apply: %s. Renew it with "
                "`scrapy session login URL --name %s`, or import it again.",
                session.name,
                sign,
                session.name,
            )


def _signs_in(headers: Mapping[str, Any]) -> bool:
    sent = (each for each in headers.items() if each[0].lower() != "proxy-authorization")
    return any(_is_secret_header(name, str(value or "")) for name, value in sent)


def _unlike(held: Held, cookies: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the cookies that differ from those held, which they then replace."""
    states = ((cookie, (cookie["value"], int(cookie["expires"]))) for cookie in cookies)
    new = [(cookie, state) for cookie, state in states if held.get(cookie_key(cookie)) != state]
    held.update((cookie_key(cookie), state) for cookie, state in new)
    return [cookie for cookie, _ in new]
