"""The menus in which a buyer chooses a variant: a <select>, or a group of radio buttons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.promotions import is_named_as_elsewhere
from occam_crawler.page.texts import clean, line_of, names_of, parent_of, short_text
from occam_crawler.records.products.stock.signs import around, buttons_in

_OF_VARIANTS = re.compile(
    r"size|colou?r|varia[nt]|swatch|material|flavou?r|scent|style|finish|length|width|weight|volume"
    r"|capacity|storage|format|edition|\bpack|\bsku|größe|gr(oe|ö)sse|farbe|ausführung|taille"
    r"|couleur|talla|tama[ñn]h?o|\bcor\b|taglia|\bmaat|kleur|storlek|størrelse|färg|farve|\bkoko"
    r"|väri|rozmiar|kolor|velikost|barva|méret|mărime|beden|renk|размер|цвет|розмір|μέγεθος"
    r"|サイズ|カラー|尺寸|尺码|颜色|顏色|사이즈|색상"
)
_OF_OTHER_THINGS = re.compile(
    r"quantit|qty|anzahl|menge|cantidad|aantal|ilość|количеств|数量|\bsort|order.?by|per.?page"
    r"|page.?size|filter|search|countr|\bland\b|\bpays\b|\bpaís|region|province|currenc|währung"
    r"|devise|moneda|langu|locale|sprache|shipping|\bships?\b|deliver|postage|pick.?up|versand|liefer"
    r"|livraison|env[ií]o|entrega|spedizion|verzend|доставк|warrant|guarantee|garant[ií]|garanzia"
    r"|гаранти|protection|insuran|versicherung|assurance|care.?plan|wrap|gift.?(box|bag|mess|opt)"
    r"|geschenkverp|emballage|envol|add.?on|engrav|gravur|install?(ation|ment)|assembly|montage"
    r"|payment|financ|zahlung|subscri|selling.?plan|frequen|donat|rating|review|\bfont|caption"
    r"|size.?(guide|chart)|wish.?list"
)
_DECLINING = re.compile(r"(?i)(none|no,? thanks?|no thank you|nein,? danke|non,? merci)\b")
_YES_OR_NO = re.compile(
    r"(?i)(yes|no(?!\.? ?\d)|add|without|ja|nein|ohne|oui|non|sans|sí|sin|sem)\b"
)
_AN_EXTRA = re.compile(r"optional|extra|upgrade|\badd\b|service")
_A_SIZE = re.compile(r"(?i)(\d?x*[sl]|m|(x+-?|extra )?(small|large)|medium)(?![\w'’])")
_PROMPT = re.compile(
    r"(?i)\W*$|\W*(please |bitte )?(select|choose|pick|make (a )?selection)\b|.*\b(aus)?wählen\b"
    r"|.*\bselect here|\W*(choisi|sélectionn|selecc?ion|elig[ea]|escolh"
    r"|scegli|selezion|kies\b|välj|wybierz|выбер)"
)
_NAMED_AS_OFF = re.compile(r"(?i)sold.?out|out.?of.?stock|unavailable|(?<![:\w])disabled(?!:)")
_NO_PART_OF_A_PRODUCT = "nav, footer, template, header:not(:has(h1))"
_A_TITLE, _A_CHOICE = 40, 160
_MOST_MENUS, _MOST_CHOICES, _MOST_PARTS = 60, 250, 10
_TO_A_BUTTON = 6
"""How many levels above a menu the box that also holds the button to buy may be."""


class Choice(NamedTuple):
    control: Element
    label: Element
    """An <option> is its own label."""

    @property
    def text(self) -> str:
        """A swatch may have its name twice: for the eye, and for a screen reader."""
        parts = dict.fromkeys(islice(self.label.stripped_strings, _MOST_PARTS))
        line = next(iter(parts)) if len(parts) == 1 else line_of(self.label)
        return clean(line[: 4 * _A_CHOICE])[:_A_CHOICE] or self.attribute(
            "title", "aria-label", "value"
        )

    @property
    def is_chosen(self) -> bool:
        return self.control.matches("[selected], [checked]")

    @property
    def is_off(self) -> bool:
        names = f"{self.control.attr('class')} {self.label.attr('class')}"
        return self.control.matches("[disabled]") or _NAMED_AS_OFF.search(names) is not None

    def attribute(self, *names: str) -> str:
        """Return the first of some attributes that it has."""
        values = (each.attr(name) for name in names for each in (self.control, self.label))
        return next(filter(None, values), "").strip()


class Menu(NamedTuple):
    title: str
    """As it is shown, such as "Size"."""
    names: str
    """Its title and its names in the markup, in lower case."""
    choices: Sequence[Choice]

    @property
    def is_named_for_variants(self) -> bool:
        has_sizes = all(_A_SIZE.match(choice.text) for choice in self.choices)
        return has_sizes or _OF_VARIANTS.search(self.names) is not None


def menus_in(body: Element) -> list[Menu]:
    """Return the menus that may be of the page's own product.

    Hidden ones count, since themes hide the real menu and draw buttons in its place.
    """
    menus = (*_selects(body), *_radio_groups(body))
    return [menu for menu in menus if not _is_of_other_things(menu) and _is_own(menu)]


def _selects(body: Element) -> Iterator[Menu]:
    for select in body.select("select")[:_MOST_MENUS]:
        options = select.select("option")
        if 1 < len(options) <= _MOST_CHOICES and not _OF_OTHER_THINGS.search(_names_of(select)):
            choices = [Choice(each, each) for each in options if not _is_a_prompt(each)]
            label = _label_of(select)
            title = line_of(label) if label else select.attr("aria-label") or _text_before(select)
            prompt = options[0].text if _is_a_prompt(options[0]) else ""
            yield _menu(title, f"{_names_of(select)} {prompt}", choices)


def _is_a_prompt(option: Element) -> bool:
    """Say whether it only asks for a choice, as "Select a size" does."""
    is_first = option == parent_of(option).select_one("option")
    if is_first and option.attr("value") == "" and not option.matches("[disabled]:not([selected])"):
        return True
    return _PROMPT.match(option.text[:_A_CHOICE].strip()) is not None or "{{" in option.text


def _radio_groups(body: Element) -> Iterator[Menu]:
    groups: dict[tuple[Element | None, str | None], list[Element]] = defaultdict(list)
    for radio in body.select("input[type=radio][name]"):
        groups[radio.closest("form"), radio.attr("name")].append(radio)
    for radios in islice(groups.values(), _MOST_MENUS):
        names = _names_of(radios[0])
        if 1 < len(radios) <= _MOST_CHOICES and not _OF_OTHER_THINGS.search(names):
            choices = [Choice(each, _label_of(each) or _line_of_radio(each)) for each in radios]
            yield _menu(_text_before(_outermost_of_one(radios[0])), names, choices)


def _menu(title: str, names: str, choices: Sequence[Choice]) -> Menu:
    """A title may go on with what is chosen, as in "Size: M"."""
    title = title.partition(":")[0].strip(" *")
    return Menu(title, f"{title} {names}".lower(), choices)


def _names_of(control: Element) -> str:
    """Classes such as `font-size-2` style it, so only those that name a menu count."""
    classes = (each for each in (control.attr("class") or "").split() if "select" in each.lower())
    names = (control.attr(name) or "" for name in ("name", "id", "data-option-name"))
    return " ".join((*names, *classes)).lower().replace("_", " ")


def _label_of(control: Element) -> Element | None:
    if control.tag == "input" and (label := control.closest("label")):
        return label
    own = control.attr("id")
    labels = around(control, 4)[-1].select("label[for]") if own else []
    return next((each for each in labels if each.attr("for") == own), None)


def _line_of_radio(radio: Element) -> Element:
    """Return what labels a radio button that has no <label>: its box, or the text after it."""
    box = _outermost_of_one(radio)
    if box != radio:
        return box
    line = Element("span")
    line.text = next((line_of(each) for each in radio.next_siblings if line_of(each)), "")
    return line


def _outermost_of_one(radio: Element) -> Element:
    boxes = (each for each in around(radio, 4) if len(each.select("input[type=radio]")) <= 1)
    return [radio, *boxes][-1]


def _text_before(element: Element) -> str:
    """Return the short text that leads up to an element, if it is no heading or other choice."""
    for each in around(element, 4):
        for node in islice(each.previous_siblings, 6):
            if isinstance(node, Element) and node.text.strip():
                is_other = node.matches("h1, script, style, select") or node.select_one(
                    "select, h1"
                )
                return "" if is_other else short_text(node, _A_TITLE) or ""
            if type(node) is Text and (text := line_of(node)):
                return text if len(text) <= _A_TITLE else ""
    return ""


def _is_of_other_things(menu: Menu) -> bool:
    """Say whether its title or its choices are about a quantity, a delivery or an extra."""
    if len(menu.choices) < 2 or _OF_OTHER_THINGS.search(menu.names):
        return True
    texts = [choice.text.lower() for choice in menu.choices]
    if any(map(_DECLINING.match, texts)):
        return True
    others = sum(_OF_OTHER_THINGS.search(text) is not None for text in texts)
    if 2 * others >= len(texts):
        return not _OF_VARIANTS.search(menu.title.lower())
    is_an_extra = _AN_EXTRA.search(menu.title.lower()) or any(map(_YES_OR_NO.match, texts))
    return bool(is_an_extra) and not menu.is_named_for_variants


def _is_own(menu: Menu) -> bool:
    """Say whether it stands with the heading or a button to buy, and in no other product's box."""
    control = menu.choices[0].control
    if control.closest(_NO_PART_OF_A_PRODUCT):
        return False
    boxes = around(control, 40)
    below_the_heading = [each for each in boxes if not each.select_one("h1")]
    if any(is_named_as_elsewhere(each) or _is_a_card(each) for each in below_the_heading):
        return False
    if len(below_the_heading) <= _TO_A_BUTTON and parent_of(boxes[-1]).select_one("h1"):
        return True
    box = control.closest("form") or boxes[: _TO_A_BUTTON + 1][-1]
    return any(buttons_in(box))


def _offers_a_product(box: Element) -> bool:
    return box.select_one("a[href] img") is not None and any(buttons_in(box))


def _is_a_card(element: Element) -> bool:
    """Say whether it has a linked picture and a button to buy, as a neighbour of its kind does."""
    if not _offers_a_product(element):
        return False
    kind = (element.tag, names_of(element).split()[:1])
    neighbours = (each for each in parent_of(element) if isinstance(each, Element))
    alike = (each for each in neighbours if (each.tag, names_of(each).split()[:1]) == kind)
    return any(each != element and _offers_a_product(each) for each in alike)
