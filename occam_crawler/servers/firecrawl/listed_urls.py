"""The URLs that a client gave a job. Several may be fetched as one, such as /a and /a#top."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from occam_crawler.masking import mask_urls
from occam_crawler.urls.parsing import identity


class ListedUrls:
    def __init__(self, request: Mapping[str, Any]) -> None:
        """A batch's `listed` has each URL as it was given, with the URL that is fetched for it."""
        one_each = {given: url for url, given in request.get("urls", {}).items()}
        listed: Mapping[str, str] = request.get("listed", one_each)
        self.is_batch = "listed" in request
        self._places = {given: place for place, given in enumerate(listed)}
        self._given: defaultdict[str, list[str]] = defaultdict(list)
        for given, url in listed.items():
            self._given[identity(mask_urls(url))].append(given)

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, url: str) -> bool:
        return identity(url) in self._given

    def as_given(self, url: str) -> list[str]:
        """Return the client's spellings of a manifest's URL, or the URL itself if it was found."""
        return self._given.get(identity(url), [url])

    def place_of(self, given: str) -> int:
        return self._places.get(given, len(self))

    def missing_from(self, urls: Iterable[str]) -> list[str]:
        """Return, as they were given, those that are not among a manifest's URLs."""
        present = set(map(identity, urls))
        return [given for url, each in self._given.items() if url not in present for given in each]
