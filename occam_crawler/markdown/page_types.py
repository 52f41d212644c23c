"""What type of page it is, where its markup or its URL settles that or points to it."""

import re
from collections.abc import Mapping
from enum import StrEnum

from occam_crawler.page.cards import TEASER
from occam_crawler.page.content import Content
from occam_crawler.page.metadata import Subject
from occam_crawler.page.prices import has_price


class PageType(StrEnum):
    ARTICLE = "article"
    DOCUMENTATION = "documentation"
    PRODUCT = "product"
    LISTING = "listing"
    FORUM = "forum"
    OTHER = "other"


# The classes that blogs, shops, forums and manuals give a page, and schema.org's types.
# The first row that matches wins.
_DECLARED = (
    (PageType.PRODUCT, {"single-product", "template-product", "catalog-product-view"}),
    (PageType.FORUM, {"discussionforumposting", "qapage", "section-viewtopic", "single-topic"}),
    (PageType.ARTICLE, {"single-post", "post-template"}),
    (PageType.DOCUMENTATION, {"apireference", "docs-doc-page"}),
    (
        PageType.LISTING,
        {
            *("archive", "search-results", "searchresultspage", "collectionpage"),
            *("tag-template", "author-template", "template-collection", "catalog-category-view"),
        },
    ),
)
_LISTING_PATH = re.compile(
    r"/(tags?|category|categories|authors?)/[^/]+/?$|/(19|20)\d\d/(\d\d/){0,2}(page/\d+/?)?$"
)
_AN_ARTICLE = 80
"""Words of prose. It is a guess, at two short paragraphs."""
_A_LONG_LIST = 30
"""Cards in one group. It was chosen with the weights in `likeliest_types`."""
_PRODUCT_KINDS = frozenset({"product", "productgroup", "og:product", "product.item"})
_PRODUCT_PATH = re.compile(r"/(products?|dp|item)/[^/]")
_CATALOGUE_PATH = re.compile(r"/(collections?|c|category|categories|shop)(/|$)")
_MANUAL_PATH = re.compile(r"/(docs?|documentation|manual|reference|api)/")


def declared_type(content: Content, subject: Subject) -> PageType | None:
    """Return the type that a page's classes, declared data, generator or address give it."""
    kinds = set(subject.kinds.lower().split())
    for page_type, names in _DECLARED:
        if not kinds.isdisjoint(names):
            return page_type
    if content.generated_as:
        return PageType(content.generated_as)
    if {"blog", "hfeed"} <= kinds or {"blog", "home"} <= kinds:
        return PageType.LISTING
    is_indexed = _LISTING_PATH.search(subject.path)
    if is_indexed and (content.has(TEASER) or 5 * content.link_words > content.words):
        return PageType.LISTING
    return None


def likeliest_types(
    odds: Mapping[PageType, float], subject: Subject, share_in_cards: float, most_cards: int
) -> list[PageType]:
    """Rank the types by the model's log odds, plus those of some signs that settle nothing alone.

    `most_cards` is the size of the largest group of cards outside the margins and promotions.
    The model has few shops, listings and manuals to learn from, and undervalues these signs.
    The weights were chosen on folds 1 to 4 of WCXB, and on the pages of some shops.
    """
    kinds = subject.kinds.lower().split()
    is_at_product = _PRODUCT_PATH.search(subject.path)
    is_catalogue = "product.group" in kinds or _CATALOGUE_PATH.search(subject.path)
    # Some shops declare every page a product, and so a long list outweighs that.
    is_declared = not _PRODUCT_KINDS.isdisjoint(kinds) and most_cards < _A_LONG_LIST
    is_mostly_cards = share_in_cards > 0.5
    signs = (
        # A product's page may be mostly cards too, so they speak only against the other types.
        (PageType.LISTING, 5, is_mostly_cards),
        (PageType.PRODUCT, 5, is_mostly_cards),
        (PageType.LISTING, 2, is_catalogue and not is_at_product),
        (PageType.PRODUCT, 4, is_declared),
        (PageType.PRODUCT, 3, is_at_product),
        (PageType.DOCUMENTATION, 2, _MANUAL_PATH.search(subject.path)),
    )
    total = dict(odds)
    for page_type, weight, holds in signs:
        if holds:
            total[page_type] += weight
    return sorted(total, key=total.__getitem__, reverse=True)


def type_by_shape(content: Content, subject: Subject) -> PageType:
    """Return the type of a page that is too plain or too large for the model."""
    kinds = subject.kinds.lower().split()
    if content.count(TEASER) > 1 or 2 * content.link_words > content.words:
        return PageType.LISTING
    is_on_sale = content.has("button, input[type=submit]") and has_price(content.text)
    if "product" in kinds or is_on_sale:
        return PageType.PRODUCT
    if content.has("pre"):
        return PageType.DOCUMENTATION
    is_article = "article" in kinds or content.prose_words >= _AN_ARTICLE
    return PageType.ARTICLE if is_article else PageType.OTHER
