"""Stamps meta["access_outcome"] on every response and every download error."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from occam_crawler.access.page.media import is_file, is_xml
from occam_crawler.ladder.climb import climb_of
from occam_crawler.ladder.faults import is_attempts_error
from occam_crawler.ladder.wiring import controller_of
from occam_crawler.middlewares.base import Component

# Reading a small file to its end costs less than a new connection does.
_SMALL_FILE = 64 * 1024


class ClassifierMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._controller = controller_of(crawler)
        crawler.signals.connect(self._skip_file, signals.headers_received)

    async def process_response(self, request: Request, response: Response) -> Response:
        if climb := climb_of(request):
            await self._controller.judge_response(request, climb, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (climb := climb_of(request)) and is_attempts_error(exception):
            self._controller.judge_error(request, climb, exception)

    def _skip_file(self, headers: Headers, body_length: int | str, request: Request) -> None:
        climb = climb_of(request)
        if climb is None or climb.target.wants_file:
            return
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        is_small = isinstance(body_length, int) and body_length <= _SMALL_FILE
        may_be_sitemap = climb.target.is_seed and is_xml(content_type)
        if is_file(content_type) and not (is_small or may_be_sitemap):
            raise StopDownload(fail=False)
