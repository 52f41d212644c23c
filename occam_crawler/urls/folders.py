"""What lies below a URL, for crawls and maps that keep to one part of a site."""

import re

from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of, path_of
from occam_crawler.urls.paths import PathPatterns

_EXTENSION = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)


def folder_of(url: str) -> str:
    """Return the path that the pages below a URL start with, with no slash at its end."""
    path = path_of(url)
    parent, _, name = path.rpartition("/")
    return parent if _EXTENSION.search(name) else path.rstrip("/")


class Folders:
    """The folders of some URLs. A host's folders hold for its subdomains too."""

    def __init__(self) -> None:
        self._by_host: dict[str, dict[str, PathPatterns]] = {}

    def add(self, url: str) -> None:
        folders = self._by_host.setdefault(host_of(url).removeprefix("www."), {})
        folder = folder_of(url)
        if folder not in folders:
            folders[folder] = PathPatterns([f"{folder}/**"])

    def hold(self, url: str) -> bool:
        host = covering_domain(host_of(url), self._by_host)
        folders = self._by_host[host].values() if host else ()
        return any(folder.match_every_reading(path_of(url)) for folder in folders)
