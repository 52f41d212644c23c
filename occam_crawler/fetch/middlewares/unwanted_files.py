"""Stopping the download of a file that is not to be kept, as soon as that can be told."""

from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers

from occam_crawler.documents.types import likely_type, may_be_document, may_start_document
from occam_crawler.fetch.ladder.climb import FIRST_BYTES, Climb, climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.faults import document_too_large
from occam_crawler.page.media_types import is_file, is_labelled_json, is_xml

# Reading a small file to its end costs less than a new connection does.
_SMALL_FILE = 64 * 1024


class UnwantedFiles:
    def __init__(self, crawler: Crawler, controller: LadderController) -> None:
        self._signals = crawler.signals
        self._controller = controller
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._unseen: WeakKeyDictionary[Request, str] = WeakKeyDictionary()
        """The requests whose first bytes are awaited, each with its Content-Type."""
        self._room: WeakKeyDictionary[Request, int] = WeakKeyDictionary()
        """How much more is wanted of the bodies whose start is enough."""
        crawler.signals.connect(self._on_headers, signals.headers_received)

    def _on_headers(self, headers: Headers, body_length: int | str, request: Request) -> None:
        length = body_length if isinstance(body_length, int) else None
        enough = request.meta.get(FIRST_BYTES)
        if enough and (length is None or length > enough):
            self._room[request] = enough
            self._signals.connect(self._on_bytes, signals.bytes_received)
        climb = climb_of(request)
        if climb and not climb.target.wants_file:
            self._stop_if_unwanted(request, climb, headers, length)

    def _stop_if_unwanted(
        self, request: Request, climb: Climb, headers: Headers, length: int | None
    ) -> None:
        """Stop a large file that is no document to keep. If it may be one, await its start."""
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        is_small = length is not None and length <= _SMALL_FILE
        may_be_sitemap = climb.target.is_seed and is_xml(content_type)
        if not is_file(content_type) or is_small or may_be_sitemap:
            return
        if not (_wanted(climb, content_type) and may_be_document(content_type)):
            raise StopDownload(fail=False)
        if length is not None and length > self._max_size > 0:
            self._stop_too_large(climb, content_type)
        if "Content-Encoding" not in headers:
            self._unseen[request] = content_type
            # Not before it is needed, since a receiver costs something for each piece of each page.
            self._signals.connect(self._on_bytes, signals.bytes_received)

    def _stop_too_large(self, climb: Climb, content_type: str) -> None:
        if (kind := likely_type(content_type, climb.url)) and kind.name in _wanted(
            climb, content_type
        ):
            self._controller.note_fault(climb, document_too_large(self._max_size))
        raise StopDownload(fail=False)

    def _on_bytes(self, data: bytes, request: Request) -> None:
        if request in self._room:
            self._room[request] -= len(data)
            if self._room[request] < 0:
                raise StopDownload(fail=False)
        content_type, climb = self._unseen.pop(request, None), climb_of(request)
        if (
            content_type
            and climb
            and not may_start_document(data, content_type, _wanted(climb, content_type))
        ):
            raise StopDownload(fail=False)


def _wanted(climb: Climb, content_type: str) -> tuple[str, ...]:
    return climb.target.documents(is_json=is_labelled_json(content_type))
