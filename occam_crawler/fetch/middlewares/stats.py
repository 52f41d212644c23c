"""Scrapy's downloader stats, without the exceptions by which the ladder steers a request."""

from scrapy import Request
from scrapy.downloadermiddlewares import stats
from scrapy.exceptions import IgnoreRequest

from occam_crawler.fetch.ladder.exceptions import Cancelled, Fault, GivenUp, NotYet
from occam_crawler.verdict.outcomes import Reason


class DownloaderStats(stats.DownloaderStats):
    def process_exception(self, request: Request, exception: Exception) -> None:  # type: ignore[override]
        if isinstance(exception, NotYet | GivenUp | Cancelled):
            return
        if isinstance(exception, Fault):
            if exception.reason == Reason.SITE_BUDGET_EXHAUSTED:
                return
            exception = IgnoreRequest()  # As Scrapy's own robots middleware raises.
        super().process_exception(request, exception)
