"""Parsing a response into its content, links and forms."""

from occam_crawler.access.page.parsing import Page

__all__ = ["Page"]
