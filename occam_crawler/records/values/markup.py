"""Taking HTML markup out of a text in JSON, where most angle brackets are only text."""

import re
from html import unescape

_ELEMENTS = (
    "a|abbr|article|b|big|blockquote|body|br|button|center|cite|code|dd|del|div|dl|dt|em|figure"
    "|font|h[1-6]|hr|html|i|iframe|img|ins|label|li|link|mark|meta|ol|p|pre|s|section|small|span"
    "|strike|strong|style|sub|sup|table|tbody|td|th|thead|time|tr|u|ul|wbr"
)
_IS_AN_ELEMENT = re.compile(_ELEMENTS)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)(?:[\s/][^<>]*)?>")
_BREAK = "<(?:br|BR|hr|p|li)>"
_SIGNS_OF_MARKUP = (
    rf"(?i:<(?:{_ELEMENTS})(?:\s[^<>]*)?/>)",  # <br />
    rf"(?i:<(?:{_ELEMENTS})\s[^<>=]*=[^<>]*>[\w<])",  # <span class="new">Oak
    r"(?i:<img\s[^<>=]*=)",
    rf"(?i:[\w.!?]</(?:{_ELEMENTS})>)",  # Oak.</p>
    rf"[\w.!?:]{_BREAK}|{_BREAK}(?:\w|\s*[A-Z\d<•-])",  # Oak<br> and <p> Oak
)
_UNPAIRED_MARKUP = re.compile("|".join(_SIGNS_OF_MARKUP))
_ENTITY = re.compile(r"&#?\w+;|&#\d+|&nbsp")
"""HTML also knows some without their semicolon, which would spoil a URL's `&region=`."""


def without_markup(text: str) -> str:
    """Return what a text says, if it is plainly HTML, which may have been escaped once more.

    "Use the <a> tag" and `Vec<u8>` stay whole, as no element is closed or set against a word.
    """
    if _is_markup(text):
        return _unescaped(_without_tags(text))
    text = _unescaped(text)
    return _without_tags(text) if _is_markup(text) else text


def _is_markup(text: str) -> bool:
    if "<" not in text:
        return False
    return any(map(_IS_AN_ELEMENT.fullmatch, _paired(text))) or bool(_UNPAIRED_MARKUP.search(text))


def _paired(text: str) -> set[str]:
    """Return the names of the tags that are both opened and closed."""
    tags = {(slash, name.lower()) for slash, name in _TAG.findall(text)}
    return {name for slash, name in tags if slash and ("", name) in tags}


def _without_tags(text: str) -> str:
    paired = _paired(text)

    def replacement(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        is_a_tag = name in paired or "=" in tag[0] or _IS_AN_ELEMENT.fullmatch(name)
        return " " if is_a_tag else tag[0]

    return _TAG.sub(replacement, text)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
