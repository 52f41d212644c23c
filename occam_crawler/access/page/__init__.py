"""From bytes to what a page holds. No other package touches the parser or its tree."""

from occam_crawler.access.page.parsing import Markup, Page

__all__ = ["Markup", "Page"]
