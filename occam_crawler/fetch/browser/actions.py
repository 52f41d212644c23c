"""A playbook's actions: the clicks, scrolls and waits that come before a page is judged."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.resources import files

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import JSHandle, Locator
from playwright.async_api import Page as BrowserPage
from playwright.async_api import TimeoutError as PlaywrightTimeout

from occam_crawler.config.playbooks import MAX_REPEATS
from occam_crawler.page.selectors import as_xpath
from occam_crawler.policy.plan import CaptureKind, PageAction
from occam_crawler.policy.results import PageCapture

logger = logging.getLogger(__name__)

_CLICK_MS = 3000
_WAIT_MS = 10_000
_GROWTH_MS = 1500
_SCROLLER = files(__package__).joinpath("scrolling.js").read_text("utf-8")
_TURNER = files(__package__).joinpath("turning.js").read_text("utf-8")
_RESTORE_SECONDS = 2
_NO_MATCH = "nothing that is shown matches"


class ActionFailed(Exception):
    """Its message is the cause."""


def locate(page: BrowserPage, selector: str) -> Locator:
    xpath = as_xpath(selector)
    return page.locator(f"xpath={xpath}" if xpath else f"css={selector}")


class Performer:
    """Takes the steps in one page, and keeps what came of them."""

    def __init__(
        self,
        page: BrowserPage,
        until_quiet: Callable[[], Awaitable[None]],
        capture: Callable[[CaptureKind], Awaitable[PageCapture]] | None,
    ) -> None:
        """Without `capture`, the steps of that kind are passed over."""
        self._page = page
        self._until_quiet = until_quiet
        self._capture = capture
        self.captures: list[PageCapture] = []
        self.failures: list[str] = []
        """Each step that could not be taken, with the cause."""

    async def perform(self, actions: Sequence[PageAction], end: float) -> None:
        """Take each step that can be taken, until the monotonic time `end`."""
        left = list(actions)
        with suppress(TimeoutError):
            async with asyncio.timeout(end - time.monotonic()):
                while left:
                    await self._try(left[0])
                    del left[0]
        self.failures += (f"{action}: the time for actions ran out" for action in left)

    async def _try(self, action: PageAction) -> None:
        try:
            await self._take(action)
        except ActionFailed as failure:
            self.failures.append(f"{action}: {failure}")
        except PlaywrightError as error:
            logger.debug("%s on %s ended: %s", action, self._page.url, error.message[:200])
            self.failures.append(f"{action}: the browser could not do it")

    async def _take(self, action: PageAction) -> None:
        if action.wait:
            await asyncio.sleep(action.wait)
        elif action.wait_for:
            await self._wait_for(action.wait_for)
        elif action.scroll:
            await self._scroll(action.scroll)
        elif action.capture and self._capture:
            self.captures.append(await self._capture(action.capture))
        elif action.click and action.clicks_all:
            await self._click_all(action.click)
        elif action.click and action.repeat > 1:
            await self._click_through(action.click, action.repeat)
        elif action.click:
            await self._click(action.click)

    async def _wait_for(self, selector: str) -> None:
        try:
            await locate(self._page, selector).first.wait_for(state="attached", timeout=_WAIT_MS)
        except PlaywrightTimeout:
            raise ActionFailed(f"nothing matched within {_WAIT_MS // 1000} s") from None

    async def _shown(self, selector: str) -> Locator:
        shown = locate(self._page, selector).filter(visible=True)
        if not await shown.count():
            raise ActionFailed(_NO_MATCH)
        return shown

    async def _click(self, selector: str) -> None:
        await (await self._shown(selector)).first.click(timeout=_CLICK_MS)
        await self._until_quiet()

    async def _click_all(self, selector: str) -> None:
        """Click the elements that match now, whatever a click makes of the others."""
        elements = await (await self._shown(selector)).element_handles()
        clicked = 0
        for element in elements[:MAX_REPEATS]:
            with suppress(PlaywrightError):
                await element.click(timeout=_CLICK_MS)
                clicked += 1
        await self._until_quiet()
        if clicked < len(elements):
            raise ActionFailed(f"only {clicked} of {len(elements)} were clicked")

    async def _click_through(self, selector: str, times: int) -> None:
        """Click again and again, and keep the rows that the clicks replace."""
        async with self._keeping_rows(_TURNER) as turner:
            await self._turn(turner, selector)
            with suppress(ActionFailed, PlaywrightError):  # The button is gone, or disabled.
                for _ in range(times - 1):
                    await self._turn(turner, selector)

    async def _turn(self, turner: JSHandle, selector: str) -> None:
        with suppress(PlaywrightError):  # A click has loaded another document.
            await turner.evaluate("turner => turner.beforeClick()")
        await self._click(selector)

    async def _scroll(self, times: int) -> None:
        has_grown = "scroller => scroller.hasGrown()"
        async with self._keeping_rows(_SCROLLER) as scroller:
            with suppress(PlaywrightTimeout):  # The page grows no more.
                for _ in range(times):
                    await scroller.evaluate("scroller => scroller.toTheBottom()")
                    await self._until_quiet()
                    await self._page.wait_for_function(
                        has_grown, arg=scroller, timeout=_GROWTH_MS, polling=50
                    )

    @asynccontextmanager
    async def _keeping_rows(self, script: str) -> AsyncIterator[JSHandle]:
        """Yield a script's object, and have it put back the rows that the page has dropped."""
        keeper = await self._page.evaluate_handle(script)
        try:
            yield keeper
        finally:
            with suppress(PlaywrightError):  # Its document is gone.
                async with asyncio.timeout(_RESTORE_SECONDS):
                    await keeper.evaluate("keeper => keeper.putRowsBack()")
