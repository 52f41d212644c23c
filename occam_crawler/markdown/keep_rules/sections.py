"""Keeping a document whole: its title, its sentences, and the sections like its kept ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import Block, Box
from occam_crawler.page.structure import MANY_LINKS, Structure

_ANCHOR = "[id], a[name]"
_LISTS = ("ul", "ol", "dl", "li", "dt", "dd")
_OF_TEXT = frozenset(("p", "pre", "blockquote", *_LISTS))
_FULL_STOPS = (".", ":", "。")
_A_SENTENCE = 6
"""The fewest words in one. "Was this page helpful?" has fewer."""


def like_the_kept(page: Structure, keep: Sequence[bool]) -> Iterator[int]:
    """Yield the rest of a run of like sections, if at least two and at least half are kept.

    The model doubts what comes last on a page, such as the last two of six <div class="section">.
    """
    runs = defaultdict(list)
    for heading in page.headings:
        if section := _section_of(page, heading):
            runs[section.parent, heading.tag].append(section)
    for sections in runs.values():
        kept = [box for box in sections if _is_mostly_kept(page, box, keep)]
        if len(kept) >= 2 and 2 * len(kept) >= len(sections):
            dropped = (place for box in sections for place in box.places if not keep[place])
            yield from (place for place in dropped if _is_own_text(page, place))


def _section_of(page: Structure, heading: Box) -> Box | None:
    """Return the box that a heading opens, if it can be linked to and is not mostly links.

    A landing page's bands and a list of reviews have headings too, but seldom anchors.
    """
    box = heading.parent
    if box is None or box.start != heading.start or page.link_share(box) >= MANY_LINKS:
        return None
    is_named = heading.element.matches(_ANCHOR) or box.element.matches("section[id], .section[id]")
    return box if is_named or heading.element.select_one(_ANCHOR) else None


def _is_mostly_kept(page: Structure, box: Box, keep: Sequence[bool]) -> bool:
    sizes = page.tree.sizes[box.start : box.end]
    return 2 * sum(compress(sizes, keep[box.start : box.end])) > sum(sizes)


def title(page: Structure, keep: Sequence[bool], headline: str) -> list[int]:
    """Return the line that says the page's headline, even if it is not marked as a heading."""
    blocks = page.tree.blocks
    places = [place for place, block in enumerate(blocks) if block.text == headline]
    if any(keep[place] for place in places):
        return []
    return [n for n in places if not blocks[n].is_link and _is_own_text(page, n)][:1]


def sentences(page: Structure, keep: Sequence[bool], page_type: PageType) -> Iterator[int]:
    """Yield a manual page's sentences, from its title to its last kept text.

    Those right below the title count even in a header, as the NAME line of a man page does. From
    the first kept text on, so do shorter lines, lists and code.
    """
    blocks = page.tree.blocks
    if not _is_manual(page, page_type):
        return
    kept = [n for n in compress(range(len(keep)), keep) if blocks[n].box.tag in _OF_TEXT]
    if not kept:
        return
    start = kept[0] if page.title is None else page.title
    for place in range(start, kept[-1]):
        is_amid = (
            place > kept[0] and blocks[place].box.tag in _OF_TEXT and blocks[place].is_plain_text
        )
        if keep[place] or not (is_amid or _is_sentence(blocks[place])):
            continue
        if _is_own_text(page, place) or _is_in_the_titles_header(page, place):
            yield place


def _is_manual(page: Structure, page_type: PageType) -> bool:
    """The model calls many of a manual's short pages "other". Code shows what they are."""
    if page_type is PageType.OTHER:
        return page.tree.boxes[0].element.select_one("pre, code") is not None
    return page_type is PageType.DOCUMENTATION


def loose_text(page: Structure, keep: Sequence[bool]) -> Iterator[int]:
    """Yield the paragraphs and lists that lie in <body> itself, as on a hand-made page.

    Boilerplate comes in containers. This applies only if most of the page's text has none.
    """
    tree = page.tree
    root = tree.boxes[0]
    if root.tag != "body":
        return
    loose = [box for box in tree.boxes if box.parent is root and box.outer.tag in _OF_TEXT]
    places = [place for box in loose for place in box.places]
    places += [place for place, block in enumerate(tree.blocks) if block.box is root]
    if 2 * sum(tree.sizes[place] for place in places) <= sum(tree.sizes):
        return
    for place in places:
        if not (keep[place] or _is_only_links(tree.blocks[place])) and _is_own_text(page, place):
            yield place


def _is_only_links(block: Block) -> bool:
    """Say whether a line may be a menu. A list, or a sentence with many links, is more."""
    return block.is_link and block.box.tag not in _LISTS and not block.text.endswith(_FULL_STOPS)


def _is_sentence(block: Block) -> bool:
    is_prose = block.box.tag == "p" and block.is_plain_text and block.size >= _A_SENTENCE
    has_full_stop = block.text.endswith(_FULL_STOPS) or ". " in block.text
    return is_prose and (not block.links or has_full_stop)


def _is_in_the_titles_header(page: Structure, place: int) -> bool:
    """Say whether a block is in the margin that directly follows the title."""
    return page.title is not None and all(page.tree.in_margin[page.title + 1 : place + 1])


def _is_own_text(page: Structure, place: int) -> bool:
    block = page.tree.blocks[place]
    is_elsewhere = page.in_card[place] or page.in_comments[place] or not page.is_main(place)
    return bool(block.text) and not (is_elsewhere or block.controls)
