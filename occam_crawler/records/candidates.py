"""The rules that could have given an example's value."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.declared import nodes_in
from occam_crawler.page.labels import label_key
from occam_crawler.page.struck_prices import is_struck
from occam_crawler.page.texts import line_of, parent_of, texts_in
from occam_crawler.page.words import fold
from occam_crawler.records.rules import Scope, text_for
from occam_crawler.records.schema import FieldType, Rule
from occam_crawler.records.values import text_in

_STEADY = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]*", re.ASCII)
_GENERATED = re.compile(r"^(css|sc|jsx)-|\d[A-Za-z]+\d|[a-z]\d[A-Z]")
_NAMING = ("itemprop", "property", "name", "data-testid", "data-test", "rel")
_HOLDING = ("content", "href", "src", "datetime", "value", "alt", "title")
_MAX_HOLDERS, _MAX_PATHS = 8, 6
_MAX_TEXT_HOLDERS = 200
_LONGEST_VALUE, _LONGEST_DECLARED = 200, 2000
_ASIDE = "title, nav, header, footer, aside, [class*=crumb]"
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
    if kind in (FieldType.PRICE, FieldType.NUMBER):
        return Decimal(str(found)) == Decimal(str(wanted))
    if kind is FieldType.LIST:
        return list(map(plain, found)) == list(map(plain, wanted))
    return plain(found[:10] if kind is FieldType.DATE else found) == plain(
        wanted[:10] if kind is FieldType.DATE else wanted
    )


def plain(text: str) -> str:
    """Return a text as a person would have typed it."""
    return fold(text).translate(_QUOTES)


def candidates(scope: Scope, wanted: Any, kind: FieldType) -> Iterator[Candidate]:
    for rule, origin, cost in _places(scope, wanted, kind):
        if is_same(scope.value(rule, kind), wanted, kind):
            yield Candidate(rule, origin, cost)
        elif kind is FieldType.TEXT and (text := next(filter(None, scope.texts(rule, kind)), "")):
            for pattern in _patterns(text, wanted):
                cut = Rule(rule.kind, rule.query, pattern)
                if is_same(scope.value(cut, kind), wanted, kind):
                    yield Candidate(cut, origin, cost + 0.03)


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
    return sorted(excess, key=lambda each: min(excess[each], 60))[:_MAX_HOLDERS]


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
    """Return the elements that read as an amount or a date, each with a measure of its length."""
    excess: dict[Element, int] = {}
    for node in texts_in(root):
        if not re.search(r"\d", node.data):
            continue
        for element in (parent_of(node), parent_of(parent_of(node))):
            if len(line_of(element)) >= _LONGEST_VALUE or is_struck(element):
                continue
            text = text_for(element, kind)
            if is_same(scope.scraped.values.typed(text, kind), wanted, kind):
                excess.setdefault(element, len(text) // 20)
    return excess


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
    one = wanted[0] if kind is FieldType.LIST else wanted
    one_kind = FieldType.TEXT if kind is FieldType.LIST else kind

    def has_it(text: str) -> bool:
        if len(text) >= _LONGEST_DECLARED:
            return False
        typed = scope.scraped.values.typed(text, one_kind, is_declared=True)
        return bool(typed) and is_same(typed, one, one_kind)

    yield from _rules_for_attributes(scope, has_it)
    if scope.element is None:
        yield from _rules_for_declared_data(scope, has_it)


def _rules_for_text(holder: Element, scope: Scope) -> Iterator[Candidate]:
    """Yield rules for a holder's label, the holder, its own text, and its parent."""
    for label in _labels(holder):
        yield Candidate(Rule("label", label), "label", 0.0)
    aside = 0.04 if holder.closest(_ASIDE) else 0.0
    for selector, cost in selectors_of(holder, scope.element):
        if selector:
            yield Candidate(Rule("css", selector), holder, cost + aside)
        yield Candidate(Rule("css", f"{selector}::text"), holder, cost + aside + 0.012)
    for selector, cost in selectors_of(parent_of(holder), scope.element):
        if selector:
            yield Candidate(Rule("css", selector), holder, cost + aside + 0.02)


def _rules_for_attributes(scope: Scope, has_it: Callable[[str], bool]) -> Iterator[Candidate]:
    elements = [*filter(None, [scope.element]), *scope.node.select("*")]
    held = (
        (element, name)
        for element in elements
        for name in element.attrs
        if (name in _HOLDING or name.startswith("data-")) and has_it(element.attr(name) or "")
    )
    for element, name in islice(held, _MAX_HOLDERS):
        for selector, cost in selectors_of(element, scope.element):
            yield Candidate(Rule("css", f"{selector}::attr({name})"), element, cost + 0.03)


def _rules_for_declared_data(scope: Scope, has_it: Callable[[str], bool]) -> Iterator[Candidate]:
    """Yield each path to the value, without its positions in lists and then with them."""
    nodes = nodes_in(scope.scraped.declared.roots)
    paths = (p for p, value in nodes if isinstance(value, str | int) and has_it(text_in(value)))
    for path in islice(paths, _MAX_PATHS):
        for steps in ([step for step in path if not step.isdecimal()], path):
            yield Candidate(Rule("path", ".".join(steps)), path[0], 0.02 + 0.002 * len(steps))


def _labels(holder: Element) -> Iterator[str]:
    own = texts_in(holder)[:2]
    before = (n for n in islice(holder.preceding, 30) if type(n) is Text and label_key(n.data))
    cell = holder.closest("td")
    headers = table.select("th")[:30] if cell and (table := cell.closest("table")) else []
    for text in (*(node.data for node in (*own, *islice(before, 1))), *map(line_of, headers)):
        label = " ".join(text.replace("：", ":").partition(":")[0].split())
        if 1 < len(label) <= 40 and any(map(str.isalpha, label)):
            yield label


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
