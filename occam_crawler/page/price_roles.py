"""Whether the amount in an element is what a buyer pays, on a page that is as it was sent."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node, Text

from occam_crawler.page.price_wording import Tax, is_called_old, is_other_amount, tax_in
from occam_crawler.page.prices import NUMBER, PRICE_TAG_LENGTH, price_spans
from occam_crawler.page.struck_prices import is_named_as_old, is_struck
from occam_crawler.page.texts import line_of, names_of, parent_of, short_text, texts_in

_LEVELS = 3
"""How far out from an amount its label and its names are looked for."""


class PriceRole(Enum):
    CHARGED = "charged"
    """Nothing says that it is not."""
    OLD = "old"
    """A struck-out, former, list or recommended price."""
    OTHER = "other"
    """A delivery cost, a saving, an instalment, a rate or a price before tax."""


@dataclass(eq=False, kw_only=True)
class PriceContext:
    """The words and the markup around an amount, which say what it is for."""

    before: str
    after: str
    names: str
    """The classes and ids of the elements that hold it, and little else."""
    is_struck: bool

    @cached_property
    def is_old(self) -> bool:
        return self.is_struck or is_called_old(self.before, self.after)

    @cached_property
    def is_other(self) -> bool:
        return is_other_amount(self.before, self.after, self.names)

    @cached_property
    def tax(self) -> Tax | None:
        return tax_in(self.before, self.after, self.names)

    @property
    def is_before_tax(self) -> bool:
        return self.tax is Tax.EXCLUDED

    @property
    def is_current(self) -> bool:
        return not (self.is_old or self.is_other)

    @property
    def is_charged(self) -> bool:
        """Whether nothing says that a buyer pays another amount."""
        return self.is_current and not self.is_before_tax

    @property
    def role(self) -> PriceRole:
        if self.is_old:
            return PriceRole.OLD
        return PriceRole.CHARGED if self.is_charged else PriceRole.OTHER


def role_of(element: Element) -> PriceRole:
    """Say what the first amount in an element is for, by its markup, its names and its words."""
    node = next((each for each in texts_in(element) if NUMBER.search(each.data)), None)
    holders = list(_holders_of_one_amount(parent_of(node) if node else element))
    before, after = _words_around(node, holders[-1]) if node else ("", "")
    is_marked = is_struck(holders[0]) or any(map(is_named_as_old, holders))
    names = " ".join(map(names_of, holders))
    return PriceContext(before=before, after=after, names=names, is_struck=is_marked).role


def _holders_of_one_amount(element: Element) -> Iterator[Element]:
    """Yield an element, and those around it that add no more than a label."""
    yield element
    for each in islice(element.ancestors, _LEVELS):
        text = short_text(each, PRICE_TAG_LENGTH) if isinstance(each, Element) else None
        if not isinstance(each, Element) or text is None or len(list(price_spans(text))) > 1:
            return
        yield each


def _words_around(node: Text, holder: Element) -> tuple[str, str]:
    """Return the words on each side of a text's first amount, up to any other amount."""
    texts = texts_in(holder)
    place = texts.index(node)
    earlier = " ".join(map(line_of, texts[:place])) or _label_before(holder)
    line = " ".join((earlier, *map(line_of, texts[place:])))
    spans = (*price_spans(line), *(each.span() for each in NUMBER.finditer(line)))
    start, end = next(span for span in spans if span[1] > len(earlier))
    return line[:start], line[end:]


def _label_before(holder: Element) -> str:
    """Return the text before an element if it is a label, as in `<dt>RRP</dt><dd>£45</dd>`."""
    label: Node | None = next((e for e in holder.previous_siblings if line_of(e)), None)
    text = line_of(label) if label is not None else ""
    is_in_the_row = type(label) is Text or holder.tag not in ("p", "div", "li") or text[-1:] == ":"
    is_label = len(text) <= PRICE_TAG_LENGTH and not NUMBER.search(text)
    return text if is_label and is_in_the_row else ""
