"""Keeping a browser context's cookies in step with a session's, and with a Scrapy jar's."""

from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext
from scrapy import Request

from occam_crawler.fetch.hosts.sessions import Held, Sessions
from occam_crawler.urls.parsing import origin_of


class ContextCookies:
    """The cookies of one Chromium's contexts."""

    def __init__(self, sessions: Sessions, *, with_jar: bool) -> None:
        """With `with_jar`, also give the browser Scrapy's cookies for each request."""
        self._sessions = sessions
        self._with_jar = with_jar
        self._held: WeakKeyDictionary[BrowserContext, Held] = WeakKeyDictionary()
        self._given: dict[tuple[BrowserContext, str, str], str] = {}
        """The last value from a jar, by context, origin and name."""

    async def before(self, context: BrowserContext, request: Request, session: str | None) -> None:
        held = self._held.setdefault(context, {})
        cookies: list[Any] = self._sessions.news_for(session, held) if session else []
        if self._with_jar and (sent := cookies_of(request)):
            origin = origin_of(request.url)
            known = {cookie["name"]: cookie for cookie in await context.cookies(request.url)}
            for name, value in sent.items():
                # What the browser has renewed stays, until the jar has something new itself.
                if name not in known or self._given.get((context, origin, name)) != value:
                    self._given[context, origin, name] = value
                    cookies.append(
                        {**known.get(name, {"name": name, "url": origin}), "value": value}
                    )
        if cookies:
            await context.add_cookies(cookies)

    async def after(self, context: BrowserContext, session: str | None) -> None:
        if session:
            self._sessions.renew(session, self._held[context], map(dict, await context.cookies()))


def cookies_of(request: Request) -> dict[str, str]:
    header = (request.headers.get("Cookie") or b"").decode("latin-1")
    return {name: value for name, _, value in (p.partition("=") for p in header.split("; ") if p)}
