"""From a page's signals (markup, text, forms, markers) to its verdict."""

from occam_crawler.access.classifier.statuses import is_rate_limit
from occam_crawler.access.classifier.verdict import Hints, classify

__all__ = ["Hints", "classify", "is_rate_limit"]
