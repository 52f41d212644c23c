"""The rules of a page's own <style> elements. Linked style sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
# These bound the work on a page that inlines a whole framework.
_LONGEST_RULE, _MAX_RULES, _MAX_CLASSES = 2000, 50, 6


class StyleRule(NamedTuple):
    selectors: str
    declarations: str
    """In lower case, without spaces."""

    def select(self, root: Node) -> list[Element]:
        """Return the elements that it applies to, or none if only a browser could tell."""
        with suppress(ValueError):
            return root.select(self.selectors)
        return []

    def applies_to(self, element: Element) -> bool:
        with suppress(ValueError):
            return element.matches(self.selectors)
        return False


class Styles:
    def __init__(self, root: Node) -> None:
        self._sheets = root.select("style")

    def rules_with(self, word: str) -> Iterator[StyleRule]:
        """Yield the rules that have a word in their selectors or their declarations."""
        css = self._css
        for found in islice(re.finditer(rf"{re.escape(word)}(?![\w-])", css), _MAX_RULES):
            before = css[max(0, found.start() - _LONGEST_RULE) : found.start()]
            after = css[found.start() : found.start() + _LONGEST_RULE]
            rule = _COMMENT.sub("", before.rpartition("}")[2] + after.partition("}")[0])
            head, _, declarations = rule.rpartition("{")
            # What stands before the selectors is an at-rule, such as `@media print {`.
            if selectors := re.split("[{;]", head)[-1].strip():
                yield StyleRule(selectors, "".join(declarations.lower().split()))

    def hides(self, element: Element) -> bool:
        """Say whether a rule for a class hides an element or its parent, and no other shows it."""
        parent = element.parent
        return self._hides(element) or (isinstance(parent, Element) and self._hides(parent))

    def _hides(self, element: Element) -> bool:
        names = (element.attr("class") or "").split()[:_MAX_CLASSES]
        rules = (rule for name in names for rule in self.rules_with(f".{name}"))
        displaying = [r for r in rules if "display:" in r.declarations and r.applies_to(element)]
        return bool(displaying) and all(map(self._hides_always, displaying))

    def _hides_always(self, rule: StyleRule) -> bool:
        """A rule within `@media` may hide only on a phone, or on paper."""
        before = self._css.partition(rule.selectors)[0]
        return "display:none" in rule.declarations and before.count("{") == before.count("}")

    @cached_property
    def _css(self) -> str:
        return "".join(sheet.text for sheet in self._sheets)
