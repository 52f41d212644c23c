"""A playbook's actions: the clicks, scrolls and waits that come before a page is judged."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator
from playwright.async_api import Page as BrowserPage

from occam_crawler.page.selectors import as_xpath
from occam_crawler.policy.plan import PageAction

logger = logging.getLogger(__name__)

_CLICK_MS = 3000
_WAIT_MS = 10_000
_GROWTH_MS = 1500
_SCROLLER = files(__package__).joinpath("scrolling.js").read_text("utf-8")
_TURNER = files(__package__).joinpath("turning.js").read_text("utf-8")
_RESTORE_SECONDS = 2


def locate(page: BrowserPage, selector: str) -> Locator:
    xpath = as_xpath(selector)
    return page.locator(f"xpath={xpath}" if xpath else f"css={selector}")


async def perform(
    page: BrowserPage,
    actions: Sequence[PageAction],
    until_quiet: Callable[[], Awaitable[None]],
    end: float,
) -> None:
    """Take each step that can be taken, until the monotonic time `end`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(end - time.monotonic()):
            for action in actions:
                try:
                    await _perform(page, action, until_quiet)
                except PlaywrightError as error:
                    logger.debug("%s on %s ended: %s", action, page.url, error.message[:200])


async def _perform(
    page: BrowserPage, action: PageAction, until_quiet: Callable[[], Awaitable[None]]
) -> None:
    if action.wait_for:
        await locate(page, action.wait_for).first.wait_for(state="attached", timeout=_WAIT_MS)
    if action.scroll:
        await _scroll(page, action.scroll, until_quiet)
    if action.click and action.repeat > 1:
        await _click_through(page, action.click, action.repeat, until_quiet)
    elif action.click:
        await _click(page, action.click, until_quiet)


async def _click(
    page: BrowserPage, selector: str, until_quiet: Callable[[], Awaitable[None]]
) -> bool:
    """Say whether there was anything to click."""
    shown = locate(page, selector).filter(visible=True)
    if not await shown.count():
        return False
    await shown.first.click(timeout=_CLICK_MS)
    await until_quiet()
    return True


async def _click_through(
    page: BrowserPage, selector: str, times: int, until_quiet: Callable[[], Awaitable[None]]
) -> None:
    """Click again and again, and keep the rows that the clicks replace."""
    turner = await page.evaluate_handle(_TURNER)
    try:
        for _ in range(times):
            with suppress(PlaywrightError):  # A click has loaded another document.
                await turner.evaluate("turner => turner.beforeClick()")
            if not await _click(page, selector, until_quiet):
                return
    finally:
        async with asyncio.timeout(_RESTORE_SECONDS):
            await turner.evaluate("turner => turner.putRowsBack()")


async def _scroll(
    page: BrowserPage, times: int, until_quiet: Callable[[], Awaitable[None]]
) -> None:
    scroller = await page.evaluate_handle(_SCROLLER)
    try:
        for _ in range(times):
            await scroller.evaluate("scroller => scroller.toTheBottom()")
            await until_quiet()
            has_grown = "scroller => scroller.hasGrown()"
            await page.wait_for_function(has_grown, arg=scroller, timeout=_GROWTH_MS, polling=50)
    finally:
        async with asyncio.timeout(_RESTORE_SECONDS):
            await scroller.evaluate("scroller => scroller.putRowsBack()")
