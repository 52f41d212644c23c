"""A page's tags and scripts as one text to search, without anything that a reader sees."""

import re
from functools import cached_property

from occam_crawler.page.page import Page

_MUCH_MARKUP = 100_000
_END_OF_SCRIPT = 2000
_START_TAG = re.compile(rb"<[a-zA-Z][^<>]*>")
_VENDORS_TAG = re.compile(
    rb"<(?:html|body|meta|script|link|iframe|form|input|img|div|[a-z]+-)[^<>]{0,400}", re.IGNORECASE
)


class Machinery:
    """Each text is in lower case, and starts with the response's headers."""

    def __init__(self, page: Page) -> None:
        self._page = page

    @cached_property
    def whole(self) -> str:
        tags = self._tags(_START_TAG).lower().decode("latin-1")
        return self._page.response.header_lines + tags + self._page.inline_script.lower()

    @cached_property
    def brief(self) -> str:
        """The whole or, on a large page, only the tags that vendors use and each script's ends."""
        response = self._page.response
        if len(response.body) <= _MUCH_MARKUP:
            return self.whole
        tags = self._tags(_VENDORS_TAG).decode("latin-1")
        text = "\n".join((tags, *map(_ends_of, self._page.inline_scripts)))
        # Signatures are ASCII, and one wide character would make the whole text slow to search.
        return response.header_lines + text.encode("ascii", "replace").lower().decode()

    def _tags(self, pattern: re.Pattern[bytes]) -> bytes:
        return b"".join(dict.fromkeys(pattern.findall(self._page.response.body)))


def _ends_of(script: str) -> str:
    if len(script) <= 2 * _END_OF_SCRIPT:
        return script
    return f"{script[:_END_OF_SCRIPT]}\n{script[-_END_OF_SCRIPT:]}"
