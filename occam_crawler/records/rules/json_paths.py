"""Dotted paths into JSON, such as `data.items.0.name`.

A name applies to each member of a list, a number picks one (-1 is the last), and `*` stands for all
the members of a list or an object. `$` and `@` alone are the data itself.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from occam_crawler.page.declared import listed
from occam_crawler.page.linked_data import DECODER

_START = re.compile(r"^[$@](?![\w$@])")
_STEP = re.compile(r"""\[(["'])(.*?)\1\]|([^.\[\]]+)""")


def parse_json(text: str) -> Any:
    """Return None for a text that is not JSON. A number with a fraction stays as it was written."""
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def values_at(data: Any, path: str) -> list[Any]:
    """Return the values at a path. A list gives its members."""
    steps = _steps(path)
    if steps[-1:] == ("*",):
        return list(_reached(data, steps))
    return [each for value in _reached(data, steps) for each in listed(value)]


def items_at(data: Any, paths: Sequence[str]) -> list[Any] | None:
    """Return the values at the first path that is there, if only as an empty list. Else None."""
    for path in paths:
        if any(value is not None for value in _reached(data, _steps(path))):
            return [item for item in values_at(data, path) if item is not None]
    return None


def has_path(data: Any, path: str) -> bool:
    """Say whether a path is there, if only as null."""
    return any(True for _ in _reached(data, _steps(path)))


def paths_in(data: Any, depth: int) -> Iterator[str]:
    """Yield the paths of an object's members, and to some depth those of the objects in it."""
    for name, member in data.items() if isinstance(data, dict) else ():
        inner = list(paths_in(member, depth - 1)) if depth > 1 else []
        yield from [f"{name}.{path}" for path in inner] or [name]


def is_from_the_top(path: str) -> bool:
    """Say whether a field's path starts at the top of the JSON and not at its item."""
    return path == "$" or path.startswith(("$.", "$["))


@lru_cache(maxsize=4096)
def _steps(path: str) -> tuple[str, ...]:
    return tuple(quoted or bare for _, quoted, bare in _STEP.findall(_START.sub("", path.strip())))


def _reached(node: Any, steps: tuple[str, ...]) -> Iterator[Any]:
    if not steps:
        yield node
    elif isinstance(node, dict):
        yield from _in_object(node, steps)
    elif isinstance(node, list):
        yield from _in_list(node, steps)


def _in_object(node: dict[str, Any], steps: tuple[str, ...]) -> Iterator[Any]:
    """A name may have dots in it, as `@odata.nextLink` does."""
    if steps[0] == "*":
        for member in node.values():
            yield from _reached(member, steps[1:])
        return
    for length in range(1, len(steps) + 1):
        name = ".".join(steps[:length])
        if name in node:
            yield from _reached(node[name], steps[length:])
            return


def _in_list(node: list[Any], steps: tuple[str, ...]) -> Iterator[Any]:
    members, rest = node, steps
    if steps[0].removeprefix("-").isdecimal():
        place, rest = int(steps[0]), steps[1:]
        members = [node[place]] if -len(node) <= place < len(node) else []
    elif steps[0] == "*":
        rest = steps[1:]
    for member in members:
        yield from _reached(member, rest)
