"""Which of a page's amounts is its product's price, and which of its texts the name."""

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

URL = "http://shop.test/p/lamp"
BUY = "<button>Add to basket</button>"


def lamp(offer, head="", url=URL, language="en-GB", heading="<h1>Deck lamp</h1>"):
    html = page("Deck lamp", f"{heading}{offer}{described('Deck lamp')}", head)
    (record,) = extract(html.replace("en-GB", language), url, "product")
    return record


def declared(*offers, name="Deck lamp"):
    offers = [{"@type": "Offer", **offer} for offer in offers]
    return linked_data({"@type": "Product", "name": name, "offers": offers})


@pytest.mark.parametrize(
    "add_on",
    [
        "<p class='price sale-price'>£7.99</p><p>Three years of cover</p>",
        "<p>Add a warranty <b class=price>£7.99</b></p>",
        "<label><input type=checkbox> Spare wick <span class=current-price>£7.99</span></label>",
    ],
)
@pytest.mark.parametrize("layout", ["{add_on}<div><div>{own}</div></div>", "{own}{add_on}"])
def test_a_declared_price_that_is_shown_wins_over_an_add_on(add_on, layout):
    offer = layout.format(add_on=add_on, own="<p>Yours for £39.00 today</p>")
    assert lamp(offer + BUY, declared({"price": "39"}))["price"] == "39.00"


@pytest.mark.parametrize(
    "add_on", ["Add a 3-year warranty for £7.99", "Gift wrap <s>£5.00</s> <b>£3.00</b>"]
)
def test_an_add_on_is_not_the_price_without_declared_data(add_on):
    record = lamp(f"<p>{add_on}</p><p class=price>£39.00</p>{BUY}")
    assert (record["price"], record["regularPrice"]) == ("39.00", None)


@pytest.mark.parametrize("shown", ["<s>£45.00</s> £39.00", "Was £45.00</p><p>Now £39.00"])
def test_a_declared_price_that_is_shown_as_old_is_the_regular_price(shown):
    record = lamp(f"<p>{shown}</p>{BUY}", declared({"price": "45"}))
    assert (record["price"], record["regularPrice"]) == ("39.00", "45.00")


@pytest.mark.parametrize(
    ("shown", "language", "offered", "price"),
    [
        ("£3.350", "en-GB", None, "3.35"),
        ("£3.350", "en-GB", "3.35", "3.35"),
        ("£3,350", "en-GB", None, "3350.00"),
        ("$3.350", "en-US", "3.35", "3.35"),
        ("KWD 19.500", "en-GB", None, "19.50"),
        ("KWD 19.500", "ar", None, "19.50"),
        ("KWD 1,950", "en", None, "1950.00"),
        ("579,000 DT", "fr", None, "579.00"),
        ("$19.990", "en", None, "19990.00"),
        ("$19.990", "en", "19.990", "19990.00"),
        ("1.290 €", "de", "1.29", "1290.00"),
        ("3.350 £", "de", None, "3350.00"),
    ],
)
def test_three_digits_after_a_separator(shown, language, offered, price):
    head = declared({"price": offered}) if offered else ""
    assert lamp(f"<p class=price>{shown}</p>{BUY}", head, language=language)["price"] == price


@pytest.mark.parametrize(
    ("offer", "regular"),
    [
        ("<p class=price>$9</p><a href=/five>Pack of five <s>$45</s> $40</a>", None),
        ("<p class=price>$9</p><p>Pack of five <s>$45</s> $40</p>", None),
        ("<p class=price><s>$12</s> $9</p><a href=/five>Pack of five <s>$45</s> $40</a>", "12.00"),
        ("<p class=price>$9</p><p>RRP $12</p>", "12.00"),
        ("<p><span class=a1>$9</span> <span class=b2>$12</span> <span>-25%</span></p>", "12.00"),
        ("<p class=price>$9</p><p>Free shipping over $12</p>", None),
    ],
)
def test_only_the_products_own_old_price_is_its_regular_price(offer, regular):
    record = lamp(offer + BUY)
    assert (record["price"], record["regularPrice"]) == ("9.00", regular)


@pytest.mark.parametrize(
    "other",
    [
        "<h2>Instead</h2><div><a href=/p/oar><img src=o.png>Oar</a><p class=price>£15.00</p></div>",
        "<p>Add a warranty for <span class=price>£15.00</span></p>",
        "<p>Delivery: £4.95</p>",
        "<div data-price=15.00></div>",
    ],
)
def test_what_is_sold_out_takes_no_other_price(other):
    record = lamp(f"<p>SKU: DL-7</p><p>Sold out</p>{other}")
    assert (record["price"], record["availability"]) == (None, "OutOfStock")


@pytest.mark.parametrize(
    ("query", "shown", "expected"),
    [
        ("", "£21.00", ("M", "21.00", "InStock")),
        ("?size=s", "£19.00", ("S", "19.00", "OutOfStock")),
        ("?size=s", "£21.00", ("S", "19.00", "OutOfStock")),
        ("?size=l", "£21.00", ("L", None, "OutOfStock")),
    ],
)
def test_a_record_has_the_values_of_one_variant(query, shown, expected):
    head = declared(
        {"sku": "S", "price": "19", "availability": "OutOfStock", "url": "?size=s"},
        {"sku": "M", "price": "21", "availability": "InStock", "url": "?size=m"},
        {"sku": "L", "availability": "OutOfStock", "url": "?size=l"},
    )
    record = lamp(f"<p class=price>{shown}</p>", head, URL + query)
    assert (record["sku"], record["price"], record["availability"]) == expected


@pytest.mark.parametrize(
    ("offer", "price"),
    [
        ("<p><b><i><i>$</i><i>79</i></i><i><i>.</i>99</i></b></p>", "79.99"),
        ("<p><s>$</s><s>99.</s><s>99</s><b>$</b><b>79.</b><b>99</b></p>", "79.99"),
        ("<p class=price>Regular price $79.99</p>", "79.99"),
        ("<p class=price>66,66 € zzgl. MwSt.</p><p class=price>79,99 €</p>", "79.99"),
        ("<p>4.75</p><p><strong>79.99</strong></p>", "79.99"),
        ("<p class=price>12 990 ₸</p>", "12990.00"),
    ],
)
def test_prices_that_are_hard_to_find(offer, price):
    assert lamp(f"{offer}<p>SKU: DL-7</p>{BUY}", "<meta name=x class=price>")["price"] == price


@pytest.mark.parametrize(
    ("language", "shown", "expected"),
    [
        ("ja", "１２，８００円", ("12800.00", "JPY")),
        ("ja", "1万2800円", ("12800.00", "JPY")),
        ("ja", "1,980円（税抜 1,800円）", ("1980.00", "JPY")),
        ("zh-CN", "售价：12.98万元", ("129800.00", "CNY")),
        ("ko", "3만 9,000원", ("39000.00", "KRW")),
        ("ko", "5천만원", ("50000000.00", "KRW")),
        ("ko", "정가 45,000원 판매가 39,000원", ("39000.00", "KRW")),
        ("en-IN", "₹12.5 Lakh", ("1250000.00", "INR")),
        ("th", "๑,๒๙๐ บาท", ("1290.00", "THB")),
        ("ar", "١٢٩٫٥٠ ر.س", ("129.50", "SAR")),
        ("ru", "12 990 рублей", ("12990.00", "RUB")),
        ("ru", "1,2 млн ₽", ("1200000.00", "RUB")),
        ("ru", "12 тыс. руб.", ("12000.00", "RUB")),
        ("ru", "129 руб. 50 коп.", ("129.50", "RUB")),
        ("cs", "1.299,- Kč", ("1299.00", "CZK")),
        ("de", "1.299,– €", ("1299.00", "EUR")),
        ("sr", "12.990,00 дин", ("12990.00", "RSD")),
        ("ru", "Цена: 12 990", ("12990.00", None)),
        ("ko", "판매가 39,000", ("39000.00", None)),
        ("en", "Price: 1,299/-", ("1299.00", None)),
        ("en", "<b>Price:</b> 1299", ("1299.00", None)),
    ],
)
def test_notations(language, shown, expected):
    offer = f"<p>{shown}</p><p>SKU: DL-7</p><p>In stock</p>{BUY}"
    record = lamp(offer, declared(), language=language)
    assert (record["price"], record["currency"]) == expected


@pytest.mark.parametrize(
    "other", ["Weight: 1,290", "Model 1299", "4,500 sold", "<b class=price>20</b>% VAT"]
)
def test_a_number_that_nothing_calls_a_price_is_none(other):
    assert lamp(f"<p>{other}</p><p>SKU: DL-7</p>{BUY}", declared())["price"] is None


@pytest.mark.parametrize(
    ("shown", "offered", "price"),
    [
        ("£100.00 ex VAT (£120.00 inc VAT)", None, "100.00"),
        ("£120.00 inc VAT (£100.00 ex VAT)", None, "120.00"),
        ("<small>£120.00 inc VAT</small><br>£100.00 + VAT", None, "100.00"),
        ("100,00 € netto<br><b>119,00 €</b> brutto", None, "119.00"),
        ("100,00 € HT<br>120,00 € TTC", None, "100.00"),
        ("£100.00 ex VAT", None, "100.00"),
        ("£120.00 inc VAT (£100.00 ex VAT)", "100", "100.00"),
        ("£100.00 ex VAT (£120.00 inc VAT)", "120", "120.00"),
    ],
)
def test_of_prices_with_and_without_tax_the_main_one_is_taken(shown, offered, price):
    head = declared({"price": offered}) if offered else ""
    record = lamp(f"<p class=price>{shown}</p>{BUY}", head)
    assert (record["price"], record["regularPrice"]) == (price, None)


@pytest.mark.parametrize(
    ("shown", "offered", "price"),
    [
        ("<p class=price>$37.30</p><p class=price>Other sellers: $50.51</p>", "37", "37.30"),
        ("<p>$26.98 cashback</p><p>Case: $26.98</p><p>$2,698.00</p>", "2698.00", "2698.00"),
        ("<p class=price>$26.98</p>", "2698", "26.98"),
    ],
)
def test_a_declared_price_that_lacks_its_cents_or_is_in_cents(shown, offered, price):
    assert lamp(shown + BUY, declared({"price": offered}))["price"] == price


def test_a_price_that_a_script_will_show_is_read_from_its_attribute():
    offer = "<p class=price data-name='Deck lamp' data-product-price=39.95 data-price=39.95></p>"
    record = lamp(f"{offer}<p>SKU: DL-7</p>{BUY}")
    assert record["price"] == "39.95" and "attribute" in record["evidence"]["price"]


def test_a_price_that_only_an_analytics_script_has_is_not_taken():
    script = "<script>track({price: '33.29'})</script>"
    assert lamp(f"<p class=price></p><p>SKU: DL-7</p>{BUY}", script)["price"] is None


@pytest.mark.parametrize(
    ("prices", "price", "regular"),
    [
        ("<p>Regular price £{0}.00</p>", "20.00", None),
        ("<p>Regular price £{0}9.00</p><p>Sale price £{0}.00</p>", "20.00", "209.00"),
        ("<p>£{0}.00 ex. VAT</p><p>£{0}.99</p>", "20.99", None),
        ("<p>£{0}.00 ex. VAT <small>£{0}.99 inc. VAT</small></p>", "20.00", None),
        ("<p><s>£{0}.90</s> £{0}.00</p><p>£4 delivery</p>", "20.00", "20.90"),
    ],
)
def test_the_price_in_a_card(prices, price, regular):
    card = "<li><a href=/p/{0}><img src=p.png></a><h3><a href=/p/{0}>Lamp {0}</a></h3>" + prices
    html = page("Lamps", f"<h1>Lamps</h1><ul>{''.join(map(card.format, range(20, 26)))}</ul>")
    record = extract(html + described("Lamp"), URL, "product")[0]
    assert (record["price"], record["regularPrice"]) == (price, regular)


@pytest.mark.parametrize(
    "heading",
    [
        "<h1>Deck lamp <span>£39.00</span></h1>",
        "<h1>Chandlery</h1><h2>Deck lamp</h2>",
        "<h1>Lighting</h1><div class=x1>Deck lamp</div>",
        "",
    ],
)
def test_the_name_is_the_products_alone(heading):
    offer = f"<p class=price>£39.00</p><p>SKU: DL-7</p>{BUY}"
    assert lamp(offer, heading=heading)["name"] == "Deck lamp"


@pytest.mark.parametrize(
    ("written", "name"), [("Deck lampÂ®", "Deck lamp"), ("Holt deck lamp", "Holt deck lamp")]
)
def test_a_declared_name_wins_unless_it_is_garbled(written, name):
    assert lamp("<p>£39</p>", declared({"price": "39"}, name=written))["name"] == name
