"""Wording that messages share."""


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 page" or "2,400 pages"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
