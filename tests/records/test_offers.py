"""Declared offers: a record has the values of one variant, and a price that anyone pays."""

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

URL = "http://shop.test/p/tee"
SMALL, MEDIUM = ("TEE-S", "19.00", "OutOfStock"), ("TEE-M", "21.00", "InStock")


def tee(data, shown="", url=URL):
    html = page("Sailing tee", f"<h1>Sailing tee</h1>{shown}{described('Tee')}", linked_data(data))
    (record,) = extract(html, url, "product")
    return record


def values(record):
    return record["sku"], record["price"], record["availability"]


def offer(variant, **more):
    _, price, stock = variant
    stock = f"https://schema.org/{stock}"
    return {"@type": "Offer", "price": price, "priceCurrency": "GBP", "availability": stock, **more}


def product(**more):
    return {"@type": "Product", "name": "Sailing tee", **more}


def as_offers(urls):
    return product(sku="TEE-S", offers=[offer(v, sku=v[0], url=url) for v, url in urls.items()])


def as_aggregate(urls):
    whole = {"@type": "AggregateOffer", "lowPrice": "19.00", "availability": "InStock"}
    return product(offers=whole | {"offers": as_offers(urls)["offers"]})


def as_items_offered(urls):
    items = {v: product(sku=v[0], url=url) for v, url in urls.items()}
    return product(offers=[offer(v, itemOffered=item) for v, item in items.items()])


def as_group(urls):
    variants = [product(sku=v[0], offers=offer(v, url=url)) for v, url in urls.items()]
    return {"@type": "ProductGroup", "@id": "#tee", "name": "Sailing tee", "hasVariant": variants}


def as_variants_of(urls):
    group = as_group(urls)
    variants = [each | {"isVariantOf": {"@id": "#tee"}} for each in group.pop("hasVariant")]
    return [group, *variants]


def as_variants_of_copies(urls):
    group = {"@type": "ProductGroup", "name": "Sailing tee", "productGroupID": "TEE"}
    return [each | {"isVariantOf": group} for each in as_group(urls)["hasVariant"]]


def as_namesakes(urls):
    return as_group(urls)["hasVariant"]


def as_graph(urls):
    offers = [each | {"@id": f"#{each['sku']}"} for each in as_offers(urls)["offers"]]
    named = [{"@id": each["@id"], "@type": "Offer"} for each in offers]
    return {"@graph": [product(offers=named), *offers]}


SHAPES = [as_offers, as_aggregate, as_items_offered, as_group, as_graph]
SHAPES += [as_variants_of, as_variants_of_copies, as_namesakes]
BY_QUERY = {SMALL: "/p/tee?size=s", MEDIUM: "/p/tee?size=m"}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("shown", "variant"),
    [("", MEDIUM), ("<p class=price>£19.00</p>", SMALL), ("<p class=price>£21.00</p>", MEDIUM)],
)
def test_a_record_is_of_the_variant_that_is_shown_or_else_of_one_in_stock(shape, shown, variant):
    assert values(tee(shape(BY_QUERY), shown)) == variant


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("urls", "url"),
    [
        (BY_QUERY, f"{URL}?size=s"),
        (BY_QUERY, "http://shop.test/sale/p/tee/?utm_source=mail&size=s"),
        (BY_QUERY, f"{URL}?item=TEE-S"),
        ({SMALL: "/p/tee-small", MEDIUM: "/p/tee-medium"}, f"{URL}-small"),
    ],
)
def test_a_record_is_of_the_variant_that_the_url_asks_for(shape, urls, url):
    for shown in ("", "<p class=price>£21.00</p>"):
        assert values(tee(shape(urls), shown, url)) == SMALL


def test_a_variant_takes_no_stock_or_barcode_from_another():
    small = {"@type": "Offer", "sku": "TEE-S", "price": "19.00"}
    data = product(sku="TEE-M", gtin13="4006381333931", offers=[small, offer(MEDIUM, sku="TEE-M")])
    record = tee(data, "<p class=price>£19.00</p>")
    assert (*values(record), record["gtin"]) == ("TEE-S", "19.00", None, None)


@pytest.mark.parametrize("is_linked_back", [False, True])
def test_another_products_offer_in_a_graph_is_not_taken(is_linked_back):
    cap, its_offer = product(name="Wool cap", **{"@id": "#cap"}), offer(MEDIUM, **{"@id": "#o"})
    if is_linked_back:
        its_offer["itemOffered"] = {"@id": "#cap"}
    else:
        cap["offers"] = {"@id": "#o"}
    assert values(tee({"@graph": [product(sku="TEE"), cap, its_offer]})) == ("TEE", None, None)


def test_an_offer_that_names_its_product_is_that_products():
    own = offer(MEDIUM, itemOffered={"@id": "#tee"})
    assert values(tee({"@graph": [product(sku="TEE-M", **{"@id": "#tee"}), own]})) == MEDIUM


@pytest.mark.parametrize(
    "other",
    [
        {"validForMemberTier": {"@id": "#gold"}},
        {"validForMemberTier": {"@id": "#gold"}, "priceType": "StrikethroughPrice", "price": 30},
        {"name": "Member price"},
        {"@type": "DeliveryChargeSpecification"},
        {"@type": "PaymentChargeSpecification"},
        {"priceComponentType": "https://schema.org/Installment"},
        {"billingDuration": 12, "unitCode": "MON"},
        {"eligibleQuantity": {"minValue": 10}},
        {"referenceQuantity": {"value": 100, "unitCode": "GRM"}},
    ],
)
def test_a_price_with_a_condition_or_for_something_else_is_no_price(other):
    plain = {"@type": "UnitPriceSpecification", "price": 21, "eligibleQuantity": {"minValue": 1}}
    other = plain | {"price": 4} | other
    for prices, price in (([other, plain], "21.00"), ([other], None)):
        record = tee(product(offers={"@type": "Offer", "priceSpecification": prices}))
        assert (record["price"], record["regularPrice"]) == (price, None)


def test_what_the_page_shows_of_another_variants_stock_is_not_taken():
    shown = "<p class=price>£21.00</p><p>In stock</p><button>Add to cart</button>"
    assert values(tee(as_offers(BY_QUERY), shown, f"{URL}?size=s")) == SMALL
