"""File names that are safe for any URL on any file system."""

import re
from functools import lru_cache
from urllib.parse import unquote

from occam_crawler.masking import mask_urls
from occam_crawler.store.keys import digest, url_key
from occam_crawler.store.lines import ManifestLine
from occam_crawler.urls.parsing import host_of, path_of

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_MAX_HOST = 100
_MAX_SLUG = 60

PAGE_NAME = re.compile(r"([a-z0-9-]+-[0-9a-f]{16})\.([a-z]+)")


@lru_cache(maxsize=256)
def host_name(host: str) -> str:
    """Return a host as one path segment."""
    name = re.sub(r"[^a-z0-9.-]|^\.|\.$", "_", host.lower())
    if len(name) > _MAX_HOST:
        name = f"{name[: _MAX_HOST - 17]}-{digest(host)[:16]}"
    return f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name


def page_stem(url: str) -> str:
    """Return `HOST/SLUG-HASH`. The slug is for people; the hash alone keeps URLs apart."""
    words = f"{unquote(mask_urls(path_of(url)))} {mask_urls(url).partition('#')[2]}".lower()
    words = re.sub(r"\.(html?|php|aspx?) ", " ", words)
    slug = "-".join(re.findall(r"[a-z0-9]+", words))[-_MAX_SLUG:].strip("-") or "index"
    return f"{host_name(host_of(url))}/{slug}-{url_key(url)[:16]}"


def files_key(line: ManifestLine) -> str | None:
    """Return what a line's files go by: the path of their HTML, also for a document."""
    if document := line.document_path:
        return f"pages/{document.removeprefix('documents/').rpartition('.')[0]}.html"
    return line.html_path
