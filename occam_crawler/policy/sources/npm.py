"""npm: a package's permalink, from the registry's metadata for its latest version."""

import re
from html import escape
from typing import Any
from urllib.parse import unquote

from occam_crawler.policy.sources.base import Document, SourceError, Steps

_PERMALINK = re.compile(r"/package/((?:@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*)/?", re.ASCII)
_FACTS = (
    "version",
    "license",
    "author",
    "homepage",
    "repository",
    "bugs",
    "keywords",
    "deprecated",
)
_TABLES = {
    "dependencies": "Dependencies",
    "peerDependencies": "Peer dependencies",
    "engines": "Engines",
}


def name_in(path: str) -> str | None:
    found = _PERMALINK.fullmatch(unquote(path))
    return found[1] if found else None


def fetch(name: str, registry: str) -> Steps:
    answer = yield f"{registry.rstrip('/')}/{name}/latest"
    package = answer.json_object()
    if str(package.get("name")).lower() != name.lower() or not package.get("version"):
        raise SourceError(f"{answer.url} does not describe the package {name}")
    parts = [f"<title>{escape(name)}</title><h1>{escape(name)}</h1>"]
    parts.append(f"<p>{_html(package.get('description'))}</p><ul>")
    parts += [
        f"<li>{key.title()}: {text}</li>" for key in _FACTS if (text := _html(package.get(key)))
    ]
    parts.append("</ul>")
    for key, heading in _TABLES.items():
        if isinstance(entries := package.get(key), dict) and entries:
            rows = (
                f"<li><code>{escape(k)}</code> <code>{escape(str(v))}</code></li>"
                for k, v in entries.items()
            )
            parts.append(f"<h2>{heading}</h2><ul>{''.join(rows)}</ul>")
    return Document(answer.url, "".join(parts))


def _html(value: Any) -> str:
    """Render a field, which package.json lets be a string, a list or an object."""
    if isinstance(value, list):
        return ", ".join(escape(item) for item in value if isinstance(item, str))
    if isinstance(value, dict):
        value = value.get("name") or value.get("url") or value.get("type")
    if not isinstance(value, str):
        return ""
    url = escape(value.removeprefix("git+"))
    return f'<a href="{url}">{url}</a>' if re.fullmatch(r"https?://\S+", url) else escape(value)
