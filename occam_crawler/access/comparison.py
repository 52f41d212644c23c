"""Comparing a page's Markdown with that of its last capture."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from occam_crawler.access.sites.repeats import without_incidentals
from occam_crawler.access.text_hashes import text_hash
from occam_crawler.access.words import count_words, fold

_TARGET = re.compile(r"(!\[[^\]\n]*\]|\])\((<[^<>\n]*>|(?:\\.|[^\s()]|\([^\s()]*\))*+)\)")
_AUTOLINK = re.compile(r"<https?://[^\s<>]+>")
_PARAMETER = re.compile(r"(?<=[?&;])([\w.-]+)=([^&;#>]*)")
_OF_ONE_VISIT = re.compile(
    r".*(sess|token|nonce|csrf|xsrf|signature|credential|expires).*|x-(amz|goog)-.*|utm_.*|_nc_.*"
    r"|cfid|oscsid|zenid|sig|hmac|exp|hdnts|policy|key-pair-id|_|cb|cachebust(er)?",
    re.IGNORECASE,
)
_OF_A_SIGNED_URL = re.compile(r"s[ekptvr]\w{0,4}|o[eh]|e|t|ts|time(stamp)?", re.IGNORECASE)
_SIGNED = re.compile(r"[?&](sig|signature|hmac|oh|st|md5|token)=", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)[\w%+/=.~-]{16,}")
_IN_A_PATH = re.compile(r"/\(S\(\w+\)\)|/s--[\w-]{8,}--")
_TICKING = re.compile(
    r"(?i)\b(?:\d{1,4}|an?) ?(?:sec|min|h|d|w|mo|y)[a-z]*\.? ago\b|\bvor \d+ \w+|\bil y a \d+ \w+"
    r"|\bhace \d+ \w+|\b\d{1,4} \w+ (?:назад|temu)"
    r"|\d{1,4} ?(?:秒|分钟?|小时|時間|天|日)前|\b(?:just now|yesterday)"
    r"|\d[\d,.]{0,12} ?[km]? (?:\w{1,12} )?"
    r"(?:views?|visits?|visitors?|reads?|hits?|likes?|shares?|online|queries|viewing)\b"
    r"|\b(?:views?|visits?|visitors?|reads?|hits?|likes?|shares?|online)\W{1,3}\d[\d,.]*"
    r"|\d[\d.]{0,9} ?(?:ms|seconds?|secs?)\b|\b(?=\w{0,40}\d)\w{16,}"
)
_A_CLOCK = re.compile(
    r"(?i)\d:\d\d:\d\d|\b(?:today is|it is currently|the time now|generated|rendered|served by)\b|©"
)
_AN_ADVERT = re.compile(r"(?i)(?:advert|advertisement|sponsored|anzeige|publicité|publicidad)\b")
_A_STAMP = 120
_JSON_BLOCK = "```json\n", "\n```\n"

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_COMPARED_CHARS = 200_000
_RUN = 3
_NOTICE_WORDS, _LONG_NOTICE_WORDS = 60, 150
_LEAST_LOSS_WORDS = 40
_A_PARAGRAPH = 25
_NEXT_TO_NOTHING, _OPENING_CHARS = 0.1, 200
_TROUBLE = re.compile(
    r"unavailable|maintenance|(not|n't) exist|no longer available|failed to|went wrong|try again"
    r"|could not be (loaded|found)|an error|be back"
)


def without_noise(markdown: str) -> str:
    """Leave out what can differ at each visit: session ids, signatures, and the order of keys."""
    start, end = _JSON_BLOCK
    if markdown.startswith(start) and markdown.endswith(end):
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(markdown[len(start) : -len(end)]), sort_keys=True)
    markdown = _AUTOLINK.sub(lambda found: _steady(found[0], is_picture=False), markdown)
    return _TARGET.sub(lambda m: f"{m[1]}({_steady(m[2], is_picture=m[1] != ']')})", markdown)


def steady_lines(texts: Iterable[str]) -> list[str]:
    """Return the texts around a page's content, less adverts, clocks, counters and tokens."""
    lasting = (text for text in texts if len(text) > _A_STAMP or not _A_CLOCK.search(text))
    own = (text for text in lasting if not _AN_ADVERT.match(text))
    lines = (" ".join(_TICKING.sub(" ", text).split()) for text in own)
    return sorted(filter(None, lines))


def _steady(url: str, *, is_picture: bool) -> str:
    is_signed = _SIGNED.search(url) is not None

    def name_alone_if_passing(found: re.Match[str]) -> str:
        name, value = found.groups()
        is_random = _RANDOM.fullmatch(value) and (is_picture or name.lower() in ("s", "sid"))
        is_number = name.lower() == "session" and len(value) < 8  # As of a conference.
        is_passing = _OF_ONE_VISIT.fullmatch(name) or (
            is_signed and _OF_A_SIGNED_URL.fullmatch(name)
        )
        return name if is_random or (is_passing and not is_number) else found[0]

    return _PARAMETER.sub(name_alone_if_passing, _IN_A_PATH.sub("", url))


@dataclass(frozen=True)
class Difference:
    kept: float
    """The share of the old text that the new one still has."""
    is_notice: bool
    """A page has shrunk to a few lines, or has given way to a text that starts with an apology."""
    news: str
    """A hash of the lines that are new. One notice gives the same at every URL."""


def difference(before: str, after: str, url: str) -> Difference:
    old, new = (_TARGET.sub("]", text[:_COMPARED_CHARS]) for text in (before, after))
    old_lines = set(old.split("\n"))
    news = fold(" ".join(line for line in new.split("\n") if line not in old_lines))
    old_runs = _runs(old)
    kept = len(old_runs & _runs(new)) / len(old_runs) if old_runs else 1.0
    old_words, words = count_words(old), count_words(new)
    is_short = words <= (_LONG_NOTICE_WORDS if _TROUBLE.search(news) else _NOTICE_WORDS)
    is_only_cut = not news and words >= _A_PARAGRAPH
    has_lost_most = old_words >= max(3 * words, words + _LEAST_LOSS_WORDS)
    has_shrunk = is_short and has_lost_most and not is_only_cut
    is_apology = kept < _NEXT_TO_NOTHING and _TROUBLE.search(news[:_OPENING_CHARS])
    is_notice = has_shrunk or bool(is_apology and not _TROUBLE.search(fold(old[:_OPENING_CHARS])))
    return Difference(kept, is_notice, notice_key(news, url))


def notice_key(text: str, url: str) -> str:
    """Return a hash of a text without its links' targets, times, reference numbers and own path."""
    plain = _TARGET.sub("]", text[:_COMPARED_CHARS]).replace("\\", "").replace("`", "")
    return text_hash(without_incidentals(plain, url))[:24]


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return {tuple(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1))}
