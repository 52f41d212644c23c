"""The prices that a page shows, each with the words and names that say what it is for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.prices import (
    BARE_NUMBER,
    NUMBER,
    PRICE_NAME,
    PRICE_TAG_LENGTH,
    has_price,
    price_spans,
)
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import names_of, parent_of, texts_in
from occam_crawler.page.visible import VisiblePage

_DIGIT = re.compile(r"\d")
_OTHER_NAME = re.compile(
    r"(?i)ship|deliver|versand|saving|(?<![a-z])save|instal+ment|financ|month|per-?unit|unit-?price"
    r"|base-?price|ppu|subscri|coupon|voucher|reward|points|subtotal|cart-?total|ex(cl)?[-_]?(vat|tax)"
)
_OLD_BEFORE = re.compile(
    r"(?i)\b(was|were|rrp|msrp|srp|uvp|pvp|m\.?r\.?p"
    r"|list( price)?|(regular|original|old|retail|normal)"
    r" price|reg|originally|compare at|statt|vorher|bisher|antes|avant|au lieu de|prix conseillé"
    r"|listino|prima|voorheen|adviesprijs|定価|原價|市價|建議售價|原价|정가)\W{0,4}$"
)
_OTHER_BEFORE = re.compile(
    r"(?i)(?:\b(sav(e|ings?)|shipping|delivery|postage|over|above|spend|worth|deposit|total|fees?|tax"
    r"|sparen|ersparnis|versand\w*|lieferung|über|[ée]conomi\w+|livraison|dès|ahorr\w+|env[ií]o"
    r"|risparmi\w*|spedizione|frete|verzend\w+"
    r"|доставка|скидка)\b[^.\d]{0,14}|배송비? ?|送料 ?|運費 ?"
    r"|(payments?|instal+ments?|cuotas|raten|rate|parcelas) (of|de|à|von|da|from) |\d ?[x×] (de )?"
    r"|[-−+] ?)$"
)
_OTHER_AFTER = re.compile(
    r"(?i)\W{0,2}((/|per |pro |par |por |al |a |im |each )\s?(mo\b|month|monat|mois|mes|mês|week|wk"
    r"|kg|k?g\b|100|1 ?(l|kg)|l\b|lit|oz|ounce|fl|lb|count"
    r"|m²|m2)|off\b|(for )?(shipping|delivery|postage)"
    r"|versand|discount|rabatt|de (r[ée]duction|livraison|descuento|env[ií]o)|cashback|mtl|monthly"
    r"|ex(cl)?\.? (vat|tax)|in \d+ (interest|instal|pay))"
)
_ENDS_WITHOUT_CENTS = re.compile(r"(?<![.,\d])\d+(?:[., ]\d{3})*[.,€]?$")
_A_PARAGRAPH, _A_BOX = 600, 640


@dataclass(eq=False)
class PriceTag:
    amount: Decimal
    text: str
    """With its currency, if that stands beside it."""
    element: Element
    place: int
    before: str
    after: str
    names: str
    """The classes and ids of the elements that hold it, and little else."""
    is_struck: bool

    @cached_property
    def is_old(self) -> bool:
        return self.is_struck or _OLD_BEFORE.search(self.before) is not None

    @cached_property
    def is_other(self) -> bool:
        """Whether it is a saving, an instalment, the cost of shipping or the price of a unit."""
        if _OTHER_AFTER.match(self.after) or _OTHER_NAME.search(self.names):
            return True
        ends_range = self.before.rstrip().endswith(("-", "−")) and _DIGIT.search(self.before[-8:])
        return not ends_range and _OTHER_BEFORE.search(self.before) is not None

    @property
    def is_current(self) -> bool:
        return not (self.is_old or self.is_other)


def shown_prices(visible: VisiblePage, amounts: Amounts) -> Iterator[PriceTag]:
    return _Finder(visible, amounts).tags()


class _Reading(NamedTuple):
    """An element's text, and where the prices are in it."""

    element: Element
    text: str
    spans: list[tuple[int, int]]


class _Finder:
    def __init__(self, visible: VisiblePage, amounts: Amounts) -> None:
        self._visible, self._amounts = visible, amounts
        # An element that holds a whole list is asked about once for each of its prices.
        self._size, self._line_of = cache(_size), cache(_line_of)

    def tags(self) -> Iterator[PriceTag]:
        done = set[Node]()
        for node in self._visible.numeric:
            if node in done or not self._may_be_price(self._visible.places[node]):
                continue
            reading = self._read(node)
            if reading.spans:
                parts = [node] if reading.text == _line(node.data) else texts_in(reading.element)
                done.update(parts)
                yield from self._tags_in(reading, node, parts)

    def _tags_in(self, reading: _Reading, node: Text, parts: list[Text]) -> Iterator[PriceTag]:
        """Yield a reading's prices. One with no words beside it gets its neighbours' words."""
        (element, text, spans), places = reading, self._visible.places
        place = places[node]
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        for number, (start, end) in enumerate(spans):
            before, after = text[edges[2 * number] : start], text[end : edges[2 * number + 3]]
            if number and before.strip() in ("-", "–"):
                return  # A range is taken at its start.
            amount = self._amounts.price(text[start:end])
            if not amount:
                continue
            if number == 0 and not before.strip():
                before = self._beside(element, places.get(parts[0], place) - 1)
            if end == len(text):
                after = self._beside(element, places.get(parts[-1], place) + 1)
            names = self._names_around(element)
            yield PriceTag(
                amount, text[start:end], element, place, before, after, names, is_struck(node)
            )

    def _may_be_price(self, place: int) -> bool:
        texts = self._visible.strings
        if len(text := texts[place].strip()) > PRICE_TAG_LENGTH:
            return len(text) < _A_PARAGRAPH and has_price(_line(text))
        around = _line(" ".join(texts[max(0, place - 2) : place + 3])[:300])
        if has_price(around.replace(" , ", ",").replace(" . ", ".")):
            return True
        holder = parent_of(self._visible.texts[place])
        names = f"{names_of(holder)} {holder.attr('itemprop')} {names_of(parent_of(holder))}"
        return bool(BARE_NUMBER.fullmatch(text) and PRICE_NAME.search(names))

    def _read(self, node: Text) -> _Reading:
        """Read a number in the least element that has its cents and its currency.

        Failing that, read it as a bare number in the largest small element named as a price.
        """
        text = _line(node.data)
        own = _Reading(parent_of(node), text, list(price_spans(text)))
        if own.spans and not _may_go_on(text):
            return own
        bare = own
        for wider in self._small_elements_around(node):
            is_one = len(wider.spans) == 1 or (wider.spans and wider.element == own.element)
            if is_one and (not own.spans or _digits(wider.text) > _digits(text)):
                return wider
            number = BARE_NUMBER.fullmatch(wider.text)
            if number and _is_named_as_price(wider.element):
                bare = wider._replace(spans=[number.span(1)])
        return own if own.spans else bare

    def _small_elements_around(self, node: Text) -> Iterator[_Reading]:
        for each in islice(node.ancestors, 3):
            if not isinstance(each, Element) or self._size(each) > _A_BOX:
                return
            text = _joined_text(each) if len(each) > 1 else _line(each.text)
            if len(text) > PRICE_TAG_LENGTH or not NUMBER.search(text):
                return
            yield _Reading(each, text, list(price_spans(text)))

    def _names_around(self, element: Element) -> str:
        names, most = [names_of(element)], self._size(element) + PRICE_TAG_LENGTH
        for each in islice(element.ancestors, 3):
            if not isinstance(each, Element) or len(self._line_of(each)) > most:
                break
            is_shared = len(list(islice(price_spans(self._line_of(each)), 2))) > 1
            own = names_of(each)
            names.append(" ".join(PRICE_NAME.findall(own)) if is_shared else own)
        return " ".join(names)

    def _beside(self, element: Element, place: int) -> str:
        """Return a neighbouring text if it is a few words on the same line or in the same row."""
        if not 0 <= place < len(self._visible.texts):
            return ""
        text = _line((node := self._visible.texts[place]).data)
        if len(text) > PRICE_TAG_LENGTH or any(price_spans(text)):
            return ""
        line = next((e for e in (element, *element.ancestors) if _is_line(e)), None)
        is_label = text.endswith(":")
        is_beside = line is not None and line in node.ancestors
        return f"{text} " if is_beside or (is_label and _precedes(node, element)) else ""


def _is_line(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS and node.tag not in ("td", "dd")


def _precedes(node: Text, element: Element) -> bool:
    return node in islice(element.preceding, 12)


def _is_named_as_price(element: Element) -> bool:
    return PRICE_NAME.search(f"{names_of(element)} {element.attr('itemprop')}") is not None


def _may_go_on(text: str) -> bool:
    """Say whether a text is a short price without cents, which the next text may have."""
    return len(text) < PRICE_TAG_LENGTH / 2 and _ENDS_WITHOUT_CENTS.search(text) is not None


def _digits(text: str) -> int:
    """Return the length of a text's first number."""
    return len(NUMBER.findall(text)[0])


def _joined_text(element: Element) -> str:
    """Return an element's text with a space only where two parts would make one number."""
    text = ""
    for node in texts_in(element):
        is_apart = text[-1:].isdigit() and node.data[:1].isdigit()
        text += f" {node.data.strip()}" if is_apart else node.data.strip()
    return _line(text)


def _size(element: Element) -> int:
    return len(element.text.strip())


def _line_of(element: Element) -> str:
    return _line(element.text)


def _line(text: str) -> str:
    return " ".join(text.split())
