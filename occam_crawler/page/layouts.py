"""A page's structure without its text: what all the pages of one template have in common."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, Element

from occam_crawler.page import scripts
from occam_crawler.page.markup import Markup

_CONTAINERS = frozenset(
    {"div", "main", "article", "section", "aside", "nav", "header", "footer", "form"}
)
_PROSE = frozenset({"p", "h2", "h3", "pre"})
_EMPTY_BOXES = tuple(f"{tag}[id]:empty" for tag in ("div", "section", "nav", "ul", "tbody"))
# They bound the work on a page.
_DEPTH, _CHILDREN, _PATHS, _SCRIPTS = 4, 30, 40, 60
_NUMBER = re.compile(r"\d+")


def structure_of(document: Document, markup: Markup) -> list[str]:
    """Return a page's scripts, outer containers and empty boxes, each named once and in order.

    `<div class="post post-17"><p>...` gives `/div.post`, whatever its number and its paragraphs.
    """
    body = document.select_one("body")
    features = {
        *map(_name_of_script, markup.scripts[:_SCRIPTS]),
        *(islice(_paths(body), _PATHS) if body else ()),
        *_empty_boxes(document),
    }
    if "price" in markup.inventory.names["class"].text:
        features.add("price")  # A shop's articles and products often differ in little else.
    if markup.frames:
        features.add("frame")
    return sorted(features)


def _name_of_script(script: Element) -> str:
    source = script.attr("src")
    if not source:
        return scripts.opening_names(script.text)
    # The way up to a script differs with the page's own depth.
    segments = [each for each in source.partition("?")[0].split("/") if each.strip(".")]
    return _NUMBER.sub("0", "/".join(segments[-2:]))


def _paths(body: Element) -> Iterator[str]:
    """Yield the containers' paths, the outermost first. Those amid prose belong to the text."""
    level = {"": body}
    for _ in range(_DEPTH):
        below: dict[str, Element] = {}
        for path, element in level.items():
            children = list(islice((e for e in element if isinstance(e, Element)), _CHILDREN))
            if any(child.tag in _PROSE for child in children):
                continue
            for child in children:
                if child.tag in _CONTAINERS:
                    below.setdefault(f"{path}/{_name(child)}", child)
        yield from below
        level = below


def _name(container: Element) -> str:
    """Name a container by its first class. The id of a section or an article is its own."""
    classes = (container.attr("class") or "").split(None, 1)
    if classes:
        return f"{container.tag}.{_NUMBER.sub('', classes[0])}"
    own = container.attr("id") if container.tag == "div" else None
    return f"div#{own}" if own and not _NUMBER.search(own) else container.tag


def _empty_boxes(document: Document) -> Iterator[str]:
    ids = (box.attr("id") or "" for each in _EMPTY_BOXES for box in document.select(each))
    return (f"#{name}" for name in ids if not _NUMBER.search(name))
