"""The main content as HTML, without the marks that we put in its tree."""

import re

from turbohtml import Element

from occam_crawler.markdown.tables import CELL_BREAK
from occam_crawler.page.words import printable

_OUR_ELEMENTS, _OUR_ATTRIBUTES = "occam-", "data-occam-"
_BREAK_AT_A_BLOCK = re.compile(
    rf"{CELL_BREAK}+(?=<(?:p|div|li|dt|dd|pre|tr)[ >])|(</(?:p|div|li|dt|dd|pre|tr)>){CELL_BREAK}+"
)
"""Only Markdown needs a break around a block in a table's cell."""


def plain_html(root: Element) -> str:
    """Return the HTML of a tree, which this changes."""
    for emptied in root.select("sup:empty, small:empty"):  # Their cents have joined a price.
        emptied.extract()
    for element in [root, *root.select("*")]:
        if element.tag.startswith(_OUR_ELEMENTS):
            element.tag = "span"
        for name in [name for name in element.attrs if name.startswith(_OUR_ATTRIBUTES)]:
            del element.attrs[name]
    html = _BREAK_AT_A_BLOCK.sub(r"\1", root.html)
    return printable(html.replace(CELL_BREAK, "<br>"))
