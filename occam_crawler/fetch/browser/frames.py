"""Copying what a page's own frames show into their elements, for its snapshot."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame

from occam_crawler.page.frames import FRAME_HTML, FRAME_URL
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_web

_MAX_FRAMES = 20
_SECONDS = 5
_HTML = "window[Symbol.for('probe')]?.html()"
_COPY = f"""(element, [html, url]) => {{
  if (element.offsetWidth <= 1 || element.offsetHeight <= 1) return;
  element.setAttribute("{FRAME_HTML}", html);
  element.setAttribute("{FRAME_URL}", url);
}}"""


async def copy_frames(top: Frame, max_size: int) -> None:
    """Copy same-site frames into the page. Other frames are advertisements or players."""
    frames = [top]
    for frame in frames:
        own = (child for child in frame.child_frames if _is_own(child, top))
        frames += list(own)[: _MAX_FRAMES + 1 - len(frames)]
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            for frame in reversed(frames[1:]):  # The inner ones first.
                with suppress(PlaywrightError):  # It has gone, or is between two documents.
                    await _copy(frame, max_size)


def _is_own(frame: Frame, top: Frame) -> bool:
    return is_web(frame.url) and is_web(top.url) and same_site(frame.url, top.url)


async def _copy(frame: Frame, max_size: int) -> None:
    html = await frame.evaluate(_HTML)
    if html and not len(html) > max_size > 0:
        element = await frame.frame_element()
        await element.evaluate(_COPY, [html, frame.url])
