"""The signs of stock on a page: statements such as "Sold out", and buttons to buy."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.texts import names_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.stock.wording import A_LINE, Meaning, Wording, wording_of

_CONTROLS = (
    "button, input[type=submit], input[type=button], input[type=image], [role=button], "
    "a[class*=btn i], a[class*=button i], a[class*=cart i], a[class*=buy i], a[href*='add' i]"
)
_CLICKABLE = f"{_CONTROLS}, a, [onclick], [class*=btn i], [class*=button i]"
_NAMED_TO_BUY = re.compile(r"add.?(to|2).?(cart|bag|basket)|buy.?(now|button|btn)|btn.?(buy|cart)")
_CART_FORM = "form[action*='cart/add' i], form[action*='add-to-cart' i], form[action*=addtocart i]"
_DISABLED = "[disabled], [aria-disabled=true], .disabled, .is-disabled, [class$='--disabled']"
_NAMED_AS_OUT = re.compile(r"(?i)sold.?out|out.?of.?stock|unavailable")
_NO_SIGN = (Meaning.OTHER, Meaning.LABEL)
_A_LABEL = 30
_SET_OFF = re.compile(r"\s[-–—/]\s|[|:*!()\[\]【】]")
_A_NOTICE = 3
"""In words, as "out of stock"."""
_CHOICES = ("option", "select", "label")
_NAMED_AS_A_CHOICE = re.compile(
    r"(?i)swatch|variant|option|(?<!font-)(?<!text-)size(?!-(small|medium|large|base))"
)
"""But not a size of type, such as `font-size-2` or `a-size-medium`."""


class Sign(NamedTuple):
    element: Element
    text: str
    wording: Wording
    """A button that only its markup shows to be for buying has the chance 0."""

    @property
    def is_disabled(self) -> bool:
        return self.element.closest(_DISABLED) is not None

    @property
    def is_badge(self) -> bool:
        return "badge" in names_of(self.element).lower()


def statements_in(texts: Iterable[Text]) -> Iterator[Sign]:
    """Yield the texts that say something of stock, and the labels of what can be clicked to buy."""
    for node in texts:
        if wording_of(node.data).meaning in _NO_SIGN:
            continue
        element, line = _line_around(node)
        wording = wording_of(line)
        is_inert = wording.meaning is Meaning.BUY and not element.closest(_CLICKABLE)
        if wording.meaning not in _NO_SIGN and not is_inert:
            control = element.closest(_CONTROLS)
            yield (control and _by_its_state(control)) or Sign(control or element, line, wording)


def _by_its_state(control: Element) -> Sign | None:
    """Read a button that holds both "Add to cart" and "Sold out", of which a style hides one."""
    labels = {wording_of(text).meaning: text for text in islice(control.stripped_strings, 8)}
    if Meaning.BUY not in labels or Meaning.OUT_OF_STOCK not in labels:
        return None
    is_out = _NAMED_AS_OUT.search(names_of(control)) is not None
    label = labels[Meaning.OUT_OF_STOCK if is_out else Meaning.BUY]
    return Sign(control, label, wording_of(label))


def _line_around(node: Text) -> tuple[Element, str]:
    """Return a text with the words that it is marked up within, as in "<b>Not</b> in stock"."""
    element = parent_of(node)
    is_inline = element.tag not in BLOCK_TAGS and not element.matches(_CLICKABLE)
    for holder in (parent_of(element), element) if is_inline else (element,):
        has_words = any(type(each) is Text and each.data.strip() for each in holder)
        line = short_text(holder, A_LINE - 1) if has_words else None
        if line and not holder.select_one("br, p, div, a, button"):
            return element, line
    return element, " ".join(node.data.split())


def buttons_in(root: Element) -> Iterator[Sign]:
    """Yield the controls that their label or their markup shows to be for buying."""
    for control in root.select(_CONTROLS):
        label = _label_of(control)
        wording = wording_of(label)
        if wording.meaning is not Meaning.OTHER and (sign := _by_its_state(control)):
            yield sign
        elif wording.meaning in _NO_SIGN:
            if _is_marked_to_buy(control):
                yield Sign(control, label, Wording(Meaning.BUY, 0.0))
        elif wording.meaning is Meaning.BUY or control.tag == "input":
            yield Sign(control, label, wording)


def _label_of(control: Element) -> str:
    text = control.text.strip()
    if not text:
        picture = control.select_one("img[alt]") or control
        labels = (*map(control.attr, ("value", "aria-label", "title")), picture.attr("alt"))
        text = next(filter(None, labels), "")
    return " ".join(text[: 20 * A_LINE].split())[:A_LINE]


def _is_marked_to_buy(control: Element) -> bool:
    if _NAMED_TO_BUY.search(f"{names_of(control)} {control.attr('name') or ''}".lower()):
        return True
    return control.attr("type") == "submit" and control.closest(_CART_FORM) is not None


def is_only_the_name(sign: Sign, visible: VisiblePage) -> bool:
    """Say whether a statement's words on stock are just a part of the product's name.

    Those that are set off in the heading, as in "Deck lamp (sold out)", are a notice.
    """
    name, meaning = visible.name, sign.wording.meaning
    if visible.heading is None or name not in sign.text or meaning is Meaning.BUY:
        return False
    parts = [part for text in visible.heading.stripped_strings for part in _SET_OFF.split(text)]
    notices = [part for part in parts if len(part.split()) <= _A_NOTICE] if len(parts) > 1 else []
    beside = sign.text.replace(name, " ")
    return all(wording_of(text).meaning is not meaning for text in (*notices, beside))


def is_about_a_part(sign: Sign) -> bool:
    """Say whether a statement is only about one variant or one feature of the product."""
    is_statement = sign.wording.meaning is not Meaning.BUY
    return is_statement and (_is_of_one_variant(sign) or _is_of_a_feature(sign))


def _is_of_a_feature(sign: Sign) -> bool:
    """Say whether it is the value of a row such as "Dimmer", and not of "Availability"."""
    cell = sign.element.closest("td, dd")
    if cell is None or short_text(cell, A_LINE) != sign.text:
        return False
    before = (each for each in cell.previous_siblings if isinstance(each, Element))
    label = next((short_text(each, _A_LABEL) for each in before), None) or ""
    is_a_name = label.replace(" ", "").rstrip(":").isalpha()
    return is_a_name and wording_of(label).meaning is Meaning.OTHER


def _is_of_one_variant(sign: Sign) -> bool:
    """Say whether it stands with the name of a size or a colour, in a choice of them."""
    for each in around(sign.element, 3):
        if each.tag in _CHOICES:
            return True
        text = short_text(each, len(sign.text) + 20)
        if text is None or each.select_one("h1"):
            return False
        has_box = each.tag == "li" and each.select_one("input")
        if text != sign.text and (has_box or _NAMED_AS_A_CHOICE.search(names_of(each))):
            return True
    return False


def around(element: Element, levels: int) -> list[Element]:
    """Return an element and its nearest ancestors within the body."""
    nearest = islice(chain([element], element.ancestors), levels)
    return [e for e in nearest if isinstance(e, Element) and e.tag not in ("body", "html")]
