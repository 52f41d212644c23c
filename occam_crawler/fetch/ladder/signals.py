"""Signals, for `crawler.signals.connect`."""

attempt_finished = object()
"""An attempt was judged and decided on. Arguments: request, climb, attempt, raw (or None)."""

climb_ended = object()
"""A URL has had its last attempt, with or without real content. Arguments: request, climb."""

check_made = object()
"""A check has a finding. Arguments: site, check."""

sitemaps_named = object()
"""A robots.txt names sitemaps. Arguments: origin, urls."""

host_evicted = object()
"""An idle host has left the host registry, so what is kept for it can go. Arguments: host."""

download_freed = object()
"""A request that is still in the downloader has given up its place."""
