"""A user's own markers, in the format of the bundled ones."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from occam_crawler.access.classifier.markers import Markers, bundled_markers
from occam_crawler.config.files import parse_yaml, read_text
from occam_crawler.config.validation import Many, Model, Text


def _pattern(pattern: str) -> str:
    # Text is matched in lower case; an escape such as \S keeps its meaning.
    pattern = re.sub(r"\\.|[^\\]+", lambda m: m[0] if m[0][0] == "\\" else m[0].lower(), pattern)
    try:
        re.compile(pattern)
    except re.error as error:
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
    consent: _Phrases = _Phrases()
    not_found: _Phrases = _Phrases()
    parked: _Phrases = _Phrases()
    error: _Phrases = _Phrases()
    shell: _Phrases = _Phrases()


class _Vendor(Model):
    headers: Many[Text] = ()
    sensors: Many[Text] = ()
    widgets: Many[Text] = ()
    captcha: Many[Text] = ()
    challenge: Many[Text] = ()
    block: Many[Text] = ()
    login: Many[Text] = ()
    consent: Many[Text] = ()
    not_found: Many[Text] = ()
    parked: Many[Text] = ()
    error: Many[Text] = ()


class MarkerFile(Model):
    languages: dict[str, _Language] = Field(default_factory=dict)
    vendors: dict[str, _Vendor] = Field(default_factory=dict)


def load_markers(path: Path | None) -> Markers:
    """Return the bundled markers, with those of a user's file added."""
    if path is None:
        return bundled_markers()
    own = MarkerFile.parse(parse_yaml(read_text(path), path), path)
    return Markers.from_data(own.model_dump()) + bundled_markers()
