"""Starting Chromium, and trying again later when it does not start."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.fetch.browser.chromium import Build, Chromium
from occam_crawler.fetch.browser.contexts import Context
from occam_crawler.fetch.browser.locate import HOW_TO_INSTALL, find_browser
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import describe
from occam_crawler.policy.backoff import backoff
from occam_crawler.verdict.outcomes import Reason

logger = logging.getLogger(__name__)

_LAUNCH_SECONDS = 60
_FIRST_PAUSES = (0, 0.5, 1.5)
"""Before each try at first, while the pages wait. Afterwards a try is one, at growing gaps."""
_FIRST_GAP = 1.0


@dataclass
class _Outage:
    cause: str
    failures: int
    retry_at: float


class Launcher:
    def __init__(self, configured: Path | None, make: Callable[[Build], Chromium]) -> None:
        self._configured = configured
        self._make = make
        self._paths: dict[bool, str | None] = {}
        self._outages: dict[Build | None, _Outage] = {}

    def build_for(self, context: Context) -> Build:
        """Return the Chromium build for a rung. Raise a Fault if none is installed."""
        if not self._paths.get(context.desktop):
            self._refuse_during_outage(None)
            full = find_browser(self._configured) if context.desktop else None
            self._paths[context.desktop] = full or find_browser(self._configured, light=True)
        if path := self._paths[context.desktop]:
            return Build(path, headless=not context.window)
        wrong = self._configured and f"OCCAM_BROWSER_PATH ({self._configured}) is no executable"
        raise self._fail(None, wrong or "no browser was found")

    async def launch(self, build: Build) -> Chromium:
        """Start Chromium. Raise a Fault if that fails, or has just failed."""
        self._refuse_during_outage(build)
        for pause in (0,) if build in self._outages else _FIRST_PAUSES:
            await asyncio.sleep(pause)
            chromium = self._make(build)
            try:
                await asyncio.wait_for(chromium.start(), _LAUNCH_SECONDS)
            except Exception as error:
                logger.debug("%s did not start", build.path, exc_info=True)
                cause = f"{build.path} did not start ({describe(error)})"
                await chromium.close()
            else:
                self._outages.pop(build, None)
                return chromium
        raise self._fail(build, cause)

    def _refuse_during_outage(self, build: Build | None) -> None:
        outage = self._outages.get(build)
        if outage and time.monotonic() < outage.retry_at:
            raise Fault(Reason.BROWSER_UNAVAILABLE, outage.cause)

    def _fail(self, build: Build | None, cause: str) -> Fault:
        cause = f"{cause}; {HOW_TO_INSTALL}"
        earlier = self._outages.get(build)
        if earlier is None:
            logger.warning("Some pages need a browser, but %s", cause)
        failures = earlier.failures + 1 if earlier else 1
        retry_at = time.monotonic() + backoff(_FIRST_GAP, failures)
        self._outages[build] = _Outage(cause, failures, retry_at)
        return Fault(Reason.BROWSER_UNAVAILABLE, cause)
