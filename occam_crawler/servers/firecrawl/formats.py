"""The formats in which a client can ask for a page."""

from enum import StrEnum


class Format(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"
    RAW_HTML = "rawHtml"
    LINKS = "links"
    SCREENSHOT = "screenshot"
    JSON = "json"


OF_WEB_PAGES_ONLY = (Format.HTML, Format.RAW_HTML, Format.JSON)
"""A file, such as a PDF, has none of these."""
