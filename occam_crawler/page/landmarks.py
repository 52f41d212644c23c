"""Separating a page's main content from the boilerplate around it."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from turbohtml import Document, Element

from occam_crawler.page.content import (
    MENUS,
    OWN_CONTENT,
    ROOT_HOLE,
    Content,
    has_few_links,
    hole_for,
    outermost,
    strings_at,
    text_of,
)
from occam_crawler.page.generators import rewrite_generated
from occam_crawler.page.large_trees import pieces
from occam_crawler.page.maths import replace_formulas
from occam_crawler.page.prices import has_price
from occam_crawler.page.selectors import select
from occam_crawler.page.visibility import drop_unseen
from occam_crawler.page.widgets import read_widgets, show_widgets
from occam_crawler.page.words import ink_size

_MAIN = "main, [role=main]"
_LANDMARKS = frozenset({"nav", "header", "footer", "aside", "dialog"})
_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "alertdialog"}
)
_ANY_ROLE = ", ".join(f"[role={role}]" for role in _ROLES)
_LANDMARK_SELECTOR = ", ".join((*_LANDMARKS, f"[role]:is({_ANY_ROLE})"))
# Whole class names and ids, compared without their dashes and underscores.
_BOILERPLATE_NAMES = frozenset(
    """
    nav navbar navigation mainnav topnav sitenav sidenav globalnav navheader navfooter menu mainmenu
    topmenu topbar menubar header siteheader masthead footer sitefooter pagefooter colophon sidebar
    sphinxsidebar breadcrumb breadcrumbs skiplink skiptocontent skipnav sronly visuallyhidden
    screenreadertext modal onetrustconsentsdk cybotcookiebotdialog didomihost ccwindow
    sharebuttons socialshare sharedaddy advertisement adsbygoogle mweditsection mwjumplink
    """.split()  # noqa: SIM905
)
_COOKIE_BANNER = re.compile(
    r"\w{0,8}(cookies?|consent|gdpr)\w{0,8}(banner|bar|box|consent|dialog|modal|notice|overlay|popup)"
)

_SIDEBAR = "aside, [role=complementary], [class*=sidebar i], [id*=sidebar i]"
_NEVER_CONTENT = "dialog, [role*=dialog], [class*=modal i], [class*=cookie i], [id*=cookie i]"
_FROM_ELSEWHERE = "[class*=advert i], [id*=advert i], .adsbygoogle, [class*=share i]"
_NAVIGATION_NAMES = frozenset({"menu", "main-menu", "nav", "navigation"})
_FOOTER = "footer, .footer, #footer"

_FEW_WORDS = 20
_A_BOX = 600


def extract_content(
    document: Document, *, rendered: bool, selector: str | None, skip: Sequence[str]
) -> Content:
    """Return a document's main content and its boilerplate. This changes the document.

    `rendered` says that scripts have run, so that nothing is waiting for one to reveal it.
    """
    body = document.select_one("body") or Element("body")
    for unwanted in skip:
        for element in select(body, unwanted):
            element.extract()
    replace_formulas(body)
    read_widgets(body)
    set_aside = drop_unseen(body, rendered=rendered)
    show_widgets(body)
    chosen = outermost(select(document, selector)) if selector else []
    if body in chosen or body.parent in chosen:
        chosen = [Element("div", children=list(body.children))]
        body.append(chosen[0])
    chosen = [element for element in chosen if body in element.ancestors]
    generated, generated_as = rewrite_generated(document, body)
    chosen = chosen or outermost(generated)
    headings = body.select("h1")[:4]
    margins: list[Element] = []
    outside = None
    if chosen:
        root = Element("div", children=chosen)
        boilerplate, set_aside = [body], []
    else:
        boilerplate = _take_boilerplate(body, margins, set_aside)
        root = _narrow(body)
        if root is not body:
            boilerplate.append(outside := body)
    headings += root.select("h2, h3")[: 1 if headings else 2]
    titles = list(map(text_of, headings))
    return Content(
        root, boilerplate, titles, bool(chosen), margins, outside, generated_as, set_aside
    )


def _take_boilerplate(
    body: Element, margins: list[Element], set_aside: list[Element]
) -> list[Element]:
    suspects = body.select(", ".join((_LANDMARK_SELECTOR, *_named_as_boilerplate(body))))
    if not suspects:
        return []
    boilerplate = _outermost_boilerplate(suspects, cache(lambda: _prose_size(body)))
    has_one_heading = len(body.select("h1")) == 1
    for element in boilerplate:
        is_margin = _is_margin(element)
        heading = element.select_one("h1") if has_one_heading else None
        if heading and not heading.select_one("a, img"):
            element.insert_before(heading)
            # What stands beside the page's title is often its summary.
            is_margin |= not element.matches(_NEVER_CONTENT)
        if element.closest(OWN_CONTENT) and not element.matches(_FROM_ELSEWHERE):
            set_aside += outermost(element.select(MENUS)) if is_margin else [element]
        if is_margin:
            element.insert_before(hole_for(len(margins)))
            margins.append(element)
        element.extract()
    return boilerplate


def _outermost_boilerplate(
    suspects: Sequence[Element], page_size: Callable[[], int]
) -> list[Element]:
    """Judge the suspects, which are in the document's order, but for those within boilerplate."""
    found: list[Element] = []
    for element in suspects:
        is_within = bool(found) and found[-1] in element.ancestors
        if not (is_within or _holds_content(element, page_size)):
            found.append(element)
    return found


def _is_margin(element: Element) -> bool:
    """Say whether some boilerplate may hold content all the same, as a box with a price does."""
    if element.matches(_SIDEBAR):
        return True
    if element.matches(_NEVER_CONTENT):
        return False
    if element.matches(_FOOTER) and element.closest(OWN_CONTENT):
        return True  # It belongs to this page, and not to the site.
    if _is_no_navigation(element) or _is_header_without_menu(element):
        return True
    text = text_of(element)
    return ink_size(text) < _A_BOX and has_price(" ".join(text.split()))


def _is_no_navigation(element: Element) -> bool:
    """Say whether a box is only named like navigation, as a restaurant's `menu` is."""
    names = f"{element.attr('class')} {element.attr('id')}".lower().split()
    is_named = not (_NAVIGATION_NAMES.isdisjoint(names) or _is_landmark(element))
    return is_named and has_few_links(element)


def _is_header_without_menu(element: Element) -> bool:
    """Say whether a header may be the page's own. The site's has its logo or its links."""
    if element.tag != "header" or element.select_one("nav, a img, a[href='/']"):
        return False
    return has_few_links(element)


def _is_landmark(element: Element) -> bool:
    return element.tag in _LANDMARKS or element.attr("role") in _ROLES


def _named_as_boilerplate(body: Element) -> list[str]:
    """Return selectors for the classes and ids on the page that suggest boilerplate."""
    selectors = []
    for attribute in ("class", "id"):
        # Each distinct name is looked at once, and the parser finds its elements.
        values = set(strings_at(body, f"descendant-or-self::*/@{attribute}"))
        names = " ".join(set(" ".join(values).split()))
        plain = names.lower().replace("-", "").replace("_", "")
        named = [
            f'[{attribute}~="{name}"]'
            for name, bare in zip(names.split(" "), plain.split(" "), strict=True)
            if bare in _BOILERPLATE_NAMES
            or (
                ("cookie" in bare or "consent" in bare or "gdpr" in bare)
                and _COOKIE_BANNER.fullmatch(bare)
            )
        ]
        if named:  # The first test spares an element with no such attribute the others.
            selectors.append(f"[{attribute}]:is({', '.join(named)})")
    return selectors


def _holds_content(element: Element, page_size: Callable[[], int]) -> bool:
    """Say whether an element that is marked as boilerplate is really content."""
    if element.matches(_MAIN) or element.select_one(_MAIN) or element.closest("pre, code"):
        return True
    if element.tag == "span" and element.closest("td, th") and _is_for_screen_readers(element):
        return True  # It says what the cell's icon means.
    inside = element.closest(OWN_CONTENT)
    if element.tag == "header" or element.has_class("header"):
        if inside or element.closest("section, table"):
            return True
    elif element.tag == "aside":
        if element.matches("[role*=note], [class*=note], [class*=admonition], [class*=callout]"):
            return True
        # Shops put a product's description in one, beside its picture.
        if inside and _is_most(element, lambda: _prose_size(inside), 10 * _FEW_WORDS):
            return inside.select_one("h1") is not None
    elif element.tag == "nav" or element.attr("role") == "navigation":
        # The list of links on an index page is all that the page has to say.
        if not inside or len(element.select("li a")) <= 2 or not inside.select_one("h1"):
            return False
        return page_size() < 25 * _FEW_WORDS and _prose_size(inside) < 5 * _FEW_WORDS
    if _is_landmark(element):
        # An unclosed <header> swallows the page.
        return element.select_one("h1") is not None and _is_most(
            element, page_size, 25 * _FEW_WORDS
        )
    # A name is weaker evidence than a tag: `menu` is also a restaurant's, and a section's anchor.
    if element.matches("section[id], h1, h2, h3, h4, h5, h6, dt, tr, td, th") and inside:
        return True
    if inside and _is_no_navigation(element):
        return True
    has_heading = element.select_one("h1, h2") is not None
    return _is_most(element, page_size, (5 if has_heading else 40) * _FEW_WORDS)


def _is_for_screen_readers(element: Element) -> bool:
    names = (element.attr("class") or "").lower()
    return any(name in names for name in ("sr-only", "hidden", "reader"))


def _is_most(element: Element, page_size: Callable[[], int], at_least: int) -> bool:
    size = _prose_size(element)
    return size > at_least and size > 0.6 * page_size()


def _narrow(body: Element) -> Element:
    """Detach and return the element that the page marks as its content, or else the body."""
    for selector, share in ((_MAIN, 0.2), ("article", 0.6)):
        marked = outermost(body.select(selector))
        if len(marked) != 1:
            continue
        root = marked[0]
        place = Element(ROOT_HOLE)
        root.replace_with(place)
        outside = _prose_size(body)
        # An empty <main> with little around it is an app shell, and has to be seen as one.
        is_shell = (
            selector == _MAIN
            and outside < 25 * _FEW_WORDS
            and not any(piece.root.text.strip() for piece in pieces(root))
        )
        if not outside or is_shell or share * outside <= (1 - share) * _prose_size(root):
            if not root.select_one("h1") and (heading := body.select_one("h1")):
                root.insert(0, heading)
            return root
        place.replace_with(root)
    return body


def _prose_size(element: Element) -> int:
    """Return the size of the text outside links."""
    links = "".join(link.text for link in element.select("a[href]"))
    return _size(element) - ink_size(links)


def _size(element: Element) -> int:
    return sum(ink_size(piece.root.text) for piece in pieces(element))
