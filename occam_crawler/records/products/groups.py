"""Joining what a page declares of one product: its group, its variants and its offers.

Structured data may link them in either direction, as `hasVariant` or `isVariantOf`, and as
`offers` or `itemOffered`. Afterwards a product holds them all.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from occam_crawler.page.declared import Declared, Thing
from occam_crawler.records.values.conventions import text_in

Object = dict[str, Any]

IDENTIFIERS = ("sku", "productID", "mpn", "gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn")
"""The properties that name one variant, and so never pass from it to another."""

_IN_A_LIST = ("itemListElement", "item")


def joined(declared: Declared, products: Sequence[Thing]) -> list[Thing]:
    """Return the products with their offers, and each family of variants as one product."""
    variants = _variants_offered(declared, products)
    own = [product for product in products if id(product.data) not in variants]
    groups = _groups_by_member(declared, own)
    families: dict[int, list[Thing]] = defaultdict(list)
    for product in own:
        group = None if product.under in _IN_A_LIST else groups.get(id(product.data))
        families[id(group or product.data)].append(product)
    loose = _loose_offers_by_product(declared)
    return [_as_one(declared, family, groups, loose) for family in families.values()]


def offers_in(declared: Declared, holder: Object) -> list[Object]:
    return declared.objects(holder.get("offers") or holder.get("Offers"))


def _variants_offered(declared: Declared, products: Sequence[Thing]) -> set[int]:
    """Return the `id()` of each object that is only the `itemOffered` of a product's offer."""
    return {
        id(item)
        for product in products
        for offer in offers_in(declared, product.data)
        for item in declared.objects(offer.get("itemOffered"))
        if not offers_in(declared, item)
    }


def _groups_by_member(declared: Declared, products: Sequence[Thing]) -> dict[int, Object]:
    """Return each variant's group, by the `id()` of the variant's data."""
    by_name = {_group_name(each.data): each.data for each in products if _is_group(each)}
    groups, shared = {}, _shared_names(products)
    for product in products:
        for variant in declared.objects(product.data.get("hasVariant")):
            groups[id(variant)] = product.data
        number = product.data.get("inProductGroupWithID")
        group = next(iter(declared.objects(product.data.get("isVariantOf"))), None)
        name = _group_name(group) if group else text_in(number) or shared.get(id(product.data))
        if name:
            groups.setdefault(id(product.data), by_name.setdefault(name, group or {"@id": name}))
    return groups


def _shared_names(products: Sequence[Thing]) -> dict[int, str]:
    """Find the variants that no group joins: products of one name and URL, with different SKUs."""
    alike: dict[str, list[Object]] = defaultdict(list)
    for product in products:
        name, url = (text_in(product.data.get(key)) for key in ("name", "url"))
        if name and product.data.get("sku"):
            alike[f"{product.syntax} {name} {url.partition('?')[0]}"].append(product.data)
    return {
        id(member): name
        for name, members in alike.items()
        if len({text_in(each["sku"]) for each in members}) > 1
        for member in members
    }


def _is_group(product: Thing) -> bool:
    return "ProductGroup" in product.types


def _group_name(group: Object) -> str:
    return text_in([group.get(key) for key in ("productGroupID", "@id", "name")])


def _loose_offers_by_product(declared: Declared) -> dict[int, list[Object]]:
    offers = defaultdict(list)
    for offer in declared.of_type("Offer", "AggregateOffer"):
        for item in declared.objects(offer.data.get("itemOffered")):
            offers[id(item)].append(offer.data)
    return offers


def _as_one(
    declared: Declared,
    family: Sequence[Thing],
    groups: dict[int, Object],
    loose: dict[int, list[Object]],
) -> Thing:
    """Return a family's group, with every variant. A variant that stands alone adds to it."""

    def with_offers(product: Object) -> Object:
        is_linked = id(product) in loose and not offers_in(declared, product)
        return product | {"offers": loose[id(product)]} if is_linked else product

    head = family[0]
    group = groups.get(id(head.data), head.data)
    members = [each.data for each in family if each.data is not group]
    variants = {id(each): each for each in (*members, *declared.objects(group.get("hasVariant")))}
    data = with_offers(group)
    if len(members) == 1:
        data = data | {key: value for key, value in members[0].items() if key != "offers"}
    elif members:
        data = _shared_by(members) | data
    if variants:
        data = data | {"hasVariant": list(map(with_offers, variants.values()))}
    return head._replace(data=data)


def _shared_by(variants: Sequence[Object]) -> Object:
    """Return the first variant's name, and whatever else they all agree on, such as the brand."""
    first, *others = variants
    shared = {k: value for k, value in first.items() if all(e.get(k) == value for e in others)}
    return {"name": first.get("name")} | shared
