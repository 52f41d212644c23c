"""The signals that need no language: vendors' markup, what a template calls itself, and scripts."""

import re
from collections.abc import Iterator

from occam_crawler.access.classifier.form_signals import widget_signals
from occam_crawler.access.classifier.markers import Markers, Wall
from occam_crawler.access.classifier.signals import (
    DEAD_END_LINKS,
    SIGNATURE,
    STRONG,
    TINY,
    WEAK,
    Signal,
)
from occam_crawler.access.page import Page
from occam_crawler.access.page.forms import PASSWORD
from occam_crawler.scope.urls import path_of

_SETS_COOKIE = re.compile(r"""document(\.cookie|\[["']cookie["']\])\s*=(?!=)""")
_NAVIGATES = re.compile(
    r"location\s*(\.\s*(reload|replace|assign)\s*\(|(\.\s*href\s*)?=(?!=))|history\.go\(|\.submit\("
)
_NOINDEX = re.compile(r"<meta[^>]{0,80}noindex")
_NOT_FOUND = r"(error|template|page)[-_]*404|404[-_]*(page|error)|(page|file)?[-_]*not[-_]*found"
_TEMPLATE_NAMES = {
    wall: re.compile(rf"(?<!\S)({names})(?!\S)")
    for wall, names in {
        Wall.LOGIN: r"([\w-]*(account|customers?|page|user)[-_]+)?(log|signal)-?in([-_]page)?",
        Wall.NOT_FOUND: rf"{_NOT_FOUND}|cms-(index-)?no-?route(-index)?",
        Wall.ERROR: r"error[-_]*page|page[-_]*error|maintenance([-_]*(page|mode))?",
        Wall.BLOCK: r"(access[-_]*denied|geo[-_]*block(ed)?)([-_]*page)?|(error|page)[-_]*403",
        Wall.CHALLENGE: r"waiting[-_]*room([-_]*page)?",
    }.items()
}
_NOT_FOUND_FILE = re.compile(rf"/(404|{_NOT_FOUND})(\.\w+|/)?$", re.IGNORECASE)
# How frameworks pass on a status that their response does not have.
_STATUS_IN_TAGS = {
    Wall.NOT_FOUND: re.compile(r"prerender-status-code\W+content\W+4(04|10)"),
    Wall.ERROR: re.compile(r"aspxerrorpath="),
}


def template_signals(page: Page) -> Iterator[Signal]:
    """Yield what the page's outermost elements, its canonical URL and its picture are called."""
    content = page.content
    for wall, pattern in _TEMPLATE_NAMES.items():
        name = pattern.search(page.markup.template_names)
        # Some sites call a visitor who has signed in "login".
        if name and (wall is not Wall.LOGIN or content.has(PASSWORD)):
            yield Signal(wall, SIGNATURE, f"template:{name[0]}", structural=True)
    if "404" in page.url or _NOT_FOUND_FILE.search(path_of(page.url)):
        return  # The page is about one, or is number 404 of a series.
    if name := _NOT_FOUND_FILE.search(path_of(page.markup.canonical or page.url)):
        yield Signal(Wall.NOT_FOUND, SIGNATURE, f"canonical:{name[0]}", structural=True)
    for source in content.attributes("img[src*='404'], img[src*=found i]", "src")[:5]:
        if name := _NOT_FOUND_FILE.search((source or "").partition("?")[0]):
            points = STRONG if content.count("img") <= 3 else WEAK
            yield Signal(Wall.NOT_FOUND, points, f"picture:{name[0]}")
            return


def navigates(page: Page) -> bool:
    """Say whether the page has a refresh, or a script that can take the browser elsewhere."""
    return bool(page.markup.refresh or _NAVIGATES.search(page.inline_script))


class MarkupSignals:
    """The signs in a page's headers, tags and scripts."""

    def __init__(self, page: Page, markers: Markers) -> None:
        self._page = page
        self._vendors = markers.vendors
        self._text = page.header_lines + page.machinery

    @property
    def sensor(self) -> str | None:
        """A vendor whose script the page loads."""
        return next((vendor.name for vendor in self._vendors if self._find(vendor.sensors)), None)

    @property
    def is_noindex(self) -> bool:
        return _NOINDEX.search(self._text) is not None

    def signals(self) -> Iterator[Signal]:
        page = self._page
        for vendor in self._vendors:
            for wall, texts in vendor.walls.items():
                if text := self._find(texts):
                    name = vendor.name
                    yield Signal(wall, SIGNATURE, f"{name}:{text}", structural=True, vendor=name)
        for wall, pattern in _STATUS_IN_TAGS.items():
            if found := pattern.search(self._text):
                yield Signal(wall, SIGNATURE, f"tag:{found[0]}", structural=True)
        if widget := self._widget():
            yield from widget_signals(page.content, widget)
        if page.content.words <= TINY and self._sets_cookie_and_reloads():
            is_bare = len(page.markup.hrefs) <= 3 and not page.content.has("button")
            points = SIGNATURE if is_bare else 1
            yield Signal(Wall.CHALLENGE, points, "script:cookie_and_reload", structural=True)

    def _find(self, texts: tuple[str, ...]) -> str | None:
        return next((text for text in texts if text in self._text), None)

    def _widget(self) -> str | None:
        page = self._page
        named = next((vendor.name for vendor in self._vendors if self._find(vendor.widgets)), None)
        # A script may put the widget in later, which leaves a form with only the word in its tags.
        is_bare_form = len(page.markup.hrefs) <= DEAD_END_LINKS and page.content.has("form")
        return named or (self._find(("captcha",)) if is_bare_form else None)

    def _sets_cookie_and_reloads(self) -> bool:
        return navigates(self._page) and bool(_SETS_COOKIE.search(self._page.inline_script))
