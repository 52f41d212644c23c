"""The `article` schema, from a page's metadata and its Markdown."""

import re
from collections.abc import Sequence
from functools import cache, partial

from turbohtml import Element

from occam_crawler.page.card_links import link_of
from occam_crawler.page.cards import TEASER_HEADING
from occam_crawler.page.declared import Thing, listed
from occam_crawler.page.metadata import Metadata
from occam_crawler.page.texts import line_of
from occam_crawler.page.words import count_words
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from occam_crawler.records.visible_values import name_of

_ARTICLES = ("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle", "Report")
_BETWEEN_AUTHORS = re.compile(r", (?!Jr|Ph|M\.?D)| and | & ")
_LEAST_UNSIGNED_WORDS = 120


def articles(page: ScrapedPage, markdown: str | None) -> list[FoundFields]:
    """Return a record for each teaser of a listing, or one for a page that is an article."""
    things = page.declared.of_type(*_ARTICLES)
    declares_one = len({text_in(thing.data.get("headline")) for thing in things}) == 1
    if page.metadata["page_type"] == "listing" and not declares_one:
        return _teasers(page)
    if markdown and _is_article(page.metadata, markdown, declares_one):
        return [_article(page, things, markdown)]
    return []


def _is_article(metadata: Metadata, markdown: str, declares_one: bool) -> bool:
    """Say whether a page declares an article, or looks like one and is signed, dated or long."""
    if declares_one:
        return metadata["page_type"] != "product"
    if metadata["page_type"] != "article":
        return False
    is_signed = bool(metadata["published"] or metadata["author"])
    return is_signed or count_words(markdown) > _LEAST_UNSIGNED_WORDS


def _article(page: ScrapedPage, things: Sequence[Thing], markdown: str) -> FoundFields:
    metadata, values = page.metadata, page.values
    picture = page.declared.meta.get("og:image") or text_in(page.declared.at("image")[:1])
    fields = {
        "headline": Found(metadata["headline"], "the page's headline"),
        "inLanguage": Found(metadata["language"], "the page's language"),
        "description": Found(metadata["description"], "the page's description"),
        "datePublished": Found(
            values.date(metadata["published"] or ""), "the day it was published"
        ),
        "dateModified": Found(values.date(metadata["modified"] or ""), "the day it was modified"),
        "authors": _authors(page, things),
        "mainImage": Found(values.typed(picture, FieldType.URL), "the page's picture"),
        "articleBody": Found(markdown, "the main content"),
    }
    return {name: first([found]) for name, found in fields.items()}


def _authors(page: ScrapedPage, things: Sequence[Thing]) -> Found:
    """Return the authors that the first article declares, or else those of the byline."""
    if things:
        people = map(page.declared.resolved, listed(things[0].data.get("author")))
        if names := [name for name in map(text_in, people) if name and "://" not in name]:
            return Found(names, f"{things[0].syntax} author")
    byline = _BETWEEN_AUTHORS.split(page.metadata["author"] or "")
    return Found(list(filter(None, byline)), "the byline")


def _teasers(page: ScrapedPage) -> list[FoundFields]:
    headings = page.visible.main_list(page.visible.body.select(TEASER_HEADING))
    details = cache(partial(_details, page))  # One <article> may hold every teaser.
    return [_teaser(page, each) | details(each.closest("article, li") or each) for each in headings]


def _teaser(page: ScrapedPage, heading: Element) -> FoundFields:
    url = page.values.typed(link_of(heading) or "", FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "headline": first([name_of(heading), Found(line_of(heading), "shown in its card")]),
    }


def _details(page: ScrapedPage, card: Element) -> FoundFields:
    time, summary = card.select_one("time"), card.select_one("p")
    day = time and page.values.date(time.attr("datetime") or line_of(time))
    return {
        "datePublished": first([Found(day, "shown in its card")]),
        "description": first([Found(summary and line_of(summary), "shown in its card")]),
    }
