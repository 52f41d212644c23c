"""One running Chromium, with its driver and guards. It is scrapy-playwright's browser provider."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from playwright.async_api import Browser, BrowserContext, CDPSession, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError
from scrapy.crawler import Crawler
from scrapy.exceptions import NotSupported

from occam_crawler.fetch.browser.cookies import ContextCookies
from occam_crawler.fetch.browser.request_guard import RequestGuard
from occam_crawler.fetch.browser.sandbox import launch_in_sandbox
from occam_crawler.fetch.browser.socks_proxy import GuardProxy
from occam_crawler.fetch.browser.streams import StreamMemory
from occam_crawler.fetch.download.address_guard import AddressGuard
from occam_crawler.fetch.internals.playwright import open_contexts, playwright_handler
from occam_crawler.policy.visitor import Visitor

CLEANUP_SECONDS = 5.0

_DISABLED_FEATURES = (
    # Playwright's own list, which a second --disable-features would otherwise replace.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,PaintHolding,Translate,"
    "ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,AimEnabled,PreconnectToSearch,"
    # Renderers for Chromium's own interface, and spare ones.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess,RenderDocument,"
    # Requests that no page asked for.
    "AutofillServerCommunication,NetworkTimeServiceQuerying,Prerender2,NoStatePrefetchHoldback"
)
_ARGUMENTS = (
    f"--disable-features={_DISABLED_FEATURES}",
    # UDP would go around the guard's proxy.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# Headless Chromium still paints its own window, which nobody sees. Pages keep a scale of 1.
_UNSEEN_WINDOW = (
    "--force-device-scale-factor=0.5",
    "--animation-duration-scale=0",
    "--wm-window-animations-disabled",
    "--num-raster-threads=1",
)
_THROUGH_PROXY = "<-loopback>"


def _is_not_about_a_dead_browser(record: logging.LogRecord) -> bool:
    """Filter out asyncio's errors about Playwright's futures, which fail when it dies."""
    error = record.exc_info[1] if record.exc_info else None
    is_closed = re.search(r"Connection closed|has been closed", str(error))
    return not (is_closed and "never retrieved" in str(record.msg))


logging.getLogger("asyncio").addFilter(_is_not_about_a_dead_browser)


class Build(NamedTuple):
    path: str
    headless: bool


class Chromium:
    browser: Browser
    guard: RequestGuard
    _session: CDPSession

    def __init__(
        self,
        crawler: Crawler,
        addresses: AddressGuard,
        new_guard: Callable[[CDPSession], RequestGuard],
        cookies: ContextCookies,
        build: Build,
    ) -> None:
        self._new_guard = new_guard
        self._build = build
        self._playwright: Playwright | None = None
        self._port = 0
        self.proxy = GuardProxy(addresses)
        self.handler, self._own_options = playwright_handler(crawler, self)
        self.streams = StreamMemory()
        self.cookies = cookies
        self.visitors: WeakValueDictionary[str, Visitor] = WeakValueDictionary()
        """Those who have a context here, by their keys."""
        self.has_route = bool(crawler.settings["PLAYWRIGHT_ABORT_REQUEST"])
        """The project has a use for scrapy-playwright's route."""

    @property
    def guard_proxy(self) -> dict[str, str]:
        return {"server": f"socks5://127.0.0.1:{self._port}", "bypass": _THROUGH_PROXY}

    async def start(self) -> None:
        self._port = await self.proxy.start()
        self._playwright = await async_playwright().start()
        own = self._own_options
        options: dict[str, Any] = own | {
            "executable_path": self._build.path,
            "headless": self._build.headless,
            "args": [
                *_ARGUMENTS,
                *(_UNSEEN_WINDOW if self._build.headless else ()),
                *own.get("args", ()),
            ],
            # Pages live in contexts that have a proxy of their own. This one gets the browser's
            # calls to its maker, and since the guard speaks no HTTP they go nowhere.
            "proxy": {"server": f"http://127.0.0.1:{self._port}", "bypass": _THROUGH_PROXY},
            # Ctrl-C reaches the driver too, and the pages in flight are to be finished.
            "handle_sigint": False,
        }
        self.browser = await launch_in_sandbox(self._playwright.chromium, options)
        self._session = await self.browser.new_browser_cdp_session()
        self.guard = self._new_guard(self._session)
        await self.guard.start()

    async def launch_browser(self) -> Browser:
        return self.browser

    async def launch_persistent_context(self, context_kwargs: dict[str, Any]) -> BrowserContext:
        raise NotSupported("the ladder uses no persistent context")

    async def hide_toolbars(self, target_id: str) -> None:
        """Make an unseen window full-screen: painting its toolbars is a fifth of a page's cost."""
        if self._build.headless:
            with suppress(PlaywrightError):  # It saves work and nothing else.
                window = await self._session.send(
                    "Browser.getWindowForTarget", {"targetId": target_id}
                )
                bounds = {"windowId": window["windowId"], "bounds": {"windowState": "fullscreen"}}
                await self._session.send("Browser.setWindowBounds", bounds)

    async def close_deserted_contexts(self) -> None:
        """Close the contexts of visitors who have left, with their cookies and caches."""
        for name, context in open_contexts(self.handler).items():
            key = name.partition("@")[2]
            visitor = self.visitors.get(key)
            if key and (visitor is None or visitor.has_left):
                with suppress(Exception):
                    await asyncio.wait_for(context.close(), CLEANUP_SECONDS)

    async def is_alive(self) -> bool:
        try:
            await asyncio.wait_for(self._session.send("Browser.getVersion"), 2 * CLEANUP_SECONDS)
        except Exception:  # A dead driver raises a bare Exception.
            return False
        return True

    async def close(self) -> None:
        """Stop whatever was started, in whatever state it is."""
        if hasattr(self, "guard"):
            self.guard.close()
        if hasattr(self, "browser"):
            with suppress(Exception):
                await asyncio.wait_for(self.browser.close(), CLEANUP_SECONDS)
        if self._playwright:
            with suppress(Exception):
                await asyncio.wait_for(self._playwright.stop(), CLEANUP_SECONDS)
        self.proxy.close()
