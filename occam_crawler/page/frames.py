"""Putting the documents of a page's frames in their place."""

from collections.abc import Sequence

import turbohtml
from turbohtml import Document, Element

from occam_crawler.page.content import select_each
from occam_crawler.page.selectors import select
from occam_crawler.page.visibility import Visibility

FRAME_HTML = "data-frame-html"
FRAME_URL = "data-frame-url"
"""The attributes in which a browser's snapshot holds what a frame showed."""

_MAX_DEPTH = 3
_OUTSIDE_CONTENT = "nav, header, footer, aside, noscript, template"
_MAY_HIDE = ("hidden", "style", "class")
_PIXEL = "iframe:is([width='0'], [height='0'], [width='1'], [height='1'])"


def frame_sources(document: Document, skip: Sequence[str]) -> list[str]:
    """Return the sources of the unfilled frames in the main content."""
    frames = document.select(f"iframe[src]:not({_PIXEL})")
    if frames and document.root:
        is_hidden = Visibility.of(document).is_hidden
        frames = [f for f in frames if not (f.closest(_OUTSIDE_CONTENT) or is_hidden(f))]
        skipped = {element for selector in skip for element in select(document.root, selector)}
        frames = [frame for frame in frames if skipped.isdisjoint((frame, *frame.ancestors))]
    return [frame.attr("src") or "" for frame in frames]


def inline_frames(document: Document, depth: int = 0) -> None:
    """Replace each frame whose HTML is at hand with that HTML's body."""
    frames = select_each(document, f"iframe:is([srcdoc], [{FRAME_HTML}])", f"frame[{FRAME_HTML}]")
    if not frames:
        return
    if depth < _MAX_DEPTH:
        for frame in frames:
            _inline(frame, depth)
    for frameset in document.select("frameset"):
        frameset.tag = "div" if frameset.closest(":is(body, div) frameset") else "body"


def _inline(frame: Element, depth: int) -> None:
    html = frame.attr(FRAME_HTML) or frame.attr("srcdoc") or ""
    inner = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    inline_frames(inner, depth + 1)
    if url := frame.attr(FRAME_URL):
        inner.resolve_links(inner.base_url(url))
    body = inner.select_one("body")
    # Or the page would have two of them, or take the frame's for its own.
    for main in inner.select("main, [role=main]"):
        main.tag = "div"
        main.attrs.pop("role", None)
    kept = {name: frame.attr(name) for name in _MAY_HIDE if name in frame.attrs}
    place = Element("div", kept)
    frame.replace_with(place)
    place.set_inner_html(body.inner_html if body else "")
