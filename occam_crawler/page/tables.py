"""Telling a table of data from one that lays out a page."""

from turbohtml import Element

BLOCKS = "table, h1, h2, h3, h4, pre, blockquote"
"""A table that holds one of these may only lay the page out."""


def is_layout(table: Element, cells: list[Element]) -> bool:
    """Say whether a table only lays out a page, so that its cells are plain blocks."""
    if table.attr("role") == "presentation" or len(cells) < 2:
        return True
    return not any(cell.tag == "th" for cell in cells) and table.select_one(BLOCKS) is not None
