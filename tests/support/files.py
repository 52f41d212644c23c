"""Searching a folder that a running server is still writing to."""

import gzip
import os
from contextlib import suppress
from pathlib import Path


def files_with(value, place, *, among=("state.db",)):
    """Return the files that hold a text. `among` names some that must have been searched."""
    searched, found = set(), []
    for folder, _, names in os.walk(place.path):  # It passes over a folder that has vanished.
        for path in filter(Path.is_file, (Path(folder, name) for name in names)):
            with suppress(FileNotFoundError):
                if value.encode() in _content(path):
                    found.append(path)
                searched.add(path.name)
    assert set(among) <= searched
    return found


def _content(path):
    if path.suffix != ".gz":
        return path.read_bytes()
    content = bytearray()
    with gzip.open(path) as packed, suppress(EOFError):  # Its end is still being written.
        while part := packed.read1():
            content += part
    return content
