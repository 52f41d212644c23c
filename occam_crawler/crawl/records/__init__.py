"""Typed records in a crawl: extracting them, keeping them up to date, and learning their rules."""
