"""What all requests share. An option that a request does not list is refused, unless it is off."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from occam_crawler.errors import BadInput

Milliseconds = Annotated[int, Field(gt=0, le=300_000)]


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    harmless: ClassVar[set[str]] = {"origin", "integration"}
    """Whatever their values, the result is one that the client asked for."""
    fixed: ClassVar[dict[str, Any]] = {}
    """What is always done."""

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step)[:100] for step in first["loc"] if isinstance(step, str))
            message = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{place}: {message}" if place else message) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_others(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise ValueError("expected a JSON object")
        known = {field.alias for field in cls.model_fields.values()} | cls.harmless
        given = {name: value for name, value in data.items() if value is not None}
        for name, value in given.items():
            if name in cls.fixed and value != cls.fixed[name]:
                raise ValueError(f"the option {name}={value!r:.100} is not supported")
            if value and name not in known and name not in cls.fixed:
                raise ValueError(f"the option {name[:100]} is not supported")
        return given


def as_object(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value
