"""A link as the frontier holds it, and the limits on which links are followed."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from occam_crawler.urls.traps import RUN


class Origin(IntEnum):
    """How a URL was found, in the order in which URLs are admitted."""

    LINK = 0
    LISTED = 1
    """A page that a sitemap lists."""
    SITEMAP = 2
    """A sitemap itself. It has no entry, and its depth is its nesting."""
    VARIANT = 3
    """A link of a shape that has yet to show that it leads to anything new."""
    TRAP = 4
    """One of a shape that has shown that it does not. It is not admitted."""


class Link(NamedTuple):
    url: str
    site: str
    seed: str
    """The key of the seed that led here."""
    depth: int
    origin: Origin = Origin.LINK
    referrer: str | None = None
    """The page or sitemap on which it was found."""
    shape: str | None = None
    """What it has in common with the links that it is on trial with: see urls/traps.py."""
    score: float = 0.0
    """In a guided crawl, how promising it is."""

    @property
    def is_in_run(self) -> bool:
        return self.shape is not None and self.shape.startswith(RUN)


@dataclass(frozen=True)
class Limits:
    max_pages: int
    max_depth: int | None = None
    is_guided: bool = False
    """The URLs with the highest scores go first, whatever their depth."""
    spare_pages: int = 0
    """How many of a site's URLs may fail or prove to be copies without using up `max_pages`."""
