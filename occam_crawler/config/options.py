"""The product's own settings, OCCAM_*."""

import os
import sys
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from platformdirs import user_state_path
from pydantic import AfterValidator, ConfigDict, Field, SecretStr

from occam_crawler.about import NAME
from occam_crawler.config.identity import Contact, SignatureAgent
from occam_crawler.config.validation import Commas, Count, Duration, LocalPath, Model, Positive
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.parsing import normalise

_PREFIX = "OCCAM_"


def _private_hosts(entries: tuple[str, ...]) -> tuple[str, ...]:
    AddressRules(entries)
    return entries


def _language_codes(entries: tuple[str, ...]) -> tuple[str, ...]:
    """Tesseract's own way to list them is eng+deu."""
    return tuple(entry.replace("-", "_") for entry in " ".join(entries).replace("+", " ").split())


def _search_url(url: SecretStr) -> SecretStr:
    text = url.get_secret_value().strip()
    if not (text.startswith(("http://", "https://")) and text.isprintable() and normalise(text)):
        raise ValueError("expected an http or https URL, such as http://127.0.0.1:8888")
    return SecretStr(text)


class Options(Model):
    model_config = ConfigDict(alias_generator=lambda name: _PREFIX + name.upper())
    key_noun = "setting"

    playbooks: LocalPath | None = None
    markers: LocalPath | None = None
    state_dir: LocalPath = Field(default_factory=lambda: user_state_path(NAME))
    fetch_timeout: Duration = 45.0
    lease_seconds: Duration = 300.0
    max_in_flight: Positive | None = None
    workers: Count | None = None
    allow_private: Annotated[Commas[str], AfterValidator(_private_hosts)] = ()
    browser_path: LocalPath | None = None
    frontier_url: SecretStr | None = None
    warc: bool = False
    ocr: bool = True
    ocr_languages: Annotated[Commas[str], AfterValidator(_language_codes)] = ()
    ocr_seconds: Duration = 120.0
    trust_seeds: bool = True
    mcp_token: SecretStr | None = None
    search_url: Annotated[SecretStr, AfterValidator(_search_url)] | None = None
    contact: Contact | None = None
    signing_key: SecretStr | None = None
    """A path. It is held as a secret, in case the key itself was put there."""
    signature_agent: SignatureAgent | None = None
    signature_format: Literal["string", "dictionary"] = "string"
    browser_idle_seconds: Duration = 30.0

    @classmethod
    def read(cls, settings: Mapping[str, Any], environment: Mapping[str, str]) -> "Options":
        """Take each from Scrapy's settings, or else from the environment variable of its name."""
        known = {field.alias for field in cls.model_fields.values()}
        values: dict[str, Any] = {name: environment[name] for name in environment.keys() & known}
        values |= {name: settings[name] for name in settings if name.startswith(_PREFIX)}
        return cls.parse({name: value for name, value in values.items() if value != ""}, "settings")


def has_display() -> bool:
    is_desktop = sys.platform in ("darwin", "win32")
    return is_desktop or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
