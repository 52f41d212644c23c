"""Schema files: reading one, with errors that name its line and field, and writing one."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from occam_crawler.config.files import local_path, parse_yaml, read_text
from occam_crawler.errors import BadInput, nearest
from occam_crawler.page.selectors import check_selector
from occam_crawler.records.rules.scopes import check_rule
from occam_crawler.records.schema import BUILT_IN, Field, FieldType, Paging, Rule, Schema

VERSION = 1
_KINDS = ("css", "xpath", "label", "path")
_RULE_KEYS = (*_KINDS, "pattern")
_TOP_KEYS = (
    "fields",
    "extends",
    "each",
    "next",
    "key",
    "required",
    "min_fields",
    "name",
    "version",
)
_EACH_KEYS = ("css", "path", "from")
_TYPES = tuple(kind for kind in FieldType if kind is not FieldType.OBJECTS)
_MAX_FIELDS = 200
_IN_CURLY_QUOTES = re.compile("[“‘„].*[”’“]")
_CURLY_QUOTE, _QUOTED = re.compile("[“”‘’„]"), re.compile(r"""'[^']*'|"[^"]*\"""")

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
    base, paging = BUILT_IN.get(schema.built_in or "", Schema(())), schema.paging
    data = {
        "version": VERSION,
        "extends": schema.built_in,
        "key": list(schema.key),
        "required": None if schema.required == base.required else list(schema.required),
        "each": _each_data(schema),
        "next": paging and _given({**_rules_data(paging.rules), "parameter": paging.parameter}),
        "min_fields": schema.min_fields,
        "fields": {
            field.name: {"type": field.type.value, **_rules_data(field.rules)}
            for field in schema.own_fields
        },
    }
    return _given(data) | ({"required": []} if data["required"] == [] else {})


def _each_data(schema: Schema) -> object:
    if not schema.each_paths:
        return schema.each
    paths = list(schema.each_paths) if len(schema.each_paths) > 1 else schema.each_paths[0]
    return _given({"css": schema.each, "path": paths, "from": schema.each_from})


def _rules_data(rules: Sequence[Rule]) -> dict[str, Any]:
    first, *others = (_given({rule.kind: rule.query, "pattern": rule.pattern}) for rule in rules)
    return _given({**first, "or": others})


def _given(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}


def _schema(data: object) -> Schema:
    top = _mapping(data, (), _TOP_KEYS)
    if str(top.get("version", VERSION)) != str(VERSION):
        raise _Fault(("version",), f"this release reads version {VERSION}; upgrade occam_crawler")
    schema = _with_each(_base(top.get("extends")), top.get("each"))
    schema = replace(schema, fields=_fields(top.get("fields"), schema))
    least, most = top.get("min_fields", 1), len(schema.fields)
    if str(least).strip() not in map(str, range(1, most + 1)):
        raise _Fault(("min_fields",), f"expected a number from 1 to {most}")
    return replace(
        schema,
        min_fields=int(least),
        key=_key(top.get("key", []), schema),
        required=_names(top.get("required", list(schema.required)), "required", schema),
        paging=_paging(top["next"], schema) if "next" in top else None,
    )


def _base(name: object) -> Schema:
    if name is None:
        return Schema(())
    if str(name).strip().lower() not in BUILT_IN:
        raise _Fault(("extends",), f"{name!r} is not one of {', '.join(BUILT_IN)}")
    return BUILT_IN[str(name).strip().lower()]


def _with_each(schema: Schema, data: object) -> Schema:
    if data is None:
        return schema
    place = ("each",)
    keys = _mapping(data if isinstance(data, Mapping) else {"css": data}, place, _EACH_KEYS)
    paths = tuple(_text(path, (*place, "path")) for path in _many(keys.get("path", [])))
    if not paths and keys.keys() != {"css"}:
        raise _Fault(place, "expected a selector, or a path as in {path: results}")
    try:
        selector = check_selector(_query("css", keys["css"], place)) if "css" in keys else None
    except ValueError as error:
        raise _Fault(place, str(error)) from error
    part_of_url = _text(keys["from"], (*place, "from")) if "from" in keys else None
    return replace(schema, each=selector, each_paths=paths, each_from=part_of_url)


def _fields(named: object, schema: Schema) -> tuple[Field, ...]:
    """Return a schema's fields and its file's own. One that replaces another takes its place."""
    if schema.built_in and not named:
        return schema.fields
    if not (isinstance(named, Mapping) and 0 < len(named) <= _MAX_FIELDS):
        raise _Fault(("fields",), f"expected `fields`, with 1 to {_MAX_FIELDS} `name: rule` lines")
    own = (_field(name, keys, schema) for name, keys in named.items())
    return tuple({field.name: field for field in (*schema.fields, *own)}.values())


def _field(name: object, data: object, schema: Schema) -> Field:
    place = ("fields", name)
    if not isinstance(name, str) or name == "evidence" or not name.strip():
        raise _Fault(place, "a field's name must be text other than `evidence`; put it in quotes")
    keys = _mapping(_in_full(data, schema), place, (*_RULE_KEYS, "type", "or"))
    kind = str(keys.get("type", schema.columns.get(name, "text"))).strip().lower()
    if kind not in _TYPES:
        raise _Fault((*place, "type"), f"{kind!r} is not one of {', '.join(_TYPES)}")
    return Field(name, FieldType(kind), _all_rules(keys, place))


def _paging(data: object, schema: Schema) -> Paging:
    place = ("next",)
    keys = _mapping(_in_full(data, schema), place, (*_RULE_KEYS, "parameter", "or"))
    parameter = _text(keys["parameter"], (*place, "parameter")) if "parameter" in keys else None
    return Paging(_all_rules(keys, place), parameter)


def _key(data: object, schema: Schema) -> tuple[str, ...]:
    names, kind = _names(data, "key", schema), schema.columns["url"]
    if "url" in names and kind not in (FieldType.URL, FieldType.TEXT):
        raise _Fault(("key",), f"as a key, the field `url` must have the type url, and not {kind}")
    return names


def _names(data: object, key: str, schema: Schema) -> tuple[str, ...]:
    """Return the fields that `key` or `required` names."""
    names = tuple(_text(name, (key,)) for name in _many(data))
    for name in names:
        if name not in schema.columns:
            meant = nearest(name, list(schema.columns))
            raise _Fault((key,), f"there is no field {name!r}; did you mean {meant!r}?")
    return names


def _in_full(data: object, schema: Schema) -> object:
    """A bare rule is a path if the schema's items are JSON, and otherwise a selector."""
    kind = "path" if schema.each_paths and not schema.each else "css"
    return {kind: data} if isinstance(data, str | list) else data


def _all_rules(keys: Mapping[str, Any], place: Place) -> tuple[Rule, ...]:
    rules = list(_rules(keys, place))
    for number, other in enumerate(_many(keys.get("or", []))):
        own = (*place, "or", number)
        rules += _rules(_mapping(other, own, _RULE_KEYS), own)
    if not rules:
        advice = "put quotes around a selector that starts with #"
        raise _Fault(place, f"expected one of {', '.join(_KINDS)}; {advice}")
    return tuple(rules)


def _rules(keys: Mapping[str, Any], place: Place) -> Iterator[Rule]:
    pattern = _text(keys["pattern"], (*place, "pattern")) if "pattern" in keys else None
    for kind in (key for key in keys if key in _KINDS):
        for query in _many(keys[kind]):
            rule = Rule(kind, _query(kind, query, (*place, kind)), pattern)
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
    if _IN_CURLY_QUOTES.fullmatch(value.strip()):
        raise _Fault(place, f"{value} is in curly quotes; replace them with straight ones")
    return value


def _query(kind: str, value: object, place: Place) -> str:
    """A selector would read a curly quote as part of a name, and silently match nothing."""
    query = _text(value, place)
    if kind in ("css", "xpath") and _CURLY_QUOTE.search(_QUOTED.sub("", query)):
        raise _Fault(place, f"{query} has curly quotes; replace them with straight ones")
    return query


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
