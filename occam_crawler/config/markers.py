"""A user's own markers, in the format of the bundled ones."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from occam_crawler.access.classifier.markers import Markers, bundled_markers, compile_phrase
from occam_crawler.config.files import parse_yaml, read_text
from occam_crawler.config.validation import Many, Model, Text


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


class _Language(Model):
    captcha: _Phrases = _Phrases()
    challenge: _Phrases = _Phrases()
    block: _Phrases = _Phrases()
    login: _Phrases = _Phrases()
    paywall: _Phrases = _Phrases()
    consent: _Phrases = _Phrases()
    not_found: _Phrases = _Phrases()
    parked: _Phrases = _Phrases()
    error: _Phrases = _Phrases()
    shell: _Phrases = _Phrases()


class _Vendor(Model):
    headers: Many[Text] = ()
    sensors: Many[Text] = ()
    widgets: Many[Text] = ()
    checks: Many[Text] = ()
    captcha: Many[Text] = ()
    challenge: Many[Text] = ()
    block: Many[Text] = ()
    login: Many[Text] = ()
    paywall: Many[Text] = ()
    consent: Many[Text] = ()
    not_found: Many[Text] = ()
    parked: Many[Text] = ()
    error: Many[Text] = ()


class MarkerFile(Model):
    languages: dict[str, _Language] = Field(default_factory=dict)
    vendors: dict[str, _Vendor] = Field(default_factory=dict)


def load_own_markers(path: Path | None) -> Markers:
    if path is None:
        return Markers()
    return Markers.from_data(MarkerFile.parse(parse_yaml(read_text(path), path), path).model_dump())


def load_markers(path: Path | None) -> Markers:
    """Return the bundled markers, with those of a user's file added."""
    return load_own_markers(path) + bundled_markers()
