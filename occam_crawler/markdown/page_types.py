"""What type of page it is, where its markup or its URL settles that."""

import re
from enum import StrEnum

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
_TEASERS = "article:has(:is(h1, h2, h3, h4) a[href])"
_AN_ARTICLE = 80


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
    if is_indexed and (content.has(_TEASERS) or 5 * content.link_words > content.words):
        return PageType.LISTING
    return None


def type_by_shape(content: Content, subject: Subject) -> PageType:
    """Return the type of a page that is too plain or too large for the model."""
    kinds = subject.kinds.lower().split()
    if content.count(_TEASERS) > 1 or 2 * content.link_words > content.words:
        return PageType.LISTING
    is_on_sale = content.has("button, input[type=submit]") and has_price(content.text)
    if "product" in kinds or is_on_sale:
        return PageType.PRODUCT
    if content.has("pre"):
        return PageType.DOCUMENTATION
    is_article = "article" in kinds or content.prose_words >= _AN_ARTICLE
    return PageType.ARTICLE if is_article else PageType.OTHER
