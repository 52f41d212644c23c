"""Ticks, crosses, check boxes and a table's other icons, as the text that a reader sees in them."""

import re
from functools import lru_cache

from turbohtml import Document, Element, Text

from occam_crawler.page.content import select_each

TICK, CROSS, TICKED_BOX, EMPTY_BOX = "✓", "✗", "☑", "☐"

_MARKS = {
    **dict.fromkeys(("x", "times", "xmark", "cross", "close", "remove", "cancel", "no"), CROSS),
    **dict.fromkeys(("check", "checkmark", "tick", "ok", "done", "yes"), TICK),
}
_ICON_SETS = (
    "fa|bi|icon|icons|ico|glyphicon|mdi|ti|ri|la|ph|bx|bxs|pi|uil|ion|feather|lucide|octicon"
    "|dashicons|icofont|eicon"
)
_ICON_NAME = re.compile(rf"(?:^|[\s#])(?:{_ICON_SETS})[-_]+([a-z][a-z0-9_-]*)|([a-z-]+)[-_]icon\b")
_WORD = re.compile("[a-z]+")
_A_STYLE = re.compile(
    r"solid|regular|light|thin|duotone|brands|sharp|fw|li|ul|xs|sm|md|lg|xl|small|large|spin|inverse"
    r"|border|stack|svg|inline|list|wrap(per)?|box|(pull|w|rotate|flip|size|colou?r)-.*"
)
_SHAPES = frozenset(
    {"circle", "circled", "square", "o", "alt", "fill", "filled", "outline", "line"}
)
_VARIANTS = _SHAPES | {"lg", "sm", "bold", "thick", "double", "all", "sign", "mark", "round", "ios"}
_NAMED_BY = ("data-icon", "data-feather", "data-lucide", "name")
_ANY_ICON = "svg, i, span, em, ion-icon, [role=img]"
_OPERATED = "a, button, label, [role=button], [onclick], [class*=close i], [class*=dismiss i]"
_STATED_BOX = "[disabled]:not(form *), [readonly], [class*=task] *, [class*=checklist] *"
_MAX_CELLS = 5000


def read_icons(document: Document) -> None:
    """Write icons as text. It has to come before drawings are removed."""
    for box in document.select("input[type=checkbox]"):
        _read_check_box(box)
    for cell in document.select("td:has(> *)")[:_MAX_CELLS]:
        if not cell.text.strip() or (cell.select_one("svg") and _has_only_drawings(cell)):
            _name_icons(cell)
    for icon in select_each(document, "i[class]", "svg[class]", "span:is([class*=icon], .fa)"):
        if mark := _mark_in(icon.attr("class") or ""):
            _mark_line(icon, mark)


def _read_check_box(box: Element) -> None:
    """Write a box that states a fact, as in a task list or a table, and not one that asks."""
    cell = box.closest("td")
    if (cell is not None and not cell.text.strip()) or box.matches(_STATED_BOX):
        box.replace_with(Text(f"{TICKED_BOX if 'checked' in box.attrs else EMPTY_BOX} "))


def _has_only_drawings(cell: Element) -> bool:
    drawn = "".join(drawing.text for drawing in cell.select("svg"))
    return len("".join(cell.text.split())) <= len("".join(drawn.split()))


def _name_icons(cell: Element) -> None:
    """Give a cell that has only icons their name for screen readers, or else their own names."""
    icons = cell.select(_ANY_ICON)
    label = next(filter(None, map(_label, icons)), None)
    if label or not cell.select_one("a, button"):
        names = [label] if label else list(filter(None, map(_name, icons)))
        cell.extend([Text(f" {name}") for name in names])
    for icon in icons:
        icon.attrs.pop("class", None)  # So that it is not read a second time.


def _label(icon: Element) -> str | None:
    title = icon.select_one(":scope > title")
    return icon.attr("aria-label") or icon.attr("title") or (title.text if title else None)


def _name(icon: Element) -> str:
    """Return "✓" for `fa-check` or `class=yes`, and "lock" for `bi-lock`."""
    classes = icon.attr("class") or ""
    sprite = icon.select_one(":scope > use")
    address = (sprite.attr("href") or sprite.attr("xlink:href") or "") if sprite else ""
    names = [
        *filter(None, map(icon.attr, _NAMED_BY)),
        *_names_in(f"{address} {classes}"),
        *filter(None, [address.partition("#")[2]]),
    ]
    marks = map(_as_mark, (*names, *classes.split()))
    return next(filter(None, marks), names[0] if names else "")


def _mark_line(icon: Element, mark: str) -> None:
    """Write the tick or the cross beside some text, unless it is there to be clicked."""
    parent = icon.parent
    if not isinstance(parent, Element) or parent.closest(_OPERATED):
        return
    is_empty = icon.tag == "svg" or not icon.text.strip()
    if is_empty and (parent.parent or parent).text.strip():
        icon.replace_with(Text(f" {mark} "))


@lru_cache(maxsize=4096)
def _mark_in(classes: str) -> str:
    if _MARKS.keys().isdisjoint(_WORD.findall(classes[:300].lower())):  # As with most icons.
        return ""
    return next(filter(None, map(_as_mark, _names_in(classes))), "")


def _names_in(classes: str) -> list[str]:
    names = (after or before for after, before in _ICON_NAME.findall(classes[:300].lower()))
    return [name for name in names if not _A_STYLE.fullmatch(name)]


def _as_mark(name: str) -> str:
    """Return the mark that `check-circle` or `x-lg` is. `calendar-check` is none."""
    words = [word for word in _WORD.findall(name) if word not in _VARIANTS]
    return _MARKS.get(words[0], "") if len(words) == 1 else ""
