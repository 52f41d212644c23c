"""Choosing the main content from a page alone: the model's scores, and the rules over them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, filterfalse
from operator import and_, mul
from typing import TYPE_CHECKING

from occam_crawler.markdown.keep_rules import listings, notes, posts, sections
from occam_crawler.markdown.keep_rules.prices import Prices
from occam_crawler.markdown.page_types import (
    PageType,
    declared_type,
    likeliest_types,
    type_by_shape,
)
from occam_crawler.page.blocks import HEADINGS, BlockTree, Box, cut_into_blocks
from occam_crawler.page.content import Content
from occam_crawler.page.metadata import Subject
from occam_crawler.page.structure import Structure
from occam_crawler.page.ticking import ticks

if TYPE_CHECKING:
    from occam_crawler.markdown.content_model import ContentModel

_KEEP_ABOVE, _KEEP_IN_AN_ARTICLE_ABOVE = 0.2, 0.45
"""Less than a half, since dropping content is worse than keeping boilerplate."""

_CONTAINERS = "div, section, aside, form, table"
"""Boilerplate comes in these. Without any, the content is one plain run of text."""
_ALL_KEPT_WORDS = 80
_MAX_ELEMENTS, _MAX_WORDS = 30_000, 300_000
_LEAST_WORDS, _LEAST_SHARE = 60, 0.04
"""If the model keeps less than this, it has not found the content."""
_PARAGRAPH_WORDS, _PARAGRAPH_ABOVE = 30, 0.1
_SECTION_ABOVE, _SURE = 0.02, 0.9
_A_COUNTER = 12
_NEAR = 6
"""An article's own tables stand within this many blocks of its text."""


@dataclass
class Selection:
    structure: Structure
    chances: list[float]
    """For each block, the chance that it is content."""
    keep: list[bool]
    page_type: PageType
    firm: set[int] = field(default_factory=set)
    """The blocks that stay even if the site's other pages have them too."""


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
    page = Structure(cut_into_blocks(content.with_margins()))
    declared = declared_type(content, subject)
    if _needs_the_model(content, page.tree):
        selection = _by_model(page, subject, declared, model)
    else:
        keep = [not in_margin for in_margin in page.tree.in_margin]
        page_type = declared or type_by_shape(content, subject)
        selection = Selection(page, list(map(float, keep)), keep, page_type)
    thread = (
        [] if selection.page_type is PageType.PRODUCT else posts.find_thread(page, selection.keep)
    )
    if thread and not declared and not page.in_comments[thread[0].start]:
        selection.page_type = PageType.FORUM
    _apply_keep_rules(selection, thread, subject.headline)
    return selection


def _needs_the_model(content: Content, tree: BlockTree) -> bool:
    return content.words > _ALL_KEPT_WORDS and len(tree.blocks) > 2 and content.has(_CONTAINERS)


def _by_model(
    page: Structure, subject: Subject, declared: PageType | None, model: "ContentModel | None"
) -> Selection:
    # NumPy is slow to import, and the process of a crawl with workers never needs it.
    from occam_crawler.markdown.content_model import bundled_model

    chances, odds = (model or bundled_model()).score(page.tree, subject)
    page_type = declared or _first_possible(
        page, likeliest_types(odds, subject, _share_in_cards(page, chances), _most_cards(page))
    )
    threshold = _KEEP_IN_AN_ARTICLE_ABOVE if page_type is PageType.ARTICLE else _KEEP_ABOVE
    keep = _by_chance(page, chances, threshold)
    _drop_counters(page.tree, keep)
    return Selection(page, chances, keep, page_type)


def _share_in_cards(page: Structure, chances: Sequence[float]) -> float:
    """Return the share of the likely content's words that are in cards."""
    if not page.cards:
        return 0
    likely = list(map(mul, page.tree.sizes, chances))
    return sum(compress(likely, page.in_card)) / (sum(likely) + 1)


def _most_cards(page: Structure) -> int:
    return max((len(group) for group in page.cards if page.is_main(group[0].start)), default=0)


def _first_possible(page: Structure, likely_types: Sequence[PageType]) -> PageType:
    """Return the likeliest type, but no forum without posts or product that is not sold.

    The model reads words too, and a manual's page on "how to post a reply" has a forum's.
    """
    for page_type in likely_types:
        if page_type is PageType.FORUM and not posts.has_posts(page):
            continue
        if page_type is PageType.PRODUCT and not _may_sell(page.tree):
            continue
        return page_type
    return PageType.OTHER


def _may_sell(tree: BlockTree) -> bool:
    """Say whether a page has a price or, as a script may yet add that, a control."""
    return bool(tree.priced) or any(block.controls for block in tree.blocks)


def _apply_keep_rules(selection: Selection, thread: Sequence[Box], headline: str) -> None:
    page, keep, page_type = selection.structure, selection.keep, selection.page_type
    prices = Prices(page, page_type)
    facts = list(listings.figures_and_definitions(page, _near_the_content(keep, page_type)))
    selection.firm.update(prices.offer(), listings.code(page.tree), filter(keep.__getitem__, facts))
    if all(keep):
        return
    places = (  # Every rule sees the model's choice, and not what another rule has added.
        *selection.firm,
        *facts,
        *prices.others(keep),
        *posts.replies(page, keep, page_type, thread),
        *listings.rows(page.tree, keep),
        *listings.other_cards(page, keep, page_type),
        *listings.menus_without_links(page),
        *notes.warnings(page),
        *notes.own_notes(page),
        *notes.telephones(page),
        *sections.title(page, keep, headline),
        *sections.sentences(page, keep, page_type),
        *sections.loose_text(page, keep),
        *sections.like_the_kept(page, keep),
    )
    for place in places:
        keep[place] = True
    keep_what_belongs(page, keep)


def _drop_counters(tree: BlockTree, keep: list[bool]) -> None:
    """Drop a margin's lines such as "307 views", which would change the Markdown every day."""
    for place in compress(range(len(keep)), map(and_, keep, tree.in_margin)):
        text = tree.blocks[place].text
        if tree.sizes[place] <= _A_COUNTER and ticks(text):
            keep[place] = False


def _near_the_content(keep: Sequence[bool], page_type: PageType) -> range:
    if page_type is not PageType.ARTICLE or not any(keep):
        return range(len(keep))
    first, last = _span(keep)
    return range(first - _NEAR, last + _NEAR)


def keep_what_belongs(page: Structure, keep: list[bool]) -> None:
    """Keep the title, each section's heading, and each picture that is amid the content."""
    texts = list(compress(range(len(keep)), page.tree.sizes))
    _keep_headings(page, texts, keep)
    _keep_pictures(page.tree, texts, keep)


def _keep_headings(page: Structure, texts: Sequence[int], keep: list[bool]) -> None:
    """Keep a heading if the next text is kept, unless that is a heading of its rank or higher."""
    for heading in reversed(page.headings):
        after = bisect_left(texts, heading.end)
        if after < len(texts) and keep[texts[after]]:
            follower = page.tree.blocks[texts[after]].box.tag
            if not (follower in HEADINGS and follower <= heading.tag):
                heading.fill(keep, True)
    titles = [box for box in page.headings if box.tag == "h1"]
    if titles and not any(keep[box.start] for box in titles):
        titles[0].fill(keep, True)


def _keep_pictures(tree: BlockTree, texts: Sequence[int], keep: list[bool]) -> None:
    """Keep a picture outside the margins if the texts on both sides of it are kept."""
    texts = [place for place in texts if not tree.in_margin[place]]
    if not texts:
        return
    for place in filterfalse(tree.sizes.__getitem__, range(len(keep))):
        after = bisect_left(texts, place)
        above, below = texts[max(after - 1, 0)], texts[min(after, len(texts) - 1)]
        keep[place] = keep[above] and keep[below] and not tree.in_margin[place]


def _by_chance(page: Structure, chances: list[float], threshold: float) -> list[bool]:
    """Keep the likely blocks, the running text amid them, and whole tables and lists."""
    tree, sizes = page.tree, page.tree.sizes
    for box in page.wholes:
        _share_chances(box, sizes, chances)
    keep = [chance > threshold for chance in chances]
    if sum(compress(sizes, keep)) < max(_LEAST_WORDS, _LEAST_SHARE * sum(sizes)):
        return [kept or not outside for kept, outside in zip(keep, tree.in_margin, strict=True)]
    first, last = _span(keep)
    _keep_running_text(page, chances, keep)
    for box in page.wholes:
        is_amid = first <= box.start and box.end <= last + 2
        if any(keep[box.start : box.end]) or (is_amid and _is_table_with_header(box)):
            box.fill(keep, True)
    return keep


def _share_chances(box: Box, sizes: Sequence[int], chances: list[float]) -> None:
    """Give each block of a box their mean chance, weighted by their words."""
    weights = [size + 1 for size in sizes[box.start : box.end]]
    box.fill(chances, sum(map(mul, chances[box.start : box.end], weights)) / sum(weights))


def _is_table_with_header(box: Box) -> bool:
    return box.tag == "table" and box.element.select_one("th") is not None


def _keep_running_text(page: Structure, chances: Sequence[float], keep: list[bool]) -> None:
    """Amid the content, drop running text only if the model is sure of it.

    That is a paragraph, or any text in a slot where the page has a paragraph that is sure to stay.
    A short paragraph between two that stay needs no more of a chance in an article than elsewhere.
    """
    tree = page.tree
    is_paragraph = [size >= _PARAGRAPH_WORDS for size in tree.sizes]
    for box in page.wholes:
        if any(is_paragraph[box.start : box.end]):
            box.fill(is_paragraph, True)
    paragraphs = compress(zip(tree.slots, chances, strict=True), is_paragraph)
    slots_of_text = {slot for slot, chance in paragraphs if chance > _SURE}
    for place in filterfalse(keep.__getitem__, range(*_span(keep))):
        if tree.slots[place] in slots_of_text and not tree.blocks[place].is_link:
            keep[place] = chances[place] > _SECTION_ABOVE
        elif is_paragraph[place]:
            keep[place] = chances[place] > _PARAGRAPH_ABOVE
        elif keep[place - 1] and keep[place + 1] and _continues(tree, place):
            keep[place] = chances[place] > _KEEP_ABOVE


def _continues(tree: BlockTree, place: int) -> bool:
    """Say whether a block is a paragraph of plain text that follows another in one element."""
    before, block = tree.blocks[place - 1], tree.blocks[place]
    is_sibling = block.box.parent is before.box.parent and block.box.tag == before.box.tag == "p"
    return is_sibling and block.is_plain_text


def _span(keep: Sequence[bool]) -> tuple[int, int]:
    """Return the places of the first block that is kept, and of the last."""
    return keep.index(True), len(keep) - 1 - keep[::-1].index(True)
