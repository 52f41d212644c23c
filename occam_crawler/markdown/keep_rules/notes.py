"""Keeping short notes that stand apart from the text: warnings, standfirsts, numbers to call."""

from collections.abc import Iterator

from occam_crawler.page.blocks import Box
from occam_crawler.page.content import OWN_CONTENT, WARNING, WARNINGS
from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.structure import FEW_LINKS, Structure

_WARNINGS_AND_ALERTS = WARNINGS | {"alert"}
_BLOCKS_IN_A_WARNING = 8
_HEADERS_AND_FOOTERS = frozenset({"<header>", "<footer>", "footer"})
_OF_THIS_PAGE = frozenset({"page", "entry", "post", "article", "content", "hero"})
_LEAST_WORDS_IN_A_SENTENCE = 3
_A_NOTE = 60
"""The most words in a header or a footer that is kept. A longer one has a biography or a form."""


def warnings(page: Structure) -> Iterator[int]:
    """Yield the text of each small box that is named as a warning, even in a margin.

    A site's announcements are named "alert" too, so that name counts only within the main content.
    """
    for box in page.named(_WARNINGS_AND_ALERTS):
        blocks = page.tree.blocks[box.start : box.end]
        if len(blocks) > _BLOCKS_IN_A_WARNING or any(block.controls for block in blocks):
            continue
        if page.is_main(box.start) or _is_named_warning(box):
            for place, block in enumerate(blocks, box.start):
                if not (block.is_link or page.in_card[place]):
                    yield place


def _is_named_warning(box: Box) -> bool:
    return not WARNINGS.isdisjoint(box.names) or box.element.matches(WARNING)


def own_notes(page: Structure) -> Iterator[int]:
    """Yield the sentences in the page's own header, and in its article's footer."""
    tree = page.tree
    for box in page.named(_HEADERS_AND_FOOTERS):
        if sum(tree.sizes[box.start : box.end]) > _A_NOTE or not _is_this_pages(page, box):
            continue
        for place, block in enumerate(tree.blocks[box.start : box.end], box.start):
            is_sentence = block.size >= _LEAST_WORDS_IN_A_SENTENCE and block.is_plain_text
            if is_sentence and not (page.is_about_another_page(place) or page.in_comments[place]):
                yield place


def _is_this_pages(page: Structure, box: Box) -> bool:
    """Say whether a header or a footer belongs to this page, and not to the site or a teaser."""
    element = box.element
    if box.tag == "header":
        is_named_so = not _OF_THIS_PAGE.isdisjoint(words_of_element(element))
        return is_named_so and not element.closest("article")
    owner = element.closest(OWN_CONTENT)
    if owner is None or owner.select_one("h1") is None:
        return False
    return owner.tag == "article" or (box.tag == "footer" and page.link_share(box) < FEW_LINKS)


def telephones(page: Structure) -> Iterator[int]:
    """Yield the lines with a number to call, in the marked content or a sidebar."""
    for place, link in page.links_to_no_page.items():
        is_own = link.matches("[href^='tel:']") and link.closest(f"{OWN_CONTENT}, aside, .sidebar")
        if is_own and not page.is_about_another_page(place) and any(map(str.isdigit, link.text)):
            yield place
