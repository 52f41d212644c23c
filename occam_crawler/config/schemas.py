"""Schema files: reading one, with errors that name its line and field, and writing one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from occam_crawler.config.files import local_path, parse_yaml, read_text
from occam_crawler.errors import BadInput, nearest
from occam_crawler.page.selectors import check_selector
from occam_crawler.records.rules import check_rule
from occam_crawler.records.schema import BUILT_IN, Field, FieldType, Rule, Schema

VERSION = 1
_KINDS = ("css", "xpath", "label", "path")
_RULE_KEYS = (*_KINDS, "pattern")
_MAX_FIELDS = 200

Place = tuple[Any, ...]


class _Fault(Exception):
    def __init__(self, place: Place, message: str) -> None:
        self.place, self.message = place, message


def load_schema(given: object, folder: Path | None = None) -> Schema:
    """Take a built-in schema's name, a file's path from `folder`, or a dict. Raise BadInput."""
    if isinstance(given, Schema):
        return given
    if isinstance(given, str) and given.strip().lower() in BUILT_IN:
        return BUILT_IN[given.strip().lower()]
    source, text, data = "the schema", "", given
    if isinstance(given, str | os.PathLike):
        path = (folder or Path()) / local_path(given)
        if not (path.suffix or os.path.exists(path)):  # noqa: PTH110
            name, built_in = str(given)[:100], ", ".join(BUILT_IN)
            raise BadInput(f"Unknown schema {name!r}. Use {built_in} or a file's path")
        source, data = str(path), parse_yaml(text := read_text(path), path)
    try:
        return _schema(data)
    except _Fault as fault:
        line = f", line {_line_of(text, fault.place)}" if text.strip() else ""
        names = (
            str(step) for step in fault.place if step != "fields" and not isinstance(step, int)
        )
        raise BadInput(": ".join((source + line, *names, fault.message))) from None


def dump_schema(schema: Schema) -> str:
    return yaml.safe_dump(schema_data(schema), sort_keys=False, allow_unicode=True, width=200)


def schema_data(schema: Schema) -> dict[str, Any]:
    """Return what the file of a schema that is not built in holds."""
    fields = {}
    for field in schema.fields:
        rule, *others = (
            {each.kind: each.query} | ({"pattern": each.pattern} if each.pattern else {})
            for each in field.rules
        )
        fields[field.name] = {
            "type": field.type.value,
            **rule,
            **({"or": others} if others else {}),
        }
    data = {
        "version": VERSION,
        "each": schema.each,
        "min_fields": schema.min_fields,
        "fields": fields,
    }
    return {key: value for key, value in data.items() if value}


def _schema(data: object) -> Schema:
    top = _mapping(data, (), ("fields", "each", "min_fields", "name", "version"))
    if str(top.get("version", VERSION)) != str(VERSION):
        raise _Fault(("version",), f"this release reads version {VERSION}; upgrade occam_crawler")
    named = top.get("fields")
    if not (isinstance(named, Mapping) and 0 < len(named) <= _MAX_FIELDS):
        raise _Fault(("fields",), f"expected `fields`, with 1 to {_MAX_FIELDS} `name: rule` lines")
    each, least = top.get("each"), top.get("min_fields", 1)
    try:
        each = each if each is None else check_selector(_text(each, ("each",)))
    except ValueError as error:
        raise _Fault(("each",), str(error)) from error
    if str(least).strip() not in map(str, range(1, len(named) + 1)):
        raise _Fault(("min_fields",), f"expected a number from 1 to {len(named)}")
    return Schema(tuple(_field(name, keys) for name, keys in named.items()), None, each, int(least))


def _field(name: object, data: object) -> Field:
    place = ("fields", name)
    if not isinstance(name, str) or name == "evidence" or not name.strip():
        raise _Fault(place, "a field's name must be text other than `evidence`; put it in quotes")
    keys = {"css": data} if isinstance(data, str | list) else data
    keys = _mapping(keys, place, (*_RULE_KEYS, "type", "or"))
    kind = str(keys.get("type", "url" if name == "url" else "text")).strip().lower()
    if kind not in tuple(FieldType):
        raise _Fault((*place, "type"), f"{kind!r} is not one of {', '.join(FieldType)}")
    rules = list(_rules(keys, place))
    for number, other in enumerate(_many(keys.get("or", []))):
        own = (*place, "or", number)
        rules += _rules(_mapping(other, own, _RULE_KEYS), own)
    if not rules:
        advice = "put quotes around a selector that starts with #"
        raise _Fault(place, f"expected one of {', '.join(_KINDS)}; {advice}")
    return Field(name, FieldType(kind), tuple(rules))


def _rules(keys: Mapping[str, Any], place: Place) -> Iterator[Rule]:
    pattern = _text(keys["pattern"], (*place, "pattern")) if "pattern" in keys else None
    for kind in (key for key in keys if key in _KINDS):
        for query in _many(keys[kind]):
            rule = Rule(kind, _text(query, (*place, kind)), pattern)
            for part, key in ((Rule(rule.kind, rule.query), kind), (rule, "pattern")):
                try:
                    check_rule(part)
                except ValueError as error:
                    raise _Fault((*place, key), str(error)) from error
            yield rule


def _mapping(data: object, place: Place, valid: Sequence[str]) -> dict[str, Any]:
    if not isinstance(data, Mapping | None):
        raise _Fault(place, f"expected `key: value` lines, with some of {', '.join(valid)}")
    for key in data or {}:
        if key not in valid:
            raise _Fault((*place, key), f"unknown key; did you mean {nearest(str(key), valid)!r}?")
    return {key: value for key, value in (data or {}).items() if value is not None}


def _many(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object, place: Place) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise _Fault(place, "expected text; put quotes around it")
    return value


def _line_of(text: str, place: Place) -> int:
    node, line = yaml.compose(text, yaml.SafeLoader), 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            key, node = next(((k, v) for k, v in node.value if k.value == str(step)), (None, None))
            line = key.start_mark.line if key else line
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1
