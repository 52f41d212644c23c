"""Filling a JSON Schema from a page's records. No model guesses: what is not found is null."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from occam_crawler.masking import mask_urls
from occam_crawler.records.schema import BUILT_IN, Field, FieldType, Record, Rule, Schema

_MAX_PROPERTIES = 200
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
_OTHER_NAMES = {
    "name": "title",
    "headline": "title name",
    "jobTitle": "title name position",
    "price": "currentprice saleprice",
    "regularPrice": "originalprice listprice oldprice",
    "availability": "instock available isavailable",
    "gtin": "ean upc isbn",
    "mainImage": "image imageurl",
    "ratingValue": "rating",
    "authors": "author",
    "datePublished": "date published publisheddate publishdate publicationdate dateposted",
    "dateModified": "modified updated",
    "inLanguage": "language",
    "articleBody": "body content text",
    "hiringOrganization": "company companyname employer",
    "jobLocation": "location",
    "baseSalary": "salary",
}
_LABELLED_AS = {"number": FieldType.NUMBER, "integer": FieldType.NUMBER, "array": FieldType.LIST}


class JsonSchema:
    """An object of plain properties, any of which may be a list of such objects."""

    def __init__(self, schema: Mapping[str, Any], root: Mapping[str, Any] | None = None) -> None:
        """Raise ValueError."""
        named = schema.get("properties")
        if not (isinstance(named, Mapping) and 0 < len(named) <= _MAX_PROPERTIES):
            raise ValueError(f"json needs a schema with 1 to {_MAX_PROPERTIES} properties")
        self._types: dict[str, str] = {}
        self._lists: dict[str, JsonSchema] = {}
        for name, given in named.items():
            own = _resolved(given, root or schema)
            item = _resolved(own.get("items"), root or schema)
            if "properties" in item and root is None:
                self._lists[name] = JsonSchema(item, schema)
            elif "object" in (_type_of(own), _type_of(item)):
                raise ValueError(f"the schema's property {name[:100]} nests too deep")
            else:
                self._types[name] = _type_of(own)

    def record_schemas(self) -> tuple[Schema, ...]:
        """Return the schemas whose records `fill` needs."""
        of_lists = [schema for items in self._lists.values() for schema in items._built_in()]
        labelled = [self._labelled()] if self._types else []
        return tuple(dict.fromkeys([*self._built_in(), *labelled, *of_lists]))

    def fill(
        self, records: Mapping[Schema, list[Record]], metadata: Mapping[str, Any], url: str
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """Return each property's value, and where those that were found came from."""
        values, evidence = dict.fromkeys(self._types), {}
        for name, value, source in self._candidates(records, metadata, url):
            if values[name] is None and (typed := _as(self._types[name], value)) is not None:
                values[name], evidence[name] = typed, source
        for name, items in self._lists.items():
            values[name] = items._as_list(records)
        return values, evidence

    def _as_list(self, records: Mapping[Schema, list[Record]]) -> list[dict[str, Any]]:
        fields, found = self._best_of(records)
        return [
            {name: _as(kind, each.get(fields.get(name, ""))) for name, kind in self._types.items()}
            for each in found
        ]

    def _candidates(
        self, records: Mapping[Schema, list[Record]], metadata: Mapping[str, Any], url: str
    ) -> Iterator[tuple[str, Any, str]]:
        """Yield each property's possible values with their evidence, the best first."""
        fields, found = self._best_of(records)
        if len(found) == 1:
            for name, field in fields.items():
                yield name, found[0][field], found[0]["evidence"].get(field, "the page")
        for record in records.get(self._labelled(), []):
            for number, name in enumerate(self._types):
                yield name, record[str(number)], record["evidence"].get(str(number))
        about = {**metadata, "title": metadata.get("headline"), "url": mask_urls(url)}
        for name in self._types:
            yield name, about.get(_spaced(name).replace(" ", "_")), "the page's metadata"

    def _best_of(
        self, records: Mapping[Schema, list[Record]]
    ) -> tuple[dict[str, str], list[Record]]:
        """Return the fields and the records of the first built-in schema that found any."""
        for schema in self._built_in():
            if records.get(schema):
                return self._fields_in(schema), records[schema]
        return {}, []

    def _built_in(self) -> list[Schema]:
        """Return the built-in schemas that have some of the properties, that with most first."""
        fitting = filter(self._fields_in, BUILT_IN.values())
        return sorted(fitting, key=lambda schema: -len(self._fields_in(schema)))

    def _labelled(self) -> Schema:
        """Return the schema that finds each property beside a label of its name."""
        # Numbered, since a property may be named as one of a record's own keys.
        fields = (
            Field(str(n), _LABELLED_AS.get(kind, FieldType.TEXT), (Rule("label", _spaced(name)),))
            for n, (name, kind) in enumerate(self._types.items())
        )
        return Schema(tuple(fields))

    def _fields_in(self, schema: Schema) -> dict[str, str]:
        names = {
            name: field
            for field in schema.columns
            for name in (field.lower(), *_OTHER_NAMES.get(field, "").split())
        }
        plain = {name: _spaced(name).replace(" ", "") for name in self._types}
        found = {
            name: names.get(own) or names.get(own.removeprefix(str(schema.built_in)))
            for name, own in plain.items()
        }
        return {name: field for name, field in found.items() if field}


def _resolved(schema: object, root: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what a property is besides null, with a reference to a definition followed."""
    if not isinstance(schema, Mapping):
        return {}
    if isinstance(choices := schema.get("anyOf"), list):
        schema = next((c for c in choices if isinstance(c, dict) and c.get("type") != "null"), {})
    if "$ref" in schema:
        try:
            _, section, name = schema["$ref"].split("/")
            return dict(root[section][name])
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ValueError(f"the schema's $ref {schema['$ref']!r:.100} is unknown") from None
    return schema


def _type_of(schema: Mapping[str, Any]) -> str:
    kinds = schema.get("type", "object" if "properties" in schema else "string")
    return str(next((k for k in kinds if k != "null"), "") if isinstance(kinds, list) else kinds)


def _spaced(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower() or name.strip() or "_"


def _as(kind: str, value: Any) -> Any:
    if value is None:
        return None
    if kind in ("number", "integer"):
        with suppress(TypeError, ValueError):
            number = float(value)
            return int(number) if number.is_integer() else number if kind == "number" else None
        return None
    if kind == "boolean":
        said = {"instock": True, "yes": True, "true": True}
        said |= {"outofstock": False, "no": False, "false": False}
        return said.get(str(value).lower())
    if kind == "array":
        return value if isinstance(value, list) else [value]
    return ", ".join(value) if isinstance(value, list) else str(value)
