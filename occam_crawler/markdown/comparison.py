"""Comparing a page's Markdown with that of its last capture."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from occam_crawler.markdown.text_hashes import text_hash
from occam_crawler.page.short_texts import without_incidentals
from occam_crawler.page.ticking import steady_lines
from occam_crawler.page.words import count_words, fold, split_words

_TARGET = re.compile(r"(!\[[^\]\n]*\]|\])\((<[^<>\n]*>|(?:\\.|[^\s()]|\([^\s()]*\))*+)\)")
_AUTOLINK = re.compile(r"<https?://[^\s<>]+>")
_PARAMETER = re.compile(r"(?<=[?&;])([\w.-]+)=([^&;#>]*)")
_OF_ONE_VISIT = re.compile(
    r"(?i)(php|j|asp)sess(ion)?id\w*|cf(id|token)|oscsid|zenid|\w*(nonce|csrf|xsrf)[_-]?(token)?"
    r"|x-(amz|goog)-.*|utm_.*|_nc_.*|sig|signature|hmac|hdnts|key-pair-id|_|cb|cachebust(er)?"
)
_OF_ONE_VISIT_IF_RANDOM = re.compile(
    r"(?i)([\w.-]*[_.-])?(sess(ion)?[_-]?(id|key)?|sid)|.*(token|credential)s?|s|exp(ires)?|policy"
)
_OF_A_PICTURE_IF_RANDOM = re.compile(r"(?i)v|ver|t|ts|time(stamp)?|r|rand(om)?|h|hash|itok|auth")
_OF_A_SIGNED_URL = re.compile(r"(?i)s[eprtv]|spr|sk(oid|tid|[estv])|o[eh]|e|exp(ires)?|ts?|md5")
_SIGNED = re.compile(r"(?i)[?&](?:sig|signature|hmac)=|[?&](?:oh|st|md5|token)=[\w%-]{16}")
_RANDOM = re.compile(r"(?i)(?!0x)(?=.*\d).*(?:[a-z\d]{16}|\d{9}|\d[a-z]+\d+[a-z]|[a-z]\d+[a-z]+\d)")
"""`9f3a1c`, or a time in seconds. Not `BTC`, `101`, `spring2024` or a coin's `0x` address."""
_LONGEST_JUDGED = 200
_IN_A_PATH = re.compile(r"/\(S\(\w+\)\)|/s--[\w-]{8,}--")

_JSON_BLOCK = "```json\n", "\n```\n"
_OUTSIDE = "\n<!-- Outside the main content: -->\n"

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


class PageText(NamedTuple):
    """What a page says."""

    markdown: str
    left_out: Sequence[str] = ()
    """The visible texts that are not in the Markdown."""


def is_same_text(old: PageText, new: PageText) -> bool:
    """Say whether a page says what it said.

    Clocks and counters are ignored only outside the Markdown. In it, "30 days ago" is content.
    """
    if not _is_rest_same(old, new):
        return False
    before, after = old.markdown, new.markdown
    return before == after or without_noise(before) == without_noise(after)


def texts_to_diff(old: PageText, new: PageText) -> tuple[str, str]:
    """Return both Markdown texts, each followed by what it leaves out if that has changed."""
    if _is_rest_same(old, new):
        return old.markdown, new.markdown
    before, after = (each.markdown + _OUTSIDE + "\n".join(each.left_out) for each in (old, new))
    return before, after


def _is_rest_same(old: PageText, new: PageText) -> bool:
    return steady_lines(old.left_out) == steady_lines(new.left_out)


def without_noise(markdown: str) -> str:
    """Leave out what can differ at each visit: session ids, signatures, and the order of keys."""
    start, end = _JSON_BLOCK
    if markdown.startswith(start) and markdown.endswith(end):
        with suppress(ValueError, ArithmeticError, RecursionError):
            text = markdown[len(start) : -len(end)]
            return repr(json.loads(text, parse_float=Decimal, object_pairs_hook=_by_key))
    markdown = _AUTOLINK.sub(lambda found: _steady(found[0], is_picture=False), markdown)
    return _TARGET.sub(lambda m: f"{m[1]}({_steady(m[2], is_picture=m[1] != ']')})", markdown)


def _by_key(pairs: list[tuple[str, object]]) -> tuple[object, ...]:
    return tuple(sorted(pairs, key=itemgetter(0)))


def _steady(url: str, *, is_picture: bool) -> str:
    """Return a URL without the values that belong to one visit."""
    is_signed = _SIGNED.search(url) is not None

    def name_alone_if_passing(found: re.Match[str]) -> str:
        name, value = found.groups()
        if _OF_ONE_VISIT.fullmatch(name) or (is_signed and _OF_A_SIGNED_URL.fullmatch(name)):
            return name
        may_pass = _OF_ONE_VISIT_IF_RANDOM.fullmatch(name) or (
            is_picture and _OF_A_PICTURE_IF_RANDOM.fullmatch(name)
        )
        return name if may_pass and _RANDOM.match(value[:_LONGEST_JUDGED]) else found[0]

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
    words = split_words(text)
    return {tuple(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1))}
