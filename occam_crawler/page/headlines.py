"""A page's headline: its title without the site's name."""

import re
from collections.abc import Iterable, Sequence

from turbohtml import Element

from occam_crawler.page.heading_ids import letters_of

_SEPARATOR = re.compile(r"( [-–—•·»«›/~]+ | ?:: ?|\s*[|｜]\s*|(?<=[\u3040-\u9fff])[-_](?=\S))")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_A_NAME = 4
"""The most words in a site's name that the page does not declare."""


def headline_of(
    titles: Sequence[str], headings: Sequence[Element], site_names: Iterable[str]
) -> tuple[str, Element | None]:
    """Return the headline and the heading that shows it, from some titles, the best first."""
    names = {letters for name in site_names if len(letters := letters_of(name)) > 1}
    titles = [title for title in titles if title]
    bare = [_without_site(title, names) for title in titles]
    title = next((each for each in bare if letters_of(each) not in names), "".join(bare[:1]))
    shown = [(" ".join(each.text.split()).rstrip("¶#🔗 "), each) for each in headings]
    shown = [(text, each) for text, each in shown if letters_of(text) not in (*names, "")]
    if not shown:
        return title, None
    said = set(_WORD.findall(" ".join(titles).lower()))

    def likeness(text: str) -> float:
        words = _WORD.findall(text.lower())
        return sum(word in said for word in words) / (len(words) + 1)

    text, heading = max(shown, key=lambda each: likeness(each[0]))
    size, own = (len(_WORD.findall(each)) for each in (title, text))
    is_nameless = letters_of(title) in (*names, "")
    if heading.tag == "h1" and (is_nameless or (likeness(text) >= 0.5 and 2 * own > size)):
        return text, heading
    is_same = heading.tag == "h1" or letters_of(text) == letters_of(title)
    return title, heading if is_same else None


def _without_site(title: str, names: set[str]) -> str:
    """Take the site's name off either end. If it is not known, it is a short last part."""
    parts = _SEPARATOR.split(title)

    def is_site(part: str) -> bool:
        own = letters_of(part)
        is_short = len(part.split()) <= _A_NAME + 2
        return not own or (is_short and any(name in own or own in name for name in names))

    count = len(parts)
    while len(parts) > 1 and is_site(parts[-1]):
        del parts[-2:]
    if len(parts) == count > 1 and is_site(parts[0]):
        del parts[:2]
    if len(parts) > 1 and (len(parts) == count or "|" in parts[-2]):
        is_short = len(parts[-1].split()) <= _A_NAME and len(parts[-1]) <= len(title) / 2
        if is_short or "|" in parts[-2]:
            parts = parts[:-2] if 2 * len(parts[0]) >= len(parts[-1]) else parts[-1:]
    return "".join(parts).strip()
