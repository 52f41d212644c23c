"""What is never dropped on the model's word alone: prices, replies, figures, definitions, warnings.

Such a block goes only if its markup speaks against it too: it is a link, or is in a card, a margin
or a promotion. Each function yields places among the blocks.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, islice

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import NAME_PART, Box
from occam_crawler.page.content import OWN_CONTENT, WARNING, WARNINGS
from occam_crawler.page.fields import STOCK
from occam_crawler.page.icons import CROSS, EMPTY_BOX, TICK, TICKED_BOX
from occam_crawler.page.structure import LINKED_HEADING, Structure

_A_PRICE_TAG = 10
"""The most words in a block that is there to show a price."""
_A_NAME = 3
_BLOCKS_IN_A_BOX, _NEAR = 8, 30
_BLOCKS_IN_A_PLAN = 40
_A_LONG_RUN = 8
_REPLIES = frozenset({"reply", "answer"})
_POSTS = _REPLIES | {"post", "message", "comment", "response"}
_STOCK_NAMES = frozenset({"stock", "availability", "instock", "inventory"})
_BYLINE = (
    "time, [class*=author i], [class*=user i], [class*=poster i], a[href*=member], a[href*=user], "
    "a[href*=profile]"
)
_FIGURE = re.compile(rf"[\d{TICK}{CROSS}{TICKED_BOX}{EMPTY_BOX}]")
_MENU = frozenset({"menu", "menus"})
_ENDS = frozenset({"<header>", "<footer>", "footer"})
_OF_THIS_PAGE = frozenset({"page", "entry", "post", "article", "content", "hero"})
_WIDGETS = frozenset(
    {"dropdown", "sub", "mega", "mobile", "popup", "context", "filter", "sort", "select", "tooltip"}
)
_OPERATED = "a[href], nav, [role=menu], [role=listbox], [class*=dropdown i]"
_FEW_LINKS = 0.1
_A_SENTENCE, _A_MENU = 3, 8
"""The fewest words in each."""
_A_NOTE = 60
"""The most words in a header or a footer that is kept. A longer one has a biography or a form."""


def offer(page: Structure, page_type: PageType) -> Iterator[int]:
    """Yield the page's own price, the short lines in its box, and those that tell of stock."""
    layout, title = page.layout, page.title or 0
    if not layout.priced:
        return
    listed = page.covered(box for group in _priced(page, page.cards) for box in group)
    tags = [
        place
        for place in layout.priced
        if layout.sizes[place] <= _A_PRICE_TAG
        and not (listed[place] or page.in_promotion[place] or layout.blocks[place].is_link)
    ]
    if page_type is PageType.PRODUCT:  # The first after its name, whatever the markup around it.
        first = (n for n in layout.priced if 0 <= n - title <= _NEAR and not page.in_promotion[n])
        yield from islice((n for n in first if layout.sizes[n] <= 2 * _A_PRICE_TAG), 1)
    if not tags:
        return
    yield (price := min(tags, key=lambda place: max(place - title, 3 * (title - place))))
    boxes = (layout.boxes[box] for box in layout.around(layout.blocks[price].box))
    small = [box for box in boxes if box.end - box.start <= _BLOCKS_IN_A_BOX]
    near = range(max(0, price - _BLOCKS_IN_A_BOX), price + 3 * _BLOCKS_IN_A_BOX)
    for place, block in zip(near, layout.blocks[near.start :], strict=False):
        if block.text and layout.sizes[place] <= _A_PRICE_TAG and not listed[place]:
            is_beside = small and small[-1].start <= place < small[-1].end
            is_stock = STOCK.search(block.text) or _STOCK_NAMES & set(layout.names[block.box])
            if is_stock or (is_beside and not (block.is_link or block.controls)):
                yield place


def prices(page: Structure, keep: Sequence[bool], page_type: PageType) -> Iterator[int]:
    """Yield the other prices: a kept card's, each plan with all its features, and loose ones."""
    layout = page.layout
    if not layout.priced:
        return
    cards = [box for group in _priced(page, page.cards) for box in group]
    listed = page.covered(cards)
    shown = page.covered(box for box in cards if any(keep[box.start : box.end]))
    for place in layout.priced:
        is_tag = layout.sizes[place] <= _A_PRICE_TAG
        is_loose = not (listed[place] or page.in_promotion[place] or layout.blocks[place].is_link)
        is_aside = layout.in_margin[place] or page.in_card[place] or page.in_comments[place]
        if shown[place] or (is_loose and (is_tag or not is_aside)):
            yield place
    for group in _priced(page, page.twins):
        plans = [box for box in group if box.end - box.start <= _BLOCKS_IN_A_PLAN]
        # On a product's page, they are more often its accessories.
        is_kept = any(2 * sum(keep[box.start : box.end]) > box.end - box.start for box in plans)
        if is_kept or page_type is not PageType.PRODUCT or not any(page.in_card):
            for plan in (box for box in plans if _is_main(page, box) and not listed[box.start]):
                yield from range(plan.start, plan.end)


def thread(page: Structure, keep: Sequence[bool]) -> list[Box]:
    """Return the posts, if the page's longest text is in one of several like boxes named so."""
    layout = page.layout
    longest = max(compress(range(len(keep)), keep), key=layout.sizes.__getitem__, default=None)
    if longest is None:
        return []
    around = list(layout.around(layout.blocks[longest].box))
    if not any(_POSTS.intersection(layout.names[box]) for box in around[:5]):
        return []
    slot, boxes = layout.slots[layout.blocks[longest].box], {id(layout.boxes[n]) for n in around}
    for group in reversed(page.twins):
        if any(id(box) in boxes for box in group):
            posts = [
                box
                for box in group
                if any(layout.slots[b.box] == slot for b in layout.blocks[box.start : box.end])
                and not box.element.select_one(LINKED_HEADING)
                and box.element.select_one(_BYLINE)
            ]
            if len(posts) > 1:
                return posts
    return []


def replies(
    page: Structure, keep: Sequence[bool], page_type: PageType, thread: Sequence[Box]
) -> Iterator[int]:
    """Yield the text of each post in a thread. An article's comments are no thread."""
    layout, is_forum = page.layout, page_type is PageType.FORUM
    posts = thread or list(page.named(_POSTS if is_forum else _REPLIES))
    if not posts:
        return
    repeated = {id(box) for group in page.twins for box in group}
    slots = [layout.slots[block.box] for block in layout.blocks]
    bodies = {slots[n] for n, size in enumerate(layout.sizes) if keep[n] and size > _A_PRICE_TAG}
    end = 0
    for post in posts:
        is_comment = page_type is PageType.ARTICLE and any(page.in_comments[post.start : post.end])
        if post.start < end or is_comment or (is_forum and id(post) not in repeated):
            continue
        end = post.end
        said = [
            place
            for place, block in enumerate(layout.blocks[post.start : end], post.start)
            if block.text and not (block.is_link or block.controls)
            if not (page.in_promotion[place] or layout.in_margin[place])
        ]
        if in_body := [place for place in said if slots[place] in bodies]:
            yield from in_body
        elif not any(keep[place] and layout.sizes[place] > _A_NAME for place in said):
            yield from said


def rows(page: Structure, keep: Sequence[bool]) -> Iterator[int]:
    """Yield the rest of a long run of like lines, several of which are kept."""
    layout = page.layout
    boxes, slots = layout.boxes, layout.slots
    places = [(boxes[block.box].parent, slots[block.box]) for block in layout.blocks]
    start = 0
    for _, run in groupby(places):
        end = start + len(list(run))
        is_rows = end - start >= _A_LONG_RUN and boxes[layout.blocks[start].box].tag != "p"
        if is_rows and sum(keep[start:end]) >= _A_LONG_RUN / 2:
            yield from range(start, end)
        start = end


def figures_and_definitions(page: Structure, near: range) -> Iterator[int]:
    """Yield the tables that have numbers, and the definition lists, that start in some blocks."""
    for box in (box for box in page.wholes if box.start in near):
        if box.tag in ("table", "dl") and _is_main(page, box) and page.link_share(box) < 0.3:
            blocks = page.layout.blocks[box.start : box.end]
            if box.tag == "dl":
                is_essential = not page.in_card[box.start] and bool(box.element.select_one("dd"))
            else:
                is_essential = sum(bool(_FIGURE.search(block.text)) for block in blocks) > 1
            if is_essential and not any(block.controls for block in blocks):
                yield from range(box.start, box.end)


def warnings(page: Structure) -> Iterator[int]:
    """Yield the text of each small box that is named as a warning, even in a margin.

    A site's announcements are named "alert" too, so that name counts only within the main content.
    """
    layout = page.layout
    for box in page.named(WARNINGS | {"alert"}):
        blocks = layout.blocks[box.start : box.end]
        if not 0 < len(blocks) <= _BLOCKS_IN_A_BOX or any(block.controls for block in blocks):
            continue
        if _is_main(page, box) or box.element.matches(WARNING):
            for place, block in enumerate(blocks, box.start):
                if not (block.is_link or page.in_card[place]):
                    yield place


def menus_without_links(page: Structure) -> Iterator[int]:
    """Yield each box that is named a menu but has no links, such as a list of dishes."""
    layout, end = page.layout, 0
    for box in page.named(_MENU):
        span = range(box.start, box.end)
        if box.start < end or not span or page.link_share(box) > _FEW_LINKS:
            continue
        said = [place for place in span if not layout.blocks[place].controls]
        if sum(layout.sizes[place] for place in said) >= _A_MENU and _is_a_section(page, box):
            end = box.end
            yield from said


def _is_a_section(page: Structure, box: Box) -> bool:
    """Say whether a box is in the marked content, or else has a heading or a price of its own."""
    if _is_elsewhere(page, box.start):
        return False
    names = NAME_PART.findall(f"{box.element.attr('class')} {box.element.attr('id')}")
    if not _WIDGETS.isdisjoint(map(str.lower, names)) or box.element.closest(_OPERATED):
        return False
    if box.element.closest(OWN_CONTENT):
        return True
    is_priced = any(box.start <= place < box.end for place in page.layout.priced)
    return is_priced or box.element.select_one("h2, h3") is not None


def own_notes(page: Structure) -> Iterator[int]:
    """Yield the sentences in the page's own header, and in its article's footer."""
    layout = page.layout
    for box in page.named(_ENDS):
        if sum(layout.sizes[box.start : box.end]) > _A_NOTE or not _is_own_end(page, box):
            continue
        for place, block in enumerate(layout.blocks[box.start : box.end], box.start):
            is_said = layout.sizes[place] >= _A_SENTENCE and not (block.is_link or block.controls)
            if is_said and not (_is_elsewhere(page, place) or page.in_comments[place]):
                yield place


def _is_own_end(page: Structure, box: Box) -> bool:
    if box.tag == "header":
        names = NAME_PART.findall(f"{box.element.attr('class')} {box.element.attr('id')}".lower())
        return not _OF_THIS_PAGE.isdisjoint(names) and not box.element.closest("article")
    owner = box.element.closest(OWN_CONTENT)
    if owner is None or owner.select_one("h1") is None:
        return False
    return owner.tag == "article" or (box.tag == "footer" and page.link_share(box) < _FEW_LINKS)


def telephones(page: Structure) -> Iterator[int]:
    """Yield the lines with a number to call, in the marked content or a sidebar."""
    for place, link in page.links_to_no_page.items():
        is_own = link.matches("[href^='tel:']") and link.closest(f"{OWN_CONTENT}, aside, .sidebar")
        if is_own and not _is_elsewhere(page, place) and _FIGURE.search(link.text):
            yield place


def _is_elsewhere(page: Structure, place: int) -> bool:
    return page.in_card[place] or page.in_promotion[place]


def _is_main(page: Structure, box: Box) -> bool:
    return not (page.layout.in_margin[box.start] or page.in_promotion[box.start])


def _priced(page: Structure, groups: Sequence[Sequence[Box]]) -> Iterator[list[Box]]:
    """Yield the boxes that have a price tag, of each group in which several do."""
    tags = [place for place in page.layout.priced if page.layout.sizes[place] <= 2 * _A_PRICE_TAG]
    for group in groups:
        found = [box for box in group if bisect_left(tags, box.start) < bisect_left(tags, box.end)]
        if len(found) > 1:
            yield found
