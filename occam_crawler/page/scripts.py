"""What an inline script seems to do, going by its source. None is ever run here."""

import re
from zlib import crc32

from occam_crawler.page.words import count_words

_MAX_READ = 50_000
_NAVIGATES = re.compile(
    r"location\s*(\.\s*(reload|replace|assign)\s*\(|(\.\s*href\s*)?=(?!=))|history\.go\(|\.submit\("
)
_FORWARDS = re.compile(r"location(?:\.href)? ?=(?!=)|location\.(?:replace|assign)\(")
_CONDITION = re.compile("click|change|submit|if")
_SETS_COOKIE = re.compile(r"""document(\.cookie|\[["']cookie["']\])\s*=(?!=)""")
_FILLS = re.compile(
    r"innerHTML|insertAdjacent|\.append\w*\(|replaceChildren|\.html\(|\.load\(|\.mount\(|render\w*\("
    r"|textContent ?=|innerText ?=|insertRow|DataTable\("
)
_BUILDS = re.compile(r"""insertAdjacentHTML|createElement\(["'](?:a|p|li|tr|h\d|article)["']""")
_WRITES = re.compile(r"document\.write(?:ln)?\(")
_TAG_OR_CODE = re.compile(r"<[^<>]*>|\\.")
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`""")
_LOOP_OF_ROWS = re.compile(r"(?s)(?:\bfor ?\(|\.forEach\(|\.map\().{0,300}<(?:p|li|tr|div|a|h\d)\b")
_EXTRAS = re.compile(
    r"(?i)<(?:scr|ifr|link|style|object|embed)|%3Cscr|(?<![a-z])ads?(?![a-z])|advert|adserv|sponsor"
    r"|banner|doubleclick|counter|mailto|Date\(|Year\(|fromCharCode"
)
_VARYING = re.compile(r"""(["']).*?(\1|$)|\d+|\s+""")
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


def navigates(script: str) -> bool:
    """Say whether it can leave or reload the page, in any way."""
    return bool(_NAVIGATES.search(script))


def forwards(script: str) -> bool:
    """Say whether it can go to another address."""
    return bool(_FORWARDS.search(script))


def is_conditional(script: str) -> bool:
    return bool(_CONDITION.search(script))


def sets_cookie(script: str) -> bool:
    return bool(_SETS_COOKIE.search(script))


def fills_element(script: str) -> bool:
    return bool(_FILLS.search(script))


def builds_content(script: str) -> bool:
    """Say whether it makes elements that hold text, such as paragraphs or rows."""
    return bool(_BUILDS.search(script))


def names_id(script: str, element_id: str) -> bool:
    """Say whether it has an id in quotes, or at the end of a selector."""
    return any(f"{start}{element_id}{end}" in script for start in "\"'#" for end in "\"'")


def writes(script: str) -> bool:
    """Say whether it calls `document.write`."""
    return bool(_WRITES.search(script))


def makes_an_extra(script: str) -> bool:
    """Say whether it deals in an advertisement, a counter, a clock or another script."""
    return bool(_EXTRAS.search(script))


def loops_over_rows(script: str) -> bool:
    return bool(_LOOP_OF_ROWS.search(script[:_MAX_READ]))


def words_in_strings(script: str) -> int:
    strings = " ".join(map("".join, _STRING.findall(script[:_MAX_READ])))
    return count_words(_TAG_OR_CODE.sub(" ", strings))


def label_of(script: str) -> str:
    """Return six letters that are the same for a template's script on each of its pages."""
    number = crc32(_VARYING.sub("", script[:60]).encode(errors="replace"))
    return str(number)[-6:].translate(_DIGITS_AS_LETTERS)
