"""The values that a page's scripts and attributes give a name, as in `brand: 'Acme'`.

Analytics tags and an app's state are seldom plain JSON, so the markup is searched as text. Nothing
here says which product a value belongs to: a caller has to confirm it.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from html import unescape
from itertools import islice

from turbohtml import Document

_QUOTE = r"""(?:\\{0,3}["']|&quot;)"""
_INNER_NAME = rf"(?:\{{\s*{_QUOTE}?(?:name|active|code|isocode|iso_code){_QUOTE}?\s*:\s*)?"
_GIVES = rf"""(?:{_QUOTE}?\s*[:=]\s*{_INNER_NAME}|" (?:content|value)=)"""
_VALUE = rf"""(?:(?P<quote>{_QUOTE})(?P<text>[^"<>\n]{{1,60}}?)(?P=quote)|(?P<number>\d+))"""
_MOST_VALUES = 200


class NamedValues:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._found: dict[tuple[str, ...], list[str]] = {}

    def named(self, *names: str) -> list[str]:
        """Return the distinct values whose name ends in a match of one of some patterns.

        A pattern is in lower case. It is searched for quickly if it starts with a plain word.
        """
        if names not in self._found:
            values = (value for name in names for value in self._values(name))
            self._found[names] = list(dict.fromkeys(filter(None, values)))
        return self._found[names]

    def _values(self, name: str) -> Iterator[str]:
        for found in islice(_pattern_for(name).finditer(self._lower_case), _MOST_VALUES):
            start, end = found.span("text" if found["text"] else "number")
            yield _unescaped(self._markup[start:end].decode(errors="replace")).strip()

    @cached_property
    def _markup(self) -> bytes:
        return self._document.html.encode(errors="replace")

    @cached_property
    def _lower_case(self) -> bytes:
        """Bytes keep their length in lower case, so a place here is the same in the markup."""
        return self._markup.lower()


@cache
def _pattern_for(name: str) -> re.Pattern[bytes]:
    return re.compile(f"{name}{_GIVES}{_VALUE}".encode())


def _unescaped(text: str) -> str:
    if "\\" in text:
        with suppress(ValueError):
            text = json.loads('"{}"'.format(re.sub(r"\\+", r"\\", text).replace("\\'", "'")))
    return unescape(text).encode(errors="replace").decode()
