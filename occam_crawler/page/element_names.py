"""What a page's author calls an element: the words in its class, id and role."""

import re
from functools import lru_cache
from zlib import crc32

from turbohtml import Element

_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_LOWER_CASE_WORD = re.compile(r"[a-z][a-z]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_WORDS, _MAX_CHARS = 12, 200
"""They bound the work on an element that has dozens of utility classes."""


@lru_cache(maxsize=4096)
def names_and_hash(
    tag: str, classes: str | None, element_id: str | None, role: str | None
) -> tuple[tuple[str, ...], int]:
    """Return an element's names, and a hash of the first three.

    `<div class="postBody">` has the names `("<div>", "post", "body")`. Later names are not hashed,
    since they often differ from page to page.
    """
    text = (classes or "")[:_MAX_CHARS]
    if element_id or role:
        text += f" {(element_id or '')[:_MAX_CHARS]} {(role or '')[:_MAX_CHARS]}"
    names = (f"<{tag}>", *dict.fromkeys(name_words(text)))[: 1 + _MAX_WORDS]
    return names, crc32(" ".join(names[:3]).encode())


def words_of_element(element: Element) -> list[str]:
    """Return all the words in an element's class and id."""
    return name_words(f"{element.attr('class') or ''} {element.attr('id') or ''}")


def split_humps(name: str, separator: str) -> str:
    """Part the words of a name in camel case: "oldPrice" gives "old-Price" with a hyphen."""
    return _HUMP.sub(separator, name)


def name_words(text: str) -> list[str]:
    """Split names into words in lower case: "postBody col-2" gives post, body and col."""
    if text.islower():
        return _LOWER_CASE_WORD.findall(text)
    return list(map(str.lower, _WORD.findall(text)))
