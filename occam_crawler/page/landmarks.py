"""Separating a page's main content from the boilerplate around it."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element

from occam_crawler.page.consent import FLOATING, consent_dialogs
from occam_crawler.page.content import (
    MENUS,
    OWN_CONTENT,
    ROOT_HOLE,
    Content,
    has_few_links,
    hole_for,
    outermost,
    text_of,
)
from occam_crawler.page.generators import rewrite_generated
from occam_crawler.page.inventory import Inventory, Names, bare_form
from occam_crawler.page.large_trees import split_if_bulky
from occam_crawler.page.markup import Markup
from occam_crawler.page.normalising import SeenBody
from occam_crawler.page.prices import has_price
from occam_crawler.page.selectors import select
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

_NOTE = "[role*=note], [class*=note], [class*=admonition], [class*=callout]"
_TITLED_PART = "section[id], h1, h2, h3, h4, h5, h6, dt, tr, td, th"

# Sizes of text, as `ink_size` gives them.
_A_SENTENCE, _TWO_SENTENCES, _A_PARAGRAPH, _A_BOX, _A_LONG_PARAGRAPH = 100, 200, 500, 600, 800
_MOST = 0.6
_MAX_NAMES = 100
"""Each is tested on every element, so a page with thousands would take quadratic time."""
_MARKED_CONTENT = ((_MAIN, 0.2), ("article", _MOST))
"""What can mark a page's content, and the share of the page's prose that it must then have."""


def extract_content(
    document: Document, seen: SeenBody, markup: Markup, selector: str | None
) -> Content:
    """Cut a document's normalised body into its main content and its boilerplate."""
    body, inventory = seen.body, markup.inventory
    selected = _chosen_by_user(document, body, selector) if selector else []
    generated, generated_as = rewrite_generated(document, body, markup.generator, inventory)
    chosen = selected or outermost(generated)
    top_headings = body.select("h1")
    if chosen:
        root = Element("div", children=chosen)
        headings = _headings(top_headings, root)
        return Content(
            root,
            [body],
            headings,
            inventory,
            is_exact=True,
            is_selected=bool(selected),
            generated_as=generated_as,
            set_aside=markup.later_stories,
        )
    suspects, dialogs = _suspects_and_consent_dialogs(body, inventory)
    for dialog in dialogs:
        dialog.extract()
    if dialogs:
        top_headings = body.select("h1")
    taken = _take_boilerplate(body, suspects, has_one_heading=len(top_headings) == 1)
    taken.boilerplate.extend(dialogs)
    root = _narrow(body)
    return Content(
        root,
        taken.boilerplate if root is body else [*taken.boilerplate, body],
        _headings(top_headings, root),
        inventory,
        margins=taken.margins,
        outside=None if root is body else body,
        generated_as=generated_as,
        set_aside=seen.dialogs + taken.set_aside + markup.later_stories,
        has_consent_dialog=bool(dialogs),
    )


def _suspects_and_consent_dialogs(
    body: Element, inventory: Inventory
) -> tuple[list[Element], list[Element]]:
    """Return what is marked as boilerplate, outside the consent dialogs, and those dialogs."""
    marked = ", ".join((_LANDMARK_SELECTOR, *_named_as_boilerplate(inventory)))
    found = body.select(f"{marked}, {FLOATING}")
    dialogs = consent_dialogs(found)
    gone = {each for dialog in dialogs for each in (dialog, *dialog.select("*"))}
    only_floating = {each for each in found if each.matches(FLOATING) and not each.matches(marked)}
    return [each for each in found if each not in gone and each not in only_floating], dialogs


def _chosen_by_user(document: Document, body: Element, selector: str) -> list[Element]:
    chosen = outermost(select(document, selector))
    if body in chosen or body.parent in chosen:
        return [body.wrap_children(Element("div"))]
    return [element for element in chosen if body in element.ancestors]


def _headings(top_headings: list[Element], root: Element) -> list[str]:
    """Return the page's first <h1>s, and the first of the content's lesser headings."""
    lesser = islice(root.iter_elements(("h2", "h3")), 1 if top_headings else 2)
    return [text_of(heading) for heading in (*top_headings[:4], *lesser)]


class _Taken(NamedTuple):
    """What was taken out of a body. `Content` describes each part."""

    boilerplate: list[Element]
    margins: list[Element]
    set_aside: list[Element]


def _take_boilerplate(
    body: Element, suspects: Sequence[Element], *, has_one_heading: bool
) -> _Taken:
    taken = _Taken(_outermost_boilerplate(suspects, cache(lambda: _prose_size(body))), [], [])
    for element in taken.boilerplate:
        is_margin = _is_margin(element)
        heading = element.select_one("h1") if has_one_heading else None
        if heading and not heading.select_one("a, img"):
            element.insert_before(heading)
            # What stands beside the page's title is often its summary.
            is_margin = is_margin or not element.matches(_NEVER_CONTENT)
        if element.closest(OWN_CONTENT) and not element.matches(_FROM_ELSEWHERE):
            taken.set_aside.extend(outermost(element.select(MENUS)) if is_margin else [element])
        if is_margin:
            element.insert_before(hole_for(len(taken.margins)))
            taken.margins.append(element)
        element.extract()
    return taken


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
    return ink_size(element.text) < _A_BOX and has_price(" ".join(text_of(element).split()))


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


def _named_as_boilerplate(inventory: Inventory) -> list[str]:
    """Return selectors for the classes and ids on the page that suggest boilerplate."""
    selectors = []
    for attribute, names in inventory.names.items():
        spellings = names.spellings_of((names.bare & _BOILERPLATE_NAMES) | _cookie_banners(names))
        shortest = sorted(spellings, key=lambda name: (len(name), name))[:_MAX_NAMES]
        if shortest:
            tests = ", ".join(f'[{attribute}~="{name}"]' for name in shortest)
            # The first test spares an element with no such attribute the others.
            selectors.append(f"[{attribute}]:is({tests})")
    return selectors


def _cookie_banners(names: Names) -> set[str]:
    suspects = map(bare_form, names.spellings_with(("cookie", "consent", "gdpr")))
    return set(filter(_COOKIE_BANNER.fullmatch, suspects))


def _holds_content(element: Element, page_size: Callable[[], int]) -> bool:
    """Say whether an element that is marked as boilerplate is really content."""
    if element.matches(_MAIN) or element.select_one(_MAIN) or element.closest("pre, code"):
        return True
    if _explains_a_cells_icon(element):
        return True
    if element.tag == "header" or element.has_class("header"):
        if element.closest(f"{OWN_CONTENT}, section, table"):
            return True
    elif element.tag == "aside":
        return _is_aside_content(element, page_size)
    elif element.tag == "nav" or element.attr("role") == "navigation":
        return _is_index(element, page_size)
    if _is_landmark(element):
        return _has_swallowed_page(element, page_size)
    return _is_misnamed(element, page_size)


def _explains_a_cells_icon(element: Element) -> bool:
    """Say whether an element is a text for screen readers in a table's cell."""
    if element.tag != "span" or not element.closest("td, th"):
        return False
    names = (element.attr("class") or "").lower()
    return any(name in names for name in ("sr-only", "hidden", "reader"))


def _is_aside_content(aside: Element, page_size: Callable[[], int]) -> bool:
    """Say whether an <aside> is a note, or a product's description beside its picture."""
    if aside.matches(_NOTE):
        return True
    article = aside.closest(OWN_CONTENT)
    if article and _is_most(aside, lambda: _prose_size(article), _TWO_SENTENCES):
        return article.select_one("h1") is not None
    return _has_swallowed_page(aside, page_size)


def _is_index(menu: Element, page_size: Callable[[], int]) -> bool:
    """Say whether a list of links is all that the page has to say, as on an index page."""
    article = menu.closest(OWN_CONTENT)
    if not article or len(menu.select("li a")) <= 2 or not article.select_one("h1"):
        return False
    return page_size() < _A_PARAGRAPH and _prose_size(article) < _A_SENTENCE


def _has_swallowed_page(landmark: Element, page_size: Callable[[], int]) -> bool:
    """Say whether a landmark holds the page's title and prose, as an unclosed <header> does."""
    return landmark.select_one("h1") is not None and _is_most(landmark, page_size, _A_PARAGRAPH)


def _is_misnamed(element: Element, page_size: Callable[[], int]) -> bool:
    """Say whether an element that only its class or id calls boilerplate is content.

    A name is weaker evidence than a tag: `menu` is also a restaurant's, and a section's anchor.
    """
    is_in_content = element.closest(OWN_CONTENT) is not None
    if is_in_content and (element.matches(_TITLED_PART) or _is_no_navigation(element)):
        return True
    at_least = _A_SENTENCE if element.select_one("h1, h2") else _A_LONG_PARAGRAPH
    return _is_most(element, page_size, at_least)


def _is_most(element: Element, whole_size: Callable[[], int], at_least: int) -> bool:
    size = _prose_size(element)
    return size > at_least and size > _MOST * whole_size()


def _narrow(body: Element) -> Element:
    """Detach and return the element that the page marks as its content, or else the body."""
    for selector, share in _MARKED_CONTENT:
        marked = outermost(body.select(selector))
        if len(marked) != 1:
            continue
        root, place = marked[0], Element(ROOT_HOLE)
        root.replace_with(place)
        outside = _prose_size(body)
        has_share = not outside or share * outside <= (1 - share) * _prose_size(root)
        if has_share or _is_app_shell(root, outside):
            heading = None if root.select_one("h1") else body.select_one("h1")
            if heading:
                root.insert(0, heading)
            return root
        place.replace_with(root)
    return body


def _is_app_shell(root: Element, prose_outside: int) -> bool:
    """Say whether an element is an empty <main> with little around it."""
    if prose_outside >= _A_PARAGRAPH or not root.matches(_MAIN):
        return False
    return not any(subtree.root.text.strip() for subtree in split_if_bulky(root))


def _prose_size(element: Element) -> int:
    """Return the size of the text outside links."""
    links = "".join([link.text for link in element.select("a[href]")])
    return _size(element) - ink_size(links)


def _size(element: Element) -> int:
    return sum(ink_size(subtree.root.text) for subtree in split_if_bulky(element))
