"""The rules that could have given an example's value."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Element, Node, Text

from occam_crawler.page.declared import nodes_in
from occam_crawler.page.labels import label_key
from occam_crawler.page.prices import has_price
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import are_on_different_lines, line_of, parent_of, texts_in
from occam_crawler.page.words import fold
from occam_crawler.records.rules.json_items import Item
from occam_crawler.records.rules.scopes import Scope, matching, text_for
from occam_crawler.records.schema import FieldType, Rule
from occam_crawler.records.values.conventions import text_in

_STEADY = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]*", re.ASCII)
_GENERATED = re.compile(r"^(css|sc|jsx)-|\d[A-Za-z]+\d|[a-z]\d[A-Z]")
_FOLDER = re.compile(r"(?:https?://[^/]+)?(/[a-z_-]{1,30}/)")
"""The start of a link's path, which tells a card's link to its brand from its other links."""
_NAMING = ("itemprop", "property", "name", "data-testid", "data-test", "rel")
_HOLDING = ("content", "href", "src", "datetime", "value", "alt", "title")
_QUANTITIES = (FieldType.PRICE, FieldType.NUMBER, FieldType.INTEGER, FieldType.DURATION)
_MAX_HOLDERS, _MAX_PATHS = 8, 24
_MAX_TEXT_HOLDERS = 200
_LONGEST_VALUE, _LONGEST_DECLARED = 200, 2000
_ASIDE = "title, nav, header, footer, aside, [class*=crumb]"
_LABEL_TAGS = "th, td, dt, label, h2, h3, h4, h5, h6, [class*=label i], [class*=key i]"
_CODE_TAGS = ("script", "style")
_ANCHORS = 3
_QUOTES = str.maketrans("“”„‘–—", '"""\'--')


class Candidate(NamedTuple):
    rule: Rule
    origin: object
    """The place in the page. Rules with different ones are independent witnesses."""
    cost: float
    """Higher for a rule that is likelier to break."""


def is_same(found: Any, wanted: Any, kind: FieldType) -> bool:
    if found is None:
        return False
    if kind in _QUANTITIES:
        return _decimal(found) == _decimal(wanted)
    if kind is FieldType.BOOLEAN:
        return bool(found == wanted)
    if kind is FieldType.LIST:
        return list(map(plain, found)) == list(map(plain, wanted))
    return plain(found[:10] if kind is FieldType.DATE else found) == plain(
        wanted[:10] if kind is FieldType.DATE else wanted
    )


def _decimal(value: Any) -> Decimal | None:
    """Return None for an example that was meant as a number, and is none."""
    try:
        return Decimal(str(value))
    except InvalidOperation:
        return None


def plain(text: str) -> str:
    """Return a text as a person would have typed it."""
    return fold(text).translate(_QUOTES)


def candidates(scope: Scope, wanted: Any, kind: FieldType) -> Iterator[Candidate]:
    for rule, origin, cost in _places(scope, wanted, kind):
        if is_same(scope.value(rule, kind), wanted, kind):
            yield Candidate(rule, origin, cost)
        elif kind is FieldType.TEXT and not _is_all_of(origin, wanted):
            text = next(filter(None, scope.texts(rule, kind)), "")
            for pattern in _patterns(text, wanted):
                cut = Rule(rule.kind, rule.query, pattern)
                if is_same(scope.value(cut, kind), wanted, kind):
                    yield Candidate(cut, origin, cost + 0.03)


def _is_all_of(origin: object, wanted: str) -> bool:
    """A value that has an element to itself needs no pattern to cut it out of a larger one."""
    return isinstance(origin, Element) and plain(line_of(origin)) == plain(wanted)


def holders(scope: Scope, wanted: Any, kind: FieldType) -> list[Element]:
    """Return the least elements whose text has a value, those that have only that first."""
    root = scope.element or scope.scraped.document.root
    if root is None:
        return []
    one = wanted[0] if kind is FieldType.LIST else wanted
    if kind in (FieldType.TEXT, FieldType.LIST):
        excess = _holders_of_text(root, one)
    else:
        excess = _holders_of_number(root, scope, one, kind)
    return _varied(sorted(excess, key=lambda each: min(excess[each], 60)))[:_MAX_HOLDERS]


def elements_with(scope: Scope, wanted: Any, kind: FieldType) -> list[Element]:
    """Return the elements that have a value in their text, or else in an attribute."""
    if found := holders(scope, wanted, kind):
        return found
    return [element for element, _ in _attributes_with(scope, _matcher(scope, wanted, kind))]


def _varied(elements: list[Element]) -> list[Element]:
    """Put the third and later elements of a kind last: a name in every review is one place."""
    seen, ranks = Counter[tuple[str, ...]](), {}
    for element in elements:
        kind = (element.tag, element.attr("class") or "", parent_of(element).attr("class") or "")
        seen[kind] += 1
        ranks[element] = seen[kind] > 2
    return sorted(elements, key=ranks.__getitem__)


def _holders_of_text(root: Element, wanted: str) -> dict[Element, int]:
    """Return the least elements that have a text, each with the characters that it has besides."""
    letters = plain(wanted).replace(" ", "")

    def has_it(text: str) -> bool:
        return letters in plain(text).replace(" ", "")

    excess: dict[Element, int] = {}
    stack = [root]
    while stack and len(excess) < _MAX_TEXT_HOLDERS:
        element = stack.pop()
        children = (c for c in element if isinstance(c, Element) and c.tag not in _CODE_TAGS)
        inner = [child for child in children if has_it(child.text)]
        stack += reversed(inner)
        own = "".join(node.data for node in element if type(node) is Text)
        if has_it(own if inner else line_of(element)):
            excess[element] = len(line_of(element)) - len(wanted)
    return excess


def _holders_of_number(
    root: Element, scope: Scope, wanted: Any, kind: FieldType
) -> dict[Element, int]:
    """Return the elements that read as a typed value, each with a measure of its length."""
    excess: dict[Element, int] = {}
    for node in texts_in(root):
        if kind is not FieldType.BOOLEAN and not re.search(r"\d", node.data):
            continue
        for element in (parent_of(node), parent_of(parent_of(node))):
            if len(line_of(element)) >= _LONGEST_VALUE or _is_cancelled(element, kind):
                continue
            text = text_for(element, kind)
            if is_same(scope.scraped.values.typed(text, kind), wanted, kind):
                excess.setdefault(element, len(text) // 20)
    return excess


def _is_cancelled(element: Element, kind: FieldType) -> bool:
    """A struck-out price may be what a field such as `regularPrice` is for."""
    return kind is not FieldType.PRICE and is_struck(element)


def selectors_of(element: Element, within: Element | None = None) -> Iterator[tuple[str, float]]:
    """Yield selectors that match an element, each with its cost."""
    if element == within:
        yield "", 0.0
        return
    own = list(_steps(element))
    yield from own
    path, anchors = _position(element), 0
    for depth, ancestor in enumerate(element.ancestors):
        if not isinstance(ancestor, Element) or anchors == _ANCHORS:
            break
        named = [step for step in _steps(ancestor) if step[0] != ancestor.tag][:2]
        if ancestor == within or ancestor.tag == "body":
            named = [(":scope" if ancestor == within else "body", 0.0)]
        elif not named and not depth:
            yield from ((f"{ancestor.tag} > {step}", cost + 0.01) for step, cost in own)
        for anchor, more in named:
            yield from ((f"{anchor} {step}", 0.01 + (cost + more) / 2) for step, cost in own)
            yield f"{anchor} > {path}", 0.05 + 0.01 * depth + more
        if ancestor == within:
            break
        path, anchors = f"{_position(ancestor)} > {path}", anchors + bool(named)


def _places(scope: Scope, wanted: Any, kind: FieldType) -> Iterator[Candidate]:
    """Yield a rule for each place that has a value: in the text, an attribute or declared data."""
    for holder in holders(scope, wanted, kind):
        yield from _rules_for_text(holder, scope)
    yield from _rules_for_attributes(scope, _matcher(scope, wanted, kind))
    if scope.item:
        yield from _rules_for_item(scope.item, scope, wanted, kind)
    elif scope.is_web_page:
        for path in paths_to(scope.scraped.declared.roots, scope, wanted, kind):
            yield from _rules_for_path(path, path[0])


def paths_to(data: Any, scope: Scope, wanted: Any, kind: FieldType) -> Iterator[tuple[str, ...]]:
    """Yield the first paths in some JSON that lead to a value."""
    has_it = _matcher(scope, wanted, kind)
    leaves = ((path, value) for path, value in nodes_in(data) if isinstance(value, str | int))
    return islice((path for path, value in leaves if has_it(text_in(value))), _MAX_PATHS)


def _matcher(scope: Scope, wanted: Any, kind: FieldType) -> Callable[[str], bool]:
    """Return a test of whether a declared text is a value, or the first of a list of values."""
    one = wanted[0] if kind is FieldType.LIST else wanted
    one_kind = FieldType.TEXT if kind is FieldType.LIST else kind

    def has_it(text: str) -> bool:
        if len(text) >= _LONGEST_DECLARED:
            return False
        typed = scope.scraped.values.typed(text, one_kind, is_declared=True)
        return is_same(typed, one, one_kind)

    return has_it


def _rules_for_text(holder: Element, scope: Scope) -> Iterator[Candidate]:
    """Yield rules for a holder's label, the holder, its own text, and its parent."""
    for label, cost in _labels(holder):
        yield Candidate(Rule("label", label), "label", cost)
    outer = set[Node](parent_of(holder).ancestors)
    aside = 0.04 if holder.closest(_ASIDE) else 0.0
    for selector, cost in _apart_from(outer, selectors_of(holder, scope.element), scope):
        if selector:
            yield Candidate(Rule("css", selector), holder, cost + aside)
        yield Candidate(Rule("css", f"{selector}::text"), holder, cost + aside + 0.012)
    for selector, cost in _apart_from(outer, selectors_of(parent_of(holder), scope.element), scope):
        if selector:
            yield Candidate(Rule("css", selector), holder, cost + aside + 0.02)


def _apart_from(
    outer: set[Node], selectors: Iterator[tuple[str, float]], scope: Scope
) -> Iterator[tuple[str, float]]:
    """Leave out a selector such as `body div`, whose first match has much more than the value."""
    return (pair for pair in selectors if outer.isdisjoint(matching(scope.node, pair[0])[:1]))


def _attributes_with(scope: Scope, has_it: Callable[[str], bool]) -> list[tuple[Element, str]]:
    elements = [*filter(None, [scope.element]), *scope.node.select("*")]
    held = (
        (element, name)
        for element in elements
        for name in element.attrs
        if (name in _HOLDING or name.startswith("data-")) and has_it(element.attr(name) or "")
    )
    return list(islice(held, _MAX_HOLDERS))


def _rules_for_attributes(scope: Scope, has_it: Callable[[str], bool]) -> Iterator[Candidate]:
    for element, name in _attributes_with(scope, has_it):
        for selector, cost in selectors_of(element, scope.element):
            yield Candidate(Rule("css", f"{selector}::attr({name})"), element, cost + 0.03)


def _rules_for_item(item: Item, scope: Scope, wanted: Any, kind: FieldType) -> Iterator[Candidate]:
    """Yield paths from an item, or else from the top, as to a currency that all items share."""
    own = list(paths_to(item.data, scope, wanted, kind))
    for path in own:
        yield from _rules_for_path(path or ("@",), "item")
    if not own and item.top is not item.data:
        for path in paths_to(item.top, scope, wanted, kind):
            if not any(map(str.isdecimal, path)):
                yield from _rules_for_path(("$", *path), "top")


def _rules_for_path(path: tuple[str, ...], origin: str) -> Iterator[Candidate]:
    """Yield a path without its positions in lists, with them, and with `*` for each id."""
    without_positions = [step for step in path if not step.isdecimal()]
    without_ids = ["*" if re.search(r"\d", step) else step for step in path]
    for steps, cost in ((without_positions, 0.02), (path, 0.02), (without_ids, 0.03)):
        if steps:
            yield Candidate(Rule("path", ".".join(steps)), origin, cost + 0.002 * len(steps))


def _labels(holder: Element) -> Iterator[tuple[str, float]]:
    """Yield the texts that may label an element. One that only stands above it costs more."""
    own = texts_in(holder)[:2]
    before = (n for n in islice(holder.preceding, 30) if type(n) is Text and label_key(n.data))
    part = holder.closest(_ASIDE)
    beside = [node for node in islice(before, 1) if parent_of(node).closest(_ASIDE) == part]
    cell = holder.closest("td")
    headers = table.select("th")[:30] if cell and (table := cell.closest("table")) else []
    costs = {node.data: 0.0 if _is_marked_as_label(node, holder) else 0.1 for node in beside}
    for text in (*(node.data for node in (*own, *beside)), *map(line_of, headers)):
        label = " ".join(text.replace("：", ":").partition(":")[0].split())
        if 1 < len(label) <= 40 and any(map(str.isalpha, label)) and not has_price(label):
            yield label, costs.get(text, 0.0)


def _is_marked_as_label(node: Text, holder: Element) -> bool:
    if node.data.strip().endswith((":", "：")) or parent_of(node).closest(_LABEL_TAGS):
        return True
    return not any(are_on_different_lines(node, first) for first in texts_in(holder)[:1])


def _steps(element: Element) -> Iterator[tuple[str, float]]:
    tag = element.tag if _STEADY.fullmatch(element.tag) else "*"
    for name in _NAMING:
        if (value := element.attr(name)) and re.fullmatch(r"[\w:. -]{1,40}", value):
            yield f'{tag}[{name}="{value}"]', 0.0
    names = [
        f"#{element.attr('id') or ''}",
        *(f".{c}" for c in (element.attr("class") or "").split()[:3]),
    ]
    for name in names:
        if _STEADY.fullmatch(name[1:]):
            yield tag + name, 0.005 + 0.04 * bool(_GENERATED.search(name[1:]))
    if tag == "a" and (folder := _FOLDER.match(element.attr("href") or "")):
        yield f'a[href*="{folder[1]}"]', 0.03
    yield tag, 0.012 if tag in ("h1", "title") else 0.06


def _position(element: Element) -> str:
    earlier = sum(
        isinstance(e, Element) and e.tag == element.tag for e in element.previous_siblings
    )
    return f"{element.tag}:nth-of-type({earlier + 1})" if _STEADY.fullmatch(element.tag) else "*"


def _patterns(text: str, wanted: str) -> Iterator[str]:
    """Yield expressions that cut a value out of a text, by the words or the signs around it."""
    start = text.casefold().find(wanted.casefold())
    if start < 0 or len(text) > len(wanted) + 300:
        return
    before, after = text[:start], text[start + len(wanted) :]
    last, following = re.search(r"\S+ ?$", before), re.match(r" ?(?:[^\w\s]+|\w+)", after)
    leads = ["^"]
    if last:
        sign = re.search(r"[^\w\s] ?$", before)
        leads = [
            _literal(last[0]),
            *([_literal(sign[0]), f"^.*{_literal(sign[0])}"] if sign else ()),
        ]
    end = _literal(following[0]) if following else ""
    for lead in leads:
        yield f"{lead}(.+?)(?:{end}|$)" if end else f"{lead}(.+)"
        if end:
            yield f"{lead}(.+){end}"
    if re.search(r"\d", wanted) and len(wanted) < 30:
        shape = re.sub(r"[^\W\d]+|\d+|.", lambda part: _class_of(part[0]), wanted)
        yield f"({shape})"


def _literal(text: str) -> str:
    return re.sub(r"\d+", r"\\d+", re.escape(text).replace("\\ ", " "))


def _class_of(run: str) -> str:
    if run.isdigit():
        return rf"\d{{{len(run)}}}" if len(run) > 3 else r"\d+"
    return r"[^\W\d]+" if run.isalpha() else _literal(run)
