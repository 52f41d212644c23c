"""How a page's prices are described to the models that choose among them."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice

from turbohtml import Element, Node

from occam_crawler.page.amounts import is_whole
from occam_crawler.page.cards import LINKED_HEADING
from occam_crawler.page.element_names import name_words, words_of_element
from occam_crawler.page.price_wording import is_called_old, is_called_the_price
from occam_crawler.page.prices import NUMBER, PRICE_NAME, PRICE_TAG_LENGTH, has_price
from occam_crawler.page.shown_prices import STRESSED, PriceTag
from occam_crawler.page.stated_prices import StatedPrice
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Features

PRICE_NUMBERS = """
    texts_from_heading texts_from_name levels_up levels_down headings_between pictures_between
    rank_below_heading rank_by_distance repeats amounts alike share_of_highest
    is_called_old is_other is_labelled is_named has_currency has_cents is_in_title before after
    is_in_link is_in_choice is_in_margin is_in_row is_stressed
    lower_beside higher_beside is_beside_old is_undercut
    texts_from_button levels_to_button
    share_of_stated rank_of_stated has_heading listed is_in_teaser is_first rivals_nearby
    """.split()  # noqa: SIM905
OLD_PRICE_NUMBERS = """
    texts_from_price levels_up levels_down ratio is_struck is_called_old is_other is_named_alike
    is_same_currency before after is_in_choice has_own_price amounts_between others_beside
    is_saving_shown
    """.split()  # noqa: SIM905

_LINK = "a[href]:not([href^='#'], [href^=javascript])"
_TEASING = f"{_LINK} img, {LINKED_HEADING}"
_CHOICE = "option, label, li button, [role=radio], [role=option]"
_MARGIN = "header:not(main *), nav, aside"
_TO_BUY = (
    ":is(button, input, a):is([class*=cart i], [id*=cart i], [name*=cart i], [class*=basket i], "
    "[class*=bag i], [class*=buy i], [id*=buy i], [name=add], [name*=qty i], [name*=quantity i]), "
    "button[type=submit]"
)
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_WORD = re.compile(r"[^\W\d]{2}")
_BESIDE, _JUST_BELOW = 5, 15
"""In texts."""
_FAR = 1000
"""The distance to what a page does not have."""
_LEVELS_NAMED, _LEVELS_OF_A_TEASER, _MOST_LANDMARKS = 5, 3, 200


class PriceDescriber:
    """Describes each of the tags that may have the price of a page's own product."""

    def __init__(
        self,
        visible: VisiblePage,
        tags: Sequence[PriceTag],
        stated: Sequence[StatedPrice],
        title: str,
        listed: int,
    ) -> None:
        """`tags` are in the page's order. `listed` counts the cards of its main list."""
        self._visible, self._tags, self._listed = visible, tags, listed
        self._in_title = {_digits(number) for number in NUMBER.findall(title)}
        self._name = line_of(visible.heading) if visible.heading else ""
        self._stated = Counter(each.amount for each in stated)
        self._stated_whole = {each.amount for each in stated if is_whole(each.amount)}
        self._current = [tag for tag in tags if tag.is_current]

    def features(self, tag: PriceTag) -> Features:
        labelled = self._with_label(tag)
        numbers = (
            *self._place(tag),
            *self._among_the_others(tag),
            *self._wording(labelled),
            *(_is_in(tag, each) for each in (_LINK, _CHOICE, _MARGIN, "li, tr", STRESSED)),
            *self._neighbours(tag),
            *self._nearest_button(tag),
            *self._as_stated(tag),
            self._visible.heading is not None,
            self._listed,
            self._is_in_teaser(tag),
            tag in self._plain[:1],
            _count_amounts(each for each in self._plain if each.amount != tag.amount),
        )
        return Features(numbers, {*_words_of(labelled), *self._words_around(tag)})

    def _with_label(self, tag: PriceTag) -> PriceTag:
        """Give a reduced price the words before its old one, as in "Gift wrap ~~£5~~ £3"."""
        earlier = self._tags[: self._tags.index(tag)]
        old = earlier[-1] if earlier else tag
        if tag.before.strip() or not old.is_struck or tag.place - old.place > 1:
            return tag
        return tag if is_called_old(old.before, "") else replace(tag, before=old.before)

    def _place(self, tag: PriceTag) -> tuple[int, ...]:
        visible = self._visible
        from_names = (tag.place - place for place in self._places_of_name)
        return (
            tag.place - visible.start,
            min(from_names, key=abs, default=_FAR),
            *_levels_between(tag.element, visible.heading or visible.body),
            *(abs(bisect(each, tag.place) - bisect(each, visible.start)) for each in self._breaks),
        )

    def _among_the_others(self, tag: PriceTag) -> tuple[float, ...]:
        start, others = self._visible.start, [e for e in self._current if e.amount != tag.amount]
        earlier = self._tags[: self._tags.index(tag)]
        return (
            _count_amounts(each for each in others if each.place >= start and each in earlier),
            _count_amounts(e for e in others if abs(e.place - start) < abs(tag.place - start)),
            sum(each.amount == tag.amount for each in self._tags),
            _count_amounts(others),
            _count_amounts(each for each in others if each.names == tag.names),
            float(tag.amount / max(each.amount for each in (tag, *others))),
        )

    def _wording(self, tag: PriceTag) -> tuple[int, ...]:
        return (
            tag.is_old,
            tag.is_other,
            is_called_the_price(tag.before.rstrip()),
            PRICE_NAME.search(f"{tag.names} {tag.before[-20:]}") is not None,
            has_price(tag.text),
            _CENTS.search(tag.text) is not None,
            _digits(tag.text) in self._in_title,
            len(tag.before.strip()),
            len(tag.after.strip()),
        )

    def _neighbours(self, tag: PriceTag) -> tuple[float, ...]:
        """Return the ratios to the next lower and higher price, and which of them is the old."""
        near = (each for each in self._tags if abs(each.place - tag.place) <= _BESIDE)
        beside = [each for each in near if not each.is_other]
        lower = [e.amount for e in beside if e.amount < tag.amount and e in self._current]
        higher = [each for each in beside if each.amount > tag.amount]
        return (
            float(max(lower, default=0) / tag.amount),
            max((float(tag.amount / each.amount) for each in higher), default=0),
            any(each.is_old for each in higher),
            tag.is_old and bool(lower),
        )

    def _nearest_button(self, tag: PriceTag) -> tuple[int, int]:
        if not self._buttons:
            return _FAR, _FAR
        place, button = min(self._buttons, key=lambda each: abs(each[0] - tag.place))
        return tag.place - place, _levels_between(tag.element, button)[0]

    def _is_in_teaser(self, tag: PriceTag) -> bool:
        """Say whether a tag is in a box with a linked picture or title, as a lone card is."""
        for each in islice((tag.element, *tag.element.ancestors), _LEVELS_OF_A_TEASER):
            if not isinstance(each, Element) or self._visible.cards.holds_the_page(each):
                break
            if each.select_one(_TEASING):
                return True
        return False

    @cached_property
    def _plain(self) -> list[PriceTag]:
        """The current prices just below the heading that are in no link, choice or teaser."""
        near = (tag for tag in self._current if 0 <= tag.place - self._visible.start <= _JUST_BELOW)
        unlinked = (tag for tag in near if not _is_in(tag, f"{_LINK}, {_CHOICE}"))
        return [tag for tag in unlinked if not self._is_in_teaser(tag)]

    def _as_stated(self, tag: PriceTag) -> tuple[float, int]:
        """Return how often and how early the scripts state its amount, which may be in cents."""
        if not self._stated:
            return -1, -1
        forms = {tag.amount} | ({100 * tag.amount} & self._stated_whole)
        rank = next((n for n, amount in enumerate(self._stated) if amount in forms), _FAR)
        return sum(self._stated[each] for each in forms) / self._stated.total(), rank

    def _words_around(self, tag: PriceTag) -> Iterator[str]:
        for each in islice(tag.element.ancestors, _LEVELS_NAMED):
            if not isinstance(each, Element) or self._visible.cards.holds_the_page(each):
                break
            yield from (f"around:{word}" for word in words_of_element(each)[:8])
        earlier = self._visible.strings[max(0, tag.place - 3) : tag.place][::-1]
        above = next((text for text in earlier if _WORD.search(text)), "")
        is_label = len(above) < PRICE_TAG_LENGTH and not has_price(above)
        if is_label and above.strip() not in self._name:
            yield from (f"above:{word}" for word in _plain_words(above)[-3:])

    @cached_property
    def _places_of_name(self) -> list[int]:
        """Where the heading's words stand, as they do again in a box for buying."""
        texts = enumerate(self._visible.strings)
        return [self._visible.start, *(n for n, text in texts if text.strip() == self._name)]

    @cached_property
    def _breaks(self) -> list[list[int]]:
        """The places of the headings and of the linked pictures, which may start other products."""
        selectors = "h2, h3, h4", f"{_LINK}:has(img)"
        return [[place for place, _ in self._landmarks(each)] for each in selectors]

    @cached_property
    def _buttons(self) -> list[tuple[int, Element]]:
        """Those that are named as for buying, or else any."""
        for selector in (_TO_BUY, "button"):
            found = self._landmarks(selector)
            if own := [each for each in found if not each[1].closest("header, nav, footer")]:
                return own
        return []

    def _landmarks(self, selector: str) -> list[tuple[int, Element]]:
        """Return some elements, each with the place of the first text that is in it or after it."""
        places, found = self._visible.places, []
        for element in self._visible.body.select(selector)[:_MOST_LANDMARKS]:
            nodes = islice(chain(element.descendants, element.following), 30)
            place = next((places[node] for node in nodes if node in places), None)
            if place is not None:
                found.append((place, element))
        return found


def old_price_features(
    tag: PriceTag, price: PriceTag, tags: Sequence[PriceTag], texts: Sequence[str]
) -> Features:
    """Describe a higher amount as what `price` may have been. `texts` are the page's."""
    first, last = sorted((tag.place, price.place))
    others = [each for each in tags if each.amount not in (tag.amount, price.amount)]
    up, down = _levels_between(tag.element, price.element)
    lower = (each for each in others if each.is_current and each.amount < tag.amount)
    nearby = " ".join(texts[max(0, first - _BESIDE) : last + _BESIDE])
    numbers = (
        tag.place - price.place,
        up,
        down,
        float(price.amount / tag.amount),
        tag.is_struck,
        tag.is_old,
        tag.is_other,
        tag.names == price.names,
        NUMBER.sub("", tag.text).strip() == NUMBER.sub("", price.text).strip(),
        len(tag.before.strip()),
        len(tag.after.strip()),
        _is_in(tag, _CHOICE),
        any(_levels_between(tag.element, each.element)[0] < up for each in lower),
        _count_amounts(each for each in others if first <= each.place <= last),
        _count_amounts(each for each in others if abs(each.place - tag.place) <= _BESIDE),
        _shows_saving(nearby, price.amount, tag.amount, others),
    )
    return Features(numbers, set(_words_of(tag)))


def link_around(tag: PriceTag) -> Element | None:
    """Return the link to another page that holds a tag."""
    return tag.element.closest(_LINK)


def _shows_saving(text: str, price: Decimal, old: Decimal, others: Iterable[PriceTag]) -> bool:
    """Say whether the difference between two prices is shown, as a sum or as a percentage."""
    percent = 100 * (old - price) / old
    if any(abs(int(each) - percent) < 1 for each in re.findall(r"(?<!\d)(\d\d?) ?%", text)):
        return True
    return any(each.amount == old - price for each in others)


def _words_of(tag: PriceTag) -> Iterator[str]:
    yield f"tag:{tag.element.tag}"
    yield from (f"class:{word}" for word in name_words(tag.names[:300]))
    yield from (f"before:{word}" for word in _plain_words(tag.before[-60:])[-4:])
    yield from (f"after:{word}" for word in _plain_words(tag.after[:60])[:3])
    for side, mark in (("before", tag.before.rstrip()[-1:]), ("after", tag.after.lstrip()[:1])):
        if not mark.isalnum():
            yield f"{side}:{mark}"


def _plain_words(text: str) -> list[str]:
    return ["0" if word.isdigit() else word for word in split_words(text)]


def _levels_between(one: Element, other: Element) -> tuple[int, int]:
    """Count the levels from each of two elements up to the least one that holds both."""
    first: set[Node] = {one, *one.ancestors}
    second: set[Node] = {other, *other.ancestors}
    return len(first - second), len(second - first)


def _is_in(tag: PriceTag, selector: str) -> bool:
    return tag.element.closest(selector) is not None


def _count_amounts(tags: Iterable[PriceTag]) -> int:
    return len({tag.amount for tag in tags})


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
