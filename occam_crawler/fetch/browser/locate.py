"""Finding Chromium without starting anything. As a program, prints its path or exits with 1."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

HOW_TO_INSTALL = (
    "install Chromium (`apt-get install chromium`, or `playwright install chromium`), or set "
    "OCCAM_BROWSER_PATH to its executable"
)

_ON_PATH = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_INSTALLED = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
_PLAYWRIGHT_FULL = (
    "chromium-*/*/chrome",
    "chromium-*/*/chrome.exe",
    "chromium-*/*/*.app/*/MacOS/*",
)
_PLAYWRIGHT_SHELL = ("chromium_headless_shell-*/*/*headless?shell",)


def find_browser(configured: Path | None, *, light: bool = False) -> str | None:
    """Return the configured browser, or else the system's, or else Playwright's.

    With `light`, the headless shell comes first: it costs less CPU, but has no window
    and gives its name away to scripts.
    """
    if configured:
        return shutil.which(str(configured.expanduser()))
    system = (*_SHELLS, *_ON_PATH, *_INSTALLED) if light else (*_ON_PATH, *_INSTALLED)
    own = (*_PLAYWRIGHT_SHELL, *_PLAYWRIGHT_FULL) if light else _PLAYWRIGHT_FULL
    return next(filter(None, map(shutil.which, (*system, *_playwright_builds(own)))), None)


def has_playwrights_own() -> bool:
    return any(_playwright_builds((*_PLAYWRIGHT_SHELL, *_PLAYWRIGHT_FULL)))


def _playwright_builds(patterns: tuple[str, ...]) -> Iterator[str]:
    caches = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~")}
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or f"{cache}/ms-playwright")
    for pattern in patterns:
        builds = map(str, folder.expanduser().glob(pattern))
        yield from sorted(builds, key=lambda path: [*map(int, re.findall(r"\d+", path))])[::-1]


if __name__ == "__main__":
    print(find_browser(None) or sys.exit(1))
