"""A page as the verdict model sees it: a few short texts, and some named numbers."""

import re
from itertools import islice
from typing import NamedTuple

from occam_crawler.page.forms import PASSWORD, TEXT_FIELDS
from occam_crawler.page.page import Page
from occam_crawler.page.words import count_words
from occam_crawler.verdict.evidence import Evidence
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.signals import (
    DEAD_END_LINKS,
    LONG,
    MEDIUM,
    NEAR_EMPTY,
    QUOTATIONS,
    SIGNATURE,
    WEAK,
)
from occam_crawler.verdict.thin import Thinness, margin_text

WALLS = tuple(wall for wall in Wall if wall is not Wall.SHELL)

_STATUS = re.compile(r"\b[45]\d\d\b")
"""Whether such a number is a status or a page's number is for the phrases to say."""
_DOMAIN = re.compile(r"\w\.[a-z]{2,4}\b", re.IGNORECASE)
_QUOTED = f"pre, {QUOTATIONS}"
_NOT_SAID = f"a[href], {_QUOTED}, form:has(textarea:not([name*=captcha i]))"


class Wording(NamedTuple):
    title: str
    heading: str
    names: str
    """The classes and ids of <html>, <body> and <main>."""
    said: str = ""
    """What the page itself says first: not its links, its quotations or a contact form."""
    start: str = ""
    """The first words of its content, whatever they are part of."""


class Glance(NamedTuple):
    """What is known of any page at next to no cost."""

    words: int
    prose_words: int
    link_share: float
    links: int
    size: int
    scripts: int
    """Those that have yet to run."""
    title_words: int
    title_has_domain: bool
    description: int
    generator: bool
    phrases: int
    phrases_suffice: bool
    phrases_address_the_visitor: bool
    phrases_quoted: int
    not_found_phrases: int
    parked_phrases: int
    login_phrases: int
    shell_phrases: int
    machinery: bool
    amid_teasers: bool
    noindex: bool
    thin: bool
    surely_thin: bool


class Shape(NamedTuple):
    """What is counted on a doubtful page only."""

    doubtful: bool = False
    heading_words: int = 0
    body_words: int = 0
    boilerplate_words: int = 0
    margin_words: int = 0
    top_headings: int = 0
    subheadings: int = 0
    paragraphs: int = 0
    long_paragraphs: int = 0
    list_items: int = 0
    content_links: int = 0
    pictures: int = 0
    quotations: bool = False
    article_markup: bool = False
    definitions: bool = False
    passwords: int = 0
    fields: int = 0
    message_box: bool = False
    buttons: int = 0
    frames: int = 0
    navigates: bool = False
    noscript: int = 0


class Opinions(NamedTuple):
    """What the models of text make of a page. More means more like a wall."""

    headline: float
    wording: float = 0
    meaning: float = 0
    meaning_of_start: float = 0
    like_known_walls: float = 0
    like_one_kind: float = 0


class Description(NamedTuple):
    wording: Wording
    glance: Glance
    shape: Shape


OPINION_NAMES = list(Opinions.__annotations__)
FEATURE_NAMES = [*Glance.__annotations__, *Shape.__annotations__, *OPINION_NAMES]
VERDICT_LEGEND = {"features": FEATURE_NAMES, "features version": ["2"]}
"""Raise the version when a feature or a hash is worked out in another way, and train again."""


def describe(page: Page, evidence: Evidence, thin: Thinness | None) -> Description:
    """Describe a page: a doubtful one in full, and any other by its headline and a glance."""
    content, markup = page.content, page.markup
    heading = next(iter(content.headings), "")
    wording = Wording(markup.title[:120], heading.strip()[:120], markup.template_names[:300])
    glance = _glance(page, evidence, thin)
    if not (thin or _is_doubtful(page, evidence)):
        return Description(wording, glance, Shape())
    start = " ".join(content.text[:6000].split())[:200]
    return Description(wording._replace(said=text_of(page), start=start), glance, _shape(page))


def text_of(page: Page) -> str:
    """Return what the page itself says first: not its links, its quotations or a contact form."""
    content = page.content
    said = list(islice(content.lines(_NOT_SAID), 60)) or list(islice(content.lines(), 60))
    lines = (page.markup.title[:120], *content.headings[:2], *said)
    text = " . ".join(dict.fromkeys(filter(None, (line.strip()[:1000] for line in lines))))
    return _STATUS.sub("", text)


def _is_doubtful(page: Page, evidence: Evidence) -> bool:
    """Say whether a page's text is worth reading: it is short, or has a wall's phrases."""
    is_short = page.content.prose_words <= MEDIUM and not page.content.is_list_of_files
    if is_short and not _says_nothing(page, evidence):
        return True
    # A long and polite refusal has few of the usual phrases, or else no way on into the site.
    points = max(evidence.cases[wall].points for wall in WALLS)
    is_dead_end = len(page.markup.hrefs) <= DEAD_END_LINKS and not page.content.has(_QUOTED)
    is_suspect = points >= (WEAK if is_dead_end else SIGNATURE) and page.content.prose_words <= LONG
    return is_suspect or evidence.strongest(WALLS) is not None


def _says_nothing(page: Page, evidence: Evidence) -> bool:
    """Say whether a page gives the model no text to use, like "ok" or a list of links."""
    content, markup = page.content, page.markup
    is_bare = not (markup.title or markup.scripts or any(evidence.cases[w].points for w in WALLS))
    return is_bare and content.words - content.link_words <= 1


def _glance(page: Page, evidence: Evidence, thin: Thinness | None) -> Glance:
    content, markup, cases = page.content, page.markup, evidence.cases
    proven = evidence.strongest(WALLS)
    return Glance(
        words=content.words,
        prose_words=content.prose_words,
        link_share=content.link_words / max(1, content.words),
        links=len(markup.hrefs),
        size=len(page.response.body),
        scripts=0 if page.response.rendered else len(markup.scripts),
        title_words=count_words(markup.title[:300]),
        title_has_domain=bool(_DOMAIN.search(markup.title[:300])),
        description=len(markup.metadata["description"] or ""),
        generator=bool(content.generated_as),
        phrases=max(cases[wall].points for wall in WALLS),
        phrases_suffice=proven is not None,
        phrases_address_the_visitor=proven is not None and proven.is_addressed,
        phrases_quoted=evidence.mentions,
        not_found_phrases=cases[Wall.NOT_FOUND].points,
        parked_phrases=cases[Wall.PARKED].points,
        login_phrases=cases[Wall.LOGIN].points,
        shell_phrases=cases[Wall.SHELL].points,
        machinery=proven is not None and proven.is_beyond_wording,
        amid_teasers=evidence.is_padded,
        noindex=evidence.is_noindex,
        thin=thin is not None,
        surely_thin=thin is not None and not thin.is_guess,
    )


def _shape(page: Page) -> Shape:
    content = page.content
    return Shape(
        doubtful=True,
        heading_words=content.heading_words,
        body_words=content.body_words,
        boilerplate_words=count_words(content.boilerplate_text),
        margin_words=count_words(margin_text(page)) if content.body_words < NEAR_EMPTY else 0,
        top_headings=content.count("h1"),
        subheadings=content.count("h2, h3"),
        paragraphs=content.count("p"),
        long_paragraphs=content.paragraphs(25),
        list_items=content.count("li"),
        content_links=content.count("a[href]"),
        pictures=content.count("img"),
        quotations=content.has(_QUOTED),
        article_markup=content.is_marked_as_article,
        definitions=content.has("dl, dfn, cite, th"),
        passwords=content.count(PASSWORD),
        fields=content.count(TEXT_FIELDS),
        message_box=content.has("textarea"),
        buttons=content.count("button, input[type=submit i]"),
        frames=len(page.markup.frames),
        navigates=page.navigates,
        noscript=len(page.markup.noscript_text),
    )
