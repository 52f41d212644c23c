"""The main content as Markdown."""

import copy
import re
from collections.abc import Callable
from contextlib import suppress

from turbohtml import Element, Markdown, Text

from occam_crawler.markdown.code_blocks import tidy_code
from occam_crawler.markdown.plain_html import plain_html
from occam_crawler.markdown.tables import CELL_BREAK, tidy_tables
from occam_crawler.markdown.typography import tidy_typography
from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.fields import write_variants
from occam_crawler.page.large_trees import pieces
from occam_crawler.page.maths import TEX
from occam_crawler.page.words import printable

_CLUTTER = (
    "a:is(.headerlink, .hash-link, .anchorjs-link), "
    "button:is([class*=copy i], [id*=copy i], [title*=copy i], [aria-label*=copy i], pre *), "
    "select, textarea, .copybutton, .copybtn,  img[width='1'][height='1']"
)
_PERMALINK_TEXT = frozenset({"", "#", "¶", "§", "🔗", "\u200b"})
_RULE = re.compile(r"^\|( -+ \|)+\n", re.MULTILINE)
_SCHEME = re.compile(r"[\x00-\x20]*([a-z][a-z0-9+.\t\r\n-]*):", re.IGNORECASE)
_SAFE_SCHEMES = frozenset({"http", "https", "mailto", "tel", "ftp"})
_BREAKS = re.compile(rf"(\| )? *{CELL_BREAK}[ {CELL_BREAK}]*(\|)?")
_AS_WRITTEN = re.compile(r"st|nd|rd|th|er|re|ème|[®™℠©*†‡°ºª+]+|\\?\[.*|")
_RAW_STRESS = re.compile(r"</(?:em|strong|del|s|b|i)>")
# Each branch starts with a plain character, which lets the search skip to it.
_GAP_OR_CODE = re.compile(r"```(`*)[^`\n]*\n.*?```\1(?=\n)|\n\n\n+", re.DOTALL)
_MARKS = {"strong": "**", "b": "**", "em": "*", "i": "*", "del": "~~", "s": "~~"}
_MASKED_ADDRESS = "/cdn-cgi/l/email-protection#"


def to_markdown(root: Element, base_url: str, *, is_copy: bool = False) -> str:
    """Render headings, lists, tables, code, formulas and links, with every link absolute."""
    parts = []
    for piece, repeats_first_row in pieces(root):
        text = _render(piece if is_copy else copy.copy(piece), base_url)
        if repeats_first_row:
            parts += ["\n", _RULE.split(text, maxsplit=1)[-1]]
        elif text:
            parts += ["\n\n", text]
    return "".join((*parts[1:], "\n"))


def to_html(root: Element, base_url: str) -> str:
    """Return the content that `to_markdown` gives, as HTML."""
    root = copy.copy(root)
    _tidy(root, base_url)
    return plain_html(root)


def _tidy(root: Element, base_url: str) -> None:
    write_variants(root)
    root.remove(_CLUTTER)
    _unmask_addresses(root)
    tidy_code(root)
    _plain_spaces(root)
    tidy_typography(root)
    tidy_tables(root)
    _tidy_links(root)
    for image in root.select("img"):
        _tidy_image(image)
    for media in root.select("video, audio"):
        _link_media(media)
    for control in root.select("button, label, [role=tab]"):  # Styles keep them apart.
        control.insert_after(Text(" "))
    root.resolve_links(base_url)


def _render(root: Element, base_url: str) -> str:
    _tidy(root, base_url)
    text = root.to_markdown(_OPTIONS)
    if _RAW_STRESS.search(text):  # The renderer falls back on HTML wherever it is unsure of a mark.
        text = root.to_markdown(_WITH_OWN_STRESS)
    text = printable(text)
    if "\n\n\n" in text:
        text = _GAP_OR_CODE.sub(lambda found: "\n\n" if found[1] is None else found[0], text)
    return "\n".join(map(_with_breaks, text.split("\n"))) if CELL_BREAK in text else text


def _with_breaks(line: str) -> str:
    return _BREAKS.sub(_cell_break, line) if CELL_BREAK in line else line


def _cell_break(found: re.Match[str]) -> str:
    return f"{found[1] or ''}{' |' if found[2] else ''}" or "<br>"


def _plain_spaces(root: Element) -> None:
    if "\xa0" in root.text:
        for parent in root.xpath_iter("descendant::text()[contains(., '\xa0')]/.."):
            assert isinstance(parent, Element)
            for node in parent:
                if isinstance(node, Text):
                    node.data = node.data.replace("\xa0", " ")


def _unmask_addresses(root: Element) -> None:
    """Show the addresses that Cloudflare masks: in hex, each byte XORed with the first."""
    for element in root.select(f"[data-cfemail], a[href*='{_MASKED_ADDRESS}']"):
        shown = element.attr("data-cfemail")
        with suppress(ValueError):
            key, *masked = bytes.fromhex(shown or (element.attr("href") or "").rpartition("#")[2])
            address = bytes(byte ^ key for byte in masked).decode()
            if shown:
                element.replace_with(Text(address))
            else:
                element.attrs["href"] = f"mailto:{address}"


def _tidy_links(root: Element) -> None:
    for link in root.select("a:is([href^=' '], [href$=' '], [href*='\\a '])"):
        link.attrs["href"] = (link.attr("href") or "").strip()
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
    for link in root.select("a:not(:has(img, video, audio))"):
        if not link.text.strip():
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


def _script(element: Element, text: str) -> str:
    """Write a power as x^2 and an index as x_2. A footnote's link and an ordinal need no mark."""
    bare = text.strip().replace("\\-", "-")
    if _AS_WRITTEN.fullmatch(bare):
        return text
    mark = "^" if element.tag == "sup" else "_"
    after = element.next_sibling.text[:1] if element.next_sibling else ""
    is_one_term = bare.removeprefix("-").removeprefix("−").isalnum()
    runs_on = after.isalnum() and not (bare.isdigit() and after.isalpha())
    return f"{mark}{bare}" if is_one_term and not runs_on else f"{mark}({bare})"


def _stressed(element: Element, text: str) -> str:
    """Mark stress or a deletion. Markdown cannot where punctuation meets a letter outside."""
    mark, bare = _MARKS[element.tag], text.strip()
    parent = element.parent
    is_nested = isinstance(parent, Element) and parent.closest(element.tag) is not None
    if not bare or "\n" in bare or is_nested:
        return text
    before = element.previous_sibling.text[-1:] if element.previous_sibling else ""
    after = element.next_sibling.text[:1] if element.next_sibling else ""
    own = element.text
    lead, tail = (" " * edge.isspace() for edge in (own[:1], own[-1:]))
    is_stuck = (before.isalnum() and not (lead or bare[0].isalnum())) or (
        after.isalnum() and not (tail or bare[-1].isalnum())
    )
    if mark == "~~":
        edge = element.previous_sibling or parent
        starts_line = isinstance(edge, Element) and edge.tag in BLOCK_TAGS
        return f"{'' if starts_line else ' '}{mark}{bare}{mark} "
    return f"{lead}{bare}{tail}" if is_stuck else f"{lead}{mark}{bare}{mark}{tail}"


def _formula(element: Element, _: str) -> str:
    """Leave TeX unescaped, but for what would start a tag or a link, or end a table's cell."""
    tex = re.sub(r"<(?=[a-zA-Z/!?])", "< ", element.text).replace("](", "] (")
    return tex.replace("|", r"\vert ") if element.closest("td, th") else tex


def _is_safe(url: str) -> bool:
    scheme = _SCHEME.match(url)
    return scheme is None or scheme[1].lower() in _SAFE_SCHEMES


def _options(**more: Callable[[Element, str], str]) -> Markdown:
    converters = {"sup": _script, "sub": _script, TEX: _formula, **more}
    return Markdown(tables=Markdown.Tables(cell_blocks="text"), converters=converters)


_OPTIONS, _WITH_OWN_STRESS = _options(), _options(**dict.fromkeys(_MARKS, _stressed))
