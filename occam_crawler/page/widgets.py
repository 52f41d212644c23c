"""Tabs and grids, rewritten as the plain HTML that says what a reader sees in them."""

from collections.abc import Sequence

from turbohtml import Element, Text

from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.inventory import Inventory

TAB_NAME = "data-occam-tab"
"""It marks a panel with its tab's name, and then the heading that shows that name."""

_TAB_LISTS_AND_GRIDS = (
    ".tabs, .tab, .nav-tabs, .tab-list, .tab-nav, .tab-buttons, .tabbed-labels, .mdbook-tabs, "
    # The first test spares an element with no role the others.
    "[role]:is([role=tablist], [role=table], [role=grid], [role=treegrid])"
)
_TABS = ", ".join(f":scope > {up}:is(button, label, a[href^='#'])" for up in ("", "li > "))
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_LONGEST_NAME = 80
_ARIA_TAGS = {"row": "tr", "columnheader": "th", "rowheader": "th", "cell": "td", "gridcell": "td"}
_MAX_COPY = 200


def read_widgets(body: Element, inventory: Inventory) -> None:
    """Do what has to come before hidden text and drawings are removed."""
    for element in inventory.select(body, _TAB_LISTS_AND_GRIDS):
        if element.attr("role") not in ("table", "grid", "treegrid"):
            _mark_panels(element)
        elif element.tag != "table":
            _as_table(element)


def show_widgets(body: Element) -> None:
    """Put each tab's name in its panel, and say once what is there for eye and for ear."""
    for element in body.select(f"[{TAB_NAME}], span[aria-hidden=true], div[aria-hidden=true]"):
        if name := element.attr(TAB_NAME):
            del element.attrs[TAB_NAME]
            element.insert(0, Element("h6", {TAB_NAME: ""}, [Text(name)]))
        else:
            _drop_if_copy(element)


def _mark_panels(tab_list: Element) -> None:
    """Move each tab's name to its panel, if every tab has one."""
    tabs = tab_list.select("[role=tab]") or tab_list.select(_TABS)
    names = [" ".join(tab.text.split()) for tab in tabs]
    if len(tabs) < 2 or not all(0 < len(name) < _LONGEST_NAME for name in names):
        return
    panels = _by_id(tab_list, tabs) or _by_order(tab_list, tabs)
    for tab, name, panel in zip(tabs, names, panels, strict=False):
        panel.attrs.update({TAB_NAME: name, "role": "tabpanel"})
        tab.extract()


def _by_id(tab_list: Element, tabs: Sequence[Element]) -> list[Element]:
    """Return the panels that the tabs name, or none unless each names its own."""
    ids = [next(filter(None, map(tab.attr, _TARGETS)), "").lstrip("#") for tab in tabs]
    around = [each for each in tab_list.ancestors if isinstance(each, Element)][:4]
    found = {each.attr("id"): each for each in around[-1].select("[id]")} if all(ids) else {}
    panels = [found[name] for name in ids if name in found]
    is_whole = len(set(panels)) == len(tabs) and set(panels).isdisjoint((*around, *tabs))
    return panels if is_whole else []


def _by_order(tab_list: Element, tabs: Sequence[Element]) -> list[Element]:
    """Return the first run of like elements near the tabs that has one for each tab."""
    after = [each for each in tab_list.next_siblings if isinstance(each, Element)]
    parent = tab_list.parent
    choices = (
        parent.select("[role=tabpanel]") if isinstance(parent, Element) else [],
        tab_list.select(":scope > :is(div, section)"),
        after[: len(tabs)],
        after[0].select(":scope > *") if after else [],
    )
    for panels in choices:
        is_alike = len({each.tag for each in panels}) == 1 and panels[0].tag in ("div", "section")
        if len(panels) == len(tabs) and is_alike and not tabs[0].attr("href"):
            return panels
    return []


def _as_table(grid: Element) -> None:
    rows = []
    for row in grid.select("[role=row]"):
        cells = [e for e in row.select("[role]") if e.attr("role") in _ARIA_TAGS]
        if cells and row.closest("[role=table], [role=grid], [role=treegrid]") == grid:
            own = [Element(_ARIA_TAGS[e.attr("role") or ""], children=list(e)) for e in cells]
            rows.append(Element("tr", children=own))
    if rows:
        del grid.attrs["role"]
        grid.append(Element("table", children=[Element("tbody", children=rows)]))


def _drop_if_copy(hidden: Element) -> None:
    """Drop a short text that is hidden from screen readers, if its neighbour says the same."""
    text = hidden.text
    letters = letters_of(text) if 0 < len(text) < _MAX_COPY else ""
    if not letters:
        return
    for nodes in (hidden.previous_siblings, hidden.next_siblings):
        other = next((node for node in nodes if node.text.strip()), None)
        if other is not None and _has_just(letters, other.text):
            hidden.extract()
            if isinstance(other, Element):  # Its class may say that it is not for the eye.
                other.attrs.pop("class", None)
            return


def _has_just(letters: str, text: str) -> bool:
    # The neighbour may be a whole article, of which the start is enough to tell.
    return letters.startswith(letters_of(text[:_MAX_COPY])) and letters_of(text) == letters
