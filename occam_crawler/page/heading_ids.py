"""The fragments that lead to a page's headings."""

import re
from collections import defaultdict

import turbohtml
from turbohtml import Element

_NO_LETTER = re.compile(r"[\W_]+")
_BOILERPLATE = "nav, aside, footer, [role=navigation]"
_PERMALINK = "a.headerlink, a.hash-link, .mw-editsection"


def letters_of(heading: str) -> str:
    """Return what a heading has in common with its Markdown."""
    return _NO_LETTER.sub("", heading).casefold()


def heading_ids(html: bytes) -> dict[str, list[str | None]]:
    """Return, by their letters, the ids of the headings that have them, in order."""
    found = defaultdict(list)
    for heading in turbohtml.parse(html, encoding="utf-8").select("h1, h2, h3, h4, h5, h6"):
        if not heading.closest(_BOILERPLATE):
            own = _id_of(heading)
            found[letters_of(heading.remove(_PERMALINK).text)].append(own)
    return found


def _id_of(heading: Element) -> str | None:
    """Return a heading's id: its own, an adjacent anchor's, or that of its section."""
    before = [node for node in heading.previous_siblings if isinstance(node, Element)]
    is_first = not any(element.text.strip() for element in before)
    places = [heading, heading.select_one("[id], a[name]")]
    places += [heading.parent] if is_first and isinstance(heading.parent, Element) else []
    places += [each for each in before[:1] if each.tag in ("a", "span") and not each.text.strip()]
    return next(
        filter(None, (e.attr("id") or e.attr("name") for e in places if e is not None)), None
    )
