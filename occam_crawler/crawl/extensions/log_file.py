"""Writing the progress and summary to LOG_FILE, as a Scrapyd job needs."""

import logging

from scrapy.utils.log import get_scrapy_root_handler

from occam_crawler.about import NAME
from occam_crawler.masking import mask


def to_log_file(text: str, level: int = logging.INFO) -> None:
    """Write to LOG_FILE, if there is one, whatever LOG_LEVEL is."""
    handler = get_scrapy_root_handler()
    if isinstance(handler, logging.FileHandler):
        handler.handle(logging.LogRecord(NAME, level, "", 0, mask(text), None, None))
