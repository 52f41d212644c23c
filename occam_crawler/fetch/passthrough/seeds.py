"""The private addresses that a spider's start requests name, which the address guard permits."""

import json
from pathlib import Path

from scrapy import Request

from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import JOBDIR_SEEDS
from occam_crawler.urls.addresses import AddressRules, is_public
from occam_crawler.urls.hosts import is_address, is_localhost
from occam_crawler.urls.parsing import host_of, is_web, origin_of


class TrustedSeeds:
    """Keeps them in the JOBDIR, if any, as a resumed job does not fetch its start again."""

    def __init__(self, addresses: AddressRules, jobdir: str | None) -> None:
        self._addresses = addresses
        self._file = Path(jobdir, "access_seeds.json") if jobdir else None
        self._origins: set[str] = set()
        if self._file and self._file.exists():
            stored = JOBDIR_SEEDS.read(json.loads(self._file.read_bytes()), self._file)
            self._origins.update(stored["origins"])
        for origin in self._origins:
            addresses.trust_seed(origin)

    def add(self, request: Request) -> None:
        """Trust the URL that a request was made with, and not one that it was redirected to."""
        climb = climb_of(request)
        url = climb.url if climb else request.meta.get("redirect_urls", [request.url])[0]
        if not (is_web(url) and _is_private(host_of(url))) or origin_of(url) in self._origins:
            return
        self._addresses.trust_seed(url)
        self._origins.add(origin_of(url))
        if self._file:
            data = json.dumps(JOBDIR_SEEDS.stamp({"origins": sorted(self._origins)})).encode()
            write_file(self._file, data, mode=FileMode.PRIVATE, sync=Sync.FILE_AND_FOLDER)


def is_start_request(request: Request) -> bool:
    """Say whether `start` made a request. A link that was given its page's meta has a depth."""
    return bool(request.meta.get("is_start_request")) and not request.meta.get("depth")


def _is_private(host: str) -> bool:
    return is_localhost(host) or (is_address(host) and not is_public(host))
