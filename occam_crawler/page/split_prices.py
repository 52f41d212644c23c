"""Prices whose parts are in several elements, rewritten as the text that a reader takes in.

£19<small>99</small>         £19.99
19<sup>€99</sup>, 19€99      19.99 €
£19<small>50% off</small>    £19 50% off
$1<span>000</span>           $1000, as it was
<b>Size 42</b><b>€89</b>     Size 42 €89
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, takewhile

from turbohtml import Element, Text

from occam_crawler.page.amounts import IN_THOUSANDTHS
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.large_trees import is_bulky, split_if_bulky
from occam_crawler.page.prices import (
    PRICE_NAME,
    PRICE_TAG_LENGTH,
    PRICE_WORDS,
    has_price,
    is_currency,
    price_spans,
)
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import (
    are_on_different_lines,
    line_of,
    names_of,
    parent_of,
    short_text,
)

# These two read the texts of a tree, joined by NUL, which the parser leaves in no text.
_ANY_SEAM = re.compile(r"\0(?:[0-9]|[\s.,:€]++[0-9][0-9](?![0-9]))")
"""The start of a text whose digits could be cents, or could touch a number."""
_IN_A_GAP = " \t\r\n\xa0\u202f\0.,:€"
_NUMBER = (
    r"(?<![\d.,])(?P<whole>[0-9]+(?:[.,'’ \xa0\u202f][0-9]{3}(?![0-9])){0,4}+)"
    r"(?P<fraction>[.,][0-9]{1,2})?+"
)
_NUMBER_AT_END = re.compile(rf"{_NUMBER}\Z")
_SEAM = re.compile(rf"{_NUMBER}(?=(?P<gap>[\s\0]*+(?P<mark>[.,:€]?)[\s\0]*+)(?P<next>[0-9]+))")
_ANY_EURO_AS_POINT = re.compile(r"€[0-9](?<=[0-9]€.)")
_EURO_AS_POINT = re.compile(
    r"(?<![\w.,€])([0-9]+(?:[. \xa0][0-9]{3}){0,4})€([0-9]{2})(?![\w%€]|[.,]\d)"
)
_COUNTED = re.compile(
    r"(?i)\s*(%|[x×]\b|(months|weeks|days|years|reviews|ratings|left|sold|items|pcs|pieces|pack"
    r"|off|in stock|available|k?g|ml|cm|mm|oz)\b)|[.,:/]?\d"
)
"""After two digits, this shows that they are no cents."""
_UP_TO_LAST_NUMBER = re.compile(r"(?s)\A.*\d(?:[^\0]*\0)?")
"""With the rest of that number's text, since a currency there is its own."""
_FRACTION = re.compile(r"\A[.,][0-9][0-9]")
_WORD = re.compile(r"[^\W\d_]+")
_MORE_OF_A_NUMBER = re.compile(r"(\d|\d{3})\s*(\0|$)|\d{1,3}[.,]\d\d")
_NO_FOOTNOTE = re.compile(r"[09]\d")
"""No note is numbered 05, and far more prices than notes end in 95 or 99."""
_SPACING = re.compile(r"(?i)margin|padding|display|float")
_CENTS_NAME = re.compile(
    r"(?i)(?<!per)(?<!re)(?<!ac)cent(?!er|r)|frac|decim|penn|pence|minor|\bsup"
)
_OTHER_NAME = re.compile(
    r"(?i)note|cit(e|ation)|\bref|\bfn|(?<!dis)count(?!r)|qty|quantity|review|rating|badge|percent"
)
_LONGEST_NUMBER, _LONGEST_GAP = 30, 400
_CODE = "pre, code, kbd, samp"
_A_SHORT_SENTENCE, _A_SENTENCE = 3, 6
"""In words, with a full stop and without. "From only £19 a month" is a price with its label."""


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
    starts = pairwise([0, *(found.start() for found, _ in numbers)])
    places = list(accumulate(text.count("\0", *between) for between in starts))
    # From the last, so that no edit moves what an earlier seam points at.
    for (found, is_sure), first in zip(reversed(numbers), reversed(places), strict=True):
        last = first + found["gap"].count("\0")
        seam = _Seam(found, texts, first, last)
        if is_sure or seam.is_in_price_tag:
            seam.mend()


def _move_euro_signs(root: Element) -> None:
    """Write 19€99 as 19.99 €, except in code."""
    for node in root.descendants:
        if type(node) is Text and "€" in node.data and not parent_of(node).closest(_CODE):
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
    is_named = any(word in names.text for names in inventory.names.values() for word in PRICE_WORDS)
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
        if any(parent_of(self.texts[place]).closest(_CODE) for place in (self.first, self.last)):
            return
        if self._is_one_run_of_prose():
            self._merge()
        elif self._has_cents():
            self._join()
        elif not self._digits_touch():
            return
        elif self._is_one_number():
            self._merge()
        else:
            self._set_apart()

    def _is_one_run_of_prose(self) -> bool:
        """Say whether an editor split a number into pieces that look alike, as Google Docs does."""
        if self._gap or self._is_broken or self._is_complete or self._are_two_prices():
            return False
        if not self._around_digits:
            return self._is_in_sentence and not any(e.tag == "a" for e in self._around_number)
        number, digits = (
            [(each.tag, dict(each.attrs)) for each in around]
            for around in (self._around_number, self._around_digits)
        )
        if number != digits:
            return False
        style = "".join(each.attr("style") or "" for each in self._around_digits)
        return not _SPACING.search(style) if style else self._is_in_sentence

    def _has_cents(self) -> bool:
        """Say whether the digits are the number's cents, and no footnote, count or next price."""
        if self.found["fraction"] or not self._digits_stand_alone() or self._is_other_thing():
            return False
        if self._is_broken:
            return self._is_named_as_cents and not self._is_in("td", "th", "li")
        if self.found["mark"] == ":":  # As in Sweden's 19:90 kr.
            return self._gap == ":" and self._is_set_as_cents
        if self._is_set_as_cents:
            return not self._is_footnote()
        if not (self._around_digits or self._around_number) or self._has_unit():
            return False
        is_spaced = any(map(str.isspace, self._gap))
        return not is_spaced or self._is_all_of_a_price_tag()

    def _is_footnote(self) -> bool:
        """Say whether raised digits are in a sentence, as in "It cost $40¹² and rose."."""
        if self._is_named_as_cents or self._gap.strip() or not self._is_in("sup"):
            return False
        return self._is_in_sentence and not _NO_FOOTNOTE.fullmatch(self.found["next"])

    def _has_unit(self) -> bool:
        """Say whether a word that is no currency touches the digits, as in "24h"."""
        word = _WORD.match(self._following[0].data) if self._following else None
        if word is None or is_currency(word[0]):
            return False
        return parent_of(self._following[0]) == self._common

    def _digits_touch(self) -> bool:
        """Say whether the digits would read as more of the price, as in "£1950% off"."""
        if self._gap.strip() not in ("", "€") or self._is_broken:
            return False
        is_deleted = any(each.tag in ("del", "s") for each in self._around_number)
        if self._gap[-1:].isspace() or self._is_in("sup") or (is_deleted and self._gap):
            return False  # The Markdown sets apart what is raised or deleted.
        return bool(self._around_digits or self._around_number)

    def _is_one_number(self) -> bool:
        """Say whether the digits are the number's thousands, or its next single digit."""
        if self._gap or self._is_complete or self._is_other_thing():
            return False
        if _is_price_named(self._around_number) and not self.is_in_price_tag:
            return False  # The digits are outside the price.
        return _MORE_OF_A_NUMBER.match(self.found.string, self.found.start("next")) is not None

    def _merge(self) -> None:
        number, digits = self.texts[self.first], self.texts[self.last]
        number.data, digits.data = number.data + digits.data, ""

    def _join(self) -> None:
        """Write the whole price in the number's text, and empty the texts of its other parts."""
        number, digits = self.texts[self.first], self.texts[self.last]
        is_plain = self._gap in (".", ",")
        if is_plain and not (self._is_in("sup") or self._is_broken):
            return
        whole = self.found["whole"]
        point = self._own_point() or _point_after(whole)
        head = number.data.rstrip().rstrip(".,:€").rstrip().removesuffix(whole)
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
        is_group = len(self.found["next"]) == 3 and not (self.found["fraction"] or self._gap)
        number = self.texts[self.first]
        outer = self._around_number[-1] if self._around_number else number
        if not outer.text[-1:].isspace():
            outer.insert_after(Text("; " if is_group else " "))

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
        """Say whether they are as many as cents are, and count nothing that follows them."""
        if len(self.found["next"]) != 2 and not self._are_thousandths():
            return False
        rest = self.texts[self.last].data.partition(self.found["next"])[2]
        after = rest + "".join(text.data for text in self._following)
        if _COUNTED.match(after) and not self._is_before_a_label():
            return False
        rest = rest.strip(" \t\n\xa0*")
        return not rest or is_currency(rest) or rest.startswith("/") or not self._around_digits

    def _are_thousandths(self) -> bool:
        if len(self.found["next"]) != 3 or not self._is_set_as_cents:
            return False
        line = short_text(self._common, PRICE_TAG_LENGTH) and " ".join(self._common.strings)
        return IN_THOUSANDTHS.search(line or "") is not None

    def _is_before_a_label(self) -> bool:
        """Say whether digits that are set as cents are followed by an element of its own."""
        following = next((text for text in self._following if text.data.strip()), None)
        if following is None or not self._is_set_as_cents or "%" in following.data[:2]:
            return False
        holder = parent_of(following)
        return holder != self._common and self._around_digits[-1] not in following.ancestors

    def _is_other_thing(self) -> bool:
        """Say whether the digits are a link, a count, or a price or an item of their own."""
        number, digits = self.texts[self.first], self.texts[self.last]
        if is_struck(number) != is_struck(digits) or self._number_is_cents():
            return True
        for each in self._around_digits:
            if each.tag in ("a", "button", "option") or _OTHER_NAME.search(names_of(each)):
                return True
        if self._are_two_prices() or self._is_price_after_a_number():
            return True
        # Two elements of one class are two prices, or two items of a list.
        classes = [parent_of(text).attr("class") for text in (number, digits)]
        return bool(self._around_number and classes[0]) and classes[0] == classes[1]

    def _number_is_cents(self) -> bool:
        """Say whether the number ends a price in parts, as 99 does in <b>£19<i>99</i></b>12."""
        whole = self.found["whole"]
        if len(whole) != 2 or self.texts[self.first].data.strip(" .,€") != whole:
            return False
        is_raised = any(each.tag == "sup" for each in self._around_number)
        return is_raised or re.sub(r"\D", "", self._number_side) != whole

    def _are_two_prices(self) -> bool:
        """Say whether each side has a currency. A code, as in "$19⁹⁹ USD", only names the sign."""
        if not has_price(self._number_side):
            return False
        if self.found["mark"] != "€":
            return has_price(self._digits_side) and not self._digits_side[-3:].isupper()
        after = self._digits_side + "".join(text.data for text in self._following[:2])
        return not self._number_side.endswith("€") or "€" in after[: len(self._digits_side) + 2]

    def _is_price_after_a_number(self) -> bool:
        """Say whether the digits are a whole price, after a year or a size: "Size 42", "€89".

        They are taken for one unless they are raised, or the markup makes one price of the two.
        """
        if has_price(self._number_side) or self.found["mark"] in (".", ","):
            return False
        if self._is_in("sup") or self._is_named_as_cents:
            return False
        if _is_price_named(self._around_digits) and not _is_price_named(self._around_number):
            return True
        if self._around_number and _WORD.search(self._number_side):
            return True
        if not (has_price(self._digits_side) or self.found["mark"] == "€"):
            return False
        return not (self._looks_like_one_price() or self._is_all_of_a_price_tag())

    def _looks_like_one_price(self) -> bool:
        """Say whether it is 19<small>€99</small>, 19<b>99 €</b> or <b>1</b><b>299 €</b>."""
        if self._around_number:
            return (len(self.found["whole"]), len(self.found["next"])) == (1, 3)
        has_words = _WORD.search(self._number_side) is not None
        return not has_words and (self._is_in("small") or self.found["mark"] != "€")

    def _is_all_of_a_price_tag(self) -> bool:
        """Say whether a price tag has the number and the digits, and no other amount."""
        if not self.is_in_price_tag or self._common.text.count("€") > 1:
            return False
        own = self.found["whole"] + self._digits_side
        return re.sub(r"\D", "", self._common.text) == re.sub(r"\D", "", own)

    @property
    def _gap(self) -> str:
        return self.found["gap"].replace("\0", "")

    @property
    def _is_complete(self) -> bool:
        return len(self.found["fraction"] or "") == len(".99")

    @cached_property
    def _is_named_as_cents(self) -> bool:
        return any(_CENTS_NAME.search(names_of(each)) for each in self._around_digits)

    @property
    def _is_set_as_cents(self) -> bool:
        return self._is_named_as_cents or self._is_in("sup", "small")

    @cached_property
    def _is_in_sentence(self) -> bool:
        """Whether the two are among running words, and nothing names them as a price."""
        if _is_price_named([self._common, *self._around_number, *self._around_digits]):
            return False
        before = self._on_the_line(range(self.first - 1, -1, -1))
        line = [*reversed(before), *self.texts[self.first : self.last + 1], *self._following]
        text = "".join(each.data for each in line).rstrip()
        least = _A_SHORT_SENTENCE if text.endswith(".") else _A_SENTENCE
        return len(_WORD.findall(text)) >= least

    @cached_property
    def _following(self) -> list[Text]:
        return self._on_the_line(range(self.last + 1, len(self.texts)))

    def _on_the_line(self, places: range) -> list[Text]:
        """Return the next few texts in one direction, up to the end of the line or of `_common`."""
        texts = []
        for place in places[:4]:
            text, nearer = self.texts[place], self.texts[place - places.step]
            pair = (nearer, text) if places.step > 0 else (text, nearer)
            if self._common not in text.ancestors or are_on_different_lines(*pair):
                break
            texts.append(text)
        return texts

    @cached_property
    def _number_side(self) -> str:
        """The text of the largest node that holds the number, and not the digits."""
        return _side(self.texts[self.first], self._around_number)

    @cached_property
    def _digits_side(self) -> str:
        return _side(self.texts[self.last], self._around_digits)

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
        return are_on_different_lines(self.texts[self.first], self.texts[self.last])

    @cached_property
    def is_in_price_tag(self) -> bool:
        for each in (self._common, parent_of(self._common)):
            if _is_price_named([each]):
                return short_text(each, PRICE_TAG_LENGTH) is not None
        return False


def _side(text: Text, around: list[Element]) -> str:
    """Return the text of the outermost short element around a text, or else that text."""
    lines = (short_text(each, _LONGEST_GAP) for each in reversed(around))
    return next(filter(None, lines), None) or line_of(text)


def _is_price_named(elements: list[Element]) -> bool:
    return any(PRICE_NAME.search(f"{names_of(e)} {e.attr('itemprop')}") for e in elements)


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
    rest = _FRACTION.sub("", text[end : end + _LONGEST_GAP])
    after = " ".join(rest.replace("\0", " ").split())[:8]
    return any(a <= len(before) + 1 < b for a, b in price_spans(f"{before} 1 {after}"))


def _with_point(found: re.Match[str]) -> str:
    whole, cents = found.groups()
    return f"{whole}{_point_after(whole)}{cents} €"


def _point_after(whole: str) -> str:
    """Return a point, as in 19.99, or a comma if a point sets off the thousands: 1.299,99."""
    return "," if "." in whole else "."
