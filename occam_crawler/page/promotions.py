"""Promotions: the parts of a page whose class or id says that they are about other things."""

import re
from functools import lru_cache

from turbohtml import Element

from occam_crawler.page.element_names import name_words, split_humps
from occam_crawler.page.texts import names_of

_PROMOTIONS = """
    related recommended recommendations recommend upsell upsells crosssell similar recently
    sponsored newsletter minicart
    """.split()  # noqa: SIM905
NAMES_OF_NO_CONTENT = frozenset(_PROMOTIONS) | frozenset(
    """
    popular trending promo promotion advert advertisement ads subscribe share sharing social
    breadcrumb breadcrumbs pagination pager calendar weather ticker poll signature postprofile
    """.split()  # noqa: SIM905
)
"""What is no part of the main content. A product's own price may still be in a `promo`."""

# Both are looked for within words too, since names are often run together: `relatedproducts`.
_ELSEWHERE = re.compile(
    rf"(?<!un)(?<!cor)(?:{'|'.join(_PROMOTIONS)})"
    r"|up-sell|cross-sell|mini-cart|cart-?(drawer|popup|summary)|sponsor|suggest|\bsims\b"
    r"|also(?![mn])|footer|\bnav(bar|igation)?\b|carousel"
)
_ADD_ON = re.compile(r"accessor|compar(?!t)|bundle|together|warrant|insuran|protection")
"""What is offered beside a product. It has no value of the page's own, but may be content."""

_STATE = re.compile(r"(?<![a-z])(has|have|with|without|no|non|not|can)[-_]\S*")
"""As in `has-newsletter`, on an element that is something else."""
_SHOP_TERM = re.compile(r"(?<!\S)product_(cat|tag|brand)-\S*")
_POST = re.compile(r"(?<!\S)(hentry|post-\d+)(?!\S)")
_POST_TERM = re.compile(r"(?<!\S)(category|tag)-\S*")
"""WordPress lists a post's terms as classes. On other elements, `category-carousel` is a name."""
_KIND_OF_PRODUCT = re.compile(
    r"(?<![a-z])(category|cat|tag|type|is)[-_]\S*|--\S*"
    r"|bundle[-_]product(?!s)|compare[-_]*(at(?![a-z])|price(?!s))|price[-_]*compare"
)
"""An add-on's word that only describes the product itself, or names its old price."""
_TITLE_OF_OTHERS = re.compile(
    r"(?i)\b(?:related|similar) (?:products|items)|\balso (?:like|love|bought|viewed|need)"
    r"|\b(?:may|might) (?:like|be interested)|recently viewed|bought together|goes well with"
    r"|ähnliche (?:artikel|produkte)|kauften auch|auch (?:gefallen|interessieren)|zuletzt angesehen"
    r"|(?:produits|articles) (?:similaires|associés|apparentés)|aimerez (?:peut-être )?aussi"
    r"|produ[ct]+os (?:relacionados|similares|semelhantes)|también te puede"
    r"|prodotti (?:correlati|simili)|(?:gerelateerde|vergelijkbare) producten|podobne produkty"
    r"|(?:похожие|сопутствующие) товары|с этим товаром|関連商品|相关商品|相關商品|관련 ?상품"
)


def is_named_as_elsewhere(element: Element, but: re.Pattern[str] | None = None) -> bool:
    """Say whether an element's tag, class or id says that its values are not the page's own.

    `related-products` and `accessories` do, but `product_cat-accessories` and `has-bundle` do not.
    A word that `but` matches does not count.
    """
    names = f"{element.tag} {names_of(element)}"
    return _names_elsewhere(but.sub("", names) if but else names)


@lru_cache(maxsize=8192)
def _names_elsewhere(names: str) -> bool:
    lower = names.lower()
    if not (_ELSEWHERE.search(lower) or _ADD_ON.search(lower)):
        return False
    own = _without_terms_and_states(names)
    return bool(_ELSEWHERE.search(own) or _ADD_ON.search(_KIND_OF_PRODUCT.sub(" ", own)))


def is_title_of_others(text: str) -> bool:
    """Say whether a text brings in other products than a page's own, as "You may also like"."""
    return _TITLE_OF_OTHERS.search(text) is not None


def is_named_as_no_content(element: Element) -> bool:
    """Say whether one of `NAMES_OF_NO_CONTENT` is an element's own name, not a term or a state."""
    role = element.attr("itemprop") or element.attr("role") or ""
    return _names_no_content(f"{names_of(element)} {role}")


@lru_cache(maxsize=4096)
def _names_no_content(names: str) -> bool:
    return not NAMES_OF_NO_CONTENT.isdisjoint(name_words(_without_terms_and_states(names)))


def _without_terms_and_states(names: str) -> str:
    """Return the names that say what an element is, in lower case and with hyphens for humps."""
    own = _STATE.sub(" ", _SHOP_TERM.sub(" ", split_humps(names, "-").lower()))
    return _POST_TERM.sub(" ", own) if _POST.search(own) else own
