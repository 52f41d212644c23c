"""The settings in which a notice such as "Sold out" is often hidden, or about something else."""

import re
from collections.abc import Callable, Mapping, Sequence

from turbohtml import Element

from occam_crawler.page.texts import names_of, short_text
from occam_crawler.records.products.stock.signs import around

_DIALOG = re.compile(r"(?i)modal|pop-?up|dialog|drawer|overlay|tooltip|toast|popover|lightbox")
_BOUND = (
    "[v-if], [v-else], [v-else-if], [v-show], [v-cloak], [x-show], [x-cloak], [ng-if], [ng-show], "
    "[ng-hide], [data-ng-if], [data-ng-show], [data-bind*=visible], [data-bind*='if:'], "
    "[aria-hidden=true], [class*=template i]:not([class*='template-' i])"
)
_REMINDER = re.compile(r"(?i)back.?in.?stock|notif|restock|wait.?list|stock.?alert|remind|\bbis\b")
_BRANCH = re.compile(
    r"(?i)pick.?up|collect\b|\bstores?\b|store[-_]|branch|showroom|filial|\bmarkt\b|abhol|magasin"
    r"|retrait|tienda|recogida|negozio|\bloja\b|\bwinkel\b|butik|myymäl|самовывоз|店舗|門市"
)
_TILE = re.compile(r"(?i)tile|card|teaser|thumb")
_LEVELS, _A_BOX = 5, 400
"""A setting is a small box: so many levels above the notice, and so many characters long."""


def settings_of(element: Element) -> list[bool]:
    """Say for each of `SETTINGS` whether an element is in it."""
    boxes = [each for each in around(element, _LEVELS) if _is_a_small_box(each)]
    return [is_in(boxes) for is_in in SETTINGS.values()]


def _is_a_small_box(element: Element) -> bool:
    return short_text(element, _A_BOX) is not None and element.select_one("h1") is None


def _is_a_dialog(boxes: Sequence[Element]) -> bool:
    return any(_DIALOG.search(f"{names_of(each)} {each.attr('role')}") for each in boxes)


def _is_a_template(boxes: Sequence[Element]) -> bool:
    """A script has yet to decide whether it is shown."""
    return any(each.matches(_BOUND) for each in boxes)


def _is_a_reminder(boxes: Sequence[Element]) -> bool:
    """It offers to write when the product is back."""
    asks_for_mail = any(each.select_one("input[type=email], input[name*=mail i]") for each in boxes)
    return asks_for_mail or any(_REMINDER.search(names_of(each)) for each in boxes)


def _is_of_a_branch(boxes: Sequence[Element]) -> bool:
    """It is about a shop nearby. A box with a button may only mention those beside the notice."""
    words = [each.text for each in boxes[:3] if not each.select_one("button, [type=submit]")]
    return _BRANCH.search(" ".join((*words, *map(names_of, boxes)))) is not None


def _is_one_of_several(boxes: Sequence[Element]) -> bool:
    """It is in a row or a tile that has a name, among others of its kind and shape."""
    named = (each for each in boxes[1:4] if each.text.strip() != boxes[0].text.strip())
    box = next(named, None)
    if box is None or box.parent is None:
        return False
    others = (each for each in box.parent if isinstance(each, Element) and each != box)
    return any(_shape_of(each) == _shape_of(box) for each in others)


def _shape_of(box: Element) -> tuple[str, list[str], list[str]]:
    children = [each.tag for each in box if isinstance(each, Element)]
    return box.tag, (box.attr("class") or "").split()[:1], children


def _is_in_a_tile(boxes: Sequence[Element]) -> bool:
    """It stands with the picture of what may be another product."""
    return any(
        each.select_one("img" if _TILE.search(names_of(each)) else "a[href] img")
        for each in boxes[:4]
    )


SETTINGS: Mapping[str, Callable[[Sequence[Element]], bool]] = {
    "in a dialog": _is_a_dialog,
    "in a template": _is_a_template,
    "in a reminder": _is_a_reminder,
    "of a branch": _is_of_a_branch,
    "one of several": _is_one_of_several,
    "in a tile": _is_in_a_tile,
}
