"""Errors that end a command with one line and no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

from occam_crawler.masking import mask


class MaskedError(Exception):
    """An exception whose message holds no secret."""

    def __init__(self, message: object = "") -> None:
        super().__init__(mask(str(message)))


class BadInput(MaskedError, ValueError):
    """The user gave something unusable. The message is one line that names the cause."""


class StorageError(MaskedError):
    """Something could not be written or read back, as when the disk is full."""


def require_extra(extra: str, module: str, feature: str) -> None:
    """Raise BadInput, with the command that installs an extra, if its module is missing."""
    if not find_spec(module):
        raise BadInput(f"{feature} needs an extra: pip install 'occam_crawler[{extra}]'")


def nearest(word: str, valid: Iterable[str]) -> str:
    """Return the valid word that `word` most likely meant."""
    spellings = {option.lower(): option for option in valid}
    return spellings[get_close_matches(word.lower(), spellings, n=1, cutoff=0)[0]]
