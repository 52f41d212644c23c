"""Fingerprints of our own code, which tell when a stored result has to be made again."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable

_EXTRACTOR = ("page", "verdict", "markdown", "documents", "models", "analysis")
_STRING = "|".join(
    rf"{quote}(?:[^{quote[0]}\\]++|\\.|(?!{quote}){quote[0]})*+{quote}"
    for quote in ('"""', "'''", '"', "'")
)
_TOKEN = re.compile(rf"(?P<string>{_STRING})|(?P<comment>#[^\n]*)|[()\[\]{{}}]", re.DOTALL)


def extractor_fingerprint() -> str:
    """Return a hash of what decides a verdict or the Markdown."""
    return fingerprint_of(*_EXTRACTOR)


def records_fingerprint() -> str:
    return fingerprint_of("page", "records")


@cache
def fingerprint_of(*packages: str) -> str:
    digest = blake2b(digest_size=8)
    for package in packages:
        for file in _files_under(files("occam_crawler") / package):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _files_under(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files_under(entry)
        elif entry.name.endswith((".py", ".yaml", ".npz")):
            yield entry
