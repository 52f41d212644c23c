"""Telling a credential in a URL from a value that only has such a name, as in `?token=BTC`."""

import re
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

JWT_START = "eyJ"
JWT = re.compile(rf"{JWT_START}[\w-]{{8,2000}}+\.[\w-]{{8,}}+(?:\.[\w-]+)+", re.ASCII)
"""A JSON Web Token, which is a credential wherever in a URL it is."""

_PASSWORD = (
    r"pass(word|wd|phrase|code|wort|ord)|kennwort|mot_?de_?passe|contrase[nñ]a|wachtwoord"
    r"|l[oö]senord|salasana|(^|[_.-])(pwd?|pswd?|senha)"
)
_PASSWORD_NAME = re.compile(
    rf"({_PASSWORD})([_.-]?(confirm(ation)?|repeat|again|new|old))?[_.-]?\d?$", re.IGNORECASE
)
_SECRET_NAME = re.compile(
    rf"{_PASSWORD_NAME.pattern}"
    r"|token|secret(?!ar)|pass(word|wd|phrase)|credential|signature$|cookie$|jwt|bearer"
    r"|(api|access|auth|private|subscription|license|app|secret)[_.-]?key|sess(ion)?[_.-]?(id|key)"
    r"|(^|[_.-])(auth(ori[sz]ation|entication)?|pass|sig|hmac|hdnt[sl])$"
    r"|^x-.*(auth|key|session)",
    re.IGNORECASE,
)
_PAGING_NAME = re.compile(
    r"page|next|prev(?!iew)|continuation|cursor|tokeni[sz]|tokens", re.IGNORECASE
)
_NAME_OF_NOTHING_ELSE = re.compile(
    r"(access|refresh|id|auth|oauth|api|private|bearer|security|session|reset)[_.-]?token$"
    r"|(api|access|auth|private|subscription|app|secret)[_.-]?key$"
    r"|(client|api|app|consumer)[_.-]?secret$|^x-(amz|goog)-(signature|credential)$",
    re.IGNORECASE,
)
_ORDINARY_NAMES = ("key", "code", "session", "ticket")
_NAME_PARTS = re.compile(r"[\[\]\\$]+")

_PLACEHOLDER = re.compile(
    r"[<{\[$%:*…].*|(?i:(your|my|example|insert|replace)[_ -]?[a-z_ -]+|x+|\.+)|[A-Z]+(_[A-Z]+)+"
)
_FLAG = re.compile(
    r"[01]|true|false|yes|no|null|none|undefined|new|reset|forgot(ten)?|changed?|lost|vergessen",
    re.IGNORECASE,
)
_SEPARATORS = re.compile(r"[-_.,:/ ]+")
_LETTERS = r"(?:[A-Z]{1,14}|[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,4})"
_WORD = re.compile(rf"\d{{1,10}}|\d{{1,4}}{_LETTERS}|{_LETTERS}\d{{0,4}}")
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}", re.IGNORECASE)
_IN_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f-]{12,}", re.IGNORECASE)
_PUBLIC = re.compile(r"0x[0-9a-fA-F]{40}|[A-Z]{14}-[A-Z]{8}[SN]A-[A-Z]|[A-Z]{2,6}-?\d+")
"""An Ethereum address, an InChIKey, or a serial number such as INC0012345678901234."""

_SHORTEST_IN_TEXT = 8
"""A shorter value could be a word or a number of the page's own."""
_SHORTEST_TOKEN = 12
_SHORTEST_UNNAMED = 16


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    if not _SECRET_NAME.search(name):
        return False
    return bool(_NAME_OF_NOTHING_ELSE.search(name)) or not _PAGING_NAME.search(name)


def is_credential(name: str, value: str) -> bool:
    """Say whether a parameter holds a credential. The surer its name, the less its value must show.

    `password=sun` and `api_key=a1b2` do. `token=ethereum` and `key=pricing-2024` do not.
    """
    name = _dotted(name)
    is_ordinary = name.lower() in _ORDINARY_NAMES
    if not (value and (is_ordinary or is_secret_name(name))):
        return False
    value = unquote_plus(value)
    if _FLAG.fullmatch(value):
        return False
    if _PASSWORD_NAME.search(name):
        return True
    if _is_placeholder(value):
        return False
    if _NAME_OF_NOTHING_ELSE.search(name):
        is_word = value.isalpha() and len(value) < _SHORTEST_TOKEN and _is_wordlike(value)
        return not is_word
    return _is_random(value) and len(value) >= (
        _SHORTEST_UNNAMED if is_ordinary else _SHORTEST_TOKEN
    )


def is_guessable(name: str, value: str) -> bool:
    """Say whether a credential is a password that a person may have chosen."""
    is_generated = len(value) >= _SHORTEST_UNNAMED and _is_random(unquote_plus(value))
    return _PASSWORD_NAME.search(_dotted(name)) is not None and not is_generated


def names_only_credentials(name: str) -> bool:
    """Say whether a parameter's name leaves no doubt, as `password` and `api_key` do."""
    name = _dotted(name)
    return bool(_PASSWORD_NAME.search(name) or _NAME_OF_NOTHING_ELSE.search(name))


def names_public_things(name: str) -> bool:
    """Say whether sites also use a parameter's name for their products, coins or tickets."""
    return _dotted(name).lower().rpartition(".")[2] in (*_ORDINARY_NAMES, "token")


def is_unmistakable(credential: str) -> bool:
    """Say whether a credential can be looked for in a page's text, as no word could equal it."""
    value = unquote_plus(credential)
    if len(value) < _SHORTEST_IN_TEXT or _is_placeholder(value):
        return False
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_both or len(value) >= _SHORTEST_UNNAMED or not _is_wordlike(value)


@lru_cache(maxsize=1024)
def _dotted(name: str) -> str:
    """Spell a form's nested name, such as `user%5Bpassword%5D`, as `user.password`."""
    return _NAME_PARTS.sub(".", unquote(unquote(name))).strip(".")


def _is_placeholder(value: str) -> bool:
    """Say whether a value stands for the reader's own, as `YOUR_API_KEY` and `{token}` do."""
    return _PLACEHOLDER.fullmatch(value) is not None and not _is_random(value)


def _is_random(value: str) -> bool:
    if not value.isascii() or _PUBLIC.fullmatch(value):
        return False
    return _IN_HEX.fullmatch(value) is not None or not _is_wordlike(value)


def _is_wordlike(value: str) -> bool:
    """Say whether a value is made of words and short numbers, as `CS101-2024-fall` is."""
    pieces = filter(None, _SEPARATORS.split(value.strip("<>{}[]$%*…")))
    return all(map(_WORD.fullmatch, pieces)) and not _UNPRONOUNCEABLE.search(value)
