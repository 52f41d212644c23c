"""Masking secrets. Everything that logs, reports, exports or raises does it through this module.

There are three strengths, since the more is masked, the more real text is hit:

- `mask`, for messages: secrets in URLs, header lines, keys, and the values given to `remember`.
- `mask_urls`, for data such as a manifest line: only secrets in URLs.
- `mask_text`, for a page's text: only secrets in its links, and those of the URLs that led to it.

What takes a token's place in a URL or a text ends in a hash of it, so that two URLs or texts that
differ stay different. A password gets no hash. credentials.py says what a credential is.
"""

import logging
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, AnyStr
from urllib.parse import unquote
from weakref import finalize

from occam_crawler.credentials import (
    JWT,
    JWT_START,
    is_credential,
    is_guessable,
    is_secret_name,
    is_unmistakable,
    names_only_credentials,
    names_public_things,
)

MASK = "***"

_TAG_BYTES = 8
"""Two of a hundred million URLs then share a tag with a chance of 1 in 3,700."""
_MAX_REMEMBERED = 500

_USERINFO = re.compile(r"""(?<=://)(?:([^\s/?#@:"'\\]*:)([^\s/?#"\\]+)|([\w.~%-]{16,}))(?=@)""")
# Brackets may be escaped for Markdown, and encoded once or twice, as may `$` and accented letters.
_NAME = r"(?:[\w.$-]|\\?[\[\]]|%(?:25)?(?i:5[BD]|24|C3|[AB][0-9A-F])){1,60}+"
_PARAMETER = re.compile(rf"""(?:(?<=[?&;#])|^)({_NAME})=((?:(?![?;]{_NAME}=)[^\s&#"'<>\\])*)""")
_NESTED_PARAMETER = re.compile(
    rf"""(?:(?<=%3F)|(?<=%26))({_NAME})%3D((?:(?!%26)[^\s&#"'<>\\])*)""", re.IGNORECASE
)
_AFTER_A_URL = ".,:;!*)]"
_URL_IN_TEXT = re.compile(r"""://(?:[^\s<>"`|()\]]++|\](?!\()|\([^\s()]{0,200}\))++""")
_OPENS_A_LINK = re.compile(r"""(?:\]\(<?|<|(?:href|src)=["'])\w+$""")
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[_&*~#])")
_HEADING = re.compile(r"^[ +-]?#{1,3} .*", re.MULTILINE)

_NAMED_VALUE = re.compile(
    r"""(?<![\w?&;#-])([a-zA-Z][\w-]{1,60})\\?["']?\s*[:=]\s*\[?b?\\?["']?([^"'\n\\]+)"""
)
_IN_A_MESSAGE = re.compile(
    r"(\b(?:bearer|basic|token|authorization|x-[\w-]+|[\w-]*api-?key)[ \t]+)"
    r"(?=[\w.~+/=-]*[\d_=-])[\w.~+/=-]{8,}"
    r"|(PRIVATE KEY-----)(?s:.*)"
    r"""|(?<![^\s'"])([\w.-]+:)(?!//)(?<!mailto:)[^\s'"]+(?=@)""",
    re.IGNORECASE,
)
_COOKIE_NAME = re.compile(r"(set-)?cookie", re.IGNORECASE)
_CONTENT_FIELDS = ("markdown", "text")

_remembered: dict[str, None] = {}
_kept_from_logs: dict[int, Sequence[str]] = {}
"""By the id of their owner."""
_masked_loggers: set[str] = set()


def is_secret(name: str, value: str) -> bool:
    """Say whether a header or a setting holds a secret, by its name or by its value."""
    return bool(value) and (is_secret_name(name) or mask(f"{name} {value}") != f"{name} {value}")


def remember(values: Iterable[str]) -> None:
    """Have `mask` hide these values wherever they turn up, as when a server echoes a header."""
    for value in values:
        for part in re.findall(r"[^\s;,=]{12,}", value):
            _remembered[part] = None
    while len(_remembered) > _MAX_REMEMBERED:
        del _remembered[next(iter(_remembered))]


def keep_from_logs(values: Sequence[str], owner: object) -> None:
    """Mask values in logs while their owner exists. They displace none that is remembered."""
    _kept_from_logs[id(owner)] = values
    finalize(owner, _kept_from_logs.pop, id(owner), None).atexit = False


def remember_secret_headers(headers: Mapping[str, Any]) -> None:
    remember(str(value) for name, value in headers.items() if is_secret(name, str(value or "")))


def remembered() -> list[str]:
    return list(_remembered)


def has_credential(url: str) -> bool:
    return mask_urls(url) != url


def secrets_in(*urls: str) -> tuple[str, ...]:
    """Return those credentials of some URLs that `mask_values` can safely look for in a page."""
    return _secrets(urls, lambda name: True)


def secrets_in_links(*urls: str) -> tuple[str, ...]:
    """Like `secrets_in`, for URLs that a site offered, whose `key` or `token` may be a product."""
    return _secrets(urls, lambda name: not names_public_things(name))


def secrets_of_page(
    url: str, led_here: Iterable[str], headings: Callable[[], Iterable[str]]
) -> list[str]:
    """Return the secrets that a page's text is not to repeat: those that led to it, and its URL's.

    A value of its own URL that its title or a heading shows is what the page is about, unless the
    name leaves no doubt or the heading only quotes the URL. `headings` is seldom called.
    """
    secrets = list(dict.fromkeys((*led_here, *secrets_in_links(url))))
    if not secrets:
        return []
    doubtful = {each for each in secrets if each in url or each in unquote(url)}
    doubtful -= set(_secrets([url], names_only_credentials))
    shown = "\n".join(headings()) if doubtful else ""
    subjects = {each for each in doubtful if each in shown and f"={each}" not in shown}
    return [each for each in secrets if each not in subjects]


def _secrets(urls: Iterable[str], counts: Callable[[str], bool]) -> tuple[str, ...]:
    found = []
    for url in urls:
        if "@" in url:
            found += [each[2] or each[3] for each in _USERINFO.finditer(url)]
        for pattern in (_PARAMETER, _NESTED_PARAMETER) if "=" in url else ():
            found += [
                v for name, v in pattern.findall(url) if is_credential(name, v) and counts(name)
            ]
        found += JWT.findall(url) if JWT_START in url else ()
    sure = (value for value in found if MASK not in value and is_unmistakable(value))
    return tuple(sorted({spelling for value in sure for spelling in (value, unquote(value))}))


def mask_values(text: AnyStr, values: Iterable[str]) -> AnyStr:
    for value in values:
        if isinstance(text, bytes):
            text = text.replace(value.encode(errors="replace"), _stand_in(value).encode())
        else:
            text = text.replace(value, _stand_in(value))
    return text


def mask_urls(text: str) -> str:
    """Mask the passwords and tokens of the URLs in a text. JSON stays valid."""
    if "@" in text:
        text = _USERINFO.sub(lambda found: (found[1] or "") + MASK, text)
    if "=" in text:
        text = _PARAMETER.sub(_masked_parameter, text)
        if "%3" in text:
            text = _NESTED_PARAMETER.sub(_masked_parameter, text)
    if JWT_START in text:
        text = _URL_IN_TEXT.sub(lambda url: JWT.sub(_masked_whole, url[0]), text)
    return text


def mask_text(text: str, secrets: Iterable[str] = ()) -> str:
    """Mask the credentials of the URLs in a page's text, and `secrets` wherever they are."""
    if "://" in text and ("=" in text or "@" in text or JWT_START in text):
        text = _URL_IN_TEXT.sub(_masked_in_text, text)
    return mask_values(text, secrets)


def mask_saved_text(
    text: str, title: str | None, url: str, final_url: str | None = None, seed: str = ""
) -> str:
    """Mask a page's Markdown, or a diff of it, which an earlier release may have saved whole."""
    led_here = (*secrets_in(seed), *secrets_in_links(url))
    secrets = secrets_of_page(
        final_url or url, led_here, lambda: [title or "", *_HEADING.findall(text)]
    )
    return mask_text(text, secrets)


def mask_data(data: Any) -> Any:
    """Return plain data with its URLs masked. The fields that hold a page's text are left alone."""
    if isinstance(data, Mapping):
        return {k: v if k in _CONTENT_FIELDS else mask_data(v) for k, v in data.items()}
    if isinstance(data, list | tuple):
        return [mask_data(each) for each in data]
    return mask_urls(data) if isinstance(data, str) else data


def mask(message: str) -> str:
    """Mask all that may be a secret in a log line or an error."""
    message = mask_urls(message)
    for value in remembered():
        message = message.replace(value, MASK)
    message = _IN_A_MESSAGE.sub(lambda found: "".join(found.groups("")) + MASK, message)
    parts, start = [], 0
    while found := _NAMED_VALUE.search(message, start):
        is_hidden = _is_secret_line(found[1], found[2])
        parts.append(message[start : found.start(2)] + MASK * is_hidden)
        start = found.end() if is_hidden else found.start(2)
    return "".join((*parts, message[start:]))


def mask_logs(*loggers: str) -> None:
    """Mask what some top-level loggers say, before any handler sees it."""
    if not _masked_loggers:
        make_record = logging.getLogRecordFactory()
        logging.setLogRecordFactory(lambda *a, **kw: _masked_record(make_record(*a, **kw)))
    _masked_loggers.update(loggers)


def _masked_record(record: logging.LogRecord) -> logging.LogRecord:
    if str(record.name).partition(".")[0] in _masked_loggers:
        try:
            message = record.getMessage()
        except (TypeError, ValueError, KeyError):  # The handler reports a broken format.
            return record
        if (masked := _mask_for_log(message)) != message:
            record.msg, record.args = masked, ()
        if record.exc_info and record.exc_info[1]:
            lines = "".join(traceback.format_exception(*record.exc_info))
            record.exc_text = _mask_for_log(lines.removesuffix("\n"))
    return record


def _mask_for_log(message: str) -> str:
    for values in list(_kept_from_logs.values()):
        message = mask_values(message, values)
    return mask(message)


def _is_secret_line(name: str, value: str) -> bool:
    """Say whether a line is a secret header, unlike `OCCAM_MCP_TOKEN: expected a string`."""
    if _COOKIE_NAME.fullmatch(name):
        return "=" in value
    is_sentence = re.match(r"(?!bearer|basic|token)[a-z]+ ", value, re.IGNORECASE)
    return is_secret_name(name) and not is_sentence


def _masked_in_text(found: re.Match[str]) -> str:
    """Mask a link like any URL, and a URL that is only quoted unless it is a manual's example."""
    url = found[0]
    if not ("=" in url or "@" in url or JWT_START in url):
        return url
    plain = _MARKDOWN_ESCAPE.sub("", url)
    masked = mask_urls(plain)
    if masked == plain:
        return url
    is_link = _OPENS_A_LINK.search(found.string, max(0, found.start() - 20), found.start())
    return masked if is_link or secrets_in(plain.rstrip(_AFTER_A_URL)) else url


def _masked_parameter(found: re.Match[str]) -> str:
    value = found[2].rstrip(_AFTER_A_URL)
    if value.startswith(MASK) or not is_credential(found[1], value):
        return found[0]
    # A hash of a person's password would let a reader of a log test guesses.
    stand_in = MASK if is_guessable(found[1], value) else _stand_in(value)
    return f"{found[0].removesuffix(found[2])}{stand_in}{found[2][len(value) :]}"


def _masked_whole(found: re.Match[str]) -> str:
    return _stand_in(found[0])


def _stand_in(value: str) -> str:
    return MASK + blake2b(value.encode(errors="replace"), digest_size=_TAG_BYTES).hexdigest()
