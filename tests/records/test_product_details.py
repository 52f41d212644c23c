"""A product's variants, pictures, breadcrumbs, properties, SKU and brand."""

import json
from html import escape

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

URL = "http://shop.test/p/tee"
KEYS = ("sku", "name", "price", "regularPrice", "availability")
VARIANTS = [
    dict(zip(KEYS, ("TEE-S", "S", "19.00", None, "OutOfStock"), strict=True)),
    dict(zip(KEYS, ("TEE-M", "M", "21.00", "25.00", "InStock"), strict=True)),
]


def tee(shown="", head="", url=URL):
    body = f"<h1>Sailing tee</h1><p class=price>£19.00</p><button>Add to cart</button>{shown}"
    (record,) = extract(page("Sailing tee", body + described("Tee"), head), url, "product")
    return record


def declared(**more):
    offer = {"@type": "Offer", "price": "19.00"}
    return linked_data({"@type": "Product", "name": "Sailing tee", "offers": offer, **more})


def state(value):
    return f"<script type=application/json>{json.dumps(value)}</script>"


def shopify(title="Sailing tee"):
    small = {"id": 4001, "title": "S", "option1": "S", "sku": "TEE-S", "price": 1900}
    medium = {"id": 4002, "title": "M", "option1": "M", "sku": "TEE-M", "price": 2100}
    medium |= {"available": True, "compare_at_price": 2500}
    return state({"title": title, "variants": [small | {"available": False}, medium]})


def woocommerce():
    variants = [
        {"attributes": {"attribute_size": size}, "sku": f"TEE-{size}", "is_in_stock": size == "M"}
        | {"display_price": price, "display_regular_price": regular}
        for size, price, regular in (("S", 19, 19), ("M", 21, 25))
    ]
    return f'<form data-product_variations="{escape(json.dumps(variants))}"><p>Size</p></form>'


def offers(**more):
    old = {"priceType": "StrikethroughPrice", "price": 25}
    small = {"name": "S", "sku": "TEE-S", "price": 19, "availability": "OutOfStock"}
    medium = {"name": "M", "sku": "TEE-M", "price": 21, "availability": "InStock"}
    return [small, medium | {"priceSpecification": old} | more]


@pytest.mark.parametrize("markup", [declared(offers=offers()), shopify(), woocommerce()])
def test_variants_are_read_alike_from_each_source(markup):
    assert tee(markup)["variants"] == VARIANTS


@pytest.mark.parametrize(
    ("markup", "query"), [(shopify(), "variant=4002"), (woocommerce(), "attribute_size=M")]
)
@pytest.mark.parametrize("head", ["", declared(sku="TEE-S")])
def test_the_url_may_ask_for_a_variant_that_is_only_embedded(markup, query, head):
    record = tee(markup, head, f"{URL}?{query}")
    assert {key: record[key] for key in KEYS} == VARIANTS[1] | {"name": "Sailing tee"}


def test_embedded_state_adds_what_the_declared_variants_lack():
    bare = [{"price": 19, "url": "?variant=4001"}, {"price": 21, "url": "?variant=4002"}]
    assert tee(declared(offers=bare) + shopify())["variants"] == VARIANTS


@pytest.mark.parametrize(
    ("amounts", "prices"),
    [
        ((1900, 2100), ["19.00", "21.00"]),
        ((19, 210), ["19.00", "210.00"]),
        ((500, 700), [None] * 2),
    ],
)
def test_the_page_tells_whether_whole_numbers_are_cents(amounts, prices):
    variants = [{"sku": f"T-{amount}", "price": amount} for amount in amounts]
    record = tee(state({"name": "Sailing tee", "variants": variants}))
    assert [each["price"] for each in record["variants"]] == prices


@pytest.mark.parametrize(
    "markup",
    [
        declared(),
        declared(offers=[{"price": 19, "seller": "Ann"}, {"price": 21, "seller": "Bo"}]),
        shopify("Wool cap"),
        f"<div class=related-products>{woocommerce()}</div>",
    ],
)
def test_sellers_and_other_products_are_no_variants(markup):
    assert tee(markup)["variants"] is None


@pytest.mark.parametrize(("price", "sku"), [(19, "TEE"), (21, "TEE-S")])
def test_a_record_keeps_the_products_sku_if_all_variants_cost_the_same(price, sku):
    assert tee(declared(sku="TEE", offers=offers(price=price)))["sku"] == sku


def test_a_variant_does_not_take_the_sku_that_is_shown_for_another():
    assert tee("<p>SKU: TEE-M</p>", declared(offers=offers()))["sku"] == "TEE-S"


@pytest.mark.parametrize(("shown", "gtin"), [("TEE-S", "4006381333931"), ("TEE-M", None)])
def test_a_variant_takes_a_shown_barcode_only_with_its_sku(shown, gtin):
    facts = f"<p>SKU: {shown}</p><p>EAN: 4006381333931</p>"
    assert tee(facts, declared(offers=offers()))["gtin"] == gtin


GALLERY = """<div class=product-gallery><a href=/a.jpg><img src=/a-small.jpg></a>
    <img src="data:," data-src=/b.jpg><img src=/b.jpg?width=80><img src=/zoom-icon.png>
    <a href=/p/cap><img src=/cap.jpg></a></div>"""


@pytest.mark.parametrize(
    "markup",
    [
        declared(image=["/a.jpg", {"@type": "ImageObject", "contentUrl": "/b.jpg"}, "/a.jpg"]),
        declared(image="/a.jpg") + GALLERY,
        f"<div class=related><div class=gallery><img src=x><img src=y></div></div>{GALLERY}",
    ],
)
def test_images(markup):
    assert tee(markup)["images"] == ["http://shop.test/a.jpg", "http://shop.test/b.jpg"]


STEPS = [
    {"position": 2, "item": {"@id": "/tops", "name": "Tops"}},
    {"position": 1, "name": "Home", "item": "/"},
    {"position": 3, "name": "Tee"},
]


@pytest.mark.parametrize(
    "markup",
    [
        linked_data({"@type": "BreadcrumbList", "itemListElement": STEPS}),
        "<p class=breadcrumbs>You are in: <a href='/'>Home</a> › <a href=/tops>Tops</a> › Tee</p>",
        "<nav aria-label=Breadcrumb><ol><li><a href='/'>Home</a><li><a href=/tops><b>Tops</b></a>"
        "<li>Tee</ol><a href=/p/cap>Next</a></nav>",
    ],
)
def test_breadcrumbs(markup):
    assert tee(markup)["breadcrumbs"] == [
        {"name": "Home", "url": "http://shop.test/"},
        {"name": "Tops", "url": "http://shop.test/tops"},
        {"name": "Tee", "url": None},
    ]


PROPERTIES = [{"name": "Fabric", "value": "Cotton"}, {"name": "Weight", "value": "180 g"}]
NO_PROPERTIES = """<table><tr><td>S</td><td>90</td><td>60</td><tr><td>Fit</td><td>Slim</td></table>
    <dl><dt>Delivery<dd>£4.00<dt>Availability<dd>In stock<dt>Size<dd><select><option>S</select></dl>
    <ul class=details><li>Soft<li>Opens at 9:30</ul>"""


@pytest.mark.parametrize(
    "markup",
    [
        declared(
            additionalProperty=[PROPERTIES[0], {"name": "Weight", "value": 180, "unitText": "g"}]
        ),
        "<table><tr><th>Fabric:</th><td>Cotton</td><tr><th>Weight</th><td>180 g</td></table>",
        "<dl><dt>Fabric<dd>Cotton<dt>Weight<dd>180 g</dl>",
        "<ul class=specs><li><b>Fabric:</b> Cotton<li>Weight: 180 g</ul>",
    ],
)
def test_additional_properties(markup):
    assert tee(markup + NO_PROPERTIES)["additionalProperties"] == PROPERTIES


def test_a_page_without_those_has_nulls():
    names = ("variants", "images", "breadcrumbs", "additionalProperties")
    assert list(map(tee().get, names)) == [None] * 4


@pytest.mark.parametrize(
    ("markup", "sku"),
    [
        ("<p>Use code SAVE20 at checkout</p>", None),
        ("<p>Free delivery with <b>code</b> <b>FIVE4U</b></p>", None),
        ("<p>Promo code: WINTER24</p>", None),
        ("<div><p>10% off your first order</p><p>Code: HELLO10</p></div>", None),
        ("<p>Usa el código VERANO5</p>", None),
        ("<p>Use code SAVE20</p><p>Item # 101095</p>", "101095"),
        ("<p>Code: TE-204</p>", "TE-204"),
        ("<p>100% cotton | Product code: TE-204</p>", "TE-204"),
        ("<span class=product-sku>TE-204</span>", "TE-204"),
        ("<p>4410/275</p>", "4410/275"),
        ("<p>5520/275</p>", None),
        ("<input type=hidden name=product_id value=4410275>", "4410275"),
        ("<script>track({productId: 5520275})</script>", None),
        ("<script>track({categoryId: 4410275})</script>", None),
        (declared(sku="Item # 101095"), "101095"),
        (declared(sku="SKU: TE-204"), "TE-204"),
        (declared(sku="SKU-204"), "SKU-204"),
        (declared(sku="ART 204"), "ART 204"),
    ],
)
def test_the_sku(markup, sku):
    assert tee(markup, url=f"{URL}-p4410275")["sku"] == sku


@pytest.mark.parametrize(
    ("markup", "brand"),
    [
        (declared(brand={"name": "Magic: The Gathering"}), "Magic: The Gathering"),
        (declared(brand="Brand: Magic: The Gathering"), "Magic: The Gathering"),
        ("<p>Brand: Magic: The Gathering</p>", "Magic: The Gathering"),
        (declared(brand="Mais artigos da marca: Lumen"), "Lumen"),
        ("<p><b>Marke \u200f : \u200e</b><span>Lumen</span></p>", "Lumen"),
        ("<p class=product__vendor>Lumen</p>", "Lumen"),
        (declared(brand="https://shop.test/lumen"), None),
        (declared(brand="list.php?maker=7"), None),
        ("<p>Marke: <a href=/l>mehr von Lumen</a></p>", "Lumen"),
        ("<a href=/stores/7>Visit the Lumen Store</a>", "Lumen"),
        ("<p>Lumen</p><script>track({brand: 'Lumen'})</script>", "Lumen"),
        ("<script>track({brand: 'Lumen'})</script>", None),
        ("<p>Lumen</p><p>Holt</p><i data-brand=Lumen></i><i data-brand=Holt></i>", None),
        ("<a href=/brands>Brands</a>", None),
        ("<div class=brands><img src=a alt=Lumen><img src=b alt=Holt></div>", None),
    ],
)
def test_the_brand(markup, brand):
    assert tee(markup)["brand"] == brand
