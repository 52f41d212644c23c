"""The whole price of a text node whose cents are in an element beside it."""

import re

from turbohtml import Element, Node, Text

from occam_crawler.page.normalising import with_whole_prices
from occam_crawler.page.texts import clean, line_of

_NOT_A_DIGIT = re.compile(r"\D")
_CENTS_AFTER_A_SEAM = re.compile(r"(?:\d\0[.,]|\d[.,]\0)\d\d(?![\d%])")


def with_its_cents(node: Node) -> str:
    """Return "$19.99" for the first node of `$19<sup>99</sup>` or of `$19<small>.99</small>`."""
    text, parent = line_of(node), node.parent
    digits = _NOT_A_DIGIT.sub("", text)
    if not (digits and isinstance(parent, Element)):
        return text
    joined = [each for each in with_whole_prices(parent) if type(each) is Text]
    same = [each for each in joined if line_of(each) == text]
    longer = [each for each in joined if _NOT_A_DIGIT.sub("", each.data).startswith(digits)]
    return next(map(_with_what_follows, same or longer), text)


def _with_what_follows(node: Text) -> str:
    following = node.next_sibling
    after = following.text if isinstance(following, Element) else ""
    seam = _CENTS_AFTER_A_SEAM.search(f"{node.data[-2:]}\0{after[:4]}")
    return clean(node.data + after if seam else node.data)
