"""Prices whose parts are in several elements, rewritten as the text that a reader takes in.

£19<small>99</small>         £19.99
19<sup>€99</sup>, 19€99      19.99 €
£19<small>50% off</small>    £19 50% off
$1<span>000</span>           $1000, as it was
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, takewhile

from turbohtml import Element, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.large_trees import is_bulky, split_if_bulky
from occam_crawler.page.prices import PRICE_NAME, PRICE_TAG_LENGTH, is_currency, price_spans
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import names_of, parent_of, short_text

# These two read the texts of a tree, joined by NUL, which the parser leaves in no text.
_ANY_SEAM = re.compile(r"\0(?:[0-9]|[\s.,€]++[0-9][0-9](?![0-9]))")
"""The start of a text whose digits could be cents, or could touch a number."""
_IN_A_GAP = " \t\r\n\xa0\u202f\0.,€"
_NUMBER = (
    r"(?<![\d.,])(?P<whole>[0-9]+(?:[.,'’ \xa0\u202f][0-9]{3}(?![0-9])){0,4}+)"
    r"(?P<fraction>[.,][0-9]{1,2})?+"
)
_NUMBER_AT_END = re.compile(rf"{_NUMBER}\Z")
_SEAM = re.compile(rf"{_NUMBER}(?=(?P<gap>[\s\0]*+(?P<mark>[.,€]?)[\s\0]*+)(?P<next>[0-9]+))")
_ANY_EURO_AS_POINT = re.compile(r"€[0-9](?<=[0-9]€.)")
_EURO_AS_POINT = re.compile(
    r"(?<![\w.,€])([0-9]+(?:[. \xa0][0-9]{3}){0,4})€([0-9]{2})(?![\w%€]|[.,]\d)"
)
_COUNTED = re.compile(
    r"(?i)[\s\0]*(%|[x×]\b|(months|weeks|days|years|reviews|ratings|left|sold|items|pcs|pieces|pack"
    r"|off|in stock|available|k?g|ml|cm|mm|oz)\b)|\0*[.,:/]?\d"
)
"""After two digits, this shows that they are no cents."""
_UP_TO_LAST_NUMBER = re.compile(r"(?s)\A.*\d(?:[^\0]*\0)?")
"""With the rest of that number's text, since a currency there is its own."""
_WORD = re.compile(r"[^\W\d_]+")
_MORE_OF_A_NUMBER = re.compile(r"(\d|\d{3})\s*$|\d{1,3}[.,]\d")
_CENTS_NAME = re.compile(
    r"(?i)(?<!per)(?<!re)(?<!ac)cent(?!er|r)|frac|decim|penn|pence|minor|\bsup"
)
_OTHER_NAME = re.compile(
    r"(?i)note|cit(e|ation)|\bref|\bfn|(?<!dis)count(?!r)|qty|quantity|review|rating|badge|percent"
)
_LONGEST_NUMBER, _LONGEST_GAP = 30, 400
_BREAKS = ("br", "hr", "img", "input")


def join_split_prices(root: Element, inventory: Inventory | None = None) -> None:
    """Put each price in one text.

    In a page, whose `inventory` is given, a number is a price if it has a currency or is in an
    element that is named as a price tag. Without one, `root` is known to hold a price.
    """
    if is_bulky(root) and not _may_have_any(root, inventory):
        return
    text = "\0".join(root.strings)
    if numbers := _possible_prices(text, root, inventory):
        _mend_seams(root, text, numbers)
    if "€" in text and _ANY_EURO_AS_POINT.search(text):
        _move_euro_signs(root)


def _mend_seams(root: Element, text: str, numbers: list[tuple[re.Match[str], bool]]) -> None:
    """Mend the seam after each number that is surely a price, or is in a price tag."""
    texts = [node for node in root.descendants if type(node) is Text]
    ends = list(accumulate(len(string) + 1 for string in text.split("\0")))
    # From the last, so that no edit moves what an earlier seam points at.
    for found, is_sure in reversed(numbers):
        first, last = (bisect_right(ends, found.start(part)) for part in ("whole", "next"))
        seam = _Seam(found, texts, first, last)
        if is_sure or seam.is_in_price_tag:
            seam.mend()


def _move_euro_signs(root: Element) -> None:
    """Write 19€99 as 19.99 €, except in code."""
    for node in root.descendants:
        if type(node) is Text and "€" in node.data and not parent_of(node).closest("pre, code"):
            node.data = _EURO_AS_POINT.sub(_with_point, node.data)


def _may_have_any(root: Element, inventory: Inventory | None) -> bool:
    """Look for a split price in a very large tree, without holding all its text at once."""
    texts = ("\0".join(subtree.root.strings) for subtree in split_if_bulky(root))
    return any(
        _possible_prices(text, root, inventory) or _ANY_EURO_AS_POINT.search(text) for text in texts
    )


def _possible_prices(
    text: str, root: Element, inventory: Inventory | None
) -> list[tuple[re.Match[str], bool]]:
    """Return the numbers at seams that may be prices, each with whether it surely is one."""
    numbers = [(found, not inventory or _has_currency(found)) for found in _numbers_at_seams(text)]
    sure = [number for number in numbers if number[1]]
    if inventory and len(sure) < len(numbers) and not _has_price_tags(root, inventory):
        return sure
    return numbers


def _has_price_tags(root: Element, inventory: Inventory) -> bool:
    is_named = any(PRICE_NAME.search(names.as_spelt) for names in inventory.names.values())
    return is_named or root.select_one("[itemprop*=price i]") is not None


@dataclass
class _Seam:
    """Where a number ends in one text, and digits start in another."""

    found: re.Match[str]
    texts: list[Text]
    first: int
    last: int
    """The places of those two among the texts."""

    def mend(self) -> None:
        if self._has_cents():
            self._join()
        elif not self._digits_touch():
            return
        elif self._is_one_number():
            self._merge()
        else:
            self._set_apart()

    def _has_cents(self) -> bool:
        """Say whether the digits are the number's cents, and no footnote, count or next price."""
        if self.found["fraction"] or not self._digits_stand_alone() or self._is_other_thing():
            return False
        names = " ".join(map(names_of, self._around_digits))
        if self._is_broken:
            return bool(_CENTS_NAME.search(names)) and not self._is_in("td", "th", "li")
        if _CENTS_NAME.search(names) or self._is_in("sup", "small"):
            return True
        if not self._around_digits and not self._around_number:
            return False
        if self._has_unit():
            return False
        is_spaced = any(map(str.isspace, self.found["gap"]))
        return not is_spaced or (self.is_in_price_tag and self._is_all_of_its_element())

    def _has_unit(self) -> bool:
        """Say whether a word that is no currency touches the digits, as in "24h"."""
        following = self.texts[self.last + 1 : self.last + 2]
        word = _WORD.match(following[0].data) if following else None
        if word is None or is_currency(word[0]):
            return False
        return parent_of(following[0]) == self._common

    def _digits_touch(self) -> bool:
        """Say whether the digits would read as more of the price, as in "£1950% off"."""
        if self.found["gap"].strip("\0") or self._is_broken:
            return False
        if self._is_in("sup"):
            return False  # The Markdown marks it as raised.
        return bool(self._around_digits or self._around_number)

    def _is_one_number(self) -> bool:
        """Say whether the digits are the number's thousands, or its next single digit."""
        is_complete = len(self.found["fraction"] or "") == 3
        goes_on = _MORE_OF_A_NUMBER.match(self.texts[self.last].data) is not None
        return goes_on and not is_complete and not self._is_other_thing()

    def _merge(self) -> None:
        number, digits = self.texts[self.first], self.texts[self.last]
        number.data, digits.data = number.data + digits.data, ""

    def _join(self) -> None:
        """Write the whole price in the number's text, and empty the texts of its other parts."""
        number, digits = self.texts[self.first], self.texts[self.last]
        is_plain = self.found["gap"].strip("\0") in (".", ",")
        if is_plain and not (self._is_in("sup") or self._is_broken):
            return
        whole = self.found["whole"]
        point = self._own_point() or _point_after(whole)
        head = number.data.rstrip().rstrip(".,€").rstrip().removesuffix(whole)
        rest = digits.data.partition(self.found["next"])[2]
        for part in self.texts[self.first + 1 : self.last + 1]:
            part.data = ""
        if self.found["mark"] == "€":
            rest = f" €{rest}"
        if self._is_broken:
            head += self._take_currency(range(self.first - 1, -1, -1))
            rest += self._take_currency(range(self.last + 1, len(self.texts)))
        number.data = f"{head}{whole}{point}{self.found['next']}{rest}"

    def _set_apart(self) -> None:
        # After a space, three digits would still read as thousands.
        is_group = len(self.found["next"]) == 3 and not self.found["fraction"]
        self.texts[self.first].data += "; " if is_group else " "

    def _own_point(self) -> str:
        """Return the page's own decimal sign, unless it is raised with the cents."""
        mark = self.found["mark"]
        is_raised = mark in self.texts[self.last].data and self._is_in("sup")
        return mark if mark in (".", ",") and not is_raised else ""

    def _is_in(self, *tags: str) -> bool:
        """Say whether the digits, and not the number, are in an element with one of some tags."""
        return any(each.tag in tags for each in self._around_digits)

    def _take_currency(self, places: range) -> str:
        """Empty and return the nearest text if it is this price's currency."""
        texts = (self.texts[place] for place in places[:4])
        nearest = next((text for text in texts if text.data.strip()), None)
        if (
            nearest is None
            or not is_currency(nearest.data)
            or self._common not in nearest.ancestors
        ):
            return ""
        currency, nearest.data = nearest.data.strip(), ""
        return currency

    def _digits_stand_alone(self) -> bool:
        """Say whether there are two, with nothing but a currency after them in their element."""
        if len(self.found["next"]) != 2 or _COUNTED.match(
            self.found.string, self.found.end("next")
        ):
            return False
        rest = self.texts[self.last].data.partition(self.found["next"])[2].strip(" \t\n\xa0*")
        return not rest or is_currency(rest) or rest.startswith("/") or not self._around_digits

    def _is_other_thing(self) -> bool:
        number, digits = self.texts[self.first], self.texts[self.last]
        if is_struck(number) != is_struck(digits) or parent_of(digits).closest("pre, code"):
            return True
        for each in self._around_digits:
            if each.tag in ("a", "button", "option") or _OTHER_NAME.search(names_of(each)):
                return True
        # Two elements of one class are two prices, or two items of a list.
        classes = [parent_of(text).attr("class") for text in (number, digits)]
        return bool(self._around_number and classes[0]) and classes[0] == classes[1]

    def _is_all_of_its_element(self) -> bool:
        whole = re.sub(r"\D", "", self.found["whole"])
        return re.sub(r"\D", "", self._common.text) == whole + self.found["next"]

    @cached_property
    def _common(self) -> Element:
        """The least element that holds both texts."""
        shared = set(self.texts[self.first].ancestors)
        around = (each for each in self.texts[self.last].ancestors if each in shared)
        return next(each for each in around if isinstance(each, Element))

    @cached_property
    def _around_number(self) -> list[Element]:
        return self._only_around(self.texts[self.first])

    @cached_property
    def _around_digits(self) -> list[Element]:
        return self._only_around(self.texts[self.last])

    def _only_around(self, text: Text) -> list[Element]:
        inner = takewhile(lambda each: each != self._common, text.ancestors)
        return [each for each in inner if isinstance(each, Element)]

    @cached_property
    def _is_broken(self) -> bool:
        """Whether the two texts are on different lines, unless a style sheet says otherwise."""
        if any(each.tag in BLOCK_TAGS for each in (*self._around_number, *self._around_digits)):
            return True
        following = islice(self.texts[self.first].following, 20)
        between = takewhile(lambda node: node != self.texts[self.last], following)
        return any(isinstance(node, Element) and node.tag in _BREAKS for node in between)

    @cached_property
    def is_in_price_tag(self) -> bool:
        for each in (self._common, parent_of(self._common)):
            if PRICE_NAME.search(f"{names_of(each)} {each.attr('itemprop')}"):
                return short_text(each, PRICE_TAG_LENGTH) is not None
        return False


def _numbers_at_seams(text: str) -> Iterator[re.Match[str]]:
    for seam in _ANY_SEAM.finditer(text):
        start = max(0, seam.start() - _LONGEST_GAP)
        before = text[start : seam.start()].rstrip(_IN_A_GAP)
        if not before[-1:].isdigit():
            continue
        end = start + len(before)
        number = _NUMBER_AT_END.search(text, max(0, end - _LONGEST_NUMBER), end)
        found = _SEAM.match(text, number.start()) if number else None
        if found and (len(found["next"]) == 2 or not found["gap"].strip("\0")):
            yield found


def _has_currency(found: re.Match[str]) -> bool:
    """Say whether a currency stands before a seam's number, in its gap or after its digits."""
    if found["mark"] == "€":
        return True
    text, start, end = found.string, found.start(), found.end("next")
    since_last_number = _UP_TO_LAST_NUMBER.sub("", text[max(0, start - _LONGEST_GAP) : start])
    before = " ".join(since_last_number.replace("\0", " ").split())[-8:]
    after = " ".join(text[end : end + _LONGEST_GAP].replace("\0", " ").split())[:8]
    return any(a <= len(before) + 1 < b for a, b in price_spans(f"{before} 1 {after}"))


def _with_point(found: re.Match[str]) -> str:
    whole, cents = found.groups()
    return f"{whole}{_point_after(whole)}{cents} €"


def _point_after(whole: str) -> str:
    """Return a point, as in 19.99, or a comma if a point sets off the thousands: 1.299,99."""
    return "," if "." in whole else "."
