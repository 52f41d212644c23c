"""What a site asks about the use of a page: Content-Signal in robots.txt, and robots directives."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from occam_crawler.about import NAME

PURPOSES = ("search", "ai-input", "ai-train")

Usage = dict[str, Any]
"""True or False for each purpose that the site names, and any `directives` as it wrote them."""
ContentSignals = Sequence[tuple[str, Mapping[str, bool]]]
"""Each a path pattern with what holds under it, the shortest first."""

# With the purposes that each declines.
_DIRECTIVES = {
    "noindex": ("search",),
    "none": ("search",),
    "noai": ("ai-input", "ai-train"),
    "noml": ("ai-train",),
    "tdm-reservation": ("ai-train",),
    "nosnippet": (),
    "noarchive": (),
    "noimageai": (),
}
_WITH_A_VALUE = ("max-", "unavailable_after")
_A_LIMIT = re.compile(r"max-[\w-]+\s*:\s*[\w-]*")
"""The `none` of `max-image-preview: none` is no directive."""
_SIGNAL = re.compile(rf"(?<![\w-])({'|'.join(PURPOSES)})\s*=\s*(yes|no)\b", re.IGNORECASE)


def content_signals(robots_txt: str, groups: Collection[str]) -> ContentSignals:
    """Read our own groups or, if those have no signal, the one for all."""
    if "content-signal" not in robots_txt.lower():
        return ()
    own: dict[str, dict[str, bool]] = {}
    general: dict[str, dict[str, bool]] = {}
    for agents, value in _signal_lines(robots_txt):
        if any(agent != "*" and agent in groups for agent in agents):
            _add_signal(own, value)
        elif "*" in agents:
            _add_signal(general, value)
    return sorted((own or general).items(), key=lambda each: len(each[0]))


def _signal_lines(robots_txt: str) -> Iterator[tuple[list[str], str]]:
    """Yield each Content-Signal's value with its group's agents. Outside a group, it is for all."""
    agents, last_name = ["*"], ""
    for line in robots_txt.splitlines():
        name, _, value = line.partition("#")[0].partition(":")
        name, value = name.strip().lower(), value.strip()
        if name == "user-agent":
            agents = [*agents, value.lower()] if last_name == name else [value.lower()]
        elif name == "content-signal":
            yield agents, value
        last_name = name or last_name


def _add_signal(by_path: dict[str, dict[str, bool]], value: str) -> None:
    """Add a value such as "/blog/ search=yes, ai-train=no". Without a path, it is for the site."""
    path = value.split()[0].rstrip("*") if value.startswith(("/", "*")) else "/"
    said = {purpose.lower(): answer.lower() == "yes" for purpose, answer in _SIGNAL.findall(value)}
    by_path.setdefault(path, {}).update(said)


def directives_in(text: str) -> Iterator[str]:
    return (word for word in robots_words(text) if word in _DIRECTIVES)


def says_noindex(directives: Iterable[str]) -> bool:
    return any(each in ("noindex", "none") for each in directives)


def robots_words(text: str) -> Iterator[str]:
    """Read a <meta> tag's content or a header, in which `NAME:` starts one crawler's own."""
    for header in text.lower().split("\n"):
        yield from _words_in_one(header)


def _words_in_one(text: str) -> Iterator[str]:
    is_ours = True
    for part in text.split(","):
        agent, colon, rest = part.strip().partition(":")
        if colon and not agent.startswith(_WITH_A_VALUE) and " " not in agent:
            is_ours, part = agent in (NAME, "*", "robots"), rest
        if is_ours:
            yield from _A_LIMIT.sub("", part).replace(";", " ").split()


def directives_in_headers(headers: Mapping[str, str]) -> list[str]:
    reserved = ["tdm-reservation"] if headers.get("tdm-reservation", "").strip() == "1" else []
    return [*directives_in(headers.get("x-robots-tag", "")), *reserved]


def usage_of(signals: ContentSignals, path: str, directives: Iterable[str]) -> Usage | None:
    """Return the uses allowed, or None if none is named. The page's "no" beats the site's "yes"."""
    usage: Usage = {}
    for pattern, said in signals:
        if _matches(pattern, path):
            usage |= said
    if written := sorted(set(directives)):
        usage |= {purpose: False for each in written for purpose in _DIRECTIVES[each]}
        usage["directives"] = written
    return usage or None


def signals_behind(usage: Usage | None) -> ContentSignals:
    """Return what robots.txt must have said for a page, going by its usage."""
    usage = usage or {}
    by_page = {purpose for each in usage.get("directives", ()) for purpose in _DIRECTIVES[each]}
    return [("/", {p: usage[p] for p in PURPOSES if p in usage and p not in by_page})]


def declined(usage: Usage | None) -> frozenset[str]:
    return frozenset(purpose for purpose in PURPOSES if (usage or {}).get(purpose) is False)


def _matches(pattern: str, path: str) -> bool:
    """Match as robots.txt does: a prefix, in which `*` is any text and a last `$` is the end."""
    literal = re.sub(r"[?\[]", r"[\g<0>]", unquote(pattern))
    return fnmatchcase(unquote(path), literal[:-1] if pattern.endswith("$") else f"{literal}*")
