"""The card of a category that has only one product, which no like card gives away."""

from collections.abc import Sequence

from turbohtml import Element

from occam_crawler.page.card_links import link_of, names_a_group
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.products.lists.card_urls import is_form_of, product_url
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_named_like_media


def lone_card(page: ScrapedPage, prices: Sequence[PriceTag]) -> Element | None:
    """Return the only box after the heading that has one of some prices and is another page's."""
    visible = page.visible
    later = (tag.element for tag in prices if tag.place > visible.start)
    linked = filter(visible.cards.may_be_a_card, visible.cards.linked_around(later))
    cards = {card for box in linked if _is_a_card(page, card := _widened(visible, box))}
    return cards.pop() if len(cards) == 1 else None


def _widened(visible: VisiblePage, card: Element) -> Element:
    """Take in the card's picture and button, which may be outside the box of its price."""
    link = link_of(card)
    for wider in card.ancestors:
        if card.tag in ("li", "article", "tr") or not isinstance(wider, Element):
            break
        if not visible.cards.may_be_a_card(wider) or link_of(wider) != link:
            break
        card = wider
    return card


def _is_a_card(page: ScrapedPage, box: Element) -> bool:
    """Say whether a box has a name or a picture that leads to another page of the shop.

    A link in a product's own box, such as "Size guide" or its seller's, is neither.
    """
    href = link_of(box)
    links = [each for each in (box, *box.select("a")) if (each.attr("href") or "").strip() == href]
    own = [link for link in links if not names_a_group(link, box)]
    is_titled = any(link.closest("h2, h3, h4") or link.select_one("h2, h3, h4") for link in own)
    if not (is_titled or any(link.select_one("img") for link in own)):
        return False
    if any(_repeats_the_heading(page.visible, link) for link in own):
        return False
    return _is_another_page(product_url(page, href or ""), page.url)


def _is_another_page(url: str | None, here: str) -> bool:
    if url is None or is_named_like_media(url) or not same_site(url, here):
        return False
    return not (is_form_of(url, here) or is_form_of(here, url))


def _repeats_the_heading(visible: VisiblePage, link: Element) -> bool:
    heading = visible.heading
    return heading is not None and split_words(line_of(heading)) == split_words(line_of(link))
