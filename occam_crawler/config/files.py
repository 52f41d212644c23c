"""Reading the files that users write, with errors that name the file and the cause."""

import os
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from occam_crawler.errors import BadInput

MAX_FILE_BYTES = 64 * 2**20

# One slash is enough, as Path drops the second. One letter is a drive of Windows.
_REMOTE = re.compile(r"\s*[A-Za-z][\w+.:@-]+:/")


def local_path(given: str | os.PathLike[str]) -> Path:
    """Return a user's path. Raise BadInput for a URL, which would name a folder such as `s3:`."""
    if _REMOTE.match(text := os.fspath(given)):
        raise BadInput(
            f"{text} is a URL, and only a path on this machine works here; use a local path, "
            "and copy the files with another tool"
        )
    try:
        return Path(text).expanduser()
    except RuntimeError as error:
        raise BadInput(f"{text}: the name after ~ is not a user on this machine") from error


def read_bytes(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    return data


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(
            f'{path}, line {line}: not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8")'
        ) from error


def parse_yaml(text: str, source: object) -> Any:
    """Parse one YAML document. An empty one is an empty mapping."""
    try:
        data = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = " ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in problem:
            problem += "; indent with spaces, not tabs"
        elif "\xa0" in text:
            problem += "; replace the file's no-break spaces with plain ones"
        elif "alias" in problem:
            problem += "; put quotes around a value that starts with *"
        raise BadInput(f"{source}{line}: {problem}") from None  # Its cause quotes the line.
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"{source}: {str(error).splitlines()[0]}") from error
    return {} if data is None else data


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which plain YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)
