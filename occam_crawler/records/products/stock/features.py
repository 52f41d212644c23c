"""What the model is told of each sign of stock, to judge whether it is true of the product."""

from collections.abc import Sequence
from itertools import islice

from turbohtml import Element

from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.stock.settings import SETTINGS, settings_of
from occam_crawler.records.products.stock.signs import Sign, around
from occam_crawler.records.products.stock.wording import Meaning, wording_of, words_of

CHOOSER = Chooser(
    "stock",
    (
        *("says out", "says buy", "chance of the wording", "words", "keeps its meaning"),
        *("texts from the heading", "texts from a price", "rank among its like", "its like"),
        *("is a button", "is a link", "is disabled", "in a form", "in a list", "in a badge"),
        *("to an enabled button", "to a disabled button", "to an in", "to an out", "to a wait"),
        *SETTINGS,
        "settings",
    ),
)
_FAR = 300
"""In texts. What is further away, or absent, counts as this far."""
_PRICES = "[class*=price i], [id*=price i]"


def features_of(visible: VisiblePage, signs: Sequence[Sign]) -> list[Features]:
    page = _SignsOfAPage(visible, signs)
    return list(map(page.features, signs))


class _SignsOfAPage:
    def __init__(self, visible: VisiblePage, signs: Sequence[Sign]) -> None:
        self._visible = visible
        self._places = {sign: self._place_of(sign.element) for sign in signs}
        self._prices = list(map(self._place_of, visible.body.select(_PRICES)[:40]))
        self._by_kind: dict[tuple[Meaning, bool], list[int]] = {}
        for sign, place in self._places.items():
            self._by_kind.setdefault(_kind_of(sign), []).append(place)

    def features(self, sign: Sign) -> Features:
        place, start, element = self._places[sign], self._visible.start, sign.element
        meaning, like = sign.wording.meaning, self._by_kind[_kind_of(sign)]
        before = self._visible.strings[place - 1][:60] if place else ""
        names = {word for each in around(element, 3) for word in words_of_element(each)}
        settings = settings_of(element)
        numbers = (
            meaning is Meaning.OUT_OF_STOCK,
            meaning is Meaning.BUY,
            sign.wording.chance,
            len(words_of(sign.text)),
            wording_of(f"{before} {sign.text}").meaning is meaning,
            max(-_FAR, min(_FAR, place - start)),
            _distance(place, self._prices),
            sum(abs(each - start) < abs(place - start) for each in like),
            len(like),
            element.tag in ("button", "input"),
            element.closest("a[href]") is not None,
            sign.is_disabled,
            element.closest("form") is not None,
            any(each.tag in ("li", "td") for each in around(element, 4)),
            sign.is_badge,
            *(_distance(place, self._others(sign, kind)) for kind in _KINDS),
            *settings,
            sum(settings),
        )
        words = [f"{meaning.name} class:{name}" for name in names]
        if not sign.wording.chance:
            words += [f"label:{word}" for word in words_of(sign.text)]
        return Features(numbers, words)

    def _others(self, sign: Sign, kind: tuple[Meaning, bool]) -> list[int]:
        return [] if kind == _kind_of(sign) else self._by_kind.get(kind, [])

    def _place_of(self, element: Element) -> int:
        """Return the place of its first text, or of the text after it."""
        places = self._visible.places
        nodes = (*islice(element.descendants, 20), *islice(element.following, 40))
        return next((places[node] for node in nodes if node in places), len(places))


_KINDS = (
    (Meaning.BUY, False),
    (Meaning.BUY, True),
    (Meaning.IN_STOCK, False),
    (Meaning.OUT_OF_STOCK, False),
    (Meaning.WAIT, False),
)


def _kind_of(sign: Sign) -> tuple[Meaning, bool]:
    """Return its meaning, and whether it is a button to buy that is disabled."""
    return sign.wording.meaning, sign.wording.meaning is Meaning.BUY and sign.is_disabled


def _distance(place: int, others: Sequence[int]) -> int:
    return min([_FAR, *(abs(place - other) for other in others)])
