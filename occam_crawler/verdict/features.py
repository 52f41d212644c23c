"""A page as the verdict model sees it: a short text for its meaning, and some named numbers."""

import re
from dataclasses import dataclass, fields
from itertools import islice
from math import log
from typing import TYPE_CHECKING, NamedTuple

from occam_crawler.page.forms import PASSWORD
from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Case, Evidence
from occam_crawler.verdict.form_signals import has_form_to_fill
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.signals import (
    DEAD_END_LINKS,
    LONG,
    MEDIUM,
    QUOTATIONS,
    SHORT,
    SIGNATURE,
    TINY,
    WEAK,
)

if TYPE_CHECKING:
    from occam_crawler.verdict.meaning import MeaningModel

WALLS = tuple(wall for wall in Wall if wall is not Wall.SHELL)

_STATUS = re.compile(r"\b[45]\d\d\b")
"""Whether such a number is a status or a page's number is for the phrases to say."""
_SURE = 7.0
_A_FEW_WORDS = 4
_QUOTED = f"pre, {QUOTATIONS}"
_NOT_SAID = f"a[href], {_QUOTED}, form:has(textarea:not([name*=captcha i]))"


class Meaning(NamedTuple):
    """What the meaning model makes of a page. None is a real page."""

    chances: dict[Wall | None, float]
    likeness: dict[Wall, float]
    opening: float
    """The chance that its title and its heading are a real page's."""


@dataclass(frozen=True)
class Features:
    """The verdict model's inputs. A positive value suggests a wall, and a negative one content."""

    meaning: float
    meaning_of_a_tiny_page: float
    meaning_besides_phrases: float
    title_sounds_real: float
    like_known_walls: float
    like_known_walls_besides_phrases: float
    phrases: float
    phrases_suffice: float
    phrases_address_the_visitor: float
    noindex: float
    dead_end: float
    phrases_quoted: float
    sign_in_box: float
    length: float
    subheadings: float
    pictures: float
    quotations: float
    article_markup: float
    definitions: float
    form_to_fill: float


FEATURE_NAMES = [feature.name for feature in fields(Features)]
VERDICT_LEGEND = {"features": FEATURE_NAMES, "features version": ["1"]}
"""Raise the version when `features_of` works a feature out in another way, and train again."""


def is_settled(page: Page, case: Case, evidence: Evidence) -> bool:
    """Say whether a case needs no model, because no real page could have that evidence."""
    content = page.content
    if evidence.is_padded and case.wall is Wall.NOT_FOUND:
        return True
    says_no_more = content.body_words <= _A_FEW_WORDS and not content.has_picture
    # A longer page needs many points, and its meaning is mostly that of what surrounds the wall.
    is_long = content.prose_words > SHORT and not content.has(_QUOTED)
    return case.is_rule or says_no_more or (is_long and case.points >= 2 * SIGNATURE)


def is_doubtful(page: Page, evidence: Evidence) -> bool:
    """Say whether to run the model: the page is short, or has a wall's phrases."""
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


def text_of(page: Page) -> str:
    """Return what the page itself says first: not its links, its quotations or a contact form."""
    content = page.content
    said = list(islice(content.lines(_NOT_SAID), 60)) or list(islice(content.lines(), 60))
    lines = (page.markup.title[:120], *content.headings[:2], *said)
    text = " . ".join(dict.fromkeys(filter(None, (line.strip()[:1000] for line in lines))))
    return _STATUS.sub("", text)


def opening_of(page: Page) -> str:
    """Return its title and its heading, which is where a notice among menus names itself."""
    lines = (page.markup.title[:120], *(heading[:120] for heading in page.content.headings[:1]))
    return _STATUS.sub("", " . ".join(dict.fromkeys(filter(None, map(str.strip, lines)))))


def meaning_of(page: Page, model: "MeaningModel") -> Meaning:
    text = text_of(page)
    return Meaning(model.chances(text), model.likeness(text), model.chances(opening_of(page))[None])


def features_of(page: Page, evidence: Evidence, meant: Meaning) -> Features:
    content, prose = page.content, page.content.prose_words
    meaning = _odds(meant.chances[None])
    likeness = 4 * (sum(meant.likeness.values()) - 0.5)
    best = max((evidence.cases[wall] for wall in WALLS), key=lambda case: case.points)
    is_proven = evidence.strongest(WALLS) is not None
    has_password = content.has(PASSWORD)
    return Features(
        meaning=0 if is_proven else meaning,
        meaning_of_a_tiny_page=meaning if prose <= TINY else 0,
        meaning_besides_phrases=meaning if is_proven else 0,
        title_sounds_real=min(0, _odds(meant.opening)),
        like_known_walls=0 if is_proven else likeness,
        like_known_walls_besides_phrases=likeness if is_proven else 0,
        phrases=min(best.points, 10) / 4,
        phrases_suffice=float(is_proven),
        phrases_address_the_visitor=float(is_proven and best.is_addressed),
        noindex=float(evidence.is_noindex),
        dead_end=float(len(page.markup.hrefs) <= DEAD_END_LINKS),
        phrases_quoted=-min(evidence.mentions, 2),
        sign_in_box=-float(has_password),
        length=-min(max(0, prose - SHORT) / TINY, 3),
        subheadings=-min(content.count("h2, h3"), 6) / 3,
        pictures=-min(content.count("img"), 8) / 4,
        quotations=-float(content.has(_QUOTED)),
        article_markup=-float(content.is_marked_as_article),
        definitions=-float(content.has("dl, dfn, cite, th")),
        form_to_fill=-float(has_form_to_fill(content) and not has_password),
    )


def _odds(honest: float) -> float:
    return max(-_SURE, min(_SURE, log((1 - honest + 1e-9) / (honest + 1e-9)))) / 3
