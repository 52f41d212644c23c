"""The data that a page declares: JSON-LD, microdata, <meta> tags and its app's embedded JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Document
from turbohtml.extract import MicrodataItem

_ASSIGNED = re.compile(r'=\s*(?=\{\s*"|\[\s*\{\s*")')
_VARIABLE = re.compile(r"""([\w$]+)["']?\]?\s*$""")
_WRAPPING = re.compile(r"(?:\s+|//|/\*|\*/|<!--|<!\[CDATA\[)*+")
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_constant=lambda name: None)
"""A number with a fraction stays as it was written."""
_OPEN_ENDED = 20


class Thing(NamedTuple):
    """An object that has a schema.org type."""

    types: frozenset[str]
    data: dict[str, Any]
    syntax: str
    under: str
    """The property of another thing that holds it, if any."""


class Declared:
    def __init__(self, document: Document) -> None:
        """Read what is needed at once, so that the tree can be changed afterwards."""
        self._every_meta: dict[str, list[str]] = {}
        for tag in document.select("meta[content]"):
            if name := tag.attr("property") or tag.attr("name"):
                self._every_meta.setdefault(name.lower(), []).append(tag.attr("content") or "")
        self.meta = {name: values[0] for name, values in self._every_meta.items()}
        self._scripts = document.select("script:not([src])")
        self._microdata: list[MicrodataItem] = []
        with suppress(RecursionError):
            self._microdata = document.microdata() if document.select_one("[itemscope]") else []

    @cached_property
    def things(self) -> list[Thing]:
        linked = (s.text for s in self._scripts if "ld+json" in (s.attr("type") or "").lower())
        tops = [("JSON-LD", _decoded(text, _start(text))) for text in linked]
        tops += (("microdata", _as_json(item)) for item in self._microdata)
        return [
            Thing(frozenset(types), node, syntax, next(filter(_is_property, reversed(path)), ""))
            for syntax, top in tops
            for path, node in nodes_in(top)
            if isinstance(node, dict) and (types := _types(node))
        ]

    @cached_property
    def embedded(self) -> dict[str, Any]:
        """By the id of its script, or by the variable that it is given to."""
        found: dict[str, Any] = {}
        for script in self._scripts:
            kind = (script.attr("type") or "").lower()
            if "json" not in kind:
                for variable, value in _assignments(script.text):
                    found.setdefault(variable, value)
            elif "ld+" not in kind:
                name = (script.attr("id") or f"json{len(found)}").replace(".", "_")
                found.setdefault(name, _decoded(script.text, _start(script.text)))
        return found

    @cached_property
    def roots(self) -> dict[str, Any]:
        """What a path can start with."""
        things = sorted(self.things, key=lambda thing: bool(thing.under))
        by_type = {name: thing.data for thing in reversed(things) for name in thing.types}
        return {**self.embedded, "meta": self._every_meta, **by_type}

    def of_type(self, *names: str) -> list[Thing]:
        return [thing for thing in self.things if not thing.types.isdisjoint(names)]

    def resolved(self, value: Any) -> Any:
        """Return the object that a bare `@id` stands for."""
        if not (isinstance(value, dict) and value.keys() == {"@id"}):
            return value
        return self._by_id.get(str(value["@id"]), value)

    @cached_property
    def _by_id(self) -> dict[str, dict[str, Any]]:
        return {str(t.data["@id"]): t.data for t in reversed(self.things) if "@id" in t.data}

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
            yield variable[1], _decoded(script[start : end if number >= _OPEN_ENDED else None], 0)


def _is_property(step: str) -> bool:
    return not step.isdecimal() and step not in ("@graph", "mainEntity")


def _types(node: dict[str, Any]) -> list[str]:
    names = (name for name in listed(node.get("@type")) if isinstance(name, str))
    bare = (re.split(r"[/:]", name.rstrip("/"))[-1] for name in names)
    return [name[:1].upper() + name[1:] for name in bare]


def _start(text: str) -> int:
    """Return where JSON starts, past the comment or the CDATA that old templates put around it."""
    found = _WRAPPING.match(text)
    return found.end() if found else 0


def _decoded(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text, start)[0]
    return None


def _as_json(item: MicrodataItem) -> dict[str, Any]:
    return {"@type": (item.type or "").split()} | {
        name: [each if isinstance(each, str) else _as_json(each) for each in values]
        for name, values in item.properties.items()
    }
