"""A fingerprint of the code that analyses pages."""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from importlib.resources.abc import Traversable


@cache
def build_of(package: str) -> str:
    """Return a hash of a package's code and data, which needs no version number to be bumped."""
    digest = blake2b(digest_size=8)
    for file in _files_under(files(package)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _files_under(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _files_under(entry)
        elif entry.name.endswith((".py", ".yaml", ".npz")):
            yield entry
