"""Decoding JSON-LD, also with the faults that sites' templates give it.

Only punctuation is mended, so a value is read as it was written or not at all. That rules out the
libraries: json-repair completes `"price": "19` and makes 3.35 of 3.350, and pyjson5 and chompjs
give up on a quotation mark or a line break within a string.
"""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_constant=lambda name: None)
"""A number with a fraction stays as it was written."""

_ESCAPED_START = re.compile(r"[^{\"]*+\{\s*+&(?:quot|#0*34|#x0*22);", re.IGNORECASE)
_ESCAPE = re.compile(r"&(?:quot|amp|apos|lt|gt|#\d{1,7}|#x[\da-f]{1,6});", re.IGNORECASE)
_COMMENT = r"/\*.*?(?:\*/|\Z)|//[^\n]*"
_OUTSIDE = re.compile(rf'{_COMMENT}|(?P<start>\{{)|(?P<member>"\s*:)', re.DOTALL)
_OUTSIDE_IN_A_COMMENT = re.compile(r'(?P<start>\{)|(?P<member>"\s*:)')
_AFTER_A_STRING = r"""
    \s*+(?: [:}\]] | /[/*] | <!-- | \Z
          | ,\s*+(?: ["'“{}\[\],/<\d-] | (?:true|false|null)\b | [@\w]++\s*: )
          | "(?!\s*[,}\]]) )"""
"""A quotation mark before anything else is part of the text, as in `"A 55" screen"`."""
_TOKEN = re.compile(
    rf"""{_COMMENT} | <!--.*?(?:-->|\Z)
    | (?P<string> "(?:[^"\\]++|\\.|"(?!{_AFTER_A_STRING}))*+(?:"|\\?\Z)
                | '(?:[^'\\]++|\\.)*+(?:'|\\?\Z) | “[^“”]*+” )
    | (?P<open>[{{\[]) | (?P<close>[}}\]]) | (?P<colon>:) | (?P<comma>[,;])
    | (?P<key>[@$\w]++(?=\s*:)) | (?P<bare>[\w.+-]++|[^\s\ufeff\u200b])""",
    re.VERBOSE | re.DOTALL,
)
"""An unclosed string or comment takes the rest of the script, so that no text is read twice."""
_IN_A_STRING = re.compile(r"""\\(?:["\\/bfnrt']|u[\da-fA-F]{4})|["\\]""")
_RESPELT = {'"': '\\"', "\\": "\\\\", "\\'": "'"}
_CONSTANTS = {"undefined": "null", "None": "null", "True": "true", "False": "false"}
_CLOSERS = {"{": "}", "[": "]"}


def values_in(script: str) -> list[Any]:
    """Return the JSON values in the text of a JSON-LD script."""
    try:
        value = DECODER.decode(script)
    except (ValueError, RecursionError):
        return _mended_objects(script)
    # A template may have encoded it twice.
    return _mended_objects(value) if isinstance(value, str) else [value]


def _mended_objects(script: str) -> list[Any]:
    """Return the objects outside comments or, if there are none, those that a comment wraps."""
    if _ESCAPED_START.match(script):
        script = _ESCAPE.sub(lambda escape: html.unescape(escape[0]), script)
    texts = list(_objects(script, _OUTSIDE)) or list(_objects(script, _OUTSIDE_IN_A_COMMENT))
    found = []
    for text in texts:
        with suppress(ValueError, RecursionError):
            found.append(DECODER.decode(text))
    return found


def _objects(script: str, outside: re.Pattern[str]) -> Iterator[str]:
    """Yield each outermost object as strict JSON, whatever stands between them."""
    position = 0
    while found := outside.search(script, position):
        if found.lastgroup == "member":
            return  # A stray brace ended its object, so what follows is only a part of that.
        position = found.end()
        if found.lastgroup == "start":
            text, position = _object_at(script, found.start())
            yield text


def _object_at(script: str, start: int) -> tuple[str, int]:
    """Return an object with its commas set anew, and where it ends.

    `{a: 'x' "b": [1,], "c": ,}` becomes `{"a":"x","b":[1],"c":null}`.
    """
    pieces: list[str] = []
    closers: list[str] = []
    last = "open"
    for token in _TOKEN.finditer(script, start):
        kind = token.lastgroup
        if last == "colon" and kind in ("comma", "close"):
            pieces.append("null")
            last = "bare"
        if kind is None or kind == "comma":
            continue
        if last not in ("open", "colon") and kind not in ("close", "colon"):
            pieces.append(",")
        pieces.append(_as_json(kind, token[0]))
        last = kind
        if kind == "open":
            closers.append(_CLOSERS[token[0]])
        elif kind == "close":
            closers.pop()
        if not closers:
            return "".join(pieces), token.end()
    # Only the last brackets may be missing. After anything else, a value may have been cut short.
    ending = reversed(closers) if last == "close" else ()
    return "".join((*pieces, *ending)), len(script)


def _as_json(kind: str, token: str) -> str:
    if kind == "string":
        text = _IN_A_STRING.sub(lambda found: _RESPELT.get(found[0], found[0]), token[1:-1])
        return f'"{text}"'
    return f'"{token}"' if kind == "key" else _CONSTANTS.get(token, token)
