"""The main content as Markdown."""

import copy
import re

from turbohtml import Element, Markdown, Text

from occam_crawler.access.page.content import Content
from occam_crawler.access.page.pieces import BLOCKS, pieces
from occam_crawler.access.words import printable

_OPTIONS = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_CLUTTER = (
    "a.headerlink, a.hash-link, a.anchorjs-link, button.copy, button[class*=copy i], "
    "pre button, .linenos, .linenodiv, td.gutter, select, textarea, "
    "img[width='1'][height='1']"
)
_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_RULE = re.compile(r"^\|( -+ \|)+\n", re.MULTILINE)
_SCHEME = re.compile(r"[\x00-\x20]*([a-z][a-z0-9+.\t\r\n-]*):", re.IGNORECASE)
_SAFE_SCHEMES = frozenset({"http", "https", "mailto", "tel", "ftp"})
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*)([\w+#-]+)")
_NO_LANGUAGE = frozenset({"default", "none", "text", "plaintext"})


def to_markdown(content: Content, base_url: str) -> str:
    """Render headings, lists, tables, code and links, with every link absolute."""
    parts = []
    for root, repeats_first_row in pieces(content.root):
        text = _render(copy.copy(root), base_url)
        if repeats_first_row:
            parts += ["\n", _RULE.split(text, maxsplit=1)[-1]]
        elif text:
            parts += ["\n\n", text]
    return "".join((*parts[1:], "\n"))


def _render(root: Element, base_url: str) -> str:
    root.remove(_CLUTTER)
    _unwrap_layout_tables(root)
    _tidy_links(root)
    for image in root.select("img"):
        _tidy_image(image)
    for media in root.select("video, audio"):
        _link_media(media)
    for block in root.select("pre"):
        _name_language(block)
    root.resolve_links(base_url)
    return printable(root.to_markdown(_OPTIONS))


def _unwrap_layout_tables(root: Element) -> None:
    """Turn tables that lay out a page into plain blocks, since a Markdown cell is one line."""
    for table in root.select("table"):
        cells = table.select(":scope > * > tr > *")
        has_header = any(cell.tag == "th" for cell in cells)
        holds_blocks = table.select_one(BLOCKS) is not None
        if (
            table.attr("role") == "presentation"
            or len(cells) < 2
            or (holds_blocks and not has_header)
        ):
            for element in (*cells, *table.select(":scope > *, :scope > * > tr"), table):
                element.tag = "div"


def _tidy_links(root: Element) -> None:
    for link in root.select("a[title]"):
        if link.text.strip():  # Beside a label, a tooltip is only noise.
            del link.attrs["title"]
    for link in root.select("a[href*=':']:not([href^='http://'], [href^='https://'])"):
        if not _is_safe(link.attr("href") or ""):
            del link.attrs["href"]
    for link in root.select(":is(h1, h2, h3, h4, h5, h6, dt) a[href*='#']"):
        if link.text.strip() in _PERMALINK_TEXT:
            link.extract()
        elif (link.attr("href") or "").startswith("#"):
            link.unwrap()
    # Markdown has no link around blocks, so a card's link moves into its heading.
    for heading in root.select("a[href] :is(h1, h2, h3, h4, h5, h6)"):
        if card := heading.closest("a[href]"):
            heading.wrap_children(Element("a", {"href": card.attr("href")}))
            card.tag = "div"


def _tidy_image(image: Element) -> None:
    lazy = image.attr("data-src") or image.attr("data-lazy-src") or image.attr("data-original")
    candidates = (image.attr("srcset") or "").split()[:1]
    for source in (lazy, image.attr("src"), *candidates):
        if source and _is_safe(source):
            image.attrs["src"] = source
            return
    image.replace_with(Element("span", children=[Text(image.attr("alt") or "")]))


def _link_media(media: Element) -> None:
    source = media if media.attr("src") else media.select_one("source[src]")
    href = source.attr("src") if source else None
    if href and _is_safe(href):
        media.replace_with(Element("a", {"href": href}, [Text(media.attr("title") or media.tag)]))


def _name_language(block: Element) -> None:
    """Put a code block's language, wherever its highlighter wrote it, where Markdown finds it."""
    code = block.select_one("code")
    wrappers = [parent for _, parent in zip(range(2), block.ancestors, strict=False)]
    for element in (code, block, *wrappers):
        if not isinstance(element, Element):
            continue
        named = _LANGUAGE.search(element.attr("class") or "")
        language = (
            element.attr("data-lang") or element.attr("data-language") or (named and named[1])
        )
        if language and language not in _NO_LANGUAGE:
            (code or block).attrs["class"] = f"language-{language}"
            return


def _is_safe(url: str) -> bool:
    scheme = _SCHEME.match(url)
    return scheme is None or scheme[1].lower() in _SAFE_SCHEMES
