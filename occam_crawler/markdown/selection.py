"""Choosing the main content from a page alone: the model's scores, and the rules over them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, filterfalse
from operator import and_, mul
from typing import TYPE_CHECKING

from occam_crawler.markdown import keep_rules
from occam_crawler.markdown.page_types import PageType, declared_type, type_by_shape
from occam_crawler.page.blocks import HEADINGS, Layout, cut_into_blocks
from occam_crawler.page.content import Content
from occam_crawler.page.metadata import Subject
from occam_crawler.page.structure import Structure
from occam_crawler.page.ticking import ticks

if TYPE_CHECKING:
    from occam_crawler.markdown.content_model import ContentModel

KEEP_ABOVE = {PageType.ARTICLE: 0.45}
_USUALLY_ABOVE = 0.2
"""Less than a half, since dropping content is worse than keeping boilerplate."""

_CONTAINERS = "div, section, aside, form, table"
"""Boilerplate comes in these. Without any, the content is one plain run of text."""
_ALL_KEPT_WORDS = 80
_MAX_ELEMENTS, _MAX_WORDS = 30_000, 300_000
_LEAST_WORDS = 25
_LEAST_SHARE = 0.04
_PARAGRAPH_WORDS, _PARAGRAPH_ABOVE = 30, 0.1
_SECTION_ABOVE = 0.02
_A_COUNTER = 12
_NEAR = 6
"""An article's own tables stand within this many blocks of its text."""


@dataclass
class Selection:
    structure: Structure
    chances: list[float]
    """For each block, the chance that it is content."""
    keep: list[bool]
    firm: set[int]
    """The blocks that stay even if the site's other pages have them too."""
    page_type: PageType


def can_be_cut(content: Content) -> bool:
    """Say whether the content is for us to choose, and small enough to be cut into blocks."""
    if content.is_exact or content.words >= _MAX_WORDS:
        return False
    parts = (content.root, *content.margins, *filter(None, [content.outside]))
    return not any(part.xpath(f"count(descendant::*) >= {_MAX_ELEMENTS}") for part in parts)


def select_blocks(
    content: Content, subject: Subject, model: "ContentModel | None" = None
) -> Selection:
    """Choose among the blocks of a copy of the content, by the bundled model unless given one."""
    page = Structure(layout := cut_into_blocks(content.with_margins()))
    page_type = declared = declared_type(content, subject)
    chances = [float(not is_outside) for is_outside in layout.in_margin]
    if content.words > _ALL_KEPT_WORDS and len(chances) > 2 and content.has(_CONTAINERS):
        # NumPy is slow to import, and the process of a crawl with workers never needs it.
        from occam_crawler.markdown.content_model import bundled_model

        chances, likeliest = (model or bundled_model()).score(layout, subject)
        page_type = page_type or likeliest
        keep = _by_chance(page, chances, KEEP_ABOVE.get(page_type, _USUALLY_ABOVE))
    else:
        page_type, keep = page_type or type_by_shape(content, subject), list(map(bool, chances))
    _drop_counters(layout, keep)
    posts = keep_rules.thread(page, keep) if page_type is not PageType.PRODUCT else []
    if posts and not declared and not page.in_comments[posts[0].start]:
        page_type = PageType.FORUM
    firm = {*keep_rules.offer(page, page_type), *_code(layout)}
    facts = set(keep_rules.figures_and_definitions(page, _near_the_content(keep, page_type)))
    firm |= {place for place in facts if keep[place]}
    if not all(keep):
        others = (
            *keep_rules.prices(page, keep, page_type),
            *keep_rules.replies(page, keep, page_type, posts),
            *keep_rules.rows(page, keep),
            *keep_rules.warnings(page),
            *keep_rules.menus_without_links(page),
            *keep_rules.own_notes(page),
            *keep_rules.telephones(page),
        )
        for place in (*firm, *facts, *others):
            keep[place] = True
        keep_what_belongs(page, keep)
    return Selection(page, chances, keep, firm, page_type)


def _drop_counters(layout: Layout, keep: list[bool]) -> None:
    """Drop a margin's lines such as "307 views", which would change the Markdown every day."""
    for place in compress(range(len(keep)), map(and_, keep, layout.in_margin)):
        text = layout.blocks[place].text
        if layout.sizes[place] <= _A_COUNTER and ticks(text):
            keep[place] = False


def _near_the_content(keep: Sequence[bool], page_type: PageType) -> range:
    if page_type is not PageType.ARTICLE or not any(keep):
        return range(len(keep))
    first, last = _span(keep)
    return range(first - _NEAR, last + _NEAR)


def keep_what_belongs(page: Structure, keep: list[bool]) -> None:
    """Keep the title, each section's heading, and each picture that is amid the content."""
    texts = list(compress(range(len(keep)), page.layout.sizes))
    _keep_headings(page.layout, texts, keep)
    _keep_pictures(page.layout, texts, keep)


def _keep_headings(layout: Layout, texts: Sequence[int], keep: list[bool]) -> None:
    headings = [box for box in layout.boxes if box.tag in HEADINGS and box.end > box.start]
    for box in reversed(headings):
        after = bisect_left(texts, box.end)
        if after < len(texts) and keep[texts[after]]:
            follower = layout.boxes[layout.blocks[texts[after]].box].tag
            if not (follower in HEADINGS and follower <= box.tag):
                keep[box.start : box.end] = [True] * (box.end - box.start)
    titles = [box for box in headings if box.tag == "h1"]
    if titles and not any(keep[box.start] for box in titles):
        keep[titles[0].start : titles[0].end] = [True] * (titles[0].end - titles[0].start)


def _keep_pictures(layout: Layout, texts: Sequence[int], keep: list[bool]) -> None:
    texts = [place for place in texts if not layout.in_margin[place]]
    for place, size in enumerate(layout.sizes if texts else ()):
        if not size:
            after = bisect_left(texts, place)
            beside = texts[max(after - 1, 0)], texts[min(after, len(texts) - 1)]
            keep[place] = all(keep[each] for each in beside) and not layout.in_margin[place]


def _by_chance(page: Structure, chances: list[float], threshold: float) -> list[bool]:
    layout, sizes = page.layout, page.layout.sizes
    is_paragraph = [size >= _PARAGRAPH_WORDS for size in sizes]
    for box in page.wholes:
        part, count = slice(box.start, box.end), box.end - box.start
        weights = [size + 1 for size in sizes[part]]
        chances[part] = [sum(map(mul, chances[part], weights)) / sum(weights)] * count
        is_paragraph[part] = [any(is_paragraph[part])] * count
    keep = [chance > threshold for chance in chances]
    if sum(compress(sizes, keep)) < max(_LEAST_WORDS, _LEAST_SHARE * sum(sizes)):
        return [kept or not outside for kept, outside in zip(keep, layout.in_margin, strict=True)]
    first, last = _span(keep)
    _keep_running_text(layout, chances, is_paragraph, keep)
    for box in page.wholes:
        is_amid = first <= box.start and box.end <= last + 2
        if any(keep[box.start : box.end]) or (
            box.tag == "table" and is_amid and box.element.select_one("th")
        ):
            keep[box.start : box.end] = [True] * (box.end - box.start)
    return keep


def _keep_running_text(
    layout: Layout, chances: Sequence[float], is_paragraph: Sequence[bool], keep: list[bool]
) -> None:
    """Amid the content, running text goes only if the model is sure of it."""
    slots = [layout.slots[block.box] for block in layout.blocks]
    paragraphs = compress(zip(slots, chances, strict=True), is_paragraph)
    usual = {slot for slot, chance in paragraphs if chance > 0.9}
    for place in filterfalse(keep.__getitem__, range(*_span(keep))):
        chance, block = chances[place], layout.blocks[place]
        keep[place] = (is_paragraph[place] and chance > _PARAGRAPH_ABOVE) or (
            slots[place] in usual and chance > _SECTION_ABOVE and not block.is_link
        )


def _span(keep: Sequence[bool]) -> tuple[int, int]:
    places = list(compress(range(len(keep)), keep))
    return places[0], places[-1]


def _code(layout: Layout) -> list[int]:
    boxes = (box for box in layout.boxes if box.tag == "pre")
    return [box.start for box in boxes if box.end > box.start and not layout.in_margin[box.start]]
