"""Choosing, among the rules that fit some examples, the one that holds on a site's other pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import islice
from statistics import mean
from typing import Any, NamedTuple

from turbohtml import Element

from occam_crawler.page.declared import nodes_in
from occam_crawler.page.element_names import name_words
from occam_crawler.page.price_roles import role_of
from occam_crawler.page.texts import parent_of
from occam_crawler.records.learning.candidates import (
    Candidate,
    candidates,
    is_same,
)
from occam_crawler.records.rules.charged_prices import role_named
from occam_crawler.records.rules.scopes import Scope, matching
from occam_crawler.records.schema import Field, FieldType, Rule
from occam_crawler.records.scraped_page import ScrapedPage

_ALIKE = 0.5
_MAX_CANDIDATES, _MAX_RULES = 250, 3
_ANOTHER_NAME, _ANOTHER_ROLE = 0.01, 0.3
"""The first only settles a tie. The second outweighs the cost of any selector."""
_OFTEN = 0.4
_LANDMARKS = "[class], [id], h1, h2, table, dl, form"
_OPTIONAL_PARTS, _JSON_NODES = 3, 2000
_TELLING_PAGES = 8
"""With this many other pages to try it on, a rule's cost counts half as much as with none."""


class Example(NamedTuple):
    scope: Scope
    value: Any


def of_one_template(
    examples: Sequence[ScrapedPage], others: Iterable[ScrapedPage]
) -> Iterable[ScrapedPage]:
    """Yield the pages that are built of much the same elements as one of the examples.

    A page may lack one part of the example, however many elements that has, as reviews do.
    """
    known = [each for example in examples for each in _skeletons(example)]
    for scraped in others:
        own = next(_skeletons(scraped))
        if any(len(own & each) >= _ALIKE * len(own | each) for each in known):
            yield scraped


def learn_rules(
    field: Field, examples: Sequence[Example], others: Sequence[Scope], empty: Sequence[Scope]
) -> tuple[Rule, ...]:
    """Return a few rules for a field. `empty` are the examples that leave it blank."""
    kind = field.type
    found = unique((c for scope, value in examples for c in candidates(scope, value, kind)), field)
    if empty:
        found = [
            each for each in found if not _is_lone_label(each, kind, examples, others)
        ] or found
    fits = {
        each: {example for example in range(len(examples)) if _fits(each, kind, examples[example])}
        for each in found
    }
    rules: list[Rule] = []
    left = set(range(len(examples)))
    while len(rules) < _MAX_RULES:
        most = max((len(own & left) for own in fits.values()), default=0)
        if not most:
            break
        able = [each for each in found if len(fits[each] & left) == most]
        rules.append(ranked(able, field, examples, others, empty)[0].rule)
        # An example on which this rule finds something else is beyond a later one's reach.
        left = {n for n in left if examples[n].scope.value(rules[-1], kind) is None}
    return tuple(rules)


def unique(every: Iterable[Candidate], field: Field) -> list[Candidate]:
    """Return one candidate for each rule, with its cost for a field."""
    found: dict[Rule, Candidate] = {}
    for each in every:
        found.setdefault(each.rule, each)
    return [each._replace(cost=each.cost + _misfit(each, field)) for each in found.values()]


def ranked(
    able: Sequence[Candidate],
    field: Field,
    examples: Sequence[Example],
    others: Sequence[Scope],
    empty: Sequence[Scope] = (),
) -> list[Candidate]:
    """Order some rules that fit the examples by how they do elsewhere, the best first.

    `empty` are places that lack the field, where a rule had better find nothing.
    """
    cheapest = nsmallest(_MAX_CANDIDATES, able, key=_cost)
    trial = _Trial(cheapest, field.type, examples, others)

    def rank(candidate: Candidate) -> tuple[int, float]:
        strays = sum(scope.value(candidate.rule, field.type) is not None for scope in empty)
        return strays, -trial.score(candidate)

    return sorted(cheapest, key=rank)


def _is_lone_label(
    candidate: Candidate, kind: FieldType, examples: Sequence[Example], others: Sequence[Scope]
) -> bool:
    """Say whether a label is on only one page, as a product's name above its price is.

    It would respect any blank example, and find nothing else.
    """
    if candidate.rule.kind != "label":
        return False
    scopes = (*(example.scope for example in examples), *others)
    return len({_text(scope.value(candidate.rule, kind)) for scope in scopes} - {""}) < 2


def _fits(candidate: Candidate, kind: FieldType, example: Example) -> bool:
    return is_same(example.scope.value(candidate.rule, kind), example.value, kind)


def _misfit(candidate: Candidate, field: Field) -> float:
    """Return a cost for a place whose name is not the field's.

    In JSON, many members are `true`, and `price` may equal `list_price`.
    """
    rule, origin = candidate.rule, candidate.origin
    name = " ".join(rule.query.split(".")[-2:])
    if field.type is FieldType.PRICE:
        role = role_of(origin) if isinstance(origin, Element) else role_named(name)
        if role is not role_named(field.name):
            return _ANOTHER_ROLE
    is_namesake = not set(name_words(name)).isdisjoint(name_words(field.name))
    return _ANOTHER_NAME if rule.kind == "path" and not is_namesake else 0.0


def _cost(candidate: Candidate) -> float:
    return candidate.cost + len(candidate.rule.query) / 5000


class _Trial:
    """What some rules find on a site's other pages, where the right values are not known."""

    def __init__(
        self,
        able: Sequence[Candidate],
        kind: FieldType,
        examples: Sequence[Example],
        others: Sequence[Scope],
    ) -> None:
        self._able, self._others, self._pages = able, others, range(len(others))
        self._examples = [_text(example.value) for example in examples]
        self._values = {
            c.rule: [_text(scope.value(c.rule, kind)) for scope in others] for c in able
        }
        self._own_prices = {
            each.rule
            for each in able
            if kind is FieldType.PRICE and not any(e.scope.is_stray(each.rule) for e in examples)
        }
        """The rules that find the examples' prices in no card, and so should not elsewhere."""
        self._varies = any(_distinct(values) > 1 for values in self._values.values())
        self._links = [self._values[each.rule] for each in able if _is_one_link(each)]

    def score(self, candidate: Candidate) -> float:
        """Prefer a rule whose values are found often, look like the examples, and are confirmed."""
        values = self._values[candidate.rule]
        merits = (self._merit(candidate, page) for page in self._pages if values[page])
        cost = _cost(candidate) * _TELLING_PAGES / (_TELLING_PAGES + len(values))
        score = sum(merits) / (len(values) or 1) - cost
        is_stuck = self._varies and len(values) > 3 and _distinct(values) <= 1
        return score - 0.6 if is_stuck else score

    def _merit(self, candidate: Candidate, page: int) -> float:
        """Rate the value that a rule finds on one page, from -0.5 to 1."""
        rule = candidate.rule
        # Where a usual label is absent, what stands in its place is another field's value.
        if ":nth" in rule.query and page in self._unlabelled:
            return -0.5
        if _finds_a_neighbour(candidate, self._others[page]):
            return -0.5
        if rule in self._own_prices and self._others[page].is_stray(rule):
            return -0.5
        value, votes = self._values[rule][page], self._votes[page]
        likeness = max(_likeness(value, example) for example in self._examples)
        merit = 0.2 + 0.4 * likeness + 0.4 * votes[value] / max(votes.values())
        # An example that is one link stands for the first, where a page has several.
        starts = tuple(link[page] + sign for link in self._links for sign in " ,;")
        return merit - 0.4 if value.startswith(starts) else merit

    @cached_property
    def _votes(self) -> list[dict[str, float]]:
        """For each page, the support for each value. Rules of one origin share one vote."""
        sharing = Counter(candidate.origin for candidate in self._able)
        votes: list[dict[str, float]] = [defaultdict(float) for _ in self._pages]
        for candidate in self._able:
            for own, value in zip(votes, self._values[candidate.rule], strict=True):
                if value:
                    own[value] += 1 / sharing[candidate.origin]
        return votes

    @cached_property
    def _unlabelled(self) -> set[int]:
        """The pages that lack a label which the field usually has."""
        labelled = (self._values[each.rule] for each in self._able if each.rule.kind == "label")
        usual = [
            each for each in labelled if len(set(each)) > 2 and mean(map(bool, each)) >= _OFTEN
        ]
        return {page for page in self._pages if usual and not any(each[page] for each in usual)}


def _finds_a_neighbour(candidate: Candidate, scope: Scope) -> bool:
    """Say whether a rule finds, in place of the example's element, one that stood beside that.

    `p` finds `<p class=format>` on a page that lacks the `<p class=series>` above it.
    """
    rule, origin = candidate.rule, candidate.origin
    if rule.kind != "css" or not isinstance(origin, Element):
        return False
    found = next(iter(matching(scope.node, rule.query.partition("::")[0])), None)
    if found is None or _kind_of(found) in (_kind_of(origin), _kind_of(parent_of(origin))):
        return False
    return _kind_of(found) in _skeleton(parent_of(origin).select(":scope > *"))


def _distinct(values: Sequence[str]) -> int:
    return len(set(values) - {""})


def _is_one_link(candidate: Candidate) -> bool:
    is_link = isinstance(candidate.origin, Element) and candidate.origin.tag == "a"
    return is_link and not candidate.rule.pattern and candidate.rule.query.endswith(" a")


def _text(value: Any) -> str:
    return "" if value is None else ", ".join(value) if isinstance(value, list) else str(value)


def _likeness(one: str, other: str) -> float:
    """Compare two values by their kinds of character and their length."""
    digits = [sum(map(str.isdigit, text)) / (len(text) or 1) for text in (one, other)]
    signs = [set(re.findall(r"[^\w\s.'-]", text)) for text in (one, other)]
    short, long = sorted((len(one), len(other)))
    length = short / long if digits[1] > 0.5 else min(1, 4 * short / long)
    return (1 - abs(digits[0] - digits[1])) * length * (0.85 if signs[0] - signs[1] else 1)


def _skeletons(scraped: ScrapedPage) -> Iterator[set[str]]:
    """Yield a page's skeleton, and then that without each of the largest parts beside its title."""
    if scraped.is_json:
        paths = (path for path, _ in islice(nodes_in(scraped.data), _JSON_NODES))
        yield {re.sub(r"\d+", "", ".".join(path)) for path in paths}
        return
    marks = scraped.body.select(_LANDMARKS)
    yield _skeleton(marks)
    heading = scraped.body.select_one("h1") or scraped.body.select_one("h2")
    around = [heading, *heading.ancestors] if heading else []
    beside = (each for node in around for each in (*node.previous_siblings, *node.next_siblings))
    parts = [{each, *each.select(_LANDMARKS)} for each in beside if isinstance(each, Element)]
    for part in nlargest(_OPTIONAL_PARTS, parts, key=len):
        yield _skeleton(each for each in marks if each not in part)


def _skeleton(elements: Iterable[Element]) -> set[str]:
    return set(map(_kind_of, elements))


def _kind_of(element: Element) -> str:
    return re.sub(r"\d+", "", f"{element.tag} {element.attr('class') or element.attr('id')}")
