"""The data that a page declares: JSON-LD, microdata, <meta> tags and its app's embedded JSON."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Document, Element
from turbohtml.extract import MicrodataItem

from occam_crawler.about import NAME
from occam_crawler.page.linked_data import DECODER, values_in
from occam_crawler.page.usage import directives_in

_ASSIGNED = re.compile(r'=\s*(?=\{\s*"|\[\s*\{\s*")')
_VARIABLE = re.compile(r"""([\w$]+)["']?\]?\s*$""")
_WRAPPING = re.compile(r"\A(?:\s+|//|/\*|\*/|<!--|<!\[CDATA\[)*+")
"""The comment or the CDATA that old templates put around a script's JSON."""
_A_CRAWLER = re.compile(r"bot\b")
_OPEN_ENDED = 20


class Thing(NamedTuple):
    """An object that has a schema.org type."""

    types: frozenset[str]
    data: dict[str, Any]
    syntax: str
    under: str
    """The property of another thing that holds it, if any."""


class Declared:
    """What a page declares. Microdata and the app's state are read only if they are asked for."""

    def __init__(self, document: Document, whole: Callable[[], Document]) -> None:
        """`document` may be changed afterwards. `whole` gives the page's unchanged tree."""
        self._whole = whole
        self.language = (document.root and document.root.attr("lang")) or ""
        self.every_meta = _meta_tags(document)
        """The contents of the <meta> tags, by their names in lower case."""
        self._linked_data = [each.text for each in document.select("script[type*='ld+json' i]")]

    @cached_property
    def meta(self) -> dict[str, str]:
        """For each name, the first content that is not empty."""
        return {name: next(filter(None, every), "") for name, every in self.every_meta.items()}

    @property
    def robots(self) -> list[str]:
        """The <meta> tags' directives for all crawlers, and for this one."""
        return [*self.every_meta.get("robots", ()), *self.every_meta.get(NAME, ())]

    @property
    def directives_to_any_crawler(self) -> list[str]:
        """The directives for all crawlers, for this one, and for another such as `googlebot`."""
        others = filter(_A_CRAWLER.search, self.every_meta)
        said = [*self.robots, *(content for name in others for content in self.every_meta[name])]
        return [directive for content in said for directive in directives_in(content)]

    @property
    def generators(self) -> list[str]:
        """The programs that it says made it, such as "Doxygen 1.9.8"."""
        return self.every_meta.get("generator", [])

    @cached_property
    def top_objects(self) -> list[dict[str, Any]]:
        """The objects of the JSON-LD that no other holds, with those of a `@graph`."""
        tops = (top for value in self._linked for top in listed(value) if isinstance(top, dict))
        members = (each for top in tops for each in listed(top.get("@graph", top)))
        return [each for each in members if isinstance(each, dict)]

    @cached_property
    def kinds(self) -> list[str]:
        """The Open Graph type, and the first type of each object of the JSON-LD."""
        types = (_types(node) for node, _ in self._linked_objects if "@type" in node)
        return [*self.every_meta.get("og:type", ()), *(names[0] for names in types if names)]

    @property
    def is_paywalled(self) -> bool:
        """The JSON-LD says that the page, or a part of it, is not free."""
        said = (node.get("isAccessibleForFree") for node, _ in self._linked_objects)
        return any(str(each).lower().endswith("false") for each in said if each is not None)

    @cached_property
    def things(self) -> list[Thing]:
        """The typed objects of the JSON-LD and then of the microdata, at any depth."""
        objects = {"JSON-LD": self._linked_objects, "microdata": _objects_in(self._microdata())}
        return [
            Thing(frozenset(types), node, syntax, under)
            for syntax, found in objects.items()
            for node, under in found
            if (types := _types(node))
        ]

    @cached_property
    def embedded(self) -> dict[str, Any]:
        """The app's state, by the id of its script or by the variable that it is given to."""
        found: dict[str, Any] = {}
        for script in self._whole().select("script:not([src])"):
            kind = (script.attr("type") or "").lower()
            if "json" not in kind:
                for variable, value in _assignments(script.text):
                    found.setdefault(variable, value)
            elif "ld+" not in kind:
                name = (script.attr("id") or f"json{len(found)}").replace(".", "_")
                found.setdefault(name, _first_value(_WRAPPING.sub("", script.text, 1)))
        return found

    @cached_property
    def _linked(self) -> list[Any]:
        return [value for script in self._linked_data for value in values_in(script)]

    @cached_property
    def _linked_objects(self) -> list[tuple[dict[str, Any], str]]:
        return _objects_in(self._linked)

    def _microdata(self) -> list[dict[str, Any]]:
        document = self._whole()
        if document.select_one("[itemscope]"):
            with suppress(RecursionError):
                return [_as_json(item) for item in document.microdata()]
        return []

    @cached_property
    def roots(self) -> dict[str, Any]:
        """What a path can start with."""
        things = sorted(self.things, key=lambda thing: bool(thing.under))
        by_type = {name: thing.data for thing in reversed(things) for name in thing.types}
        return {**self.embedded, "meta": self.every_meta, **by_type}

    def of_type(self, *names: str) -> list[Thing]:
        return [thing for thing in self.things if not thing.types.isdisjoint(names)]

    def resolved(self, value: Any) -> Any:
        """Return the object that an `@id` stands for, if it has at most a type beside it."""
        if not (isinstance(value, dict) and "@id" in value and value.keys() <= {"@id", "@type"}):
            return value
        return self._by_id.get(str(value["@id"]), value)

    def objects(self, value: Any) -> list[dict[str, Any]]:
        """Return the objects that a property holds, or names by their `@id`."""
        named = (self._by_id.get(each) if isinstance(each, str) else each for each in listed(value))
        return [each for each in map(self.resolved, named) if isinstance(each, dict)]

    @cached_property
    def _by_id(self) -> dict[str, dict[str, Any]]:
        """Of several objects with one `@id`, the first of those that say most."""
        named = [thing.data for thing in reversed(self.things) if "@id" in thing.data]
        return {str(node["@id"]): node for node in sorted(named, key=len)}

    def at(self, path: str) -> list[Any]:
        """Return the values at a dotted path, which may leave its root out."""
        steps = [step for step in re.split(r"[.\[\]]", path.removeprefix("$")) if step]
        starts = [self.roots] if steps and steps[0] in self.roots else self.roots.values()
        return next(filter(None, (self._follow([start], steps) for start in starts)), [])

    def _follow(self, values: list[Any], steps: Sequence[str]) -> list[Any]:
        for step in steps:
            if step.isdecimal() and not any(isinstance(v, dict) and step in v for v in values):
                values = values[int(step) : int(step) + 1]
            elif step != "*":
                objects = (v for v in map(self.resolved, values) if isinstance(v, dict))
                values = [each for value in objects for each in listed(value.get(step))]
        return values


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _meta_tags(document: Document) -> dict[str, list[str]]:
    """A tag may have two names, as in `<meta name=title property=og:title>`."""
    found: dict[str, list[str]] = {}
    for tag in document.select("meta[content]"):
        name, other = _name_in(tag, "name"), _name_in(tag, "property")
        name = name or other or _name_in(tag, "itemprop") or _name_in(tag, "http-equiv")
        content = (tag.attr("content") or "").strip()
        if name:
            found.setdefault(name, []).append(content)
        if other and other != name:
            found.setdefault(other, []).append(content)
    return found


def _name_in(tag: Element, attribute: str) -> str:
    return (tag.attr(attribute) or "").strip().lower()


def _objects_in(values: list[Any]) -> list[tuple[dict[str, Any], str]]:
    """Return each object with the property that holds it, in the order of the text."""
    found = []
    stack: list[tuple[Any, str]] = [(values, "")]
    while stack:
        node, under = stack.pop()
        if type(node) is list:
            stack += [(each, under) for each in reversed(node)]
        elif type(node) is dict:
            found.append((node, under))
            stack += [
                (value, key if _is_property(key) else under)
                for key, value in reversed(node.items())
                if type(value) is not str and key != "@context"
            ]
    return found


def nodes_in(top: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield each value with its path, in the order of the text."""
    yield (), top
    stack: list[tuple[tuple[str, ...], Iterator[tuple[Any, Any]]]] = [((), _members(top))]
    while stack:
        around, members = stack[-1]
        for key, value in members:
            path = (*around, str(key))
            yield path, value
            if isinstance(value, dict | list):
                stack.append((path, _members(value)))
                break
        else:
            stack.pop()


def _members(node: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(node, dict):
        return iter(node.items())
    return enumerate(node if isinstance(node, list) else ())


def _assignments(script: str) -> Iterator[tuple[str, Any]]:
    """Yield each variable that a script gives JSON to, with its value.

    A string in the JSON can look like the next assignment, so the first few are read with no end.
    The others stop there, or a script of many broken ones would be read once for each.
    """
    signs = [each.span() for each in _ASSIGNED.finditer(script)]
    for number, ((sign, start), (end, _)) in enumerate(pairwise([*signs, (len(script), 0)])):
        if variable := _VARIABLE.search(script[max(0, sign - 60) : sign]):
            text = script[start:] if number < _OPEN_ENDED else script[start:end]
            yield variable[1], _first_value(text)


def _is_property(step: str) -> bool:
    return not step.isdecimal() and step not in ("@graph", "mainEntity")


def _types(node: dict[str, Any]) -> list[str]:
    """Return "Product" for "product", "schema:Product" and "https://schema.org/Product"."""
    return [_bare_type(name) for name in listed(node.get("@type")) if isinstance(name, str)]


def _bare_type(name: str) -> str:
    bare = name.rstrip("/").rpartition("/")[2].rpartition(":")[2]
    return bare[:1].upper() + bare[1:]


def _first_value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return DECODER.raw_decode(text)[0]
    return None


def _as_json(item: MicrodataItem) -> dict[str, Any]:
    return {"@type": (item.type or "").split()} | {
        name: [each if isinstance(each, str) else _as_json(each) for each in values]
        for name, values in item.properties.items()
    }
