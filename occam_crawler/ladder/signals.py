"""Signals, for `crawler.signals.connect`."""

attempt_finished = object()
"""An attempt was judged and decided on. Arguments: request, climb, attempt, page (or None)."""

climb_ended = object()
"""A URL has had its last attempt, with or without real content. Arguments: request, climb."""

sitemaps_named = object()
"""A robots.txt names sitemaps. Arguments: origin, urls."""
