"""The `product` schema: what is declared, checked against what is shown."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from turbohtml import Element

from occam_crawler.page.cards import link_of
from occam_crawler.page.declared import Thing
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import line_of, texts_in
from occam_crawler.page.visible import VisiblePage, likeness
from occam_crawler.records import identifiers
from occam_crawler.records.currencies import currency_of, sign_in
from occam_crawler.records.offers import (
    Offer,
    declared_fields,
    embedded_product,
    offers_of,
    products_in,
    tagged_offers,
)
from occam_crawler.records.price_tags import LIKELY, POSSIBLE, PriceTag, PriceTags
from occam_crawler.records.schema import FieldType, Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import IN_STOCK, OUT_OF_STOCK, Stock, stock_in
from occam_crawler.records.values import decimal_text, text_in
from occam_crawler.records.visible_values import labelled, name_of

Fields = dict[str, Found | None]

_SURE = 3.0
_NEAR = 12
_A_NAME = 60
_PROSE = ("article", "forum", "documentation")


def products(page: ScrapedPage) -> list[Fields]:
    """Return the page's own product, or else those that it lists."""
    things = products_in(page)
    is_tagged = "product" in page.declared.meta.get("og:type", "")
    if not (things or is_tagged or page.metadata["page_type"] == "product" or _may_sell(page)):
        return []
    tags = PriceTags(page.visible, page.values)
    main = _main_thing(page, things)
    listed = tags.listed
    own = page.visible.apart_from(card for group in tags.cards for card in group)
    stock, sku = Stock(own), first(identifiers.shown_skus(own))
    if _is_one_product(page, tags, stock, main, has_sku=bool(sku), cards=len(listed)):
        return [_own_product(page, own, tags, stock, main, sku)]
    if page.metadata["page_type"] in _PROSE and not (things or any(map(_has_picture, listed))):
        return []
    declared = [_declared_item(page, thing) for thing in things]
    by_url = {url.value: each for each in declared if (url := each["url"])}
    cards = [_card(page, tags, card) for card in listed] if len(listed) > 1 else []
    for card in cards:
        known = by_url.get(card["url"] and card["url"].value, {})
        card |= {name: found for name, found in known.items() if not card.get(name)}
    return cards if len(cards) >= len(declared) else [each for each in declared if each["name"]]


def _may_sell(page: ScrapedPage) -> bool:
    """An article that names a sum of money is no shop, unless it also offers to sell."""
    if page.visible.body.select_one("[class*=price i], [id*=price i]"):
        return True
    if not has_price(" ".join(page.visible.body.text.split())):
        return False
    if page.metadata["page_type"] not in _PROSE:
        return True
    stock = Stock(page.visible)
    return bool(stock.button or stock.said or first(identifiers.shown_skus(page.visible)))


def _main_thing(page: ScrapedPage, things: Sequence[Thing]) -> Thing | None:
    """Return the declared product that the page is named after."""
    names = [
        page.metadata["headline"] or "",
        line_of(page.visible.heading) if page.visible.heading else "",
    ]
    alone = [thing for thing in things if thing.under not in ("itemListElement", "item")]

    def fit(thing: Thing) -> float:
        name, url = (text_in(thing.data.get(key)) for key in ("name", "url"))
        is_here = url and page.values.typed(url, FieldType.URL) == page.url
        return max(likeness(name, each) for each in names) + 0.3 * bool(is_here)

    best = max(alone, key=lambda thing: fit(thing) + 0.1 * ("offers" in thing.data), default=None)
    is_only = len({text_in(thing.data.get("name")) for thing in things}) == 1
    if best is None or fit(best) >= 0.6:
        return best
    name = text_in(best.data.get("name"))
    return best if is_only and (not name or fit(best) >= 0.2 or not page.visible.heading) else None


def _is_one_product(
    page: ScrapedPage,
    tags: PriceTags,
    stock: Stock,
    main: Thing | None,
    *,
    has_sku: bool,
    cards: int,
) -> bool:
    score, kind = tags.best.score if tags.best else POSSIBLE - 1, page.metadata["page_type"]
    is_tagged = "product" in page.declared.meta.get("og:type", "").replace("product.g", "")
    is_priced = any(offer.amount for offer in tagged_offers(page))
    is_on_sale = bool(stock.button or stock.said)
    if main and "AggregateOffer" not in str(main.data.get("offers"))[:200]:
        has_details = any(key in main.data for key in ("offers", "Offers", "sku", "hasVariant"))
        if has_details or (kind not in (*_PROSE, "listing") and not cards):
            return True
    if score >= LIKELY:
        is_clear = score >= _SURE and kind not in _PROSE and not cards
        return bool(main or is_tagged or is_on_sale or has_sku or is_clear or kind == "product")
    if (has_sku and (is_on_sale or score >= POSSIBLE)) or (stock.button and is_priced):
        return True
    signs = is_on_sale, has_sku, bool(main or is_tagged), kind == "product", score >= POSSIBLE
    return sum(signs) >= 2 + (kind in (*_PROSE, "listing") or cards > 2)


def _own_product(
    page: ScrapedPage,
    own: VisiblePage,
    tags: PriceTags,
    stock: Stock,
    main: Thing | None,
    sku: Found | None,
) -> Fields:
    meta = page.declared.meta
    name = first([Found(page.visible.heading and line_of(page.visible.heading), "the heading")])
    name = name or Found(page.metadata["headline"], "the title")
    offers = [*(offers_of(page, main) if main else ()), *tagged_offers(page)]
    if not any(offer.amount for offer in offers) and (
        state := embedded_product(page, name.value or "")
    ):
        main, offers = main or state[0], [*offers, state[1]]
    offer, tag = _agreed(offers, tags)
    fields = declared_fields(page, main, offer) if main else {}
    stocks = [each for each in ([offer] if offer and offer.stock else offers) if each.stock]
    if offer and "?" not in page.url:  # One size that is sold out does not end the product.
        stocks += [o for o in offers if o.stock and o.evidence == offer.evidence]
    in_stock = min(stocks, key=lambda each: each.stock != IN_STOCK, default=None)
    declared = in_stock and Found(
        in_stock.stock, in_stock.evidence.replace("price", "availability")
    )
    availability = stock.over(declared)
    if (
        tag
        and not offer
        and tag.score < _SURE
        and availability
        and availability.value == OUT_OF_STOCK
    ):
        tag = None
    gtins = (Found(identifiers.as_gtin(t), e) for t, e in labelled(own, identifiers.GTIN))
    picture = page.values.typed(meta.get("og:image", ""), FieldType.URL)
    others: Fields = {
        "name": name,
        "gtin": first(gtins),
        "mpn": first(labelled(own, identifiers.MPN, _is_short)),
        "brand": first(_brands(page, own)),
        "description": Found(page.metadata["description"], "the page's description"),
        "mainImage": Found(picture, "Open Graph og:image"),
    }
    fields |= {key: first([fields.get(key), found]) for key, found in others.items()}
    own_sku = fields.get("sku")
    is_shown = own_sku and re.search(
        rf"(?<![\w-]){re.escape(own_sku.value)}(?![\w/-])", page.visible.text
    )
    fields["sku"] = own_sku if is_shown else sku or own_sku
    nearby = [each for each in tags.own if tag and abs(each.place - tag.place) < _NEAR]
    currency = next((each for each in (offer, *offers) if each and each.currency), None)
    return fields | _prices(page, offer, tag, nearby, currency) | {"availability": availability}


def _agreed(offers: Sequence[Offer], tags: PriceTags) -> tuple[Offer | None, PriceTag | None]:
    """Return the offer and the tag that give the price. If they disagree, it is the tag alone."""
    best = tags.best if tags.best and tags.best.score >= LIKELY else None
    priced = [offer for offer in offers if offer.amount]
    least = max(POSSIBLE, best.score - _SURE) if best else POSSIBLE
    pairs = [
        (offer, tag)
        for offer in priced
        for tag in tags.current
        if tag.score >= least and offer.amount in (tag.amount, 100 * tag.amount, tag.amount / 1000)
    ]
    if pairs:
        return max(pairs, key=lambda pair: pair[1].score)
    sure = [offer for offer in priced if not offer.may_be_cents]
    is_old = sure and any(tag.is_old and tag.amount == sure[0].amount for tag in tags.own)
    if not sure or (best and (is_old or best.score >= LIKELY + 1)):
        return None, best
    return sure[0], None


def _prices(
    page: ScrapedPage,
    offer: Offer | None,
    tag: PriceTag | None,
    nearby: Sequence[PriceTag],
    currency: Offer | None,
) -> Fields:
    amount = tag.amount if tag else offer and offer.amount
    if not amount:
        return {}
    evidence = [offer.evidence] if offer else []
    evidence.append(f"shown as {tag.text!r}" if tag else "not shown")
    old: list[tuple[Decimal | None, str]] = [
        (each.amount, f"shown as an old price, {each.text!r}") for each in nearby if each.is_old
    ]
    old += [(offer.regular, offer.evidence)] if offer and offer.amount == amount else []
    sign = sign_in(tag.text) if tag else None
    code = currency.currency.upper() if currency else ""
    return {
        "price": Found(decimal_text(amount), ", ".join(evidence)),
        "regularPrice": first(
            Found(decimal_text(was), e) for was, e in old if was and was > amount
        ),
        "currencyRaw": first([Found(sign, evidence[-1])]),
        "currency": first(
            [
                currency_of(sign, "http://./", ""),
                Found(code, currency.evidence)
                if currency and re.fullmatch("[A-Z]{3}", code)
                else None,
                currency_of(sign or code, page.url, page.language),
            ]
        ),
    }


def _brands(page: ScrapedPage, own: VisiblePage) -> Iterator[Found]:
    for name in ("product:brand", "og:brand"):
        yield Found(text_in(page.declared.meta.get(name)), f"Open Graph {name}")
    for label in (identifiers.BRAND, identifiers.MAKER):
        yield from labelled(own, label, _is_short)


def _declared_item(page: ScrapedPage, thing: Thing) -> Fields:
    offer = next((each for each in offers_of(page, thing) if each.amount), None)
    address = text_in(thing.data.get("url") or ((offer and offer.identifiers) or {}).get("url"))
    return {
        **declared_fields(page, thing, offer),
        **_prices(page, offer, None, (), offer),
        "url": first([Found(page.values.typed(address, FieldType.URL), f"{thing.syntax} url")]),
        "availability": first([offer and Found(offer.stock, thing.syntax)]),
    }


def _card(page: ScrapedPage, tags: PriceTags, card: Element) -> Fields:
    own, values = tags.within(card), page.values
    tag = next((each for each in own if not (each.is_old or each.is_other)), None)
    picture = card.select_one("img")
    address = picture and (picture.attr("data-src") or picture.attr("src"))
    return {
        "url": first([Found(values.typed(link_of(card) or "", FieldType.URL), _listed_on(page))]),
        "name": first([name_of(card)]),
        "availability": stock_in(card, texts_in(card)),
        "mainImage": first([Found(values.typed(address or "", FieldType.URL), "its picture")]),
        **_prices(page, None, tag, own, None),
    }


def _listed_on(page: ScrapedPage) -> str:
    return f"listed on {page.url}"


def _has_picture(card: Element) -> bool:
    return card.select_one("img") is not None


def _is_short(text: str) -> bool:
    return len(text) <= _A_NAME
