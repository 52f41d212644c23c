"""What follows each verdict: the table, a URL's plan, backoff, and which attempt counts."""

from occam_crawler.access.policy.decisions import Budget, decide
from occam_crawler.access.policy.table import TABLE, row_for, row_of
from occam_crawler.access.reasons import Move, Row

__all__ = ["TABLE", "Budget", "Move", "Row", "decide", "row_for", "row_of"]
