"""From a page's signals (markup, text, forms, markers) to its verdict."""

from occam_crawler.access.classifier.verdict import Hints, classify, is_rate_limit

__all__ = ["Hints", "classify", "is_rate_limit"]
