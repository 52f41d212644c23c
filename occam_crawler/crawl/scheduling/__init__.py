"""The `site` spider's scheduler, which decides what to fetch next."""
