"""The one name by which a settings file turns off, or replaces, both ways to a person."""

from scrapy.crawler import Crawler

from occam_crawler.extensions.monkey_queue import MonkeyQueueWriter
from occam_crawler.extensions.session_saver import SessionSaver
from occam_crawler.middlewares.base import Component


class Handover(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._extensions = MonkeyQueueWriter(crawler), SessionSaver(crawler)
