"""Scrapy's filter of statuses, whose HttpError is made to carry the attempts as well."""

from scrapy.http import Response
from scrapy.spidermiddlewares import httperror

from occam_crawler.fetch.passthrough.rules import failure_of


class HttpErrorMiddleware(httperror.HttpErrorMiddleware):
    def process_spider_input(self, response: Response) -> None:  # type: ignore[override]
        try:
            super().process_spider_input(response)
        except httperror.HttpError as error:
            failed = failure_of(response.request) if response.request else None
            raise failed.joined_with(error) if failed else error from None
