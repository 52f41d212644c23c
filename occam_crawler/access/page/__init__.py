"""Parsing a response into its content, links and forms."""

# A JOBDIR that a release has paused can name both by this path.
from occam_crawler.access.page.markup import Markup
from occam_crawler.access.page.parsing import Page

__all__ = ["Markup", "Page"]
