"""What an inline script seems to do, going by its source. None is ever run here."""

import re
from itertools import islice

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
    r"|textContent ?=|innerText ?=|\.text\([^)]|insertRow|DataTable\("
)
_BUILDS = re.compile(r"""insertAdjacentHTML|createElement\(["'](?:a|p|li|tr|h\d|article)["']""")
_WRITES = re.compile(r"document\.write(?:ln)?\(")
_TAG_OR_CODE = re.compile(r"<[^<>]*>|\\.")
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`""")
_LOOP_OF_ROWS = re.compile(r"(?s)(?:\bfor ?\(|\.forEach\(|\.map\().{0,300}<(?:p|li|tr|div|a|h\d)\b")
_SIGNS_OF_EXTRAS = """
    <scr <ifr <link <style <object <embed %3Cscr advert adserv sponsor banner doubleclick counter
    mailto Date( Year( fromCharCode
    """.split()  # noqa: SIM905
_FIRSTS, _SECONDS = ("".join(sign[n] for sign in _SIGNS_OF_EXTRAS) for n in (0, 1))
_EXTRAS = re.compile(
    rf"(?i)(?=[{_FIRSTS}][{_SECONDS}])"  # This turns down most places with one test.
    rf"(?:{'|'.join(map(re.escape, _SIGNS_OF_EXTRAS))}|(?<![a-z])ads?(?![a-z]))"
)
_ASKS_FOR_DATA = re.compile(r"\bfetch ?\(|XMLHttpRequest|\$\.(?:get|ajax)|axios|\.load\(")
_AWAITS_A_PERSON = re.compile(r"(?i)click|submit|(?<!state)change\b|key(?:up|down)|['\".]input\b")
_UP_TO_A_NAME = re.compile(
    r"""(?:[^a-zA-Z_"'`]++|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`[^`]*+`"""
    r"|true|false|null|\w*\d\w*+)*+(\w*)"
)
_OPENING_NAMES = 6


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


def changes_page(script: str) -> bool:
    return fills_element(script) or writes(script) or builds_content(script)


def names_id(script: str, element_id: str) -> bool:
    """Say whether it has an id in quotes, or at the end of a selector."""
    if element_id not in script:
        return False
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


def asks_for_data(script: str) -> bool:
    return bool(_ASKS_FOR_DATA.search(script))


def awaits_a_person(script: str) -> bool:
    """Say whether it handles a click, a key or a form, and so may do nothing by itself."""
    return bool(_AWAITS_A_PERSON.search(script))


def opening_names(script: str) -> str:
    """Return its first names, which are the same on each page: `var n = "Oban"` gives "var n"."""
    found = islice(_UP_TO_A_NAME.finditer(script, 0, _MAX_READ), _OPENING_NAMES)
    return " ".join(each[1] for each in found).rstrip()
