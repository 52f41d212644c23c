"""What styles and rare tags show, in the forms that Markdown has."""

import re
from itertools import count

from turbohtml import Element, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.prices import is_currency
from occam_crawler.page.struck_prices import STRUCK_BY_STYLE
from occam_crawler.page.widgets import TAB_NAME

_AS_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid|list-item|table)(?![\w-])", re.IGNORECASE)
_BLOCKS = ", ".join(BLOCK_TAGS)
_BLOCK_CLASSES = frozenset({"block", "d-block"})
_SEAM = re.compile(r"[a-z0-9][a-z0-9.]\|[A-Z].?|[a-z]{2}\|[\d$€£].?|\d\d\|[\d$€£].")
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
_STYLED = f"sup, ruby, ol, strike, h6[{TAB_NAME}], span:is([style], .block, .d-block)"


def tidy_typography(root: Element) -> None:
    for element in root.select(f"{_STYLED}, {STRUCK_BY_STYLE}"):
        if element.matches(STRUCK_BY_STYLE) and not element.closest("del, s, strike"):
            _strike(element)
        if element.tag == "ol":
            _number_as_shown(element)
        elif element.tag == "ruby":
            _set_reading_apart(element)
        elif element.tag == "strike":
            element.tag = "del"
        elif element.tag == "h6" and TAB_NAME in element.attrs:
            element.tag = "p"
            element.wrap_children(Element("strong"))
        elif element.tag == "sup":
            _lower_if_part_of_price(element)
        elif element.tag == "span":
            _set_apart_if_block(element)
    for label in root.select("span[class] + span[class]"):
        _set_apart_if_glued(label)


def _set_apart_if_glued(label: Element) -> None:
    """Space two labels that only a style sheet keeps apart, as a card's brand and name."""
    before = label.previous_sibling
    if type(before) is Element and _SEAM.fullmatch(before.text[-2:] + "|" + label.text[:2]):
        is_amount = label.closest("[class*=price i]") and label.text[0].isdigit()
        if not (is_amount or label.closest("pre, code, dt, [class*=math], .textLayer")):
            label.insert_before(Text(" "))


def _set_apart_if_block(span: Element) -> None:
    classes = (span.attr("class") or "").split()
    if _AS_BLOCK.search(span.attr("style") or "") or not _BLOCK_CLASSES.isdisjoint(classes):
        span.insert_before(Text(" "))
        span.insert_after(Text(" "))


def _strike(element: Element) -> None:
    """Put an element's text in <del>, a line at a time: Markdown cannot strike out blocks."""
    if not element.text.strip():
        return
    if element.select_one(_BLOCKS) is None:
        for inner in element.select("del, s, strike"):
            inner.tag = "span"
        element.wrap_children(Element("del"))
        return
    for child in list(element):
        if isinstance(child, Element) and child.tag not in ("del", "s", "strike"):
            _strike(child)
        elif isinstance(child, Text) and child.data.strip():
            child.replace_with(Element("del", children=[Text(child.data)]))


def _lower_if_part_of_price(raised: Element) -> None:
    """A raised currency, or the dash in "19,-", is no power."""
    if is_currency(raised.text) or raised.text.strip() in (",-", ".-", ",–", ".–"):
        raised.tag = "span"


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
    if kind in "iI":
        for value, letters in _NUMERALS:
            times, number = divmod(number, value)
            mark += letters * times
    while number:
        number, letter = divmod(number - 1, 26)
        mark = chr(ord("a") + letter) + mark
    return mark.upper() if kind.isupper() else mark
