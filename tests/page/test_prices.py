"""The Markdown, the `product` record and a user's rule read a price in the same way."""

import random
import re

import pytest

from occam_crawler import extract, judge_page
from tests.support.store import described, page

URL = "http://shop.test/p/lamp"
PASTED = '<span style="font-weight:400">{}</span>'
RULES = {
    "fields": {
        "css": {"type": "price", "css": "#own"},
        "xpath": {"type": "price", "xpath": "//*[@id='own']"},
        "label": {"type": "price", "label": "Cost"},
    }
}


def lamp(offer, head=""):
    return page("Deck lamp", f"<h1>Deck lamp</h1>{offer}{described('Deck lamp')}", head)


def markdown_and_record(html):
    (record,) = extract(html, URL, "product")
    return judge_page(html, URL).markdown, record


@pytest.mark.parametrize(
    ("markup", "written", "price"),
    [
        ("£19<small>99</small>", "£19.99", "19.99"),
        ("£19<span>99</span>", "£19.99", "19.99"),
        ("£19 <sup>99</sup>", "£19.99", "19.99"),
        ("£19<small>.99</small>", "£19.99", "19.99"),
        ("<b>£19</b><span class=pence>99</span>", "**£19.99**", "19.99"),
        ("<sup>$</sup>19<sup>99</sup>", "$19.99", "19.99"),
        ("<span>$</span><span>1,299</span><span>00</span>", "$1,299.00", "1299.00"),
        ("<span>£</span>\n<span>19</span>\n<span>99</span>", "£ 19.99", "19.99"),
        ("<i></i><span>$</span><span>19<span>.</span></span><span>99</span>", "$19.99", "19.99"),
        ("<div>$</div><div>19</div><div class=cents>99</div>", "$19.99", "19.99"),
        ("19<sup>,99</sup> €", "19.99 €", "19.99"),
        ("19,<sup>99</sup>&nbsp;€", "19,99 €", "19.99"),
        ("19<sup>99 €</sup>", "19.99 €", "19.99"),
        ("19<sup>€99</sup>", "19.99 €", "19.99"),
        ("19€<sup>99</sup>", "19.99 €", "19.99"),
        ("19€99", "19.99 €", "19.99"),
        ("1.299<sup>99</sup> €", "1.299,99 €", "1299.99"),
        ("$1<span>000</span>", "$1000", "1000.00"),
        ("<span>£</span><span>1</span><span>2</span><span>.99</span>", "£12.99", "12.99"),
        ("<i></i><span>£</span><span>1</span><span>2</span><span>99</span>", "£12.99", "12.99"),
        ("<span>€20</span><span>24</span>h delivery", "€20 24h", "20.00"),
        ("$1,<span>000</span>", "$1,000", "1000.00"),
        ("£19<small>50% cotton</small>", "£19 50% cotton", "19.00"),
        ("£19<small>100% cotton</small>", "£19; 100% cotton", "19.00"),
        ("£19<small>12 colours</small>", "£19 12 colours", "19.00"),
        ("£19<span>12</span> reviews", "£19 12 reviews", "19.00"),
        ("<span>£19</span><span class=review-count>12</span>", "£19 12", "19.00"),
        ("£19.99<span>12</span>", "£19.99 12", "19.99"),
        ("£19<sup>1</sup>", "£19^1", "19.00"),
        ("£19.99<sup>12</sup>", "£19.99^12", "19.99"),
        ("£19<sup class=footnote>12</sup>", "£19^12", "19.00"),
        ("£19<sup><a href=/n>12</a></sup>", "£19[12]", "19.00"),
        ("19:<sup>90</sup> kr", "19.90 kr", "19.90"),
        ("KWD 19<sup>500</sup>", "KWD 19.500", "19.50"),
        ("£19<sup>500</sup>", "£19^500", "19.00"),
        ("£19<sup>99</sup> <span>In stock</span>", "£19.99 In stock", "19.99"),
        ("<span>19</span><span>€99</span>", "19.99 €", "19.99"),
        ("<span>19</span><span>€</span><span>99</span>", "19.99 €", "19.99"),
        ("<span>19</span><span>99 €</span>", "19.99 €", "19.99"),
        ("<span>1</span><span>299,00 €</span>", "1299,00 €", "1299.00"),
        ("$19<sup>99 USD</sup>", "$19.99 USD", "19.99"),
        ("<span>£19<span>99</span></span><span>12</span>", "£19.99 12", "19.99"),
        ("<span>£19</span><span>4.5</span>", "£19 4.5", "19.00"),
        ("£19 a m<sup>2</sup>", "£19 a m^2", "19.00"),
    ],
)
def test_a_price_in_parts_is_read_alike(markup, written, price):
    html = lamp(f"<div>Cost:</div><div class=price id=own>{markup}</div><button>Buy</button>")
    markdown, record = markdown_and_record(html)
    (ruled,) = extract(html, URL, RULES)
    assert written in markdown
    assert [record["price"], ruled["css"], ruled["xpath"], ruled["label"]] == [price] * 4


@pytest.mark.parametrize(
    ("markup", "written"),
    [
        ("About 10<sup>12</sup> grains for £5", "10^12 grains"),
        ("It cost $19. <b>20</b> people paid", "$19. **20** people"),
        ("Pay £19<br>50 people did", "\n50 people"),
        ("Of 5€10€ and 20€50% more", "5€10€ and 20€50% more"),
        ("Save <b>19 €</b> on 10<sup>12</sup> grains", "10^12 grains"),
        ("Save <b>19 €</b> 10<sup>12</sup> times", "10^12 times"),
        ("Type <code>19€99</code>", "`19€99`"),
        ("<pre><code>echo <span class=nv>$1</span>00</code></pre>", "echo $100"),
        ("Type <kbd><span>$1</span>00</kbd>", "$100"),
        (f"{PASTED.format('$2')}{PASTED.format('50')} a month", "$250 a month"),
        (f"{PASTED.format('$1')}{PASTED.format('5,000')}", "$15,000"),
        ("It is <span class=c1>$2</span><span class=c1>50</span> a month.", "$250 a month"),
        ("The fee went up to <span>$1</span>50 in May.", "$150 in May"),
        ("The deal cost $40<sup>12</sup> and rose.", "$40^12 and rose"),
        ("The deal cost $40<sup>99</sup> in all.", "$40.99 in all"),
        ("From only $40<sup>25</sup> a month", "$40.25 a month"),
    ],
)
def test_other_numbers_stay_as_they_are(markup, written):
    assert written in judge_page(lamp(f"<p>{markup}</p>"), URL).markdown


@pytest.mark.parametrize(
    ("markup", "written"),
    [
        ("<p>Pack of 6</p><p>£19<sup>99</sup></p>", "£19.99"),
        ("<p>Pack of 6 £19<sup>99</sup></p>", "£19.99"),
        ("<p><del>£29<small>99</small></del> <b>£19<small>99</small></b></p>", "**£19.99**"),
        ("<p><del>29<sup>99</sup> €</del> <b>19<sup>99</sup> €</b></p>", "**19.99 €**"),
        (f"<p>{'A fine lamp. ' * 30}</p><p>£19<sup>99</sup></p>", "£19.99"),
        ("<p itemprop=price>19<small>99</small></p>", "19.99"),
        ("<p class=cena>19<small>99</small></p>", "19.99"),
    ],
)
def test_a_price_in_parts_needs_no_class_of_its_own(markup, written):
    markdown, record = markdown_and_record(lamp(f"{markup}<button>Add to basket</button>"))
    assert written in markdown
    assert record["price"] == "19.99"


@pytest.mark.parametrize("around", ["", "class=price"])
@pytest.mark.parametrize(
    ("markup", "written", "prices"),
    [
        ("<span class=name>Rioja 2019</span><span class=price>€45</span>", "2019 €45", "45.00"),
        ("<span class=name>Rioja 2019</span><span class=price>45 €</span>", "2019 45 €", "45.00"),
        ("<span>Size 42</span><span>€89</span>", "Size 42 €89", "89.00"),
        ("<span>Size 42</span><span>89,00 €</span>", "Size 42 89,00 €", "89.00"),
        ("<span>Size 42</span><small>€89</small>", "Size 42 €89", "89.00"),
        ("<span class=size>42</span><span class=price>£89</span>", "42 £89", "89.00"),
        ("<span>42</span><span class=price><span>€</span>89</span>", "42 €89", "89.00"),
        ("<div>42</div><p><b>89,50 €</b> <del>99,50 €</del></p>", "**89,50 €**", "89.50"),
        ("<span>€45</span><span>€29</span>", "€45 €29", "45.00 29.00"),
        ("<span>19 €</span><span>25 €</span>", "19 € 25 €", "19.00 25.00"),
        ("<span>19<span>€</span></span><span>25<span>€</span></span>", "19€ 25€", "19.00 25.00"),
    ],
)
def test_a_number_before_a_price_is_no_part_of_it(around, markup, written, prices):
    html = lamp(f"<div {around}>{markup}</div><button>Add to basket</button>")
    markdown, record = markdown_and_record(html)
    assert written in markdown
    assert record["price"] in prices.split()


@pytest.mark.parametrize(
    "name", ["product-list__price", "product-list-price", "list-price", "price-before-tax"]
)
@pytest.mark.parametrize(
    ("beside", "is_struck"),
    [
        ("", False),
        ("<span>£39.00</span>", True),
        ("<span>£59.00</span>", False),
        ("<span class={}>£39.00</span>", False),
        ("<span>Save £6.00</span>", False),
        ("<span>(£0.25 / pair)</span>", False),
        ("<span class=shipping>£6.00</span>", False),
    ],
)
def test_a_list_price_is_struck_only_beside_a_lower_price(name, beside, is_struck):
    html = lamp(f"<p><span class={name}>£45.00</span> {beside.format(name)}</p>")
    assert ("~~" in judge_page(html, URL).markdown) == is_struck


def test_a_users_rule_takes_a_price_that_is_shown_before_a_hidden_one():
    schema = {"fields": {"price": {"type": "price", "css": ".price"}}}
    hidden = "<p class='price d-none'>£5.00</p>"
    assert extract(lamp(f"{hidden}<p class=price>£19.99</p>"), URL, schema)[0]["price"] == "19.99"
    assert extract(lamp(hidden), URL, schema)[0]["price"] == "5.00"


STRUCK = [
    "<del>{}</del>",
    "<strike>{}</strike>",
    "<span style='TEXT-DECORATION: Line-Through'>{}</span>",
    "<b class=text-decoration-line-through>{}</b>",
    "<span class='!line-through'>{}</span>",
    "<span class='line-through!'>{}</span>",
    "<span class='tw:line-through'>{}</span>",
    "<span class=was>{}</span>",
    "<span class=listPrice>{}</span>",
    "<span class=price--compare>{}</span>",
    "<div class=old-price><p>{}</p></div>",
    "<span class=a-price data-a-strike=true>{}</span>",
    "<span class=x7>{}</span>",
]
PLAIN = [
    "<span>{}</span>",
    "<span class='bold has-old-price'>{}</span>",
    "<span class='hover:line-through before:block'>{}</span>",
    "<ul class=price-list><li class=list-item>{}</li></ul>",
]
PARTS = [
    "£{}.{}",
    "£{}<small>{}</small>",
    "£{}<span>{}</span>",
    "<sup>$</sup>{}<sup>{}</sup>",
    "<span>$</span><span class=whole>{}<span>.</span></span><span class=fraction>{}</span>",
    "{}<sup>,{}</sup> €",
    "{}€{}",
]
NEIGHBOURS = [
    "",
    "<p>Pack of 6</p>",
    "<p>Reviews</p>",
    "<p>Items ship in 2 days</p>",
    "<p>12 reviews</p>",
    "<div>42</div>",
    "<span>Model 2019</span>",
    "<span class=rating>4.5</span>",
    "<span>25 sold</span>",
    "<p>Delivery: €5</p>",
    "<p>€3 shipping</p>",
]
HIDING = ["class=d-none", "class='stock hidden'", "class=hide", "hidden", "style=display:none"]
HIDING += ["class=no-display", "class=w-condition-invisible", "class=!hidden"]
SHOWING = ["class=stock", "class='hidden md:block'", "class=overflow-hidden", "class=hidden-xs"]


@pytest.mark.parametrize("seed", range(2))
def test_the_markdown_and_the_record_agree_on_generated_offers(seed):
    chance = random.Random(seed)
    for _ in range(40):
        now = str(chance.randint(1, 499)), f"{chance.randrange(100):02}"
        was = str(chance.randint(500, 999)), f"{chance.randrange(100):02}"
        parts, is_reduced, is_out = chance.choice(PARTS), *chance.choices([True, False], k=2)
        tags = [chance.choice(PLAIN).format(parts.format(*now))]
        if is_reduced:
            tags.insert(chance.randrange(2), chance.choice(STRUCK).format(parts.format(*was)))
        stock = f"<p {chance.choice(SHOWING if is_out else HIDING)}>Out of stock</p>"
        before, after = chance.choices([*NEIGHBOURS, stock if is_out else "<p>In stock</p>"], k=2)
        # The record of what is sold out takes no price that might be another product's.
        name = "class=price" if is_out else chance.choice(["class=price", ""])
        price = f"<div {name}>{' '.join(tags)}</div>"
        offer = f"<div>{before}{price}{after}<button>Add to basket</button>{stock}</div>"
        html = lamp(offer, "<style>.x7 { text-decoration: line-through }</style>")

        markdown, record = markdown_and_record(html)

        struck = re.findall(r"\d+\.\d\d", " ".join(re.findall("~~(.*?)~~", markdown)))
        charged = re.findall(r"\d+\.\d\d", re.sub("~~.*?~~", "", markdown))
        assert charged == [record["price"]] == [".".join(now)], offer
        assert record["regularPrice"] == (".".join(was) if is_reduced else None), offer
        assert struck == ([".".join(was)] if is_reduced else []), offer
        assert ("Out of stock" in markdown) == is_out, offer
        assert record["availability"] == ("OutOfStock" if is_out else "InStock"), offer


def test_the_price_on_a_variants_button_yields_to_the_products():
    variants = "<ul><li><button>Mini <b class=price>£3</b></button></ul>"
    _, record = markdown_and_record(lamp(f"{variants}<p class=price>£19.99</p>"))
    assert record["price"] == "19.99"
