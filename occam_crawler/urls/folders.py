"""What lies below a URL, for crawls and maps that keep to one part of a site."""

import re

from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of, path_of
from occam_crawler.urls.paths import readings_of

_EXTENSION = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)


def folder_of(url: str) -> str:
    """Return the path that the pages below a URL start with, with no slash at its end."""
    path = path_of(url)
    parent, _, name = path.rpartition("/")
    return parent if _EXTENSION.search(name) else path.rstrip("/")


class Folders:
    """The folders of some URLs. A host's folders hold for its subdomains too."""

    def __init__(self) -> None:
        self._by_host: dict[str, set[str]] = {}

    def add(self, url: str) -> None:
        folders = self._by_host.setdefault(host_of(url).removeprefix("www."), set())
        folders |= readings_of(f"{folder_of(url)}/")

    def hold(self, url: str) -> bool:
        """Say whether a URL lies in one of them, however a server reads its path."""
        host = covering_domain(host_of(url), self._by_host)
        folders = tuple(self._by_host[host]) if host else ()
        return all(f"{path}/".startswith(folders) for path in readings_of(path_of(url)))
