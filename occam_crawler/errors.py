"""Errors that end a command with one line and no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """The user gave something unusable. The message is one line that names the cause."""


class StorageError(Exception):
    """Something could not be written or read back, as when the disk is full."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """Return the valid word that `word` most likely meant."""
    spellings = {option.lower(): option for option in valid}
    return spellings[get_close_matches(word.lower(), spellings, n=1, cutoff=0)[0]]
