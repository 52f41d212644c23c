"""Telling whether a frame is in a tab. A paused request names only its frame."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession

_ANSWER_SECONDS = 1.0


class TabFrames:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._known: set[str] = set()

    def knows(self, frame_id: str) -> bool:
        return frame_id in self._known

    async def renew(self) -> None:
        """Ask the tab for the frames that it has now."""
        with suppress(Exception):  # It is busy, or gone. A dead driver raises a bare Exception.
            answer = await asyncio.wait_for(
                self._session.send("Page.getFrameTree"), _ANSWER_SECONDS
            )
            self._known = set(_ids_in(answer["frameTree"]))


def _ids_in(tree: Mapping[str, Any]) -> Iterator[str]:
    yield tree["frame"]["id"]
    for child in tree.get("childFrames", ()):
        yield from _ids_in(child)
