"""Choosing, among the rules that fit some examples, the one that holds on a site's other pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from statistics import mean
from typing import Any, NamedTuple

from turbohtml import Element

from occam_crawler.records.candidates import (
    Candidate,
    candidates,
    holders,
    is_same,
    selectors_of,
)
from occam_crawler.records.rules import Scope, matching
from occam_crawler.records.schema import FieldType, Rule
from occam_crawler.records.scraped_page import ScrapedPage

_ALIKE = 0.5
_MAX_CANDIDATES = 250
_OFTEN = 0.4


class Example(NamedTuple):
    scope: Scope
    value: Any


def of_one_template(
    examples: Sequence[ScrapedPage], others: Iterable[ScrapedPage]
) -> Iterable[ScrapedPage]:
    """Yield the pages that are built of much the same elements as one of the examples."""
    known = list(map(_skeleton, examples))
    for scraped in others:
        own = _skeleton(scraped)
        if any(len(own & each) >= _ALIKE * len(own | each) for each in known):
            yield scraped


def learn_rules(
    kind: FieldType,
    examples: Sequence[Example],
    others: Sequence[Scope],
    *,
    most: int = 3,
    empty: Sequence[Scope] = (),
) -> tuple[tuple[Rule, ...], list[Example]]:
    """Return up to `most` rules, and the examples that these do not reproduce.

    `empty` are places that hold no record, where a rule had better find nothing.
    """
    found: dict[Rule, Candidate] = {}
    for scope, value in examples:
        for each in candidates(scope, value, kind):
            found.setdefault(each.rule, each)
    fits = {
        rule: {
            n for n, (s, value) in enumerate(examples) if is_same(s.value(rule, kind), value, kind)
        }
        for rule in found
    }
    rules: list[Rule] = []
    left = set(range(len(examples)))
    while (
        left
        and len(rules) < most
        and (best := max((len(f & left) for f in fits.values()), default=0))
    ):
        able = sorted((c for c in found.values() if len(fits[c.rule] & left) == best), key=_cost)
        able = _strictest(able[:_MAX_CANDIDATES], kind, empty)
        rules.append(max(able, key=_Trial(able, kind, examples, others).score).rule)
        # An example on which this rule finds something else is beyond a later one's reach.
        left = {n for n in left if examples[n].scope.value(rules[-1], kind) is None}
    return tuple(rules), missed_by(rules, kind, examples)


def missed_by(rules: Sequence[Rule], kind: FieldType, examples: Sequence[Example]) -> list[Example]:
    answers = (
        (e, next((v for r in rules if (v := e.scope.value(r, kind)) is not None), None))
        for e in examples
    )
    return [each for each, value in answers if not is_same(value, each.value, kind)]


def learn_each(
    scraped: ScrapedPage, rows: Sequence[Mapping[str, Any]], kinds: Mapping[str, FieldType]
) -> str | None:
    """Return the selector of the elements that each hold one of a page's rows."""
    page = Scope(scraped)
    values = [(v, kinds[name]) for row in rows[:2] for name, v in row.items()]
    around = (
        element
        for value, kind in values
        for holder in holders(page, value, kind)[:3]
        for element in (holder, *holder.ancestors)
        if isinstance(element, Element)
    )
    costs = {
        s: cost for e in dict.fromkeys(around) for s, cost in selectors_of(e) if ":nth" not in s
    }

    def merit(selector: str) -> tuple[float, ...]:
        elements = matching(scraped.document, selector)[:300]
        placed = [best_element(scraped, elements, row, kinds) for row in rows[:3]]
        is_apart = len({element for element, _ in placed}) == len(placed)
        size = (
            mean(len(element.text) for element, _ in placed if element is not None)
            if elements
            else 0
        )
        return is_apart, sum(count for _, count in placed), -costs[selector], -size

    best = max(costs, key=merit, default=None)
    return best if best and all(merit(best)[:2]) else None


def best_element(
    scraped: ScrapedPage,
    elements: Sequence[Element],
    row: Mapping[str, Any],
    kinds: Mapping[str, FieldType],
) -> tuple[Element | None, int]:
    """Return the element that has the most of a row's values, and how many that is."""

    def count(element: Element) -> int:
        scope = Scope(scraped, element)
        return sum(bool(holders(scope, value, kinds[name])) for name, value in row.items())

    return max(((e, count(e)) for e in elements), key=lambda pair: pair[1], default=(None, 0))


def _cost(candidate: Candidate) -> float:
    return candidate.cost + len(candidate.rule.query) / 5000


def _strictest(able: list[Candidate], kind: FieldType, empty: Sequence[Scope]) -> list[Candidate]:
    """Keep the rules that find a value in the fewest places that should have none."""
    strays = [sum(scope.value(c.rule, kind) is not None for scope in empty) for c in able]
    fewest = min(strays)
    return [candidate for candidate, count in zip(able, strays, strict=True) if count == fewest]


class _Trial:
    """What some rules find on a site's other pages, where the right values are not known."""

    def __init__(
        self,
        able: Sequence[Candidate],
        kind: FieldType,
        examples: Sequence[Example],
        others: Sequence[Scope],
    ) -> None:
        self._able, self._pages = able, range(len(others))
        self._examples = [_text(example.value) for example in examples]
        self._values = {
            c.rule: [_text(scope.value(c.rule, kind)) for scope in others] for c in able
        }
        self._varies = any(_distinct(values) > 1 for values in self._values.values())
        self._links = [self._values[each.rule] for each in able if _is_one_link(each)]

    def score(self, candidate: Candidate) -> float:
        """Prefer a rule whose values are found often, look like the examples, and are confirmed."""
        values = self._values[candidate.rule]
        merits = (self._merit(candidate.rule, page) for page in self._pages if values[page])
        score = sum(merits) / (len(values) or 1) - _cost(candidate)
        is_stuck = self._varies and len(values) > 3 and _distinct(values) <= 1
        return score - 0.6 if is_stuck else score

    def _merit(self, rule: Rule, page: int) -> float:
        """Rate the value that a rule finds on one page, from -0.5 to 1."""
        # Where a usual label is absent, what stands in its place is another field's value.
        if ":nth" in rule.query and page in self._unlabelled:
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


def _skeleton(scraped: ScrapedPage) -> set[str]:
    named = scraped.body.select("[class], [id], h1, h2, table, dl, form")
    names = (f"{e.tag} {e.attr('class') or e.attr('id')}" for e in named)
    return {re.sub(r"\d+", "", name) for name in names}
