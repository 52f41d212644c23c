"""What styles and rare tags show, in the forms that Markdown has."""

import re
from itertools import count, islice

from turbohtml import Element, Text

from occam_crawler.page.prices import has_price
from occam_crawler.page.widgets import TAB_NAME

_AS_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid|list-item|table)(?![\w-])", re.IGNORECASE)
_BLOCK_CLASSES = frozenset({"block", "d-block"})
_OLD_PRICE = re.compile(
    r"line-through|strike|(?<![a-z])(old|was|previous|original|compare(.at)?|before)[-_]?price"
    r"|price[-_]*(old|was|previous|original|compare|before)",
    re.IGNORECASE,
)
_SEAM = re.compile(r"[a-z0-9][a-z0-9.]\|[A-Z].?|[a-z]{2}\|[\d$€£].?|\d\d\|[\d$€£].")
_CENTS = re.compile(r"\s*[.,]?(\d\d)\s*")
_NUMERALS = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_LIST_STYLES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
_A_PRICE_TAG = 40
_NAMED = ("rice", "through", "strike", "cents", "fraction", "decimal", "block")
_STYLED = (
    f"sup, ruby, ol, strike, h6[{TAB_NAME}], span[style], :is(p, div)[class*=rice], "
    f"span:is({', '.join(f'[class*={name}]' for name in _NAMED)})"
)


def tidy_typography(root: Element) -> None:
    for element in root.select(_STYLED):
        if element.tag == "ol":
            _number_as_shown(element)
        elif element.tag == "ruby":
            _set_reading_apart(element)
        elif element.tag == "strike":
            element.tag = "del"
        elif element.tag == "h6":
            element.tag = "p"
            element.wrap_children(Element("strong"))
        elif element.tag == "sup":
            _join_cents(element)
        else:
            _read_styles(element)
    for label in root.select("span[class] + span[class]"):
        _set_apart_if_glued(label)


def _set_apart_if_glued(label: Element) -> None:
    """Space two labels that only a style sheet keeps apart, as a card's brand and name."""
    before = label.previous_sibling
    if type(before) is Element and _SEAM.fullmatch(before.text[-2:] + "|" + label.text[:2]):
        is_amount = label.closest("[class*=price i]") and label.text[0].isdigit()
        if not (is_amount or label.closest("pre, code, dt, [class*=math], .textLayer")):
            label.insert_before(Text(" "))


def _read_styles(element: Element) -> None:
    style, names = element.attr("style") or "", element.attr("class") or ""
    if not (style or names):
        return
    if element.tag == "span" and (_AS_BLOCK.search(style) or set(names.split()) & _BLOCK_CLASSES):
        element.insert_before(Text(" "))
        element.insert_after(Text(" "))
    if "cents" in names or "fraction" in names or "decimal" in names:
        _join_cents(element)
    is_named = _OLD_PRICE.search(names) and len(element.text.strip()) < _A_PRICE_TAG
    is_struck = ("line-through" in style or is_named) and element.text.strip()
    if is_struck and not (element.closest("del, s") or element.select_one("del, s, p, div")):
        element.wrap_children(Element("del"))


def _join_cents(element: Element) -> None:
    """Write $19 with a raised 99 as $19.99, and 19 with a raised 99 and € as 19.99 €."""
    cents = _CENTS.fullmatch(element.text)
    if not cents:
        return
    before = "".join(node.text for node in [*islice(element.previous_siblings, 4)][::-1])
    before = before.rstrip()[-12:]
    if not re.search(r"\d[.,]?$", before) or re.search(r"[.,]\d\d$", before):
        return
    after = element.next_sibling.text[:5] if element.next_sibling else ""
    whole = re.sub(r"(?<=\d)[\d.,]*$", "", before)[-6:]
    if has_price(f"{whole}1{after}") or element.closest("[class*=price i]"):
        mark = "" if before[-1] in ".," else "," if re.search(r"\.\d{3}$", before) else "."
        previous = element.previous_sibling
        if isinstance(previous, Text):
            previous.data = previous.data.rstrip()
        element.replace_with(Text(mark + cents[1]))


def _set_reading_apart(ruby: Element) -> None:
    for reading in ruby.remove("rp").select("rt"):
        reading.replace_with(Text(f"({reading.text.strip()})" if reading.text.strip() else ""))


def _number_as_shown(items: Element) -> None:
    """Markdown counts up in digits, so any other list has bullets, with its own marks as text."""
    style = items.attr("style") or ""
    kind = next((k for name, k in _LIST_STYLES.items() if name in style), items.attr("type") or "1")
    is_reversed, own = "reversed" in items.attrs, items.select(":scope > li")
    if (
        kind not in ("a", "A", "i", "I")
        and not is_reversed
        and not any(e.attr("value") for e in own)
    ):
        return
    step = -1 if is_reversed else 1
    numbers = count(_integer(items.attr("start"), len(own) if is_reversed else 1), step)
    for item in own:
        number = _integer(item.attr("value"), next(numbers))
        numbers = count(number + step, step)
        first = next((node for node in item if node.text.strip()), None)
        line = first if isinstance(first, Element) and first.tag == "p" else item
        line.insert(0, Text(f"({_mark(number, kind)}) "))
    items.tag = "ul"


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,6}\s*", text) else default


def _mark(number: int, kind: str) -> str:
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    mark = ""
    for value, letters in _NUMERALS if kind in "iI" else ():
        times, number = divmod(number, value)
        mark += letters * times
    while number:
        number, letter = divmod(number - 1, 26)
        mark = chr(ord("a") + letter) + mark
    return mark.upper() if kind.isupper() else mark
