"""A page's headline: its title without the site's name."""

import re
from collections.abc import Collection, Iterable, Sequence

from turbohtml import Element

from occam_crawler.page.heading_ids import letters_of
from occam_crawler.page.words import split_words

_SEPARATOR = re.compile(r"( [-–—•·»«›/~]+ | ?:: ?|\s*[|｜]\s*|(?<=[\u3040-\u9fff])[-_](?=\S))")
_A_NAME, _A_KNOWN_NAME = 4, 6
"""The most words in a site's name, if the page does not declare it and if it does."""


def headline_of(
    titles: Sequence[str], headings: Sequence[Element], site_names: Iterable[str]
) -> tuple[str, Element | None]:
    """Return the headline and the heading that shows it, from some titles, the best first.

    An <h1> that says most of what the title does is the headline, as it has no site's name in it.
    """
    names = {letters for letters in map(letters_of, site_names) if len(letters) > 1}
    title = _best_title(titles, names)
    texts = {each: " ".join(each.text.split()).rstrip("¶#🔗 ") for each in headings}
    words = {each: split_words(text) for each, text in texts.items() if _says_more(text, names)}
    if not words:
        return title, None
    said = set(split_words(" ".join(titles)))
    heading = max(words, key=lambda each: _likeness(words[each], said))
    text, own = texts[heading], words[heading]
    if heading.tag != "h1":
        return title, heading if letters_of(text) == letters_of(title) else None
    is_alike = _likeness(own, said) >= 0.5 and 2 * len(own) > len(split_words(title))
    return text if is_alike or not _says_more(title, names) else title, heading


def title_parts(title: str) -> list[str]:
    """Return a title's texts, with a separator between each two."""
    return _SEPARATOR.split(title)


def _best_title(titles: Sequence[str], names: Collection[str]) -> str:
    """Return the first title that is more than the site's name, without that name."""
    bare = [_without_site(title, names) for title in dict.fromkeys(titles) if title]
    return next((each for each in bare if letters_of(each) not in names), "".join(bare[:1]))


def _says_more(text: str, names: Collection[str]) -> bool:
    return letters_of(text) not in (*names, "")


def _likeness(words: Sequence[str], said: Collection[str]) -> float:
    """Return about the share of some words that are said. Of two equal shares, the longer wins."""
    return len([word for word in words if word in said]) / (len(words) + 1)


def _without_site(title: str, names: Collection[str]) -> str:
    """Take the site's name off either end. If it is not known, it is a short last part."""
    whole = title_parts(title)
    parts = _without_names(whole, names)
    if len(parts) == 1:
        return parts[0].strip()
    first, separator, last = parts[0], parts[-2], parts[-1]
    is_short = len(last.split()) <= _A_NAME and len(last) <= len(title) / 2
    if "|" in separator or (is_short and parts == whole):
        parts = parts[:-2] if 2 * len(first) >= len(last) else [last]
    return "".join(parts).strip()


def _without_names(whole: list[str], names: Collection[str]) -> list[str]:
    """Drop the last parts that name the site or, if none does, a first one."""
    parts = list(whole)
    while len(parts) > 1 and _is_site(parts[-1], names):
        del parts[-2:]
    if len(parts) == len(whole) > 1 and _is_site(parts[0], names):
        return parts[2:]
    return parts


def _is_site(part: str, names: Collection[str]) -> bool:
    own = letters_of(part)
    is_short = len(part.split()) <= _A_KNOWN_NAME
    return not own or (is_short and any(name in own or own in name for name in names))
