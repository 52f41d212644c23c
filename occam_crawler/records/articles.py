"""The `article` schema, from a page's metadata and its Markdown."""

import re
from functools import cache, partial

from turbohtml import Element

from occam_crawler.page.cards import link_of
from occam_crawler.page.declared import listed
from occam_crawler.page.texts import line_of
from occam_crawler.records.schema import FieldType, Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import text_in
from occam_crawler.records.visible_values import name_of

_ARTICLES = ("Article", "NewsArticle", "BlogPosting", "TechArticle", "ScholarlyArticle", "Report")
_OF_METADATA = {"headline": "headline", "inLanguage": "language", "description": "description"}
_A_FEW_LINES = 40


def articles(page: ScrapedPage, markdown: str | None) -> list[dict[str, Found | None]]:
    kind = page.metadata["page_type"]
    things = page.declared.of_type(*_ARTICLES)
    is_declared = len({text_in(thing.data.get("headline")) for thing in things}) == 1
    if kind == "listing" and not is_declared:
        cards = page.visible.main_list(
            page.visible.body.select(":is(h2, h3, h4):has(a), a :is(h2, h3, h4)")
        )
        details = cache(partial(_details, page))  # One <article> may hold every teaser.
        return [
            _teaser(page, card) | details(card.closest("article, li") or card) for card in cards
        ]
    is_signed = page.metadata["published"] or page.metadata["author"]
    is_prose = kind == "article" and (is_signed or len((markdown or "").split()) > 3 * _A_FEW_LINES)
    if not markdown or not (is_prose or (is_declared and kind != "product")):
        return []
    metadata: dict[str, object] = dict(page.metadata)
    fields = {name: Found(metadata[key], f"the page's {key}") for name, key in _OF_METADATA.items()}
    for name, key in (("datePublished", "published"), ("dateModified", "modified")):
        fields[name] = Found(page.values.date(str(metadata[key] or "")), f"the day it was {key}")
    people = (page.declared.resolved(p) for t in things[:1] for p in listed(t.data.get("author")))
    names = [name for name in map(text_in, people) if name and "://" not in name]
    byline = list(
        filter(None, re.split(r", (?!Jr|Ph|M\.?D)| and | & ", page.metadata["author"] or ""))
    )
    picture = page.declared.meta.get("og:image") or text_in(page.declared.at("image")[:1])
    fields |= {
        "authors": Found(names, f"{things[0].syntax} author")
        if names
        else Found(byline, "the byline"),
        "mainImage": Found(page.values.typed(picture, FieldType.URL), "the page's picture"),
        "articleBody": Found(markdown, "the main content"),
    }
    return [{name: first([found]) for name, found in fields.items()}]


def _teaser(page: ScrapedPage, heading: Element) -> dict[str, Found | None]:
    url = page.values.typed(link_of(heading) or "", FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "headline": first([name_of(heading), Found(line_of(heading), "shown in its card")]),
    }


def _details(page: ScrapedPage, card: Element) -> dict[str, Found | None]:
    time, summary = card.select_one("time"), card.select_one("p")
    day = time and page.values.date(time.attr("datetime") or line_of(time))
    return {
        "datePublished": first([Found(day, "shown in its card")]),
        "description": first([Found(summary and line_of(summary), "shown in its card")]),
    }
