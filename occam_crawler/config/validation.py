"""Strict models whose errors are one line, and the kinds of value that they share."""

import os
import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from occam_crawler.config.files import local_path
from occam_crawler.errors import BadInput, nearest
from occam_crawler.masking import mask
from occam_crawler.page.selectors import check_selector
from occam_crawler.urls.hosts import parse_host
from occam_crawler.urls.paths import check_pattern
from occam_crawler.urls.rules import check_expression, check_parameter

T = TypeVar("T")

_HEADERS = "DEFAULT_REQUEST_HEADERS"
_UNITS = {
    spelling: seconds
    for unit, seconds in dict(second=1, minute=60, hour=3600, day=86_400, week=604_800).items()  # noqa: C408
    for spelling in (unit[0], unit[:3], unit, f"{unit}s")
}


class Model(BaseModel):
    """A model that rejects unknown keys, and treats a key with no value as absent."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)
    key_noun: ClassVar[str] = "key"

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if data is None or isinstance(data, cls):
            return data or {}
        if not isinstance(data, Mapping):
            raise ValueError(f"expected `key: value` lines, not {_describe(data)}")
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in valid:
                meant = nearest(str(key), valid)
                raise ValueError(f"unknown {cls.key_noun} {key!r}; did you mean {meant!r}?")
        return {key: value for key, value in data.items() if value is not None}

    @classmethod
    def parse(cls, data: Any, source: object) -> Self:
        return validate(TypeAdapter(cls), data, source)

    def given(self) -> dict[str, Any]:
        """Return the fields that the user wrote."""
        return {name: getattr(self, name) for name in self.model_fields_set}


def validate(adapter: TypeAdapter[T], data: Any, source: object) -> T:
    try:
        return adapter.validate_python(data, context=source)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            message = "this key is required"
        elif first["type"] != "value_error":
            message = f"{message[0].lower()}{message[1:]}, not {_describe(first['input'])}"
        place = [str(step) for step in first["loc"] if isinstance(step, str) and step != "[key]"]
        if _HEADERS in place:  # Any part of a mistyped header may be its secret.
            del place[place.index(_HEADERS) + 1 :]
            message = "expected `Name: value` lines, each with a header's name and one line of text"
        raise BadInput(": ".join((str(source), *place, message))) from None


def one_of(choices: type[StrEnum]) -> BeforeValidator:
    def check(value: Any) -> StrEnum:
        if str(value).strip().lower() not in tuple(choices):
            raise ValueError(f"{value!r} is not valid; valid ones are {', '.join(choices)}")
        return choices(str(value).strip().lower())

    return BeforeValidator(check)


def by_domain(data: Any) -> Any:
    """Respell a mapping's keys as host names, refusing two spellings of one."""
    if not isinstance(data, Mapping):
        raise ValueError(f"expected a mapping with domains as its keys, not {_describe(data)}")
    hosts: dict[str, Any] = {}
    for key, value in data.items():
        if (host := parse_host(str(key))) in hosts:
            raise ValueError(f"the domain {host!r} is given twice")
        hosts[host] = value
    return hosts


def _describe(value: Any) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return mask(repr(value)[:5000])[:80]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _split(value: Any) -> Any:
    return [s.strip() for s in value.split(",") if s.strip()] if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _path(value: Any) -> Any:
    return local_path(value) if isinstance(value, str | os.PathLike) else value


def _seconds(value: Any) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*)", str(value).strip().lower())
    if found and (found[2] in _UNITS or not float(found[1])):
        return float(found[1]) * _UNITS.get(found[2], 0)
    raise ValueError(f"expected a number with a unit, as in 30m, 12h, 7d or 2w, not {value!r}")


Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list, or one value in its place."""
Commas = Annotated[tuple[T, ...], BeforeValidator(_split)]
"""A list, or its values in one string with commas between them."""
Count = Annotated[int, BeforeValidator(_number), Field(ge=0)]
Positive = Annotated[int, BeforeValidator(_number), Field(ge=1)]
Seconds = Annotated[float, BeforeValidator(_number), Field(ge=0)]
Duration = Annotated[float, BeforeValidator(_number), Field(gt=0)]
Age = Annotated[float, BeforeValidator(_seconds)]
LocalPath = Annotated[Path, BeforeValidator(_path)]
Tier = Annotated[int, BeforeValidator(_number), Field(ge=1, le=3)]
Text = Annotated[str, Field(pattern=r"\S")]
PathPattern = Annotated[str, AfterValidator(check_pattern)]
Expression = Annotated[Text, AfterValidator(check_expression)]
Parameter = Annotated[str, AfterValidator(check_parameter)]
Selector = Annotated[str, AfterValidator(check_selector)]
