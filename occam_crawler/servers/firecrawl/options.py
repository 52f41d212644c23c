"""What all requests share: an option that is not honoured is ignored, and named in a warning.

It is ignored in silence if the result is the same or safer, and refused if going on is less safe.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from occam_crawler.errors import BadInput

_MAX_NAMED = 20
_PROMISES = {
    "zeroDataRetention": "this server cannot promise to write nothing to its disk or its log",
    "lockdown": "there is no cache to answer from, so the site would be contacted",
    "redactPII": "personal data would be returned as the page has it",
    "threatProtection": "URLs are not checked against lists of threats",
    "checkPromptInjection": "pages are not checked for prompt injection",
}
"""The safeguards that a client can ask for and that are not kept, with what would happen."""

_LONGEST_TIMEOUT = 300_000
Milliseconds = Annotated[int, Field(gt=0, le=_LONGEST_TIMEOUT)]


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    harmless: ClassVar[set[str]] = {"origin", "integration", "maxConcurrency", "auditMetadata"}
    """Whatever their values, the result is one that the client asked for, or a safer one."""
    fixed: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """The values that describe what is always done. Any other gets a warning."""

    _ignored: tuple[str, ...] = ()
    _is_timeout_cut: bool = False

    @property
    def warnings(self) -> list[str]:
        """A sentence for each thing that is not done as asked, here or in nested options."""
        nested = (warning for options in self._nested() for warning in options.warnings)
        return list(dict.fromkeys([*self.own_warnings(), *nested]))

    def own_warnings(self) -> Iterator[str]:
        """Extend this to warn of a field's value."""
        for option in self._ignored[:_MAX_NAMED]:
            yield f"The option {option} is not supported, and was ignored."
        if len(self._ignored) > _MAX_NAMED:
            yield "So were others."
        if self._is_timeout_cut:
            yield f"The timeout was cut to {_LONGEST_TIMEOUT:,} ms, which is the longest allowed."

    def _nested(self) -> Iterator["Options"]:
        for _, value in self:
            values = value if isinstance(value, list) else [value]
            yield from (each for each in values if isinstance(each, Options))

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            # A key that is not valid is not quoted: a mistyped header's name may hold its secret.
            steps = first["loc"][:-2] if first["loc"][-1:] == ("[key]",) else first["loc"]
            place = ".".join(str(step)[:100] for step in steps if isinstance(step, str))
            message = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{place}: {message}" if place else message) from None

    @model_validator(mode="wrap")
    @classmethod
    def _note_others(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(data, cls):
            return data
        if not isinstance(data, Mapping):
            raise ValueError("expected a JSON object")
        # A form sends a field that was left blank as an empty string.
        given = {name: value for name, value in data.items() if value not in (None, "")}
        _refuse_promises(given)
        timeout = given.get("timeout") if "timeout" in cls.model_fields else None
        is_too_long = isinstance(timeout, int | float) and timeout > _LONGEST_TIMEOUT
        if is_too_long:
            given["timeout"] = _LONGEST_TIMEOUT
        elif timeout == 0:
            del given["timeout"]
        options = validate(given)
        options._is_timeout_cut = is_too_long
        options._ignored = tuple(cls._not_honoured(given))
        return options

    @classmethod
    def _not_honoured(cls, given: Mapping[str, Any]) -> Iterator[str]:
        known = {field.alias for field in cls.model_fields.values()} | cls.harmless
        for name, value in given.items():
            if name in cls.fixed:
                if value not in cls.fixed[name]:
                    yield f"{name}={json.dumps(value):.100}"
            elif name not in known and _is_on(value):
                yield name[:100]


def _refuse_promises(given: Mapping[str, Any]) -> None:
    for name, consequence in _PROMISES.items():
        if _is_on(given.get(name)):
            raise ValueError(f"the option {name} is not supported: {consequence}")


def _is_on(value: Any) -> bool:
    return bool(value) and value != {"mode": "off"}


def warning_field(warnings: Iterable[str | None]) -> dict[str, str]:
    """Return an answer's `warning`, or no field if there is nothing to say."""
    text = " ".join(filter(None, warnings))
    return {"warning": text} if text else {}


def as_object(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


def without_blanks(values: Any) -> Any:
    """A form that was left blank sends [""]: no selector, and an expression that matches all."""
    if not isinstance(values, list):
        return values
    return [each for each in values if not isinstance(each, str) or each.strip()]
