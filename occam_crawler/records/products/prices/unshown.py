"""The price of a product whose page leaves it to a script to show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from occam_crawler.page.amounts import is_whole
from occam_crawler.page.element_names import name_words
from occam_crawler.page.stated_prices import StatedPrice
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.offers import Offer
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.rivals import best_of, ranked

_NUMBERS = """
    mentions share rank amounts keys has_cents digits is_in_cents_too beside_name name_elsewhere
    share_of_highest is_in_attribute
    """.split()  # noqa: SIM905
STATED_PRICE = Chooser("stated_price", _NUMBERS)

SURE = 0.8
"""With nothing shown to confirm it. It was chosen by cross-validation."""

_START_OF_NAME = 20
_DESCRIBED = 3
"""The first mentions of an amount whose neighbouring keys are read."""


def unshown_offer(tags: PriceTags, name: str) -> Offer | None:
    """Return the price that an attribute of the page states, if the model is sure of it.

    A script's word alone is not enough: one in five of those was an old price, or lacked VAT.
    """
    attributes = {each.amount: each for each in reversed(tags.stated) if each.is_attribute}
    if not attributes:
        return None
    candidates = stated_candidates(tags.stated, name)
    best = best_of(ranked(STATED_PRICE, candidates, lambda each: each.amount), SURE)
    if best is None or best.amount not in attributes:
        return None
    if any(tag.amount in (best.amount, best.amount / 100) for tag in tags.all):
        return None  # It is shown after all, and where it stands it was not taken for the price.
    return Offer(best.amount, f"the attribute {attributes[best.amount].key}")


def stated_candidates(stated: Sequence[StatedPrice], name: str) -> dict[StatedPrice, Features]:
    """Describe each amount that is stated, under its first mention."""
    by_amount: dict[Decimal, list[StatedPrice]] = defaultdict(list)
    for each in stated:
        by_amount[each.amount].append(each)
    named = {each.amount for each in stated if _is_beside(name, each)}
    highest = max(by_amount, default=1)
    candidates = {}
    for rank, (amount, own) in enumerate(by_amount.items()):
        if _may_be_cents(own, by_amount):
            continue
        numbers = (
            len(own),
            len(own) / len(stated),
            rank,
            len(by_amount),
            len({each.key for each in own}),
            amount % 1 != 0,
            amount.adjusted(),
            100 * amount in by_amount,
            amount in named,
            len(named - {amount, 100 * amount}),
            float(amount / highest),
            any(each.is_attribute for each in own),
        )
        candidates[own[0]] = Features(numbers, set(_words_of(own)))
    return candidates


def _may_be_cents(own: Sequence[StatedPrice], amounts: dict[Decimal, list[StatedPrice]]) -> bool:
    """Say whether an amount is only ever a whole number, such as 1999, which may mean 19.99."""
    amount = own[0].amount
    are_whole = all(is_whole(each.amount) for each in own)
    return are_whole and amount >= 100 and 100 * amount not in amounts


def _is_beside(name: str, stated: StatedPrice) -> bool:
    start = name[:_START_OF_NAME].lower()
    return bool(start) and start in f"{stated.before} {stated.after}".lower()


def _words_of(mentions: Sequence[StatedPrice]) -> Iterator[str]:
    for key in {each.key for each in mentions}:
        yield f"whole:{key.lower()}"
        yield from (f"key:{word}" for word in name_words(key))
    for each in mentions[:_DESCRIBED]:
        yield from (f"near:{word}" for word in name_words(f"{each.before[-80:]} {each.after[:40]}"))
