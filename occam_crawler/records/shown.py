"""What a page shows to its reader: its heading, its cards, and the text that is about itself."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import chain, compress, islice

from turbohtml import Element, Node, Text

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.visibility import drop_unseen
from occam_crawler.records.schema import Found
from occam_crawler.records.source import Labels, Source, parent_of, text_of, texts_in

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_]+")
_ELSEWHERE = re.compile(
    r"(?i)related|recommend|similar|up-?sell|cross-?sell|also|recently|sponsor|accessor|suggest"
    r"|carousel|mini-?cart|cart-?(drawer|popup|summary)|footer|\bnav(bar|igation)?\b|\bsims\b"
    r"|compar|bundle|together|newsletter|warrant|insuran|protection"
)
_HIDING = ".hidden, .hide, .d-none, .is-hidden, .aok-hidden, .a-hidden, .ng-hide"
_SHOWN_AT_A_WIDTH = re.compile(r"\b(d-(sm|md|lg|xl)-|(sm|md|lg|xl):|visible-)")
_NAMES = "h1, h2, h3, h4, h5, [class*=name i], [class*=title i], [itemprop=name]"
_CARD_DEPTH, _CARD_WORDS = 9, 180


class VisiblePage:
    def __init__(self, source: Source, metadata: Metadata) -> None:
        """This removes from the source's tree what a reader cannot see."""
        self.source, self.metadata, self.body = source, metadata, source.body
        drop_unseen(self.body, rendered=False)
        for element in self.body.select(_HIDING):
            is_page = element.select_one("h1") is not None
            if not (is_page or _SHOWN_AT_A_WIDTH.search(element.attr("class") or "")):
                element.extract()
        self._elsewhere: dict[Node, bool] = {}
        # An element that holds a whole list is asked about once for each of its items.
        self._link_of, self._is_short = cache(link_of), cache(_is_short)

    @cached_property
    def texts(self) -> list[Text]:
        return texts_in(self.body)

    @cached_property
    def strings(self) -> list[str]:
        return [node.data for node in self.texts]

    @cached_property
    def numeric(self) -> list[Text]:
        """The texts that have a digit."""
        return list(compress(self.texts, map(_DIGIT.search, self.strings)))

    @cached_property
    def places(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.texts)}

    @cached_property
    def text(self) -> str:
        return " ".join(" ".join(self.strings).split())

    @cached_property
    def heading(self) -> Element | None:
        """The element that names what the page is about."""
        headline = self.metadata["headline"] or ""
        tops = [each for each in self.body.select("h1")[:6] if each.text.strip()]
        for selector in ("h1", _NAMES):
            elements = self.body.select(selector)[:150]
            named = [(likeness(each.text[:400], headline), each) for each in elements]
            own = [pair for pair in named if pair[0] >= 0.5 and not pair[1].closest("a, nav, li")]
            if own:
                return max(own, key=lambda pair: pair[0])[1]
        return next((each for each in tops if not each.closest("header:not(main *), a")), None)

    @cached_property
    def start(self) -> int:
        """The heading's place among the texts."""
        own = texts_in(self.heading) if self.heading else []
        return self.places.get(own[0], 0) if own else 0

    @cached_property
    def around_heading(self) -> set[Node]:
        return {self.heading, *self.heading.ancestors} if self.heading else {self.body}

    def is_elsewhere(self, element: Element) -> bool:
        """Say whether an element is in a part of the page that is named as about other things."""
        unknown: list[Node] = []
        found = False
        for each in chain([element], element.ancestors):
            if each in self._elsewhere:
                found = self._elsewhere[each]
                break
            if not isinstance(each, Element) or each in self.around_heading or each.tag == "body":
                break
            unknown.append(each)
            if found := _is_named_as_elsewhere(f"{each.tag} {names_of(each)}"):
                break
        self._elsewhere |= dict.fromkeys(unknown, found)
        return found

    def set_aside(self, elements: Iterable[Element]) -> None:
        """From now on, take these for parts that are about other things."""
        self._elsewhere = dict.fromkeys(elements, True)

    def cards(self, marks: Iterable[Element]) -> list[list[Element]]:
        """Return the groups of like elements that each hold a mark and link to another page."""
        groups: dict[tuple[object, ...], list[Element]] = defaultdict(list)
        for card in filter(self._is_short, self._cards_around(marks)):
            parent = parent_of(card)
            groups[_kind(card), _kind(parent), _kind(parent_of(parent))].append(card)
        return [group for group in groups.values() if len(set(map(self._link_of, group))) > 1]

    def main_list(self, marks: Collection[Element]) -> list[Element]:
        """Return the largest group of the page's own cards, with all of their siblings.

        So `li.odd`, `li.even` and `li.featured` in one `ul` are one list.
        """
        groups = ([c for c in group if not self.is_elsewhere(c)] for group in self.cards(marks))
        places = {(card.tag, card.parent) for card in max(groups, key=len, default=[])}
        cards = (card for card in self._cards_around(marks) if (card.tag, card.parent) in places)
        return [card for card in cards if not self.is_elsewhere(card)]

    def _cards_around(self, marks: Iterable[Element]) -> list[Element]:
        """Return, for each mark, the least element around it that has a link."""
        linked: dict[Element, None] = {}
        for mark in marks:
            for each in (mark, *islice(mark.ancestors, _CARD_DEPTH)):
                if not isinstance(each, Element) or each in self.around_heading:
                    break
                if self._link_of(each):
                    linked[each] = None
                    break
        return list(linked)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.body, self.texts)

    def labelled(
        self, label: re.Pattern[str], accept: Callable[[str], object] = bool
    ) -> Iterator[Found]:
        """Yield the page's own values whose label is a match, in the order of the page."""
        labels = self._labels
        for name in filter(label.fullmatch, list(labels.by_name)):
            for node, (text, *_) in labels.beside(name):
                if not self.is_elsewhere(parent_of(node)) and accept(text):
                    yield Found(text, f"shown beside {name!r}")


def link_of(card: Element) -> str | None:
    """Return where a card leads: its link that has a name or a picture."""
    links = (
        [card] if card.tag == "a" else card.select(":is(h1, h2, h3, h4, h5) a") or card.select("a")
    )
    for link in links[:8]:
        href = (link.attr("href") or "#").strip()
        is_action = href.startswith(("#", "javascript")) or re.search(
            r"(?i)cart|basket|wishl", href
        )
        if not is_action and (link.select_one("img") or any(map(str.isalpha, link.text))):
            return href
    return None


def name_of(card: Element) -> Found | None:
    for selector in ("h1, h2, h3, h4, h5", _NAMES, "a[href]"):
        for element in card.select(selector):
            if sum(map(str.isalpha, text := text_of(element))) > 1:
                whole = (element.select_one("a[title]") or element).attr("title") or ""
                is_cut = text.endswith(("...", "…")) and whole.startswith(text.rstrip(".… "))
                return Found(" ".join(whole.split()) if is_cut else text, "shown in its card")
    picture = card.select_one("img[alt]")
    return Found(" ".join((picture.attr("alt") or "").split()), "its picture") if picture else None


def names_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"


def likeness(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, mostly of the shorter's."""
    first, second = (set(_WORD.findall(text.lower())) for text in (one, other))
    short, long = sorted((len(first), len(second)))
    return len(first & second) / (0.7 * short + 0.3 * long) if short else 0.0


@lru_cache(maxsize=8192)
def _is_named_as_elsewhere(names: str) -> bool:
    return _ELSEWHERE.search(names) is not None


def _is_short(card: Element) -> bool:
    return len(card.text.split()) <= _CARD_WORDS


def _kind(element: Element) -> tuple[str, str]:
    return element.tag, re.sub(r"\d+", "", (element.attr("class") or "").strip().partition(" ")[0])
