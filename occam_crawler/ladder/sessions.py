"""The sessions that a crawler is using."""

import logging
import time
from http.cookiejar import Cookie
from typing import Any

from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.errors import BadInput
from occam_crawler.scope.urls import host_of
from occam_crawler.store.sessions import Session, SessionStore

logger = logging.getLogger(__name__)


class Sessions:
    def __init__(self, store: SessionStore) -> None:
        self.store = store
        self.expired: set[str] = set()
        self.saved: list[str] = []
        self._loaded: dict[str, Session | None] = {}

    def require(self, name: str) -> None:
        """Load a session. Raise BadInput if there is none of that name."""
        if name not in self._loaded:
            session = self._loaded[name] = self.store.load(name)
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

    def is_signed_in(self, plan: AccessPlan) -> bool:
        """Say whether a plan's requests may carry a sign-in, saved or made in this crawl."""
        return bool(plan.session or self.saved)

    def report_refused(self, name: str, url: str) -> None:
        if (session := self.get(name)) and session.covers(host_of(url)):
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


def jar_cookies(session: Session) -> list[Cookie]:
    return list(map(_cookie, session.live_cookies(time.time())))


def jar_domain(domain: str) -> str:
    """Return a cookie's domain as http.cookiejar spells it, which differs if it has no dot."""
    return domain if "." in domain.lstrip(".") else f"{domain.lstrip('.')}.local"


def _cookie(cookie: dict[str, Any]) -> Cookie:
    domain = cookie["domain"]
    is_wide = domain.startswith(".") and "." in domain[1:]
    return Cookie(
        version=0,
        name=cookie["name"],
        value=cookie["value"],
        port=None,
        port_specified=False,
        domain=jar_domain(domain),
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=cookie["path"],
        path_specified=True,
        secure=cookie["secure"],
        expires=int(cookie["expires"]) if cookie["expires"] > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
