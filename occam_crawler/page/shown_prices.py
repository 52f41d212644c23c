"""The prices that a page shows, each with the words and names that say what it is for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import chain, islice, pairwise
from typing import NamedTuple

from turbohtml import Element, Node, Text

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.price_roles import PriceContext
from occam_crawler.page.price_wording import is_called_the_price
from occam_crawler.page.prices import (
    BARE_NUMBER,
    NUMBER,
    PRICE_NAME,
    PRICE_TAG_LENGTH,
    has_price,
    is_currency,
    price_spans,
)
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import are_on_different_lines, names_of, parent_of, texts_in
from occam_crawler.page.visible import VisiblePage

STRESSED = "b, strong, ins, big, h1, h2, h3, h4"

_ENDS_WITHOUT_CENTS = re.compile(r"(?<![.,\d])\d+(?:[., ]\d{3})*[.,€]?$")
_WITH_CENTS = re.compile(r"\d[\d.,'’ ]*[.,](?:\d\d|[-–—])")
_LIKE_A_PRICE = re.compile(
    rf"(?:[A-Z][A-Za-z]{{0,2}}\.? ?)?(?P<number>{NUMBER.pattern})"
    r"(?P<end>[.,/][-–—]| ?[^\W\d]{1,4}\.?)?"
)
"""A number, with at most a currency that we do not know."""
_IN_THOUSANDS = re.compile(r"\d{1,3}([., ]\d{3})+([.,]\d\d)?")
_AT_AN_END = re.compile(r"^\W{0,2}\d|\d\W{0,2}$")
_NO_PRICE_AFTER = re.compile(r"(?i)\s*(%|stars?\b)")
_ABOVE_THE_HEADING, _BELOW_THE_HEADING = 20, 40
"""In texts. A number with neither a currency nor a name is only looked for this near."""
_BEST_RATING = 5
_A_PARAGRAPH, _A_BOX = 600, 640


@dataclass(eq=False)
class PriceTag(PriceContext):
    amount: Decimal
    text: str
    """With its currency, if that stands beside it."""
    element: Element
    place: int

    @cached_property
    def is_named(self) -> bool:
        """Whether its names or its label have a word for "price"."""
        return PRICE_NAME.search(self.names) is not None or is_called_the_price(
            self.before.rstrip()
        )


def shown_prices(visible: VisiblePage, amounts: Amounts) -> Iterator[PriceTag]:
    return _Finder(visible, amounts).tags()


def unmarked_prices(
    visible: VisiblePage, amounts: Amounts, known: Iterable[PriceTag]
) -> Iterator[PriceTag]:
    """Yield the numbers near the heading that have no currency that we know, and no price's name.

    They have a label, cents, or letters before thousands: "Price: 1299", "162,92", "R 1,299".
    """
    first = max(0, visible.start - _ABOVE_THE_HEADING)
    finder, taken = _Finder(visible, amounts), {tag.place for tag in known}
    for place, node in enumerate(visible.texts[first : visible.start + _BELOW_THE_HEADING], first):
        text = _line(node.data)
        if place in taken or len(text) > PRICE_TAG_LENGTH or not NUMBER.search(text):
            continue
        if span := _unmarked_span(text, visible.strings[place - 1] if place else ""):
            tags = finder.tags_in(_Reading(parent_of(node), text, [span]), node, [node])
            yield from (tag for tag in tags if tag.amount > _BEST_RATING)


def _unmarked_span(text: str, previous: str) -> tuple[int, int] | None:
    """Return where a text has a number that may be a price. `previous` may be its label."""
    if _WITH_CENTS.fullmatch(text):
        return 0, len(text)
    found = _LIKE_A_PRICE.search(text)
    if found is None or found.end() < len(text):
        return None
    if is_called_the_price(text[: found.start()].rstrip() or previous.rstrip()):
        return found.span("number")
    has_letters_before = found.start() == 0 < found.start("number")
    is_plain = has_letters_before and not found["end"] and _IN_THOUSANDS.fullmatch(found["number"])
    return found.span("number") if is_plain else None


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
        self._has_several_prices = cache(_has_several_prices)

    def tags(self) -> Iterator[PriceTag]:
        done = set[Node]()
        for node in self._visible.numeric:
            if node in done or not self._may_be_price(self._visible.places[node]):
                continue
            reading = self._read(node)
            parts = [node] if reading.text == _line(node.data) else texts_in(reading.element)
            if not (reading.spans and has_price(reading.text)):
                reading, parts = self._read_after_a_sign(node) or (reading, parts)
            if reading.spans:
                done.update(parts)
                yield from self.tags_in(reading, node, parts)

    def tags_in(self, reading: _Reading, node: Text, parts: list[Text]) -> Iterator[PriceTag]:
        """Yield a reading's prices. One with no words beside it gets its neighbours' words."""
        (element, text, spans), places = reading, self._visible.places
        place = places[node]
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        for number, (start, end) in enumerate(spans):
            before, after = text[edges[2 * number] : start], text[end : edges[2 * number + 3]]
            if number and before.strip() in ("-", "–"):
                return  # A range is taken at its start.
            amount = self._amounts.price(text[start:end])
            if end == len(text):
                after = self._beside(element, places.get(parts[-1], place) + 1)
            if not amount or _counts_something(text[start:end], after):
                continue
            if number == 0 and not before.strip():
                before = self._beside(element, places.get(parts[0], place) - 1)
            names = self._names_around(element)
            yield PriceTag(
                amount,
                text[start:end],
                element,
                place,
                before=before,
                after=after,
                names=names,
                is_struck=is_struck(node),
            )

    def _may_be_price(self, place: int) -> bool:
        texts = self._visible.strings
        text = texts[place].strip()
        if len(text) < _A_PARAGRAPH and has_price(_line(text)):
            return True
        if len(text) > PRICE_TAG_LENGTH:
            return False
        if not (_AT_AN_END.search(text) or BARE_NUMBER.fullmatch(text)):
            return False  # No neighbour's currency can reach its numbers.
        before = " ".join(texts[max(0, place - 2) : place]).rstrip()[-PRICE_TAG_LENGTH:]
        after = " ".join(texts[place + 1 : place + 3]).lstrip()[:PRICE_TAG_LENGTH]
        around = _line(f"{before} {text} {after}")
        if has_price(around.replace(" , ", ",").replace(" . ", ".")):
            return True
        if not BARE_NUMBER.fullmatch(text):
            return False
        holder = parent_of(self._visible.texts[place])
        names = f"{names_of(holder)} {holder.attr('itemprop')} {names_of(parent_of(holder))}"
        return PRICE_NAME.search(names) is not None

    def _read(self, node: Text) -> _Reading:
        """Read a number in the least element that has its cents and its currency.

        Failing that, read it as a bare number in the largest small element named as a price.
        """
        text = _line(node.data)
        own = _Reading(parent_of(node), text, list(price_spans(text)))
        if own.spans and not _may_go_on(text):
            return own
        best = bare = own
        for wider in self._small_elements_around(node):
            is_one = len(wider.spans) == 1 or (wider.spans and wider.element == own.element)
            if is_one and (_goes_on(best, wider) if best.spans else _is_part_of(node, wider)):
                best = wider
                if not _may_go_on(wider.text):
                    break
            number = BARE_NUMBER.fullmatch(wider.text)
            if number and _is_named_as_price(wider.element):
                bare = wider._replace(spans=[number.span(1)])
        return best if best.spans else bare

    def _read_after_a_sign(self, node: Text) -> tuple[_Reading, list[Text]] | None:
        """Read "$", "39.", "99" as one price, though no element holds only those texts."""
        texts, place = self._visible.texts, self._visible.places[node]
        if not place or not _line(texts[place - 1].data).endswith(("$", "£")):
            return None
        parts = texts[place - 1 : place + (2 if node.data.strip().endswith(".") else 1)]
        text = _joined_text(parts)
        if len(text) > PRICE_TAG_LENGTH or are_on_different_lines(parts[0], parts[-1]):
            return None
        spans = list(price_spans(text))
        is_one = len(spans) == 1 and spans[0][1] == len(text)
        return (_Reading(parent_of(node), text, spans), parts) if is_one else None

    def _small_elements_around(self, node: Text) -> Iterator[_Reading]:
        for inner, each in pairwise((node, *islice(node.ancestors, 3))):
            if not isinstance(each, Element) or self._size(each) > _A_BOX:
                return
            if _is_before_a_price(inner):
                return  # The currency is not this number's, as in "Size 42", "£89".
            text = _joined_text(texts_in(each)) if len(each) > 1 else _line(each.text)
            if len(text) > PRICE_TAG_LENGTH or not NUMBER.search(text):
                return
            yield _Reading(each, text, list(price_spans(text)))

    def _names_around(self, element: Element) -> str:
        names, most = [names_of(element)], self._size(element) + PRICE_TAG_LENGTH
        for each in islice(element.ancestors, 3):
            if not isinstance(each, Element) or len(self._line_of(each)) > most:
                break
            is_shared = self._has_several_prices(self._line_of(each))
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
        if is_currency(text) or NUMBER.fullmatch(text):  # It is a part of the next price.
            return ""
        line = next(filter(_is_line, chain([element], element.ancestors)), None)
        is_label = text.endswith(":")
        is_beside = line is not None and line in node.ancestors
        return f"{text} " if is_beside or (is_label and _precedes(node, element)) else ""


def _counts_something(text: str, after: str) -> bool:
    """Say whether a number without a currency is a percentage or a rating."""
    return _NO_PRICE_AFTER.match(after) is not None and not has_price(text)


def _has_several_prices(text: str) -> bool:
    return len(list(islice(price_spans(text), 2))) > 1


def _is_line(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS and node.tag not in ("td", "dd")


def _precedes(node: Text, element: Element) -> bool:
    return node in islice(element.preceding, 12)


def _is_named_as_price(element: Element) -> bool:
    return PRICE_NAME.search(f"{names_of(element)} {element.attr('itemprop')}") is not None


def _is_before_a_price(node: Node) -> bool:
    """Say whether the next node with a text is a price that starts with its currency."""
    texts = (_line(each.text) for each in node.next_siblings)
    text = next(filter(None, texts), "")
    return not text[:1].isdigit() and any(start == 0 for start, _ in price_spans(text))


def _may_go_on(text: str) -> bool:
    """Say whether a text is a short price without cents, which the next text may have."""
    return len(text) < PRICE_TAG_LENGTH / 2 and _ENDS_WITHOUT_CENTS.search(text) is not None


def _goes_on(own: _Reading, wider: _Reading) -> bool:
    """Say whether the first price in a wider text is a text's own, with more digits."""
    short, long = (NUMBER.findall(each.text[slice(*each.spans[0])])[0] for each in (own, wider))
    return bool(long != short and long.startswith(short))


def _is_part_of(node: Text, wider: _Reading) -> bool:
    """Say whether a text is in a wider text's price, and is no size or rating beside it."""
    nodes = texts_in(wider.element)
    if node not in nodes:
        return False
    end = len(_joined_text(nodes[: nodes.index(node) + 1]))
    start = end - len(_line(node.data))
    return any(first < end and start < last for first, last in wider.spans)


def _joined_text(nodes: list[Text]) -> str:
    """Return some texts in one line, keeping apart two that would make one number."""
    rest = (_between(first, second) + second.data.strip() for first, second in pairwise(nodes))
    return _line("".join((*(node.data.strip() for node in nodes[:1]), *rest)))


def _between(first: Text, second: Text) -> str:
    """Return what parts two texts. After a space, three digits still read as thousands."""
    left, right = first.data.strip(), second.data.strip()
    if not left[-1].isdigit():
        return ""
    if not right[0].isdigit():
        is_spaced = first.data[-1].isspace() or second.data[0].isspace()
        return " " if is_spaced and right[0].isalpha() else ""
    has_words = any(map(str.isalpha, left)) and not has_price(_line(left))
    is_other = has_words or parent_of(second).tag == "sup" or are_on_different_lines(first, second)
    return "; " if is_other else " "


def _size(element: Element) -> int:
    return len(element.text.strip())


def _line_of(element: Element) -> str:
    return _line(element.text)


def _line(text: str) -> str:
    return " ".join(text.split())
