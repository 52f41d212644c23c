"""The stories that a news page appends to its own, so that the reader scrolls on into them.

Several <article>s are more often a list, a live blog, a thread or the parts of one story. So one is
taken for another story only on evidence, and any sign of those keeps it.
"""

import copy
import re
from collections.abc import Iterable
from itertools import islice, takewhile

from turbohtml import Document, Element, Node

from occam_crawler.page.content import WARNINGS, outermost, text_of
from occam_crawler.page.declared import Declared
from occam_crawler.page.prices import has_price
from occam_crawler.page.visibility import Visibility
from occam_crawler.page.words import count_words, split_words

_OF_MANY_PARTS = frozenset(
    """
    liveblogposting discussionforumposting qapage faqpage collectionpage searchresultspage product
    recipe howto
    """.split()  # noqa: SIM905
)
_LIVE = re.compile(r"(?i)\blive\b|live-?(blog|ticker|updates)|as.it.happened|en.(direct|vivo)")
_A_REPLY = re.compile(
    r"(?i)(?<!has-)(?<!no-)(?<!with-)(comment(?!ary)|\breview|repl(y|ies)|answer|response|message)"
)
_A_PART = re.compile(
    r"(?i)\W*((re|aw|updated?)\b\W*[:\d]|\d+[.:)]|[ivx]+\.|第)"
    r"|.*\b(part|chapter|step|section|page|day|teil|kapitel|partie|chapitre|parte|capítulo)"
    r" (\d+|[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)\b"
)
_CLOCK = re.compile(r"(?i)\b\d\d?([:h]\d\d\b|(\.\d\d)? ?[ap]\.?m\b)|\bago\b")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_LOG = re.compile(r"(?i)change.?log|release.notes|what.s.new|(version|release).history")
_AUTHOR = "[rel~=author], [itemprop~=author], [class*=byline i], [class*=author i]"
_BYLINE = re.compile(r"(?m)^\s*(By|Von|Par|Por) [A-Z]\S+ [A-Z]")
_NO_TEXT = "script, style, template, noscript"
_A_STORY, _A_LONG_TEASER = 30, 90
"""In words. On saved real pages, boxes with an <h1> had up to 27, and linked teasers up to 85."""
_A_HEADLINE = 3
"""Fewer words name a section, as "Our team" does."""
_BUTTON = "button, input[type=submit]"
_STEM = 5
"""Letters. Shorter words are mostly ones that any text has."""
_MOSTLY = 0.6
_TOP_CHARS, _NODES_BACK = 300, 1000


def take_later_stories(document: Document, declared: Declared, title: str) -> list[Element]:
    """Take out of a document the other stories that follow the one that its title names."""
    articles = document.select("article")
    if len(articles) < 2:
        return []
    titles = f"{title[:_TOP_CHARS]} {declared.meta.get('og:title', '')[:_TOP_CHARS]}"
    headlines = {
        each: each.select_one("h1") or each.select_one("h2") for each in outermost(articles)
    }
    headed = [(each, headline) for each, headline in headlines.items() if headline]
    named = (n for n, (_, headline) in enumerate(headed[:-1]) if _repeats(headline, titles))
    place = next(named, None)
    if place is None or Visibility.of(document).is_hidden(headed[place][0]):
        return []
    if not _is_one_story(*headed[place], declared):
        return []
    story, own = headed[place]
    entries = _dated_entries(headed[place + 1 :], story, own, titles)
    later = [
        each
        for each, headline in headed[place + 1 :]
        if each not in entries
        and not _belongs_to(story, own, each, headline)
        and _stands_alone(each, headline, story, own)
    ]
    return [each.extract().remove(_NO_TEXT) for each in later]


def _is_one_story(article: Element, headline: Element, declared: Declared) -> bool:
    """Say whether a page is about one of its articles, and does not merely start with it."""
    if not _OF_MANY_PARTS.isdisjoint(map(str.lower, declared.kinds)):
        return False
    if headline.tag != "h1" and any(map(_is_pages_heading, headline.preceding)):
        return False  # The articles are the items under that heading.
    text = _text(article)
    is_on_sale = article.select_one(_BUTTON) is not None and has_price(text)
    return count_words(text) >= _A_STORY and not is_on_sale


def _dated_entries(
    later: list[tuple[Element, Element]], story: Element, own: Element, titles: str
) -> set[Element]:
    """Return the articles that are a run of dated sections, as in a changelog or a live blog.

    Unless the page says that it is one, they have lower headings than the story, and no addresses.
    They are still stories if each has both a byline and a subject of its own.
    """
    if _LOG.search(titles) or _LIVE.search(f"{titles} {_names([story, *story.ancestors])}"):
        return {each for each, _ in later if each.select_one("time")}
    dated = {
        each: headline
        for each, headline in later
        if headline.tag > own.tag
        and _is_at_the_top(each, "time, [class*=date i]")
        and not _has_own_address(each, headline)
    }
    if len(dated) < 2:
        return set()
    are_stories = all(_is_signed(e) and _is_about_something_else(dated[e], story) for e in dated)
    return set() if are_stories else set(dated)


def _is_pages_heading(node: Node) -> bool:
    """Say whether a node is an <h1> other than the site's logo."""
    if not isinstance(node, Element) or node.tag != "h1":
        return False
    return not (node.select_one("a, img") or node.closest("a, nav, body > header"))


def _belongs_to(story: Element, own: Element, article: Element, headline: Element) -> bool:
    """Say whether an article is a part of a story, a reply to it, or an update in a live blog."""
    if _A_PART.match(headline.text.strip()[:_TOP_CHARS]) or _repeats(own, headline.text):
        return True
    around_both = set(story.ancestors)
    wrappers = list(takewhile(lambda each: each not in around_both, article.ancestors))
    names = f"{_names([article, *wrappers])} {_heading_over(article, story)}"
    if _A_REPLY.search(names) or _LIVE.search(names):
        return True
    top = _text(article)[:_TOP_CHARS]
    has_only_an_hour = _CLOCK.search(top) and (headline.tag > own.tag or not _YEAR.search(top))
    return bool(has_only_an_hour) and not _has_own_address(article, headline)


def _heading_over(article: Element, story: Element) -> str:
    """Return the nearest heading between a story and a later article, such as "12 comments"."""
    for node in islice(article.preceding, _NODES_BACK):
        if node == story:
            break
        is_heading = isinstance(node, Element) and node.tag in ("h2", "h3", "h4")
        if is_heading and not node.closest("article"):
            return node.text[:_TOP_CHARS]
    return ""


def _stands_alone(article: Element, headline: Element, story: Element, own: Element) -> bool:
    """Say whether an article is a whole story, with a headline and not a section's heading.

    A byline or an address of its own shows that, and so does a date under a headline of the story's
    rank. Without one, its headline has to be about something else. A teaser is left where it is,
    since a refresh would compare it.
    """
    text, is_linked = _text(article), _has_own_address(article, headline)
    least = _A_LONG_TEASER if is_linked else _A_STORY
    if count_words(headline.text) < _A_HEADLINE or count_words(text) < least:
        return False
    if is_linked or _is_signed(article):
        return True
    if headline.tag <= own.tag and _is_at_the_top(article, "time"):
        return True
    if own.tag != "h1" or not WARNINGS.isdisjoint(split_words(headline.text[:_TOP_CHARS])):
        return False
    return headline.tag == "h1" or _is_about_something_else(headline, story)


def _is_about_something_else(headline: Element, story: Element) -> bool:
    """Say whether a heading has several long words, and a story has next to none of them.

    After a story on a ferry's repairs, "Council votes to close the library" is another one, and
    "What the repairs will cost" is not.
    """
    words = split_words(headline.text[:_TOP_CHARS])
    stems = {word[:_STEM] for word in words if len(word) >= _STEM}
    shared = stems.intersection(word[:_STEM] for word in split_words(_text(story)))
    return len(words) > _A_HEADLINE and len(stems) - 2 * len(shared) >= 2


def _is_signed(article: Element) -> bool:
    """Say whether the top of an article's text has a byline."""
    return _is_at_the_top(article, _AUTHOR) or bool(_BYLINE.search(_text(article)[:_TOP_CHARS]))


def _is_at_the_top(article: Element, selector: str) -> bool:
    marked = article.select_one(selector)
    if marked is None:
        return False
    return "".join(marked.text.split()[:2]) in "".join(_text(article)[:_TOP_CHARS].split())


def _has_own_address(article: Element, headline: Element) -> bool:
    link = headline.closest("a[href]") or headline.select_one("a[href]")
    address = link.attr("href") if link else article.attr("data-url") or article.attr("data-href")
    return bool(address) and not re.search(r"#|[?&/]page[=/]", address or "")


def _repeats(headline: Element, text: str) -> bool:
    """Say whether a text has most of a headline's words."""
    words = set(split_words(headline.text[:_TOP_CHARS]))
    return len(words.intersection(split_words(text))) > _MOSTLY * len(words)


def _names(nodes: Iterable[Node]) -> str:
    """Return what the markup calls some elements, without the tags that a blog lists as classes."""
    elements = (each for each in nodes if isinstance(each, Element))
    values = (
        each.attr(name) or ""
        for each in elements
        for name in ("class", "id", "itemprop", "itemtype")
    )
    return " ".join(
        name for name in " ".join(values).split() if not name.startswith(("tag-", "category-"))
    )


def _text(article: Element) -> str:
    return text_of(copy.copy(article).remove(_NO_TEXT)).strip()
