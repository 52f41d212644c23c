"""crates: a crate's page, from the rendered README of its highest stable version, if it has one."""

import re
from html import escape
from typing import Any
from urllib.parse import quote

from occam_crawler.page.media_types import is_json
from occam_crawler.policy.sources.base import Document, SourceError, Steps, json_object
from occam_crawler.urls.parsing import is_web

PUBLIC_INDEX = "https://index.crates.io"

_PERMALINK = re.compile(r"/crates/([A-Za-z0-9][\w-]{0,63})/?", re.ASCII)
_SEMVER = re.compile(
    r"(\d{1,20})\.(\d{1,20})\.(\d{1,20})(?:-([\w.-]{1,200}))?(?:\+[\w.-]+)?", re.ASCII
)


def name_in(path: str) -> str | None:
    found = _PERMALINK.fullmatch(path)
    return found[1] if found else None


def index_path(name: str) -> str:
    name = name.lower()
    if len(name) <= 2:
        return f"{len(name)}/{name}"
    return f"3/{name[0]}/{name}" if len(name) == 3 else f"{name[:2]}/{name[2:4]}/{name}"


def fetch(name: str, index: str) -> Steps:
    index = index.removeprefix("sparse+").rstrip("/")
    config = yield f"{index}/config.json"
    api = config.json_object().get("api")
    if not isinstance(api, str) or not is_web(api):
        raise SourceError(f"{config.url} names no api")
    listing = yield f"{index}/{index_path(name)}"
    releases = [
        json_object(line, listing.url) for line in listing.text().split("\n") if line.strip()
    ]
    usable = [r for r in releases if not r.get("yanked") and _SEMVER.fullmatch(str(r.get("vers")))]
    if not usable:
        raise SourceError(f"{listing.url} lists no version that is not yanked")
    release = max(usable, key=lambda release: _precedence(release["vers"]))
    version = release["vers"]
    if str(release.get("name")).lower() == name.lower():
        name = release["name"]
    readme = yield f"{api.rstrip('/')}/api/v1/crates/{name}/{quote(version, safe='+')}/readme"
    # A README that is not Markdown comes as escaped text, with <br> between its lines.
    html = readme.text()
    if not html.strip() or is_json(readme.body):
        raise SourceError(f"{readme.url} is not a rendered README")
    return Document(readme.url, f"<title>{escape(name)} {escape(version)}</title>{html}")


def _precedence(version: str) -> tuple[Any, ...]:
    """Put every pre-release first, and otherwise order as Semantic Versioning does."""
    parts = _SEMVER.fullmatch(version)
    assert parts
    labels = parts[4].split(".") if parts[4] else []
    pre_release = [(0, int(label), "") if label.isdigit() else (1, 0, label) for label in labels]
    return (not labels, *map(int, parts.group(1, 2, 3)), pre_release)
