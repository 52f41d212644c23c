"""Finding the literal texts that every match of a regular expression must contain.

Looking for them spares nearly all of the searches, and the compiling of nearly all the phrases.
"""

import re
from collections.abc import Iterator

ANYWHERE = ("",)

_QUANTIFIER = r"(?:[?*+]|\{[\d,]*\})[?+]?"
_TOKEN = re.compile(
    r"(?P<text>(?:[^\\\[()|.^$~?*+{](?![?*+{]))+)"
    r"|(?P<open>\((?:\?:)?(?!\?))|(?P<special>\(\?)"
    rf"|(?P<close>\)(?:{_QUANTIFIER})?)|(?P<bar>\|)"
    r"|(?:\\(?:x\w\w|u\w{4}|U\w{8}|N\{.*?\}|\d+|.)|\[\^?\]?(?:\\.|[^\]])*\]|.)"
    rf"(?:{_QUANTIFIER})?",
    re.DOTALL,
)


def anchors_of(pattern: str) -> tuple[str, ...]:
    """Return texts of which every match contains one, or ANYWHERE if there are none."""
    return _of_group(_TOKEN.finditer(pattern))[0]


def _of_group(tokens: Iterator[re.Match[str]]) -> tuple[tuple[str, ...], bool]:
    """Read to a group's end. Return its anchors, and whether it must occur."""
    branches: list[tuple[str, ...]] = [ANYWHERE]
    must_occur = True
    for token in tokens:
        kind = token.lastgroup
        if kind == "close":
            must_occur = token[0] in (")", ")+")
            break
        if kind == "bar":
            branches.append(ANYWHERE)
        elif kind == "text":
            branches[-1] = max(branches[-1], (token[0],), key=_rarity)
        elif kind:
            inner, is_needed = _of_group(tokens)
            if is_needed and kind == "open":
                branches[-1] = max(branches[-1], inner, key=_rarity)
    anchors = tuple(dict.fromkeys(anchor for branch in branches for anchor in branch))
    return ANYWHERE if "" in anchors else anchors, must_occur


def _rarity(anchors: tuple[str, ...]) -> tuple[int, int]:
    """Score how rare a text is, by its bytes, since most pages lack non-ASCII letters."""
    return min(min(len(anchor.encode()) for anchor in anchors), 6), -len(anchors)
