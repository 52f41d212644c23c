"""A response's trees: the whole one, and the one that finding the content uses up."""

import copy
from contextlib import suppress
from functools import cached_property

import turbohtml
from turbohtml import Document

from occam_crawler.page.encoding import declared_charset
from occam_crawler.page.frames import inline_frames
from occam_crawler.page.large_trees import LARGE_PAGE, mark_bulky
from occam_crawler.page.response import RawResponse


class Trees:
    """Most pages need only the working tree. A copy is quicker than a second parse for the rest."""

    def __init__(self, response: RawResponse, *, keeps_whole: bool) -> None:
        self._response, self._keeps_whole = response, keeps_whole
        self._whole: Document | None = None

    def whole(self) -> Document:
        """Return the tree with its scripts and hidden parts. It is not to be changed."""
        if self._whole is None:
            self._whole = _parse(self._response)
        return self._whole

    @cached_property
    def first(self) -> Document:
        """The first to be parsed. Read it before `working`, which it may become."""
        if self._keeps_whole or self._whole is not None:
            return self.whole()
        return _parse(self._response)

    @cached_property
    def working(self) -> Document:
        """The tree that is normalised, and from which the content is then cut."""
        tree = copy.copy(self.first) if self.first is self._whole else self.first
        inline_frames(tree)
        if len(self._response.body) > LARGE_PAGE:
            mark_bulky(tree)
        return tree


def _parse(response: RawResponse) -> Document:
    charset = declared_charset(response.headers.get("content-type", ""))
    with suppress(LookupError):  # The HTML standard has an unknown label ignored.
        return _parse_as(response.body, "utf-8" if response.rendered else charset)
    return _parse_as(response.body, None)


def _parse_as(body: bytes, encoding: str | None) -> Document:
    return turbohtml.parse(
        body,
        encoding=encoding,
        detect_encoding=encoding is None,
        positions=False,
        allow_declarative_shadow_roots=False,
    )
