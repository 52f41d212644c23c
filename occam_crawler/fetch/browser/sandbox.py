"""Chromium's sandbox: on wherever the system allows it. Playwright's default is off."""

import logging
import os
import re
import sys
from typing import Any

from playwright.async_api import Browser, BrowserType
from playwright.async_api import Error as PlaywrightError

logger = logging.getLogger(__name__)

_OF_THE_SANDBOX = re.compile(r"sandbox|namespace|zygote|seccomp", re.IGNORECASE)
_without_sandbox: set[str] = set()
"""The executables that have started only without it."""


async def launch_in_sandbox(chromium: BrowserType, options: dict[str, Any]) -> Browser:
    if "chromium_sandbox" in options:  # The project has chosen.
        return await chromium.launch(**options)
    path, is_root = options["executable_path"], sys.platform == "linux" and os.geteuid() == 0
    if not is_root and path not in _without_sandbox:
        try:
            return await chromium.launch(**options, chromium_sandbox=True)
        except PlaywrightError as error:
            if not _OF_THE_SANDBOX.search(error.message):
                raise
    browser = await chromium.launch(**options, chromium_sandbox=False)
    if not _without_sandbox:
        remedy = "run as another user than root" if is_root else "allow user namespaces"
        logger.warning("Chromium runs without its sandbox; to have it, %s", remedy)
    _without_sandbox.add(path)
    return browser
