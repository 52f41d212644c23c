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


AnyOf = tuple[str, ...]
"""Texts of which every match contains at least one."""


def required_texts(pattern: str) -> list[AnyOf]:
    """Return what every match must contain, the rarest first. It is at least ANYWHERE.

    For `(blocked|refused) ~ ip`, that is `blocked` or `refused`, then ` ip`, and then a space.
    """
    required, _ = _of_group(_TOKEN.finditer(pattern))
    return sorted(required, key=_rarity, reverse=True) or [ANYWHERE]


def _of_group(tokens: Iterator[re.Match[str]]) -> tuple[list[AnyOf], bool]:
    """Read to a group's end. Return what it requires, and whether it must occur."""
    branches: list[list[AnyOf]] = [[]]
    must_occur = True
    for token in tokens:
        kind = token.lastgroup
        if kind == "close":
            must_occur = token[0] in (")", ")+")
            break
        if kind == "bar":
            branches.append([])
        elif kind == "text":
            branches[-1].append((token[0],))
        elif kind:
            inner, is_needed = _of_group(tokens)
            if is_needed and kind == "open":
                branches[-1] += inner
    return _of_either(branches), must_occur


def _of_either(branches: list[list[AnyOf]]) -> list[AnyOf]:
    """Return what a choice of branches requires: the rarest text of one or another."""
    if len(branches) == 1:
        return branches[0]
    if not all(branches):
        return []
    rarest = (max(branch, key=_rarity) for branch in branches)
    return [tuple(dict.fromkeys(text for texts in rarest for text in texts))]


def _rarity(anchors: AnyOf) -> tuple[int, int]:
    """Score how rare a text is, by its bytes, since most pages lack non-ASCII letters."""
    return min(min(len(anchor.encode()) for anchor in anchors), 6), -len(anchors)
