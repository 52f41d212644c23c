"""Parsing a response into its content, links and forms."""

from occam_crawler.access.page.parsing import Markup, Page

__all__ = ["Markup", "Page"]
