"""Detecting a body that is truncated or is not text."""

import re

from occam_crawler.page.page import Page

_SAMPLE = 4096
# The bytes by which the MIME Sniffing standard tells binary data from text.
_BINARY = bytes([*range(0x09), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_ASCII_TAG = re.compile(rb"</?[a-zA-Z]{1,10}[ >]")
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")


def cut_short(page: Page) -> str | None:
    """Return "body:range" if the server has sent only a part of the body."""
    given = _WHOLE_RANGE.match(page.response.headers.get("content-range", ""))
    is_whole = page.response.status != 206 or (given and int(given[1]) + 1 == int(given[2]))
    return None if is_whole else "body:range"


def damage(page: Page) -> str | None:
    """Return what is wrong with an HTML body, if anything is."""
    if wrong := cut_short(page):
        return wrong
    start = page.response.body[:_SAMPLE]
    if page.markup.encoding.startswith("utf-16"):
        is_ascii = _ASCII_TAG.search(start) or (start.isascii() and b"\0" not in start)
        return "body:not_utf16" if start and is_ascii else None
    if _is_binary(page.response.body):
        return "body:binary"
    return "body:undecodable" if _is_garbled(page) else None


def _is_binary(body: bytes) -> bool:
    """Say whether a body's two ends have many bytes that no text has. Random ones have 1 in 10."""
    last = body[max(_SAMPLE, len(body) - _SAMPLE) :]
    ends = body[:_SAMPLE] + last.rstrip(b"\0")
    binary = len(ends) - len(ends.translate(None, _BINARY))
    return binary > max(2, len(ends) / 30)


def _is_garbled(page: Page) -> bool:
    """Say whether most of the content's first characters could not be decoded."""
    if page.content.words >= 20_000:  # Its text may be too large to have all at once.
        return False
    text = page.content.text[:_SAMPLE]
    garbled = text.count("\ufffd")
    return garbled > 10 and garbled > len("".join(text.split())) / 2
