"""Reducing a document to what a reader can see or unfold."""

import re
from collections.abc import Callable
from functools import cache

from turbohtml import Comment, Element, Node

from occam_crawler.page.content import OWN_CONTENT, outermost, words_in

_NEVER_TEXT = "script, style, template, svg, iframe, object, canvas, datalist, noembed, noframes"
_HIDDEN = (
    "[hidden], dialog:not([open]), [style]:is([style*='display:none' i], "
    "[style*='display: none' i], [style*='visibility:hidden' i], [style*='visibility: hidden' i])"
)
_PANEL = "[role=tabpanel], [role=region], [hidden=until-found]"
_PANEL_NAME = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(pane|content|body)|accordion|collaps|faq|answer|spoiler"
    r"|(read|show)[-_]?more|full[-_]?(text|description)|expand|(?<![a-z])fold"
)
# These open over the page, or only for those who pay.
_NO_PANEL = "dialog, [role*=dialog], [role=menu], [role=listbox], [role=tooltip], [role=alert]"
_NO_PANEL_NAME = re.compile(r"modal|menu|pop-?(up|over)|drop-?down|paywall|premium|subscri|locked")
_TOGGLE = "[aria-expanded], button[onclick], :is(h2, h3, h4, h5, dt, a)[onclick]"
_TOGGLES = ("aria-controls", "data-target", "data-bs-target", "data-tab")
_DIALOG = "dialog, [role*=dialog], .modal"
_OUTLINE = "h1, article, main, [role=main]"

_A_LINE = 10
_NOSCRIPT_WORDS = 25
_LATENT_PAGE_WORDS = 80


def drop_unseen(body: Element, *, rendered: bool) -> list[Element]:
    """Remove what a reader cannot see, and return the closed dialogs of the main content.

    With `rendered`, scripts have revealed all they will.
    """
    for template in reversed(body.select("template[shadowrootmode]")):
        _flatten_shadow(template)
    if not rendered:
        _place_streamed_parts(body)
    body.remove(_NEVER_TEXT)
    candidates = body.select(f"noscript, {_HIDDEN}")
    if not candidates:
        return []
    toggled = cache(lambda: _toggled_ids(body))
    folded = dict.fromkeys(e for e in candidates if e.tag != "noscript" and _is_folded(e, toggled))
    unseen = [element for element in candidates if element not in folded]
    latent = () if rendered else _latent_pages(body, unseen)
    unseen = [element for element in unseen if element not in latent]
    dialogs = outermost([e for e in unseen if e.matches(_DIALOG) and e.closest(OWN_CONTENT)])
    for element in unseen:
        element.extract()
    _drop_copies(body, outermost(list(folded)))
    return dialogs


def _flatten_shadow(template: Element) -> None:
    """Put a shadow tree in its host, and the host's own children in the tree's slots."""
    host, tree = template.parent, template.children[0]
    if not isinstance(host, Element):
        return
    slotted: dict[str, list[Node]] = {}
    for child in list(host):
        if child != template:
            name = child.attr("slot") if isinstance(child, Element) else None
            slotted.setdefault(name or "", []).append(child.extract())
    for slot in tree.select("slot"):
        given = slotted.pop(slot.attr("name") or "", [])
        if any(isinstance(node, Element) or node.text.strip() for node in given):
            slot.clear()
            slot.extend(given)
        slot.tag = "span"  # It is filled, and no slot of an outer tree.
    host.extend(list(tree))
    template.extract()


def _place_streamed_parts(body: Element) -> None:
    """Do what React's streaming script does: part S:n goes to the mark B:n or P:n."""
    parts = body.select("[hidden][id^='S:'], [hidden] [id^='S:']")
    marks = {mark.attr("id"): mark for mark in body.select("template[id]")} if parts else {}
    for part in parts:
        number = (part.attr("id") or "")[2:]
        mark = marks.pop(f"B:{number}", None) or marks.pop(f"P:{number}", None)
        if mark is None or mark.parent is None or part in mark.ancestors:
            part.attrs.pop("hidden", None)
            continue
        for node in _fallback_after(mark):
            node.extract()
        mark.insert_after(*part)


def _fallback_after(mark: Element) -> list[Node]:
    """Return what stands in for a boundary's content, which ends at the comment `/$`."""
    nodes: list[Node] = []
    depth = 1
    for node in mark.next_siblings if (mark.attr("id") or "").startswith("B") else ():
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        if not depth:
            return nodes
        nodes.append(node)
    return []


def _toggled_ids(body: Element) -> set[str]:
    toggles = body.select(", ".join(f"[{name}]" for name in _TOGGLES))
    targets = [toggle.attr(name) for toggle in toggles for name in _TOGGLES]
    targets += [link.attr("href") for link in body.select("a[href^='#']")]
    return {name.lstrip("#") for name in " ".join(filter(None, targets)).split()}


def _is_folded(element: Element, toggled: Callable[[], set[str]]) -> bool:
    """Say whether a hidden element is only waiting for the reader to pick its tab, or open it."""
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()
    if _NO_PANEL_NAME.search(names) or element.matches(_NO_PANEL):
        return False
    if element.matches(_PANEL) or _PANEL_NAME.search(names):
        return True
    if (own_id := element.attr("id")) and own_id in toggled():
        return True
    before = next((e for e in element.previous_siblings if isinstance(e, Element)), None)
    return before is not None and (before.matches(_TOGGLE) or bool(before.select_one(_TOGGLE)))


def _latent_pages(body: Element, unseen: list[Element]) -> set[Element]:
    """Find a whole page that is hidden until scripts run, or is inside <noscript>."""
    pages = (e for e in unseen if e.tag == "noscript" or e.select_one(_OUTLINE))
    large = {e: words for e in pages if (words := words_in([e])) >= _NOSCRIPT_WORDS}
    if not large:
        return set()
    tops = outermost(unseen)
    shown = words_in([body]) - words_in(tops)
    links = words_in(body.select("a[href]")) - words_in(
        a for e in tops for a in e.select("a[href]")
    )
    for_readers = [
        element
        for element, words in large.items()
        if element.tag == "noscript"
        and (words >= _LATENT_PAGE_WORDS or "javascript" not in element.text.lower())
    ]
    if sum(large[element] for element in for_readers) > shown - links:
        return set(for_readers)
    return {
        element
        for element, words in large.items()
        if shown < _A_LINE and words >= _LATENT_PAGE_WORDS and element.select_one(_OUTLINE)
    }


def _drop_copies(body: Element, folded: list[Element]) -> None:
    """Drop a panel whose text is on the page already, as tabs and an accordion for phones are."""
    texts = {e: text for e in folded if len(text := "".join(e.text.split())) > 8 * _A_LINE}
    page = "".join(body.text.split()) if texts else ""
    for element, text in list(texts.items())[:200]:
        if page.count(text) > 1:
            element.extract()
            page = page.replace(text, "", 1)
