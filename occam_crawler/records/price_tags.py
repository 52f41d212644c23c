"""The prices that a page shows, and how likely each is to be that of its own product."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from math import log1p

from turbohtml import Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.prices import has_price, price_spans
from occam_crawler.page.texts import names_of, parent_of, texts_in
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.values import NUMBER, Conventions

LIKELY, POSSIBLE = 1.0, -1.5
"""The scores from which a price is taken on the page's word alone, and confirms a declared one."""

_DIGIT = re.compile(r"\d")
_PRICE_NAME = re.compile(
    r"(?i)pri[cz]e|preis|prix|pre[cç]i?o|prezzo|prijs|\bpris|cena|fiyat|\bprc"
    r"|цена|價|价|価格|가격|판매가"
)
_CURRENT_NAME = re.compile(r"(?i)sale|special|current|final|now|our|actual|offer|new|main|buy|deal")
_OLD_NAME = re.compile(
    r"(?i)(?<![a-z])(old|was|before|prev(ious)?|orig(inal)?|list|rrp|msrp|uvp|retail|del)(?![a-z])"
    r"|(old|was|list|original)_?price|strike|crossed|line-?through|compare|barr[eé]"
)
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
_BARE_NUMBER = re.compile(rf"\D{{0,6}}?({NUMBER.pattern})[^\d%]{{0,6}}")
_CENTS = re.compile(r"(?<=\d)[.,]?\s*\x00\s*[.,]?(\d\d)(?![\d%]|[.,]\d)")
_CENTS_NAME = re.compile(r"(?i)cent|fraction|decimal|penn")
_A_TAG, _A_LINE = 40, 160
_SCORED = 40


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
    score: float = 0.0

    @cached_property
    def is_old(self) -> bool:
        is_struck = self.element.closest("del, s, strike, [style*=line-through], [data-a-strike]")
        return bool(is_struck or _OLD_BEFORE.search(self.before) or _OLD_NAME.search(self.names))

    @cached_property
    def is_other(self) -> bool:
        """Whether it is a saving, an instalment, the cost of shipping or the price of a unit."""
        is_range = self.before.rstrip().endswith(("-", "−")) and _DIGIT.search(self.before[-8:])
        said = (not is_range and _OTHER_BEFORE.search(self.before)) or _OTHER_AFTER.match(
            self.after
        )
        return bool(said or _OTHER_NAME.search(self.names))


class PriceTags:
    def __init__(self, visible: VisiblePage, values: Conventions) -> None:
        self._visible, self._values = visible, values
        # An element that holds a whole list is asked about once for each of its prices.
        self._size, self._line_of = cache(_size), cache(_line_of)
        self.all = list(self._find())
        marks = dict.fromkeys(tag.element for tag in self.all)
        self.cards = visible.cards(marks)
        self.listed = visible.main_list(marks)
        self._in_cards = {card for group in self.cards for card in group}
        own = [tag for tag in self.all if self._is_own(tag)]
        own = sorted(
            sorted(own, key=lambda tag: abs(tag.place - visible.start))[:_SCORED], key=_place
        )
        for rank, tag in enumerate(tag for tag in own if not (tag.is_old or tag.is_other)):
            tag.score = self._score(tag, own) - 0.5 * min(rank, 3)
        self.own = own
        """Those that are not in a card or a promotion."""
        self.current = [tag for tag in own if not (tag.is_old or tag.is_other)]

    @property
    def best(self) -> PriceTag | None:
        return max(self.current, key=lambda tag: tag.score, default=None)

    def within(self, card: Element) -> list[PriceTag]:
        return self._by_card.get(card, [])

    @cached_property
    def _by_card(self) -> dict[Node, list[PriceTag]]:
        found: dict[Node, list[PriceTag]] = {}
        listed = set(self.listed)
        for tag in self.all:
            for card in listed.intersection((tag.element, *tag.element.ancestors)):
                found.setdefault(card, []).append(tag)
        return found

    def _is_own(self, tag: PriceTag) -> bool:
        around = (tag.element, *tag.element.ancestors)
        return self._in_cards.isdisjoint(around) and not self._visible.is_elsewhere(tag.element)

    def _score(self, tag: PriceTag, others: list[PriceTag]) -> float:
        distance = tag.place - self._visible.start
        beside = [each for each in others if abs(each.place - tag.place) < 6 and each is not tag]
        is_named = bool(_PRICE_NAME.search(f"{tag.names} {tag.before[-20:]}"))
        shared = next(n for n, each in enumerate(self._up(tag)) if each)
        return (
            3.5
            + 2.0 * is_named
            + 0.5 * bool(is_named and _CURRENT_NAME.search(tag.names))
            + 1.0 * bool(tag.element.closest("[itemprop=price], ins"))
            + 0.7 * any(each.is_old and each.amount > tag.amount for each in beside)
            - 0.8 * any(0 < each.amount < tag.amount and _is_its_sale(tag, each) for each in beside)
            - 0.65 * log1p(distance if distance >= 0 else -4 * distance)
            - 0.1 * min(shared, 8)
            - 0.035 * min(len(tag.before) + len(tag.after), 80)
            - 1.5 * bool(tag.element.closest("a[href]:not([href^='#']), option, header, aside li"))
            - 1.0 * (tag.text == "".join(NUMBER.findall(tag.text)))
        )

    def _up(self, tag: PriceTag) -> Iterator[bool]:
        yield from (each in self._visible.around_heading for each in tag.element.ancestors)
        yield True

    def _find(self) -> Iterator[PriceTag]:
        visible, done = self._visible, set[Node]()
        for node in visible.numeric:
            if node in done or not self._may_be_price(place := visible.places[node]):
                continue
            element, text, spans = self._holder(node)
            if not spans:
                continue
            own = texts_in(element) if text != _line(node.data) else [node]
            done.update(own)
            earlier = self._beside(element, visible.places.get(own[0], place) - 1)
            later = self._beside(element, visible.places.get(own[-1], place) + 1)
            edges = [0, *(edge for span in spans for edge in span), len(text)]
            for number, (start, end) in enumerate(spans):
                before, after = text[edges[2 * number] : start], text[end : edges[2 * number + 3]]
                if number and before.strip() in ("-", "–"):
                    break  # A range is taken at its start.
                if amount := self._values.price(text[start:end]):
                    before = before if before.strip() or number else earlier
                    after = after if after.strip() or end < len(text) else later
                    names = self._names_around(element)
                    yield PriceTag(amount, text[start:end], element, place, before, after, names)

    def _may_be_price(self, place: int) -> bool:
        texts = self._visible.strings
        if len(text := texts[place].strip()) > _A_TAG:
            return len(text) < 600 and has_price(_line(text))
        around = _line(" ".join(texts[max(0, place - 2) : place + 3])[:300])
        if has_price(around.replace(" , ", ",").replace(" . ", ".")):
            return True
        holder = parent_of(self._visible.texts[place])
        names = f"{names_of(holder)} {holder.attr('itemprop')} {names_of(parent_of(holder))}"
        return bool(_BARE_NUMBER.fullmatch(text) and _PRICE_NAME.search(names))

    def _holder(self, node: Text) -> tuple[Element, str, list[tuple[int, int]]]:
        """Return the least element that has a number with its cents and its currency."""
        element, text = parent_of(node), _line(node.data)
        found = element, text, list(price_spans(text))
        if found[2] and not _may_go_on(text):
            return found
        bare = None
        for each in (element, *list(element.ancestors)[:2]):
            if not isinstance(each, Element) or self._size(each) > 4 * _A_LINE:
                break
            if len(whole := _with_cents(each) if len(each) > 1 else _line(each.text)) > _A_TAG:
                break
            if not NUMBER.search(whole):
                break
            spans = list(price_spans(whole))
            is_longer = not found[2] or len(NUMBER.findall(whole)[0]) > len(NUMBER.findall(text)[0])
            if spans and (len(spans) == 1 or each == element) and is_longer:
                return each, whole, spans
            number = _BARE_NUMBER.fullmatch(whole)
            if number and _PRICE_NAME.search(f"{names_of(each)} {each.attr('itemprop')}"):
                bare = each, whole, [number.span(1)]
        return found if found[2] else bare or found

    def _names_around(self, element: Element) -> str:
        names, most = [names_of(element)], self._size(element) + _A_TAG
        for each in islice(element.ancestors, 3):
            if not isinstance(each, Element) or len(self._line_of(each)) > most:
                break
            is_shared = len(list(islice(price_spans(self._line_of(each)), 2))) > 1
            own = names_of(each)
            names.append(" ".join(_PRICE_NAME.findall(own)) if is_shared else own)
        return " ".join(names)

    def _beside(self, element: Element, place: int) -> str:
        """Return a neighbouring text if it is a few words on the same line or in the same row."""
        if not 0 <= place < len(self._visible.texts):
            return ""
        text = _line((node := self._visible.texts[place]).data)
        if len(text) > _A_TAG or any(price_spans(text)):
            return ""
        line = next((e for e in (element, *element.ancestors) if _is_line(e)), None)
        is_label = text.endswith(":")
        is_beside = line is not None and line in node.ancestors
        return f"{text} " if is_beside or (is_label and _precedes(node, element)) else ""


def _place(tag: PriceTag) -> int:
    return tag.place


def _is_line(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS and node.tag not in ("td", "dd")


def _precedes(node: Text, element: Element) -> bool:
    return node in islice(element.preceding, 12)


def _is_its_sale(tag: PriceTag, other: PriceTag) -> bool:
    is_lower = not (other.is_old or other.is_other) and other.amount > tag.amount / 4
    return is_lower and other.names != tag.names


def _may_go_on(text: str) -> bool:
    return bool(re.search(r"(?<![.,\d])\d+(?:[., ]\d{3})*[.,€]?$", text)) and len(text) < _A_TAG / 2


def _with_cents(element: Element) -> str:
    """Return an element's text. Raised cents, as in $19<sup>99</sup>, get their point."""
    pieces: list[str] = []
    for node in texts_in(element):
        holder = parent_of(node)
        is_cents = holder.tag in ("sup", "small") or _CENTS_NAME.search(names_of(holder))
        is_apart = pieces and pieces[-1][-1:].isdigit() and node.data[:1].isdigit()
        pieces.append(("\0" if is_cents else " " if is_apart else "") + node.data.strip())
    text = "".join(pieces)
    point = "," if re.search(r"\d\.\d{3}|€\s*$|\d,\s*\0", text) else "."
    text = re.sub(r"(?<=\d)\0?€\0?(\d\d)$", r",\1 €", _CENTS.sub(rf"{point}\1", text))
    return _line(text.replace("\0", " "))


def _size(element: Element) -> int:
    return len(element.text.strip())


def _line_of(element: Element) -> str:
    return _line(element.text)


def _line(text: str) -> str:
    return " ".join(text.split())
