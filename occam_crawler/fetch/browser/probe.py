"""Asking a tab's page what it is doing and what it shows. probe.js is the half inside the page."""

import re
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from occam_crawler.verdict.browser_evidence import ShownText

SCRIPT = files(__package__).joinpath("probe.js").read_text()

_PROBE = "window[Symbol.for('probe')]"
_BETWEEN_DOCUMENTS = re.compile(
    r"context was destroyed|target navigated|Promise was collected|Cannot find .*context"
)


class Probe:
    """Queries a page over DevTools, as `page.evaluate` compiles a helper in every document."""

    def __init__(self, session: CDPSession) -> None:
        self._session = session

    async def state(self) -> dict[str, Any] | None:
        """Return the page's activity, or None if it is between two documents."""
        state: dict[str, Any] | None = await self._evaluate(f"{_PROBE}?.state()")
        return state

    async def state_at_rest(self, quiet: float, limit: float) -> dict[str, Any] | None:
        """Likewise, once the DOM has been still for `quiet` seconds, or after `limit` at most."""
        state: dict[str, Any] | None = await self._evaluate(f"{_PROBE}?.rest({quiet}, {limit})")
        return state

    async def snapshot(self) -> tuple[str, str] | None:
        """Return the page's URL and HTML, or None if it is between two documents."""
        url, html = await self._evaluate(f"[location.href, {_PROBE}?.html()]") or ("", None)
        return None if html is None else (url, html)

    async def is_working(self) -> bool:
        """Say whether a widget says that it is at work, or a worker has a task to finish."""
        return bool(await self._evaluate(f"{_PROBE}?.isWorking()"))

    async def shown(self) -> tuple[list[ShownText], list[str]]:
        """Return the texts that the page shows outside its menus, and its empty boxes' names."""
        shown = await self._evaluate(f"{_PROBE}?.shown()") or {"texts": [], "boxes": []}
        return [ShownText(*each) for each in shown["texts"]], shown["boxes"]

    async def _evaluate(self, expression: str) -> Any:
        try:
            answer = await self._session.send(
                "Runtime.evaluate",
                {"expression": expression, "returnByValue": True, "awaitPromise": True},
            )
        except PlaywrightError as error:
            if _BETWEEN_DOCUMENTS.search(error.message):
                return None
            raise
        return answer["result"].get("value")
