"""The browser context that a request needs. Requests that need the same one share its cookies."""

import sys
import time
from base64 import b64decode
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from occam_crawler.fetch.browser.chromium import Chromium
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.store.state.sessions import Session

_PLATFORMS = {"darwin": "Macintosh; Intel Mac OS X 10_15_7", "win32": "Windows NT 10.0; Win64; x64"}
NO_AUTOMATION_FLAG = (
    "Object.defineProperty(Navigator.prototype, 'webdriver', "
    "{get: () => false, configurable: true, enumerable: true})"
)


@dataclass(frozen=True)
class Context:
    desktop: bool
    """It presents itself as an ordinary desktop browser."""
    window: bool
    agent: str | None
    verify: bool
    proxy: str | None
    proxy_authorization: bytes | None
    jar: Any
    session: Session | None = field(compare=False)
    session_key: str | None
    visitor_key: str | None = None

    @classmethod
    def for_request(
        cls, request: Request, climb: Climb, session: Session | None, *, verify: bool
    ) -> "Context":
        desktop = climb.strategy.is_stealth or climb.strategy.needs_person
        own_agent = None if desktop else climb.plan.settings.user_agent
        return cls(
            desktop=desktop,
            window=climb.strategy.needs_person,
            agent=(session.agent if session else None) or own_agent,
            session=session,
            session_key=session.key if session else None,
            verify=verify,
            proxy=request.meta.get("proxy"),
            proxy_authorization=request.headers.get("Proxy-Authorization"),
            jar=request.meta.get("cookiejar"),
            visitor_key=climb.plan.visitor.key if climb.plan.visitor else None,
        )

    @property
    def name(self) -> str:
        """It ends in `@` and the key of its visitor, if it has one."""
        name = f"{'desktop' if self.desktop else 'plain'}-{hash(self):x}"
        return f"{name}@{self.visitor_key}" if self.visitor_key else name

    def options(self, chromium: Chromium) -> dict[str, Any]:
        options: dict[str, Any] = {
            "proxy": self._proxy(chromium),
            "ignore_https_errors": not self.verify,
            "accept_downloads": False,
            "service_workers": "block",
            "user_agent": self.agent,
        }
        if self.session:
            cookies = self.session.live_cookies(time.time())
            options["storage_state"] = {"cookies": cookies, "origins": self.session.origins}
        if self.window:
            return options | {"no_viewport": True}
        if self.desktop:
            major = chromium.browser.version.partition(".")[0]
            platform = _PLATFORMS.get(sys.platform, "X11; Linux x86_64")
            options |= {
                "user_agent": self.agent
                or f"Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) "
                f"Chrome/{major}.0.0.0 Safari/537.36",
                "locale": "en-US",
                "viewport": {"width": 1366, "height": 768},
                "screen": {"width": 1920, "height": 1080},
            }
        return options

    def _proxy(self, chromium: Chromium) -> dict[str, str]:
        proxy = chromium.guard_proxy
        if self.proxy:
            proxy["server"] = self.proxy
        if self.proxy and (self.proxy_authorization or b"").startswith(b"Basic "):
            assert self.proxy_authorization
            credentials = b64decode(self.proxy_authorization[6:]).decode("latin-1")
            proxy["username"], _, proxy["password"] = credentials.partition(":")
        return proxy
