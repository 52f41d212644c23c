"""Product pages in the markup of common shop programs, model-written, with no declared data."""

import json
from html import escape

import pytest

from occam_crawler import extract
from tests.support.store import described, page

IN, OUT = "InStock", "OutOfStock"
SIZES = [("M", "19.00"), ("XL", "25.00")]


def woocommerce(has):
    buy = """<p class="stock in-stock">12 in stock</p><form class=cart method=post>
        <div class=quantity><input type=number name=quantity value=1></div><button type=submit
        name=add-to-cart class="single_add_to_cart_button button alt">Add to basket</button>
        </form>"""
    return f"""<div class="product type-product"><div class="summary entry-summary">
        <h1 class=product_title>Sailing tee</h1><p class=price><bdi><span>£</span>19.00</bdi></p>
        {buy if has else '<p class="stock out-of-stock">Out of stock</p>'}<div class=product_meta>
        <span class=sku_wrapper>SKU: <span class=sku>TEE-1</span></span> <span class=posted_in>
        Brand: <a href=/brand/lumen/>Lumen</a></span></div></div></div>"""


def woocommerce_variable(has):
    variants = [
        {"attributes": {"attribute_size": size}, "display_price": price, "is_in_stock": has}
        for size, price in SIZES
    ]
    return f"""<div class=summary><h1>Sailing tee</h1><p class=price>£19.00 – £25.00</p>
        <form class="variations_form cart" data-product_variations="{escape(json.dumps(variants))}">
        <table class=variations><tr><th><label for=size>Size</label><td><select id=size
        name=attribute_size><option value="">Choose an option<option>M<option>XL</select></table>
        <button type=submit class="single_add_to_cart_button button">Add to basket</button></form>
        <div class=product_meta>SKU: <span class=sku>TEE-1</span> <a href=/brand/l>Lumen</a></div>
        </div><script type=text/template><p>Sorry, this product is unavailable.</p></script>"""


def shopify_dawn(has):
    off, gone = ("", "") if has else ("disabled", " - Sold out")
    options = "".join(
        f"<option value=40{n} {off}>{size}{gone} - £{price}"
        for n, (size, price) in enumerate(SIZES)
    )
    return f"""<div class=product__info-container><p class="product__text caption">Lumen</p>
        <h1>Sailing tee</h1><p class=product__sku><span class=visually-hidden>SKU:</span>TEE-1</p>
        <div class=price><span class=visually-hidden>Regular price</span><span
        class="price-item price-item--regular">£19.00 GBP</span>
        <span class="badge price__badge-sale">
        Sale</span><span class="badge price__badge-sold-out">Sold out</span></div>
        <noscript><select name=id form=f>{options}</select></noscript><form id=f action=/cart/add>
        <button type=submit name=add class=product-form__submit {off}><span>
        {"Add to cart" if has else "Sold out"}</span></button></form><pickup-availability><p>
        Pickup currently unavailable at Leeds</p></pickup-availability></div>
        <script>var meta = {{"product": {{"id": 7, "vendor": "Lumen"}}}};</script>"""


def shopify_with_spare_labels(has):
    state = "class=btn" if has else "class='btn btn--sold-out' disabled"
    return f"""<div class=product-single><p class=product-single__vendor>Lumen</p>
        <h1>Sailing tee</h1><span class=product__price>£19.00</span><p>SKU: TEE-1</p>
        <form action=/cart/add><select name=id style="display:none"><option value=401>M - £19.00
        <option value=402>XL - £25.00</select><button type=submit {state}><span class=a>Add to cart
        </span><span class=b>Sold out</span></button></form><div class=back-in-stock><p>This item is
        out of stock</p><form><input type=email><button>Notify me</button></form></div></div>"""


def magento(has):
    options = [
        {"id": f"16{n}", "label": s, "products": [f"5{n}"]} for n, (s, _) in enumerate(SIZES)
    ]
    table = {
        "productId": "62",
        "attributes": {"144": {"label": "Size", "options": options}},
        "optionPrices": {f"5{n}": {"finalPrice": {"amount": p}} for n, (_, p) in enumerate(SIZES)},
    }
    config = json.dumps({"#product_addtocart_form": {"configurable": {"spConfig": table}}})
    buy = '<button type=submit class="action primary tocart" disabled>Add to Cart</button>'
    stock = "available'><span>In stock" if has else "unavailable'><span>Out of stock"
    return f"""<div class=product-info-main><h1 class=page-title>Sailing tee</h1>
        <div class=price-box><span class=price-label>As low as</span><span class=price>£19.00</span>
        </div><div class=product-info-stock-sku><div class='stock {stock}</span></div>
        <div class="product attribute sku"><strong class=type>SKU</strong>
        <div class=value>TEE-1</div>
        </div></div><form id=product_addtocart_form><input type=hidden name=product value=62>
        {buy if has else ""}</form><script type=text/x-magento-init>{config}</script></div>
        <table class=additional-attributes><tr><th>Manufacturer<td>Lumen</table>"""


def prestashop(has):
    icon = "<i class=material-icons>\ue14b</i>"
    return f"""<div class=col-md-6><h1 class=h1>Sailing tee</h1>
        <div class=current-price>£19.00</div>
        <form action=/cart id=add-to-cart-or-refresh><div class=product-variants>
        <div class=product-variants-item><span class=control-label>Size: M</span><select
        name=group[1]><option value=2 selected>M<option value=4>XL</select></div></div>
        <div class=product-add-to-cart><button class="btn add-to-cart" {"" if has else "disabled"}>
        {icon} Add to cart</button><span id=product-availability>
        {"" if has else f"{icon} Product available with different options"}</span></div></form>
        <div class=product-manufacturer><a href=/brand/1-lumen><img src=/img/m/1.jpg alt=Lumen></a>
        </div><div class=product-reference><label>Reference</label> <span>TEE-1</span></div>
        </div>"""


def opencart(has):
    return f"""<div class=col-sm-4><h1>Sailing tee</h1><ul class=list-unstyled><li>Brand: <a
        href="/index.php?route=product/manufacturer">Lumen</a><li>Product Code: TEE-1
        <li>Availability: {"In Stock" if has else "Out Of Stock"}</ul><ul class=list-unstyled><li>
        <h2>£19.00</h2><li>Ex Tax: £15.83</ul><div id=product><h3>Available Options</h3>
        <div class=form-group><label for=input-option226>Size</label><select name=option[226]
        id=input-option226><option value=""> --- Please Select --- <option value=15>M
        <option value=16>XL
        (+£6.00)
        </select></div><button type=button id=button-cart class=btn>Add to Cart</button></div>
        </div>"""


def shopware(has):
    choices = "".join(
        f"<div><input type=radio name=ab12 id=o{size} value={n}>"
        f"<label for=o{size}>{size}</label></div>"
        for n, (size, _) in enumerate(SIZES)
    )
    buy = """<form action=/checkout/line-item/add><select name=lineItems[ab][quantity]><option>1
        <option>2</select><button class="btn btn-buy">In den Warenkorb</button></form>"""
    said = "Sofort verfügbar, Lieferzeit: 1-3 Tage" if has else "Nicht mehr verfügbar"
    return f"""<div><h1 class=product-detail-name>Sailing tee</h1><div
        class=product-detail-manufacturer><a href=https://lumen.test title=Lumen><img src=/l.png
        alt=Lumen></a></div></div><div class=product-detail-buy><p class=product-detail-price>
        19,00 €*</p><div class=product-delivery-information><p class=delivery-information>{said}</p>
        </div><form><div class=product-detail-configurator-group><div>Größe</div>
        <div>{choices}</div>
        </div></form>{buy if has else ""}<div><span>Produktnummer:</span> <span>TEE-1</span></div>
        </div>"""


def oscar(has):
    buy = """<form action=/basket/add/7/><select name=child_id><option value=8>M<option value=9>XL
        </select><button type=submit class="btn btn-add-to-basket">Add to basket</button></form>"""
    alert = """<form id=alert_form><p>You can get an email alert when this product is back in stock.
        </p><input type=email name=email><button type=submit class=btn>Notify me</button></form>"""
    said = "In stock (12 available)" if has else "Unavailable"
    return f"""<div class=product_main><h1>Sailing tee</h1><p class=price_color>£19.00</p>
        <p class=availability><i class=icon></i> {said}</p>{buy if has else alert}</div>
        <table class=table><tr><th>SKU<td>TEE-1<tr><th>Brand<td>Lumen<tr><th>Tax<td>£0.00
        <tr><th>Availability<td>{said}</table>"""


def bigcommerce(has):
    choices = "".join(
        f"<input type=radio name=attribute[9] id=r{n} value={n}><label for=r{n}>{size}</label>"
        for n, (size, _) in enumerate(SIZES)
    )
    buy = "<input type=submit id=form-action-addToCart class=button value='Add to Cart'>"
    return f"""<section class=productView-details><h1>Sailing tee</h1><h2 class=productView-brand>
        <a href=/lumen/>Lumen</a></h2><span class=price>£19.00</span><dl><dt>SKU:<dd>TEE-1</dl>
        <form action=/cart.php><div class=form-field><label>Size: <small>Required</small></label>
        {choices}</div>{buy if has else "<div class=alertBox><p>Out of stock</p></div>"}</form>
        </section>"""


def with_stock_in_shops(has):
    here, there = ("In stock", "Out of stock") if has else ("Out of stock", "In stock")
    shops = "".join(f"<li><b>{town}</b> <span>{there}</span>" for town in ("Leeds", "Oban"))
    return f"""<div><h1>Sailing tee</h1><p>Brand: Lumen</p><p>Item no. TEE-1</p>
        <p class=price>£19.00</p><p>{here}</p>
        <button {"" if has else "disabled"}>Add to cart</button>
        <div><h3>Find it in a store</h3><ul>{shops}</ul></div></div>"""


def with_a_template(has):
    return f"""<div x-data><h1>Sailing tee</h1><p>Brand: Lumen</p><p>Item no. TEE-1</p>
        <p class=price>£19.00</p><p x-show="!variant.available">Sold out</p>
        {"<button>Add to bag</button>" if has else ""}</div>"""


UNPRICED = [(size, None) for size, _ in SIZES]
VARIANTS = {
    woocommerce: None,
    woocommerce_variable: SIZES,
    shopify_dawn: SIZES,
    shopify_with_spare_labels: SIZES,
    magento: SIZES,
    prestashop: UNPRICED,
    opencart: SIZES,
    shopware: UNPRICED,
    oscar: UNPRICED,
    bigcommerce: UNPRICED,
    with_stock_in_shops: None,
    with_a_template: None,
}


def record_of(program, has):
    html = page("Sailing tee", program(has) + described("Tee"))
    (record,) = extract(html, "http://shop.test/p/tee", "product")
    return record


@pytest.mark.parametrize("program", VARIANTS)
def test_a_product_that_is_in_stock(program):
    record = record_of(program, has=True)
    values = [record[name] for name in ("availability", "price", "sku", "brand")]
    assert values == [IN, "19.00", "TEE-1", "Lumen"]
    variants = [(each["name"], each["price"]) for each in record["variants"] or ()]
    assert (variants or None) == VARIANTS[program]


@pytest.mark.parametrize("program", VARIANTS)
def test_a_product_that_is_sold_out(program):
    assert record_of(program, has=False)["availability"] == OUT
