"""Choosing, among the rules that fit some examples, the one that holds on a site's other pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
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
        rules.append(_steadiest(able, kind, examples, others))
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


def _steadiest(
    able: Sequence[Candidate], kind: FieldType, examples: Sequence[Example], others: Sequence[Scope]
) -> Rule:
    """Prefer a rule whose values are found often, look like the examples, and are confirmed."""
    values = {c.rule: [_text(scope.value(c.rule, kind)) for scope in others] for c in able}
    sizes = Counter(candidate.origin for candidate in able)
    votes: list[dict[str, float]] = [defaultdict(float) for _ in others]
    for candidate in able:
        for own, value in zip(votes, values[candidate.rule], strict=True):
            own[value] += bool(value) / sizes[candidate.origin]
    # Where a usual label is absent, what stands in its place is another field's value.
    labelled = [values[c.rule] for c in able if c.rule.kind == "label"]
    usual = [each for each in labelled if len(set(each)) > 2 and mean(map(bool, each)) >= _OFTEN]
    # An example that is one link stands for the first, where a page has several.
    linked = [values[c.rule] for c in able if _is_one_link(c)]
    shapes = [_text(example.value) for example in examples]
    varies = any(len(set(each) - {""}) > 1 for each in values.values())

    def score(candidate: Candidate) -> float:
        own, total = values[candidate.rule], 0.0
        for place, value in enumerate(own):
            is_unlabelled = usual and not any(each[place] for each in usual)
            if value and is_unlabelled and ":nth" in candidate.rule.query:
                total -= 0.5
            elif value:
                like = max(_likeness(value, shape) for shape in shapes)
                total -= 0.4 * any(
                    value.startswith(f"{link[place]}{sign}") for link in linked for sign in " ,;"
                )
                total += 0.2 + 0.4 * like + 0.4 * votes[place][value] / max(votes[place].values())
        is_stuck = varies and len(own) > 3 and len(set(own) - {""}) <= 1
        return total / (len(own) or 1) - _cost(candidate) - 0.6 * is_stuck

    return max(able, key=score).rule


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
