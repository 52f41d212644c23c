"""A user's own markers, in the format of the bundled ones."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from occam_crawler.config.files import parse_yaml, read_text
from occam_crawler.config.validation import Many, Model, Text
from occam_crawler.verdict.markers import Markers, Wall, bundled_markers, compile_phrase


def _pattern(pattern: str) -> str:
    # Text is matched in lower case; an escape such as \S keeps its meaning.
    pattern = re.sub(r"\\.|[^\\]+", lambda m: m[0] if m[0][0] == "\\" else m[0].lower(), pattern)
    try:
        re.compile(pattern)
        compile_phrase(pattern, is_ascii=True)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from error
    return pattern


Patterns = Many[Annotated[Text, AfterValidator(_pattern)]]


class _Phrases(Model):
    says: Patterns = ()
    titles: Patterns = ()
    hints: Patterns = ()
    regrets: Patterns = ()


def _section(name: str, keys: Iterable[str], kind: Any, default: Any) -> Any:
    fields: dict[str, Any] = dict.fromkeys(map(str, keys), (kind, default))
    return create_model(name, __base__=Model, **fields)


_Language = _section("Language", Wall, _Phrases, _Phrases())
_VENDOR_KEYS = ("headers", "sensors", "widgets", "checks", *(w for w in Wall if w != Wall.SHELL))
_Vendor = _section("Vendor", _VENDOR_KEYS, Many[Text], ())


class MarkerFile(Model):
    languages: dict[str, _Language] = Field(default_factory=dict)  # type: ignore[valid-type]
    vendors: dict[str, _Vendor] = Field(default_factory=dict)  # type: ignore[valid-type]


def load_own_markers(path: Path | None) -> Markers:
    if path is None:
        return Markers()
    return Markers.from_data(MarkerFile.parse(parse_yaml(read_text(path), path), path).model_dump())


def load_markers(path: Path | None) -> Markers:
    """Return the bundled markers, with those of a user's file added."""
    return load_own_markers(path) + bundled_markers()
