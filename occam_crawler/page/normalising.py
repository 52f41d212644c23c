"""Rewriting a body as what it says to a reader. The Markdown and the records both start here."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

from turbohtml import Document, Element, Text

from occam_crawler.page.assembly import flatten_shadow_trees
from occam_crawler.page.icons import read_icons
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.maths import replace_formulas
from occam_crawler.page.selectors import select
from occam_crawler.page.split_prices import join_split_prices
from occam_crawler.page.struck_prices import mark_list_prices, mark_struck
from occam_crawler.page.styles import Styles
from occam_crawler.page.visibility import drop_unseen
from occam_crawler.page.widgets import read_widgets, show_widgets


class SeenBody(NamedTuple):
    """A document's body, with only what a reader sees in it."""

    body: Element
    dialogs: list[Element]
    """The closed dialogs that were taken out of the main content."""


def normalise_body(
    document: Document, inventory: Inventory, *, rendered: bool, skip: Sequence[str] = ()
) -> SeenBody:
    """Leave in a document's body only what is seen and not to be skipped, in plain HTML.

    `rendered` says that scripts have run, so that nothing is waiting for one to reveal it.
    """
    body = document.select_one("body") or Element("body")
    for unwanted in skip:
        for element in select(body, unwanted):
            element.extract()
    styles = Styles(document)
    replace_formulas(document, body, inventory)
    read_widgets(body, inventory)
    read_icons(document)
    flatten_shadow_trees(document)
    dialogs = drop_unseen(body, inventory, styles, rendered=rendered)
    mark_struck(body, inventory, styles)
    join_split_prices(body, inventory)
    mark_list_prices(body, inventory)
    show_widgets(body)
    return SeenBody(body, dialogs)


def with_whole_prices(element: Element) -> Element:
    """Return a copy of an element that is known to hold a price, with the price in one piece."""
    joined = copy.copy(element)
    join_split_prices(joined)
    for raised in joined.select("sup"):
        if raised.text.strip().isdigit():
            raised.insert_before(Text("^"))  # A footnote's number is no further digit.
    return joined
