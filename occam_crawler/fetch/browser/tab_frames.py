"""Telling which tab a frame is in. A paused request names only its frame."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession


class TabFrames:
    """The frames that a tab has announced since its visit began."""

    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._known: set[str] = set()
        self._changed = asyncio.Event()

    async def start(self) -> None:
        self._session.on("Page.frameAttached", self._on_attached)
        await self._session.send("Page.enable")

    def forget(self) -> None:
        self._known.clear()

    def knows(self, frame_id: str) -> bool:
        return frame_id in self._known

    async def until_known(self, frame_id: str) -> None:
        while not self.knows(frame_id):
            self._changed.clear()
            await self._changed.wait()

    async def catch_up(self) -> None:
        """Wait for the announcements that are on their way. An answer comes after all of them."""
        with suppress(Exception):  # The tab is gone. A dead driver raises a bare Exception.
            await self._session.send("Page.getFrameTree")

    def _on_attached(self, event: Mapping[str, Any]) -> None:
        self._known.add(event["frameId"])
        self._changed.set()


async def tab_of(
    frame_id: str, tabs: Collection[TabFrames], candidates: Collection[TabFrames]
) -> TabFrames | None:
    """Return the tab that has a frame, or None once it is sure that no candidate has it.

    A frame's request can overtake its announcement. A busy candidate is waited for, however long
    it takes, but only until some tab announces the frame.
    """
    if not any(tab.knows(frame_id) for tab in tabs):
        waits = [asyncio.create_task(tab.until_known(frame_id)) for tab in tabs]
        waits.append(asyncio.create_task(_catch_up(candidates)))
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
    return next((tab for tab in tabs if tab.knows(frame_id)), None)


async def _catch_up(tabs: Collection[TabFrames]) -> None:
    for tab in tabs:
        await tab.catch_up()
