"""The settings that say who is crawling."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, SecretStr

from occam_crawler.config.files import local_path
from occam_crawler.urls.parsing import origin_of, path_of, resolve


def _contact(text: str) -> str:
    text = text.strip()
    if re.fullmatch(r"(mailto:)?[\w.%+'-]+@[\w-]+(\.[\w-]+)+", text, re.ASCII):
        return text
    if re.fullmatch(r"\S+", text) and (url := resolve(text)):
        return (text if text.isascii() else url).replace("(", "%28").replace(")", "%29")
    raise ValueError("expected an http or https URL, or an e-mail address")


def _agent(text: str) -> str:
    url = resolve(text.strip().strip('"'))
    if url is None or not url.startswith("https://") or re.search(r'["\\@]', url):
        raise ValueError("expected the https URL of the site that publishes your key directory")
    return origin_of(url) if path_of(url) == "/" and not text.strip(' "').endswith("/") else url


Contact = Annotated[str, AfterValidator(_contact)]
SignatureAgent = Annotated[str, AfterValidator(_agent)]


def key_path(setting: SecretStr) -> Path:
    return local_path(setting.get_secret_value().strip())


def with_contact(agent: str, contact: str | None) -> str:
    """Return a User-Agent that names the contact, as crawlers do by custom."""
    return agent if not contact or contact in agent else f"{agent} (+{contact})".strip()
