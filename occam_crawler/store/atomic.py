"""Replacing a file in one step, so that a reader finds the old one or the whole new one."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO

AnyPath = str | Path

# A folder that may be written but not read, and file systems that cannot sync a folder.
_CANNOT_SYNC_FOLDER = (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP)


class FileMode(IntEnum):
    """Who may read a file, from its first byte on. The umask applies as well."""

    PRIVATE = 0o600
    ORDINARY = 0o666


class Sync(IntEnum):
    """What a power cut can do to a file once it is written. A killed process does it no harm."""

    NONE = 0
    """It may be empty or cut short."""
    FILE = 1
    """It is whole, but may be the old one."""
    FILE_AND_FOLDER = 2
    """It is the new one."""


@contextmanager
def replacing(
    path: AnyPath,
    *,
    mode: FileMode,
    sync: Sync,
    scratch: AnyPath | None = None,
    buffering: int = -1,
) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` unless the body raises. Raise OSError.

    Until then it is at `scratch`, by default a new name beside the path. A caller that no other
    process can be writing with passes a fixed name, so that what a killed one left is reused.
    """
    scratch = scratch or Path(path).with_name(f".{secrets.token_hex(8)}.partial")
    descriptor = _create(scratch, mode)
    try:
        with open(descriptor, "wb", buffering) as file:  # noqa: PTH123
            yield file
            if sync is not Sync.NONE:
                file.flush()
                os.fsync(descriptor)
        _move(scratch, path)
    except BaseException:
        with suppress(OSError):
            Path(scratch).unlink()
        raise
    if sync is Sync.FILE_AND_FOLDER:
        _sync_folder(Path(path).parent)


def write_file(
    path: AnyPath, data: bytes, *, mode: FileMode, sync: Sync, scratch: AnyPath | None = None
) -> None:
    """Replace a file with some bytes, as `replacing` does."""
    with replacing(path, mode=mode, sync=sync, scratch=scratch, buffering=0) as file:
        rest = memoryview(data)
        while rest:
            rest = rest[file.write(rest) :]


def _create(path: AnyPath, mode: FileMode) -> int:
    """Open a new file. One that is there already would keep its own mode, so it is removed."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, mode)
    except FileExistsError:
        Path(path).unlink()
        return os.open(path, flags, mode)


def _move(source: AnyPath, target: AnyPath) -> None:
    try:
        os.replace(source, target)  # noqa: PTH105
    except FileNotFoundError:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)


def _sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC_FOLDER:
            raise
