"""Allow and deny patterns for paths."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

_TOKENS = re.compile(r"(/\*\*(?=/|$)|\*\*+|\*)")
_WILDCARDS = {"/**": "(?:/.*)?", "*": "[^/]*"}
_DISGUISED = re.compile(r"[%;\\]|//|/\.")
_PARAMETERS = re.compile(r";[^/]*")


def check_pattern(pattern: str) -> str:
    """Return the pattern. Raise ValueError for one that could never match a path."""
    if not pattern.startswith(("/", "**")):
        example = f"/**/{pattern}" if pattern.startswith("*") else "/docs/**"
        raise ValueError(f"the path pattern {pattern!r} must start with /, as in {example}")
    if "?" in pattern or "#" in pattern:
        raise ValueError(
            f"the path pattern {pattern!r} holds ? or #, but patterns match the path alone; "
            "the wildcards are * and **"
        )
    return pattern


class PathPatterns:
    """Patterns that are exact but for `*` (within a segment) and `**` (across segments).

    `/docs/**` includes `/docs`, and a trailing slash makes no difference.
    """

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        sources = [_translate(pattern) for pattern in patterns]
        self._regex = re.compile("|".join(sources), re.DOTALL) if sources else None

    def __bool__(self) -> bool:
        return self._regex is not None

    def match_some_reading(self, path: str) -> bool:
        return bool(self) and any(map(self._match, readings_of(path)))

    def match_every_reading(self, path: str) -> bool:
        return bool(self) and all(map(self._match, readings_of(path)))

    def _match(self, path: str) -> bool:
        assert self._regex
        return bool(self._regex.fullmatch(path) or self._regex.fullmatch(path.rstrip("/")))


class PathRules:
    """Allow and deny patterns. Deny wins, and an empty allow list allows everything."""

    def __init__(self, allow: Iterable[str] = (), deny: Iterable[str] = ()) -> None:
        self.patterns = sorted(allow), sorted(deny)
        self._allow, self._deny = map(PathPatterns, self.patterns)
        self.is_empty = not (self._allow or self._deny)

    def denies(self, path: str) -> bool:
        return self._deny.match_some_reading(path)

    def allows(self, path: str) -> bool:
        """Say whether the allow list alone lets a path through."""
        return not self._allow or self._allow.match_every_reading(path)


def _translate(pattern: str) -> str:
    tokens = _TOKENS.split(pattern.rstrip("/"))
    return "".join(
        _WILDCARDS.get(token, ".*") if index % 2 else re.escape(unquote(token))
        for index, token in enumerate(tokens)
    )


def readings_of(path: str) -> set[str]:
    """Return each path that a server could take this one for.

    Servers differ on escaped slashes, backslashes, doubled slashes, `;parameters` and double
    escaping, so a filter has to hold for all of them.
    """
    if not _DISGUISED.search(path):
        return {path}
    decoded = unquote(path)
    readings = {decoded}
    for text in (decoded, unquote(decoded)):
        for slashed in (text, text.replace("\\", "/")):
            for bare in (slashed, _PARAMETERS.sub("", slashed)):
                readings.add(posixpath.normpath("/" + bare.lstrip("/")))
    # normpath drops a trailing slash, which `/docs/*` needs in order to match `/docs/`.
    return {reading.rstrip("/") + "/" for reading in readings} if path.endswith("/") else readings
